use std::path::PathBuf;

use clap::{Args, Subcommand};
use pellicle::hdl::{DprtCore, RelaxCore};
use pellicle::tools::explore::{self, Cells, Front, MAX_LOGIC, Point, Search};
use serde_json::{Value, json};

use super::cores::{Image, Kernel};
use super::{Target, plot};
use crate::console::{Console, Failure};

const DEFAULT_SWEEPS: u32 = 100;

#[derive(Subcommand)]
pub enum Core {
    /// Choose the strip height and the lanes of the transform
    Dprt(TransformArguments),
    /// The same for its inverse
    Idprt(TransformArguments),
    /// Choose the strip height and the convolvers of the convolution
    Conv {
        #[command(flatten)]
        transform: TransformArguments,
        #[command(flatten)]
        kernel: Kernel,
    },
    /// Choose the stages and the lanes of relaxation
    Relax {
        #[command(flatten)]
        goal: Goal,
        /// The widest frame, 1 to 16384; rates are for square frames of this side
        #[arg(long, value_name = "W", default_value_t = RelaxCore::default().max_width)]
        max_width: usize,
        /// The sweeps that a frame needs
        #[arg(long, value_name = "S", default_value_t = DEFAULT_SWEEPS)]
        sweeps: u32,
    },
}

#[derive(Args)]
pub struct TransformArguments {
    #[command(flatten)]
    goal: Goal,
    #[command(flatten)]
    image: Image,
}

#[derive(Args)]
pub struct Goal {
    #[command(flatten)]
    target: Target,
    /// Pick the smallest core that gives this many frames a second [default: the fastest that fits]
    #[arg(long, value_name = "RATE")]
    fps: Option<f64>,
    /// Samples a beat, if your bus has settled that; 1 suits a camera or a DMA engine
    #[arg(long, value_name = "L")]
    lanes: Option<usize>,
    /// Also draw the plot into this file
    #[arg(long, value_name = "F.svg", value_parser = svg_path)]
    plot: Option<PathBuf>,
}

fn svg_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_svg = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
    is_svg.then_some(path).ok_or("a plot is drawn as SVG: give a name that ends in .svg")
}

pub fn run(core: &Core, console: &Console) -> Result<(), Failure> {
    use explore::Core::{Conv, Relax, Transform};
    let (core, goal, sweeps) = match core {
        Core::Dprt(it) => (Transform(it.image.transform(DprtCore::forward)), &it.goal, None),
        Core::Idprt(it) => (Transform(it.image.transform(DprtCore::inverse)), &it.goal, None),
        Core::Conv { transform: it, kernel } => {
            (Conv(it.image.convolution(kernel)), &it.goal, None)
        }
        Core::Relax { goal, max_width, sweeps } => {
            let mut core = RelaxCore::default();
            core.max_width = *max_width;
            (Relax(core), goal, Some(*sweeps))
        }
    };
    let Goal { target: Target { part, mhz }, fps, lanes, .. } = *goal;
    let core = core.candidate();
    let search = Search { core, part, mhz, fps, lanes, sweeps: sweeps.unwrap_or(1) };
    let front = explore::front(&search)?;
    if let Some(path) = &goal.plot {
        explore::save_plot(path, &plot::svg(&front, part.name))?;
    }

    let pick = front.pick.as_ref().ok().map(|&index| &front.points[index]);
    let frame = sweeps.map(|sweeps| format!(" A frame is square, and takes {sweeps} sweeps."));
    let mut text = format!(
        "{}\n{}\nCells are a model's estimate, and rates assume {mhz} MHz; `pellicle hdl synth` measures both.{}\n\
         Area is the mean share of the {part}'s four kinds of cell. A core fits with at most {}% of the logic.\n",
        table(&front),
        plot::text(&front),
        frame.unwrap_or_default(),
        100.0 * MAX_LOGIC,
    );
    if let Some(point) = pick {
        let why = match fps {
            Some(fps) => format!("smallest that gives {fps} frames a second"),
            None => "fastest that fits".into(),
        };
        text += &format!("\nThe {why}:\n    {}", command(point));
    }
    let json = json!({
        "part": part,
        "target_mhz": mhz,
        "front": Vec::from_iter(front.points.iter().map(point_json)),
        "pick": pick.map(point_json),
    });
    console.report(&text, &json)?;
    front.pick.map(drop).map_err(Failure::Job)
}

fn command(point: &Point) -> String {
    format!("pellicle hdl generate {} -o DIR", point.core.arguments())
}

fn table(Front { points, pick }: &Front) -> String {
    let choices = points[0].core.choices().into_iter().map(|choice| choice.0);
    let titles = choices.chain(Cells::NAMES).chain(["area", "initiation interval", "frames/s"]);
    let mut lines = vec![(Vec::from_iter(titles.map(String::from)), "")];
    for (index, point) in points.iter().enumerate() {
        let choices = point.core.choices().into_iter().map(|choice| choice.1.to_string());
        let figures = [
            format!("{:.1}%", 100.0 * point.area),
            point.frame_interval.to_string(),
            plot::rate(point.frames_per_second),
        ];
        let cells = choices.chain(point.cells.counts().map(|it| it.to_string())).chain(figures);
        let remark = match point.fits {
            true if *pick == Ok(index) => "  <- pick",
            true => "",
            false => "  does not fit",
        };
        lines.push((cells.collect(), remark));
    }
    let width = |column: usize| lines.iter().map(|line| line.0[column].len()).max().unwrap_or(0);
    let line = |(cells, remark): &(Vec<String>, &str)| {
        let padded = cells.iter().enumerate().map(|(at, cell)| format!("{cell:>0$}", width(at)));
        format!("{}{remark}\n", Vec::from_iter(padded).join("  "))
    };
    lines.iter().map(line).collect()
}

fn point_json(point: &Point) -> Value {
    let choices = Value::from_iter(point.core.choices());
    let figures = json!({
        "area": point.area,
        "fits": point.fits,
        "cycles_per_frame": point.cycles_per_frame,
        "frame_interval": point.frame_interval,
        "frames_per_second": point.frames_per_second,
        "command": command(point),
    });
    let parts = [choices, json!(point.cells), figures];
    parts.iter().filter_map(Value::as_object).flat_map(Clone::clone).collect()
}
