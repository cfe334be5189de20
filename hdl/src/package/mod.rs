//! A core's IP package: its Verilog, `core.json`, a testbench and the integration files.

mod integration;
mod ports;
mod testbench;

pub(crate) use ports::{describe_framing, describe_padding, describe_ports, header};
pub use testbench::Vector;
pub(crate) use testbench::{Testbench, fill_in, hex, testbench_placeholders};

use crate::Error;
use crate::inventory::Inventory;
use crate::kernel::Block;
use crate::part::{Part, Target};
use crate::stream::{Core, Layout};
use crate::system::Tile;
use crate::verilog::{self, File};

/// The name of the manifest.
pub const MANIFEST: &str = "core.json";

/// The text of that file in a core's `folder`. An editor may have saved it with a byte order mark.
pub fn read_manifest(folder: &std::path::Path) -> std::io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(folder.join(MANIFEST))?).0.into_owned())
}

/// A core for frames of one size, whose parameters are settled.
pub trait Design {
    /// The frames on `s_axis`.
    fn input(&self) -> Layout;
    /// Those of them whose `tdest` is not 0.
    fn kernel_input(&self) -> Layout {
        self.input()
    }
    /// The frames on `m_axis`.
    fn output(&self) -> Layout;
    /// What its datapath makes of a tile of video.
    fn tile(&self) -> Tile;
    /// Whether a result can wrap, so that it has the port `overflow`.
    fn can_wrap(&self) -> bool {
        false
    }
    /// Its clock counts.
    fn timing(&self) -> Timing;
    /// Its resources.
    fn inventory(&self) -> Inventory;
    /// A JSON object of its own parameters, for the manifest.
    fn parameters(&self) -> serde_json::Value;
    /// The arguments of `hdl generate` that describe it.
    fn arguments(&self) -> String;
    /// What it computes, for its header.
    fn purpose(&self) -> String;
    /// Its kernels.
    fn build(&self) -> Core;
}

/// Clock counts with no stalls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timing {
    /// From a frame's first beat in to its last beat out, both counted.
    pub cycles_per_frame: usize,
    /// The initiation interval of frames sent back to back.
    pub frame_interval: usize,
}

#[derive(serde::Serialize)]
struct Manifest<'a> {
    top: &'a str,
    files: Vec<&'a str>,
    testbench: &'a str,
    cocotb: &'a str,
    fusesoc: &'a str,
    example: &'a str,
    constraints: Vec<&'a str>,
    #[serde(flatten)]
    parameters: serde_json::Value,
    part: Option<Part>,
    target_mhz: f64,
    lanes: usize,
    input_sample_bits: usize,
    input_lane_bits: usize,
    output_sample_bits: usize,
    output_lane_bits: usize,
    input_tdata_bits: usize,
    output_tdata_bits: usize,
    cycles_per_frame: usize,
    frame_interval: usize,
}

/// Every file of the IP package, the manifest last. The testbench checks the core on `vectors`.
pub fn package(
    design: &dyn Design,
    name: &str,
    target: Target,
    vectors: &[Vector],
) -> Result<Vec<File>, Error> {
    let package = IpPackage {
        name,
        target,
        arguments: design.arguments(),
        top: &design.build(),
        bench: Testbench::of(design, vectors).files(name).into(),
        extra_files: Vec::new(),
        parameters: design.parameters(),
        input: design.input(),
        output: design.output(),
        timing: design.timing(),
    };
    package.files()
}

/// The parts of an IP package that differ between cores.
pub(crate) struct IpPackage<'a> {
    pub name: &'a str,
    pub target: Target,
    /// Those of `hdl generate` that describe the core.
    pub arguments: String,
    pub top: &'a dyn Block,
    /// The testbench, and then its vectors.
    pub bench: Vec<File>,
    pub extra_files: Vec<File>,
    pub parameters: serde_json::Value,
    pub input: Layout,
    pub output: Layout,
    pub timing: Timing,
}

impl IpPackage<'_> {
    /// The manifest last.
    pub fn files(self) -> Result<Vec<File>, Error> {
        let Self {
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
        } = self;
        Target::check_clock(target.mhz)?;
        let flags = target.flags();
        let origin = format!(
            "\n\nMade by:\n    pellicle hdl generate {arguments}{flags} --name {name} -o DIR"
        );
        let modules = verilog::write_for(target.part.map(|part| part.family), top, name, &origin)?;
        let (cocotb, constraints) =
            (integration::cocotb(name), integration::constraints(name, target));
        let fusesoc = integration::fusesoc(name, &modules, &bench);
        let example = integration::example(name, &verilog::ports(top));
        let manifest = Manifest {
            top: name,
            files: modules.iter().map(|file| file.path.as_str()).collect(),
            testbench: &bench[0].path,
            cocotb: &cocotb.path,
            fusesoc: &fusesoc.path,
            example: &example.path,
            constraints: constraints.iter().map(|file| file.path.as_str()).collect(),
            parameters,
            part: target.part,
            target_mhz: target.mhz,
            lanes: input.lanes,
            input_sample_bits: input.sample.bits,
            input_lane_bits: input.beat().format.bits,
            output_sample_bits: output.sample.bits,
            output_lane_bits: output.beat().format.bits,
            input_tdata_bits: input.beat().bits(),
            output_tdata_bits: output.beat().bits(),
            cycles_per_frame: timing.cycles_per_frame,
            frame_interval: timing.frame_interval,
        };
        let text =
            serde_json::to_string_pretty(&manifest).expect("parameters are an object") + "\n";
        let manifest = File { path: MANIFEST.into(), text };
        Ok([modules, bench, extra_files, constraints, vec![cocotb, fusesoc, example, manifest]]
            .concat())
    }
}

/// An `option` that takes no value, if it is given.
pub(crate) fn flag(option: &str, is_given: bool) -> &str {
    if is_given { option } else { "" }
}
