//! The unwrapping core's IP package, with its testbench and its LiteX wrapper.

use crate::part::Target;
use serde_json::json;

use super::{Config, Region};
use crate::Error;
use crate::package::{IpPackage, Testbench, fill_in, hex};
use crate::verilog::{self, File, Port};

/// A frame, and what the core must make of it. Pixels are in row order.
#[derive(Clone, Debug)]
pub struct Frame {
    /// What goes in.
    pub input: Vec<i128>,
    /// What must come out.
    pub output: Vec<u32>,
}

/// Every file of the IP package, the manifest last. The testbench checks the core on `frames`.
pub fn package(
    config: &Config,
    name: &str,
    target: Target,
    frames: &[Frame],
) -> Result<Vec<File>, Error> {
    let (input, output, timing, top) =
        (config.input(), config.output(), config.timing(), &config.build());
    let bench = Testbench {
        input,
        output,
        cycles_per_frame: timing.cycles_per_frame,
        frames: frames.len(),
        sent: hex(frames.iter().flat_map(|frame| input.beats(0, &frame.input))),
        expected: hex(frames.iter().flat_map(|frame| output.beats(0, &frame.output))),
        extras: config.region().map(|it| memory(it, &verilog::ports(top))).unwrap_or_default(),
    };
    let wrapper =
        File { path: format!("{name}_litex.py"), text: include_str!("litex_wrapper.py").into() };

    let mut parameters = json!({ "core": "unwrap" });
    let keys = parameters.as_object_mut().expect("it is an object");
    keys.extend(json!(**config).as_object().cloned().expect("parameters are an object"));
    if let Some(region) = config.region() {
        keys.insert("axi_bits".into(), region.data_bits.into());
        keys.insert("memory_bytes".into(), region.bytes().into());
        keys.insert("memory_traffic".into(), (2 * region.frame_bytes()).into());
    }
    keys.insert("litex".into(), wrapper.path.as_str().into());
    let (bench, extra_files) = (bench.files(name).into(), vec![wrapper]);
    let arguments = config.arguments();
    IpPackage {
        name,
        target,
        arguments,
        top,
        bench,
        extra_files,
        parameters,
        input,
        output,
        timing,
    }
    .files()
}

/// The testbench's memory: its signals, their connections to the core, and its logic.
fn memory(region: Region, ports: &[Port]) -> [String; 3] {
    let ports = || ports.iter().filter_map(|port| Some((port.name.strip_prefix("m_axi_")?, port)));
    let declared = ports().map(|(signal, Port { bits, is_input, .. })| {
        let range = if *bits > 1 { format!("[{}:0] ", bits - 1) } else { String::new() };
        let (kind, value) = if *is_input { ("reg", " = 0") } else { ("wire", "") };
        format!("\n    {kind} {range}{signal}{value};")
    });
    let connected = ports().map(|(signal, port)| format!("\n        .{}({signal}),", port.name));
    let numbers = [
        ("@DATA_BITS@", region.data_bits),
        ("@BURST_BEATS@", region.burst_beats()),
        ("@MEMORY_BEATS@", 8 * region.bytes() / region.data_bits),
        ("@BASE@", region.base),
    ];
    let placeholders = numbers.map(|(placeholder, number)| (placeholder, number.to_string()));
    [declared.collect(), connected.collect(), fill_in(include_str!("memory.v.in"), &placeholders)]
}
