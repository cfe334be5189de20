//! Files for integrating a core: a FuseSoC core file, clock constraints, an example and a cocotb
//! test.

use super::fill_in;
use crate::verilog::{File, Port};

/// The clock that the constraints ask for.
const CLOCK_MHZ: f64 = 100.0;

/// `bench` is the Verilog testbench, and then its vectors.
pub(super) fn fusesoc(name: &str, modules: &[File], bench: &[File]) -> File {
    let listed = |file: &File| match file.path.ends_with(".v") {
        true => format!("      - \"{}\"", file.path),
        false => format!("      - \"{0}\": {{file_type: user, copyto: \"{0}\"}}", file.path),
    };
    let list = |files: &[File]| Vec::from_iter(files.iter().map(listed)).join("\n");
    let placeholders =
        [("@NAME@", name.into()), ("@MODULES@", list(modules)), ("@TESTBENCH@", list(bench))];
    File {
        path: format!("{name}.core"),
        text: fill_in(include_str!("fusesoc.core.in"), &placeholders),
    }
}

pub(super) fn constraints(name: &str) -> [File; 3] {
    let purpose = format!(
        "# The clock of \"{name}\" as a top module. In a design, constrain the clock that drives it.\n"
    );
    let sdc = format!("create_clock -name clk -period {:.3} [get_ports clk]\n", 1e3 / CLOCK_MHZ);
    let lpf = format!("FREQUENCY PORT \"clk\" {CLOCK_MHZ} MHZ;\n");
    [("sdc", &sdc), ("xdc", &sdc), ("lpf", &lpf)].map(|(extension, text)| File {
        path: format!("constraints/{name}.{extension}"),
        text: format!("{purpose}{text}"),
    })
}

pub(super) fn example(name: &str, ports: &[Port]) -> File {
    let passed_on = || ports.iter().filter(|port| !["rst", "error"].contains(&&*port.name));
    let declared = passed_on().map(|Port { name, bits, is_input }| {
        let range = if *bits > 1 { format!("[{}:0] ", bits - 1) } else { String::new() };
        format!("    {} wire {range}{name},", if *is_input { "input " } else { "output" })
    });
    let connected = passed_on().map(|Port { name, .. }| format!("        .{name}({name}),"));
    let placeholders = [
        ("@NAME@", name.into()),
        ("@PORTS@", Vec::from_iter(declared).join("\n")),
        ("@CONNECTIONS@", Vec::from_iter(connected).join("\n")),
    ];
    let text = fill_in(include_str!("example.v.in"), &placeholders);
    File { path: format!("example/{name}_example.v"), text }
}

pub(super) fn cocotb(name: &str) -> File {
    File { path: format!("tb/{name}_cocotb.py"), text: include_str!("bench.py").into() }
}
