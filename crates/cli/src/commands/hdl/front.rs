//! Prints the result of `hdl explore`, as text and as JSON.

use pellicle_synth::{Candidate, Cells, Front, Method, Point, Rival, Size, Workload};
use serde_json::{Value, json};

use super::plot;

pub fn pick(front: &Front) -> Option<&Point> {
    front.pick.as_ref().ok().map(|&index| &front.points[index])
}

pub fn table(Front { points, pick, .. }: &Front) -> String {
    let choices = points[0].core.choices().into_iter().map(|choice| choice.0.replace('_', " "));
    let titles = Cells::NAMES.into_iter().chain(["area", "initiation interval", "frames/s"]);
    let titles = titles.chain(points[0].memory_bytes_per_second.map(|_| "memory MB/s"));
    let mut lines = vec![(choices.chain(titles.map(String::from)).collect::<Vec<_>>(), "")];
    for (index, point) in points.iter().enumerate() {
        let text =
            |(_, value): (_, Value)| value.as_str().map_or_else(|| value.to_string(), String::from);
        let figures = [
            format!("{:.1}%", 100.0 * point.size.area),
            point.frame_interval.to_string(),
            plot::rate(point.frames_per_second),
        ];
        let counts = point.size.cells.counts().map(|count| count.to_string());
        let bandwidth = point.memory_bytes_per_second.map(|bytes| format!("{:.0}", bytes / 1e6));
        let cells = point.core.choices().into_iter().map(text).chain(counts).chain(figures);
        let remark = match point.size.fits {
            true if *pick == Ok(index) => "  <- pick",
            true => "",
            false => "  does not fit",
        };
        lines.push((cells.chain(bandwidth).collect(), remark));
    }
    let width = |column: usize| lines.iter().map(|line| line.0[column].len()).max().unwrap_or(0);
    let line = |(cells, remark): &(Vec<String>, &str)| {
        let padded = cells.iter().enumerate().map(|(at, cell)| format!("{cell:>0$}", width(at)));
        format!("{}{remark}\n", padded.collect::<Vec<_>>().join("  "))
    };
    lines.iter().map(line).collect()
}

/// A line that says what a frame is, where the options do not.
pub fn frame(core: Candidate) -> String {
    match core {
        Candidate::Relax(core, Workload { height, method, sweeps }) => {
            let work = match method {
                Method::Relax => {
                    format!("`relax` with {sweeps} sweeps of it, and its coarser levels")
                }
                Method::Arm => format!("`arm` with {sweeps} sweeps on each of its levels"),
                Method::Plain => format!("{sweeps} sweeps"),
            };
            let width = core.max_width;
            format!(
                "A frame is {width} x {height}, and takes {work}. The host's time is not counted.\n"
            )
        }
        Candidate::Conv(core, interface) if interface.frame.is_none() => format!(
            "A frame is one image of {0} x {0}. To compare with a direct convolver, give --width, --height \
             and --kernel-size.\n",
            core.n
        ),
        _ => String::new(),
    }
}

/// Whether the direct convolver does the job, and in less area than the pick if there is one.
fn is_smaller(rival: Rival, front: &Front, fps: Option<f64>) -> bool {
    let needed = fps.or(pick(front).map(|pick| pick.frames_per_second)).unwrap_or(0.0);
    rival.size.fits
        && rival.frames_per_second >= needed
        && pick(front).is_none_or(|pick| rival.size.area < pick.size.area)
}

/// A paragraph on the direct convolver, if there is one to compare with.
pub fn rival(front: &Front, fps: Option<f64>) -> String {
    let Some(rival @ Rival { size, clocks_per_pixel, .. }) = front.rival else {
        return String::new();
    };
    let verdict = match (is_smaller(rival, front, fps), pick(front)) {
        (true, Some(_)) => "is smaller",
        (true, None) => "does this job",
        (false, Some(_)) => "is no smaller",
        (false, None) => "does not do this job either",
    };
    let [luts, flip_flops, block_rams, dsps] = size.cells.counts();
    format!(
        "\n\nA direct line-buffer convolver {verdict}. With {clocks_per_pixel} clock(s) for each pixel, one gives \
         {} frames a second.\nIt takes about {luts} LUTs, {flip_flops} flip-flops, {block_rams} block RAMs and \
         {dsps} DSPs, an area of {:.1}%. Pellicle does not generate it.",
        plot::rate(rival.frames_per_second),
        100.0 * size.area
    )
}

pub fn json(front: &Front, fps: Option<f64>) -> Value {
    let points: Vec<_> = front.points.iter().map(point_json).collect();
    let mut json = json!({ "front": points, "pick": pick(front).map(point_json) });
    if let Some(rival) = front.rival {
        let figures = json!({
            "clocks_per_pixel": rival.clocks_per_pixel,
            "frames_per_second": rival.frames_per_second,
            "is_smaller": is_smaller(rival, front, fps),
        });
        json["direct"] = with_size(Value::Null, rival.size, figures);
    }
    json
}

fn point_json(point: &Point) -> Value {
    let mut figures = json!({
        "cycles_per_frame": point.cycles_per_frame,
        "frame_interval": point.frame_interval,
        "frames_per_second": point.frames_per_second,
        "command": point.command,
    });
    if let Some(bytes) = point.memory_bytes_per_second {
        figures["memory_bytes_per_second"] = bytes.into();
    }
    with_size(point.core.choices().into_iter().collect(), point.size, figures)
}

fn with_size(choices: Value, size: Size, figures: Value) -> Value {
    let parts =
        [choices, json!(size.cells), json!({ "area": size.area, "fits": size.fits }), figures];
    parts.iter().filter_map(Value::as_object).flat_map(Clone::clone).collect()
}
