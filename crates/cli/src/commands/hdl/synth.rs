use std::path::PathBuf;
use std::time::Instant;

use clap::Args;
use pellicle_runtime::message;
use pellicle_synth::{Flow, Part, Target, measure, read_manifest};
use serde_json::json;

use super::part_parser;
use crate::console::{Console, Failure};
use crate::flags::spell;
use crate::job;

#[derive(Args)]
pub struct Arguments {
    /// A folder that `hdl generate` wrote; the results go into DIR/synth/PART
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The FPGA [default: the one that the core was generated for]
    #[arg(long, value_parser = part_parser())]
    part: Option<Part>,
    /// The clock frequency, in MHz [default: the one that the core was generated for]
    #[arg(long, value_name = "F")]
    mhz: Option<f64>,
    /// Stop after Yosys, which gives the area but not the clock frequency
    #[arg(long)]
    no_route: bool,
    /// The placer's random seed. The clock frequency depends on it, so try several
    #[arg(long, value_name = "S", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=i32::MAX.into()))]
    seed: u32,
}

pub fn run(arguments: &Arguments, console: &Console) -> Result<(), Failure> {
    let &Arguments { ref folder, part, mhz, no_route, seed } = arguments;
    let manifest = read_manifest(folder)?;
    let Some(part) = part.or(manifest.part()) else {
        let why = message!("the core was generated for no part: give ", [part]);
        return Err(job::usage(pellicle::Error::input(why)));
    };
    let mhz = mhz.or(manifest.target_mhz).unwrap_or(Target::DEFAULT_MHZ);
    let started = Instant::now();
    // Routing can take an hour, so a log gets these lines where it would get no bar.
    let stage =
        |stage: &str| console.tell(&format!("{:>5} s", started.elapsed().as_secs()), [stage]);
    let flow = Flow { part, mhz, route: !no_route, seed };
    let (sheet, path) = measure(folder, &flow, &console.progress(), &stage)?;

    console.remark(&[], sheet.missed_clock().map(|warning| warning.spell(spell)).as_slice());
    let mut json = json!(sheet);
    json["datasheet"] = path.to_string_lossy().into();
    console.report(
        &format!("{sheet}\nwrote {}, with the logs and the netlist", path.display()),
        &json,
    )?;
    sheet.misfit.map_or(Ok(()), |why| Err(Failure::Job(why)))
}
