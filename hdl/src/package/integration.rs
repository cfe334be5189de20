//! Files for integrating a core: a FuseSoC core file, clock constraints, an example and a cocotb
//! test.

use super::fill_in;
use crate::part::{Family, Target};
use crate::verilog::{File, Port};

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

/// In SDC, and in the format of the part's own tools; with no part, in all three.
pub(super) fn constraints(name: &str, Target { part, mhz }: Target) -> Vec<File> {
    let place = part.map(|part| format!(" on an {part}")).unwrap_or_default();
    let purpose = format!(
        "# The clock of \"{name}\" as a top module{place}. In a design, constrain the clock that drives it.\n"
    );
    let sdc = format!("create_clock -name clk -period {:.3} [get_ports clk]\n", 1e3 / mhz);
    let lpf = format!("FREQUENCY PORT \"clk\" {mhz} MHZ;\n");
    let mut formats = vec![("sdc", &sdc)];
    match part.map(|part| part.family) {
        Some(Family::Xc7) => formats.push(("xdc", &sdc)),
        Some(Family::Ecp5) => formats.push(("lpf", &lpf)),
        None => formats.extend([("xdc", &sdc), ("lpf", &lpf)]),
    }
    let file = |(extension, text)| File {
        path: format!("constraints/{name}.{extension}"),
        text: format!("{purpose}{text}"),
    };
    formats.into_iter().map(file).collect()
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
