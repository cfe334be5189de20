use std::path::PathBuf;

use clap::{Args, Subcommand};
use pellicle_runtime::options::Given;
use pellicle_synth::{Candidate, Cells, Front, MAX_LOGIC, Point, Search};
use serde_json::{Value, json};

use super::{Target, plot};
use crate::console::{Console, Failure};
use crate::flags::spell;
use crate::job::{self};

const DEFAULT_SWEEPS: u32 = 100;

#[derive(Subcommand)]
pub enum Core {
    /// Choose the strip height and the lanes of the DPRT core
    Dprt(Goal),
    /// Choose the strip height and the lanes of the inverse DPRT core
    Idprt(Goal),
    /// Choose the strip height and the convolvers of the convolution core
    Conv(Goal),
    /// Choose the stages and the lanes of the relaxation core, for square frames of the maximum width
    Relax {
        #[command(flatten)]
        goal: Goal,
        /// The number of sweeps that each frame needs
        #[arg(long, value_name = "S", default_value_t = DEFAULT_SWEEPS)]
        sweeps: u32,
    },
    /// Choose the frame store of the unwrapping core, and see its frame rate
    Unwrap(Goal),
}

#[derive(Args)]
pub struct Goal {
    #[command(flatten)]
    target: Target,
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

fn svg_path(text: &str) -> Result<PathBuf, &'static str> {
    let path = PathBuf::from(text);
    let is_svg = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("svg"));
    is_svg.then_some(path).ok_or("a plot is drawn as SVG: give a name that ends in .svg")
}

pub fn run(core: &Core, given: &Given, console: &Console) -> Result<(), Failure> {
    let (kind, goal, sweeps) = match core {
        Core::Dprt(goal) => ("dprt", goal, None),
        Core::Idprt(goal) => ("idprt", goal, None),
        Core::Conv(goal) => ("conv", goal, None),
        Core::Relax { goal, sweeps } => ("relax", goal, Some(*sweeps)),
        Core::Unwrap(goal) => ("unwrap", goal, None),
    };
    let is_store_required =
        ["frame_store", "axi_bits", "axi_base"].iter().any(|it| given.get(it).is_some());
    let mut given = given.clone();
    if kind == "unwrap" && given.get("frame_store").is_none() {
        given.insert("frame_store", "axi");
    }
    let core = match &pellicle_calls::Core::new(kind, &given).map_err(job::usage)? {
        pellicle_calls::Core::Transform(core) => Candidate::Transform(core.into()),
        pellicle_calls::Core::Conv(core) => Candidate::Conv(core.into()),
        pellicle_calls::Core::Relax(core) => Candidate::Relax(core.into()),
        pellicle_calls::Core::Unwrap(core) => Candidate::Unwrap(core.into(), is_store_required),
    };
    let Goal { target: Target { part, mhz }, fps, lanes, .. } = *goal;
    let search = Search { core, part, mhz, fps, lanes, sweeps: sweeps.unwrap_or(1) };
    let front = search.run()?;
    if let Some(path) = &goal.plot {
        plot::save(path, &plot::svg(&front, part.name)).map_err(pellicle::Error::writing(path))?;
    }

    let pick = front.pick.as_ref().ok().map(|&index| &front.points[index]);
    let frame = sweeps.map(|sweeps| format!(" A frame is square, and takes {sweeps} sweeps."));
    let mut text = format!(
        "{}\n{}\nCells are a model's estimate, and rates assume {mhz} MHz; `pellicle hdl synth` measures both.{}\n\
         Area is the mean share of the {part}'s four kinds of cell. A core fits with at most {}% of the logic.\n",
        table(&front),
        if kind == "unwrap" { String::new() } else { plot::text(&front) },
        frame.unwrap_or_default(),
        100.0 * MAX_LOGIC,
    );
    if let Some(point) = pick {
        let why = match fps {
            _ if kind == "unwrap" => {
                "core that fits, with no external memory if it can do without".into()
            }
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
    front.pick.map(drop).map_err(|why| Failure::Job(why.spell(spell)))
}

/// The command that generates this core.
fn command(point: &Point) -> String {
    let flag = |is_set: bool, flag: &'static str| if is_set { flag } else { "" };
    let image = |n, bits, signed| format!("--n {n} --bits {bits}{}", flag(signed, " --signed"));
    let fixed = match point.core {
        Candidate::Transform(it) => {
            format!("{} {}", it.direction.name(), image(it.n, it.pixel.bits, it.pixel.signed))
        }
        Candidate::Conv(it) => format!(
            "conv {} --kernel-bits {}{}{}{}",
            image(it.n, it.pixel.bits, it.pixel.signed),
            it.weight.bits,
            flag(!it.weight.signed, " --kernel-unsigned"),
            it.sum_bits.map(|bits| format!(" --sum-bits {bits}")).unwrap_or_default(),
            flag(it.wrap, " --wrap")
        ),
        Candidate::Relax(it) => format!("relax --max-width {}", it.max_width),
        Candidate::Unwrap(it, _) => {
            return format!("pellicle hdl generate unwrap {} -o DIR", it.flags());
        }
    };
    let chosen = point.core.choices().into_iter().map(|(name, value)| format!(" --{name} {value}"));
    format!("pellicle hdl generate {fixed}{} -o DIR", chosen.collect::<String>())
}

fn table(Front { points, pick }: &Front) -> String {
    let choices = points[0].core.choices().into_iter().map(|choice| choice.0.replace('_', " "));
    let titles = Cells::NAMES.into_iter().chain(["area", "initiation interval", "frames/s"]);
    let mut lines = vec![(Vec::from_iter(choices.chain(titles.map(String::from))), "")];
    for (index, point) in points.iter().enumerate() {
        let choices = point
            .core
            .choices()
            .into_iter()
            .map(|(_, value)| value.as_str().map_or_else(|| value.to_string(), String::from));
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
