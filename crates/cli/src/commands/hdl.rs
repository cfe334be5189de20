use std::path::PathBuf;

use clap::{Args, Subcommand};
use pellicle::hdl::DprtCore;
use serde_json::json;

use crate::console::{Console, Failure};

#[derive(Subcommand)]
pub enum Command {
    /// Write a core as Verilog, with core.json and a self-checking testbench
    #[command(subcommand)]
    Generate(Core),
}

#[derive(Subcommand)]
pub enum Core {
    /// FastScaleDPRT: images in, transforms out
    Dprt(DprtArguments),
    /// Its inverse: transforms in, images out
    Idprt(DprtArguments),
}

#[derive(Args)]
pub struct DprtArguments {
    /// The image's side: a prime from 3 to 1031
    #[arg(long, default_value_t = 31)]
    n: usize,
    /// The width of a pixel, 1 to 32
    #[arg(long, value_name = "B", default_value_t = 8)]
    bits: usize,
    /// Pixels are two's complement
    #[arg(long)]
    signed: bool,
    /// The strip height, 1 to N: more is faster and larger [default: 16, or N if that is less]
    #[arg(long, value_name = "H")]
    rows: Option<usize>,
    /// Samples a beat; 1 suits a camera or a DMA engine [default: a whole row]
    #[arg(long, value_name = "L")]
    lanes: Option<usize>,
    /// Mark a frame's first beat with tuser, and every row's last with tlast
    #[arg(long)]
    video: bool,
    /// The top module, and the prefix of all others [default: dprt or idprt]
    #[arg(long)]
    name: Option<String>,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(Command::Generate(core): Command, console: &Console) -> Result<(), Failure> {
    let (mut core, arguments) = match core {
        Core::Dprt(arguments) => (DprtCore::forward(arguments.n), arguments),
        Core::Idprt(arguments) => (DprtCore::inverse(arguments.n), arguments),
    };
    let DprtArguments { bits, signed, rows, lanes, video, name, output, .. } = arguments;
    (core.bits, core.signed, core.rows, core.lanes) = (bits, signed, rows, lanes);
    (core.video, core.name) = (video, name);
    let made = core.generate(&output)?;
    let replaced = |other| {
        format!("the core.json of `{other}` was replaced: give each core a folder of its own")
    };
    console.tell("warning", made.displaced.as_ref().map(replaced));

    let text = format!(
        "wrote {}: `{}` in {} modules, with core.json and a testbench\n\
         a frame takes {} clocks, and frames can follow every {}",
        output.display(),
        made.top,
        made.files.len(),
        made.cycles_per_frame,
        made.frame_interval
    );
    let json = json!({
        "output": output.to_string_lossy(),
        "top": made.top,
        "files": made.files,
        "cycles_per_frame": made.cycles_per_frame,
        "frame_interval": made.frame_interval,
    });
    console.report(&text, &json)
}
