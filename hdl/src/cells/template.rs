//! The cells whose Verilog is written by hand, with parameters. Their Rust is a model of it.

/// Stands before the name of a cell's module, in the place of the core's prefix.
pub(crate) const CELL_PREFIX: &str = "@CELL@";

const TEMPLATES: [(&str, &str); 9] = [
    ("clamp", include_str!("verilog/clamp.v.in")),
    ("delay", include_str!("verilog/delay.v.in")),
    ("delay_line", include_str!("verilog/delay_line.v.in")),
    ("fanout", include_str!("verilog/fanout.v.in")),
    ("lut_ram", include_str!("verilog/lut_ram.v.in")),
    ("memory", include_str!("verilog/memory.v.in")),
    ("ram", include_str!("verilog/ram.v.in")),
    ("shifter", include_str!("verilog/shifter.v.in")),
    ("taps", include_str!("verilog/taps.v.in")),
];

/// The comment and the module of the cell with this name.
pub(crate) fn template(name: &str) -> Option<&'static str> {
    TEMPLATES.iter().find(|template| template.0 == name).map(|template| template.1)
}
