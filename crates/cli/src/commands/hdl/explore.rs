use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use pellicle::unwrap::ArmOptions;
use pellicle_runtime::options::Given;
use pellicle_synth::{Candidate, Fixed, MAX_LOGIC, Method, Part, Search, Target, Workload};

use super::{candidate, front, part_parser, plot};
use crate::console::{Console, Failure};
use crate::flags::spell;
use crate::job;

/// The sweeps of its finest level that `relax` takes on a usual scene: four W-cycles.
const RELAX_SWEEPS: usize = 8;

#[derive(Subcommand)]
pub enum Core {
    /// Choose the strip height and the lanes of the DPRT core
    Dprt(Goal),
    /// Choose the strip height and the lanes of the inverse DPRT core
    Idprt(Goal),
    /// Choose the strip height and the convolvers of the convolution core, and for video its tiles
    Conv(Goal),
    /// Choose the stages and the lanes of the relaxation core, for frames of the maximum width
    Relax {
        #[command(flatten)]
        goal: Goal,
        #[command(flatten)]
        work: Work,
    },
    /// Choose the frame store of the unwrapping core, and see its frame rate
    Unwrap(Goal),
}

#[derive(Args)]
pub struct Goal {
    /// The FPGA
    #[arg(long, value_parser = part_parser())]
    part: Part,
    /// The clock frequency, in MHz
    #[arg(long, value_name = "F", default_value_t = Target::DEFAULT_MHZ)]
    mhz: f64,
    /// Pick the smallest core that gives this many frames a second [default: the fastest that fits]
    #[arg(long, value_name = "RATE")]
    fps: Option<f64>,
    /// The number of samples per beat, if your bus fixes it; 1 suits a camera or a DMA engine
    #[arg(long, value_name = "L")]
    lanes: Option<usize>,
    /// Also draw the plot into this file
    #[arg(long, value_name = "F.svg", value_parser = svg_path)]
    plot: Option<PathBuf>,
}

#[derive(Args)]
pub struct Work {
    /// The rows of a frame [default: the maximum width]
    #[arg(long, value_name = "ROWS")]
    height: Option<usize>,
    /// The method of unwrapping that uses the core [default: relax, or none if --sweeps is given]
    #[arg(long, value_enum)]
    method: Option<Unwrapping>,
    /// The sweeps of the finest level, or for arm those of each level [default: 8 for relax, 2000 for arm]
    #[arg(long, value_name = "S")]
    sweeps: Option<u32>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Unwrapping {
    Relax,
    Arm,
}

impl Work {
    fn on(&self, width: usize) -> Workload {
        let (method, usual) = match (self.method, self.sweeps) {
            (Some(Unwrapping::Arm), _) => (Method::Arm, ArmOptions::default().sweeps),
            (None, Some(_)) => (Method::Plain, 0),
            _ => (Method::Relax, RELAX_SWEEPS),
        };
        let sweeps = self.sweeps.map_or(usual, |sweeps| sweeps as usize);
        Workload { height: self.height.unwrap_or(width), method, sweeps }
    }
}

fn svg_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_svg = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
    is_svg.then_some(path).ok_or("a plot is drawn as SVG: give a name that ends in .svg")
}

pub fn run(core: &Core, given: &Given, console: &Console) -> Result<(), Failure> {
    let (kind, goal, work) = match core {
        Core::Dprt(goal) => ("dprt", goal, None),
        Core::Idprt(goal) => ("idprt", goal, None),
        Core::Conv(goal) => ("conv", goal, None),
        Core::Relax { goal, work } => ("relax", goal, Some(work)),
        Core::Unwrap(goal) => ("unwrap", goal, None),
    };
    let Goal { part, mhz, fps, lanes, .. } = *goal;
    let is_given = |name: &&str| given.get(name).is_some();
    let frame_store = ["frame_store", "axi_bits", "axi_base"].iter().any(is_given);
    let fixed = Fixed { lanes, n: is_given(&"n"), frame_store };
    let mut given = given.clone();
    given.insert("mhz", mhz);
    if given.get("frame_store").is_none() {
        given.insert("frame_store", "axi");
    }
    let mut core = candidate(&pellicle_calls::Core::new(kind, &given).map_err(job::usage)?);
    if let (Candidate::Relax(parameters, workload), Some(work)) = (&mut core, work) {
        *workload = work.on(parameters.max_width);
    }
    let found = Search { core, fixed, part, mhz, fps }.run()?;
    if let Some(path) = &goal.plot {
        plot::save(path, &plot::svg(&found, part.name)).map_err(pellicle::Error::writing(path))?;
    }

    let mut text = format!(
        "{}\n{}\nCells are a model's estimate, and rates assume {mhz} MHz; `pellicle hdl synth` measures both.\n\
         Area is the mean share of the {part}'s four kinds of cell. A core fits with at most {}% of the logic.\n{}",
        front::table(&found),
        if found.points.len() > 2 { plot::text(&found) } else { String::new() },
        100.0 * MAX_LOGIC,
        front::frame(core),
    );
    if let Some(point) = front::pick(&found) {
        let why = match (core, fps) {
            (Candidate::Unwrap(_), _) => {
                "core that fits, with no external memory if it can do without".into()
            }
            (_, Some(fps)) => format!("smallest that gives {fps} frames a second"),
            (_, None) => "fastest that fits".into(),
        };
        text += &format!("\nThe {why}:\n    {}", point.command);
    }
    text += &front::rival(&found, fps);
    let mut json = front::json(&found, fps);
    (json["part"], json["target_mhz"]) = (part.name.into(), mhz.into());
    console.report(&text, &json)?;
    found.pick.map(drop).map_err(|why| Failure::Job(why.spell(spell)))
}
