use std::path::PathBuf;

use clap::{Args, Subcommand};
use pellicle_runtime::options::Given;
use pellicle_synth::{Part, check_fit};

use super::candidate;
use crate::console::{Console, Failure};
use crate::job;

#[derive(Subcommand)]
pub enum Core {
    /// The forward DPRT, which takes images and gives their transforms
    Dprt(Arguments),
    /// The inverse DPRT, which takes transforms and gives their images
    Idprt(Arguments),
    /// Exact convolution and correlation through the DPRT, with a kernel loaded at run time
    Conv(Arguments),
    /// Red-black relaxation for phase unwrapping, with a C header
    Relax(Arguments),
    /// The whole of real-time phase unwrapping: a camera's pixels in, and unwrapped phase out
    Unwrap(Arguments),
}

#[derive(Args)]
pub struct Arguments {
    /// The folder to write into
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

pub fn run(core: &Core, given: &Given, console: &Console) -> Result<(), Failure> {
    let (kind, Arguments { output }) = match core {
        Core::Dprt(arguments) => ("dprt", arguments),
        Core::Idprt(arguments) => ("idprt", arguments),
        Core::Conv(arguments) => ("conv", arguments),
        Core::Relax(arguments) => ("relax", arguments),
        Core::Unwrap(arguments) => ("unwrap", arguments),
    };
    let core = pellicle_calls::Core::new(kind, given).map_err(job::usage)?;
    if let Some(part) = core.target().part.and_then(|part| Part::named(&part.to_string())) {
        check_fit(candidate(&core), part)?;
    }
    let made = core.generate(output)?;
    let mut json = made.to_json();
    json["output"] = output.to_string_lossy().into();

    let outdated = pellicle_synth::outdated(output).into_iter();
    let outdated =
        outdated.map(|sheet| format!("{sheet:?} is of an earlier core: run `hdl synth` again"));
    console.remark(&[], &made.warning().into_iter().chain(outdated).collect::<Vec<_>>());

    let frame = match core {
        pellicle_calls::Core::Relax(core) => format!("a frame of {0} x {0}", core.max_width),
        _ => "a frame".into(),
    };
    let text = format!(
        "wrote {}: `{}` in {} modules, with core.json, testbenches, constraints and an example\n\
         {frame} takes {} clocks, and the initiation interval is {} clocks",
        output.display(),
        made.top,
        made.files.len(),
        made.cycles_per_frame,
        made.frame_interval
    );
    console.report(&text, &json)
}
