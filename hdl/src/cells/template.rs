//! The cells whose Verilog is written by hand, with parameters. Their Rust is a model of it.

use super::Ram;
use crate::part::Family;

/// Stands before the name of a cell's module, in the place of the core's prefix.
pub(crate) const CELL_PREFIX: &str = "@CELL@";

const PORTABLE: [(&str, &str); 11] = [
    ("clamp", include_str!("verilog/clamp.v.in")),
    ("delay", include_str!("verilog/delay.v.in")),
    ("delay_line", include_str!("verilog/delay_line.v.in")),
    ("fanout", include_str!("verilog/fanout.v.in")),
    ("lut_delay", include_str!("verilog/lut_delay.v.in")),
    ("lut_ram", include_str!("verilog/lut_ram.v.in")),
    ("memory", include_str!("verilog/memory.v.in")),
    ("multiplier", include_str!("verilog/multiplier.v.in")),
    ("ram", include_str!("verilog/ram.v.in")),
    ("shifter", include_str!("verilog/shifter.v.in")),
    ("taps", include_str!("verilog/taps.v.in")),
];

/// Those that instantiate the ECP5's primitives, and the cells that only they use.
const ECP5: [(&str, &str); 5] = [
    ("dp16kd_model", include_str!("verilog/ecp5/dp16kd_model.v.in")),
    ("mult18x18d_model", include_str!("verilog/ecp5/mult18x18d_model.v.in")),
    ("multiplier", include_str!("verilog/ecp5/multiplier.v.in")),
    ("ram", include_str!("verilog/ecp5/ram.v.in")),
    ("wide_multiplier", include_str!("verilog/multiplier.v.in")),
];

/// Whether a kernel with this title is a cell.
pub(crate) fn is_cell(name: &str) -> bool {
    PORTABLE.iter().any(|template| template.0 == name)
}

/// The comment and the module of the cell with this name, for one `family` or for any.
pub(crate) fn template(name: &str, family: Option<Family>) -> String {
    let own: &[_] = if family == Some(Family::Ecp5) { &ECP5 } else { &[] };
    let (_, text) = own.iter().chain(&PORTABLE).find(|it| it.0 == name).expect("it is a cell");
    text.replace("@NAME@", name)
        .replace("@MAX_LUT_DEPTH@", &Ram::max_lut_depth(family).to_string())
        .replace("@MIN_BLOCK_BITS@", &Ram::MIN_BLOCK_BITS.to_string())
}
