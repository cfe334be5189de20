//! The Pareto front of area against frame rate.

use pellicle_hdl::inventory::Inventory;
use pellicle_hdl::unwrap;
use pellicle_runtime::{Message, message};

use crate::{Candidate, Cells, Error, Model, Part, check_clock};

/// The share of LUTs or of flip-flops past which a core is not said to fit. The rest is for the
/// model's error, and for the placer.
pub const MAX_LOGIC: f64 = 0.85;
/// Cores up to this many times a part's size are shown, so that the gain of a larger one is seen.
const MAX_SHOWN: f64 = 2.0;

/// The requirements of a design-space search.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// What the core must do. Its rows, lanes, stages and convolvers are left to the search.
    pub core: Candidate,
    /// The FPGA.
    pub part: Part,
    /// The clock that the rates assume.
    pub mhz: f64,
    /// The required frame rate.
    pub fps: Option<f64>,
    /// Samples per beat, if the interface fixes that.
    pub lanes: Option<usize>,
    /// For relaxation: the sweeps that a frame needs.
    pub sweeps: u32,
}

/// One core, as the model sees it.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    /// Its parameters.
    pub core: Candidate,
    /// Its size.
    pub cells: Cells,
    /// The mean of its shares of the part's four kinds of cell.
    pub area: f64,
    /// Whether it fits, using at most [`MAX_LOGIC`] of the logic.
    pub fits: bool,
    /// Its latency.
    pub cycles_per_frame: usize,
    /// The initiation interval, in clocks.
    pub frame_interval: usize,
    /// At the search's clock.
    pub frames_per_second: f64,
}

/// The result of a search.
#[derive(Clone, Debug)]
pub struct Front {
    /// The Pareto-optimal cores, from small to large.
    pub points: Vec<Point>,
    /// The index of the smallest that fits and is fast enough, or with no rate given of the
    /// fastest that fits. One that needs no external memory comes first. The error says why there is none.
    pub pick: Result<usize, Message>,
}

impl Search {
    /// Runs no tool.
    pub fn run(&self) -> Result<Front, Error> {
        check_clock(self.mhz)?;
        if let Some(fps) = self.fps.filter(|fps| !(fps.is_finite() && *fps > 0.0)) {
            return Err(Error::input(message!(
                [fps = fps],
                " is out of range: use a rate above 0"
            )));
        }
        if self.sweeps == 0 {
            return Err(Error::input(message!([sweeps = 0], " is out of range: use 1 or more")));
        }
        if let Candidate::Unwrap(core, _) = self.core {
            self.check_unwrap(core)?;
        }
        let model = Model::fitted(self.part.family, self.core.inventory()?.family);
        let mut sized = Vec::new();
        for core in self.core.variants(self.lanes) {
            let cells = model.predict(&core.inventory()?);
            sized.push((core, cells, self.part.shares(cells)));
        }
        sized.sort_by(|left, right| area(left.2).total_cmp(&area(right.2)));

        let mut points = Vec::<Point>::new();
        for (core, cells, shares) in sized {
            let is_one_of_two = matches!(core, Candidate::Unwrap(..));
            if !points.is_empty() && !is_one_of_two && shares.iter().any(|&share| share > MAX_SHOWN)
            {
                continue;
            }
            let timing = core.timing(self.sweeps)?;
            let fits = fits(shares);
            let beats = |smaller: &Point| {
                smaller.frame_interval <= timing.frame_interval
                    && (smaller.fits || !fits)
                    && smaller.core.needs_memory() <= core.needs_memory()
            };
            if !points.iter().any(beats) {
                points.push(Point {
                    core,
                    cells,
                    area: area(shares),
                    fits,
                    cycles_per_frame: timing.cycles_per_frame,
                    frame_interval: timing.frame_interval,
                    frames_per_second: self.mhz * 1e6 / timing.frame_interval as f64,
                });
            }
        }
        Ok(Front { pick: self.pick(&points), points })
    }

    /// A frame that no part holds has no front, and its refusal names what this part holds.
    fn check_unwrap(&self, core: unwrap::Parameters) -> Result<(), Error> {
        if let Some(lanes @ (0 | 2..)) = self.lanes {
            let why =
                message!([lanes = lanes], " is not possible: this core takes one pixel a beat");
            return Err(Error::input(why));
        }
        core.check_ranges()?;
        let (part, unwrap::Parameters { width, height, .. }) = (self.part, core);
        unwrap::Config::new(core).map(drop).map_err(|_| {
            let remedy = core.remedy(&unwrap_fits(part));
            Error::input(message!("a frame of {width} x {height} does not fit an {part}: ", remedy))
        })
    }

    fn pick(&self, points: &[Point]) -> Result<usize, Message> {
        let Self { part, mhz, .. } = self;
        let Some(fastest) = points.iter().rposition(|point| point.fits) else {
            let smallest = points[0].cells;
            let mut needs = part.shortages(smallest).join(", ");
            if needs.is_empty() {
                needs = format!("over {}% of the logic", 100.0 * MAX_LOGIC);
            }
            let larger = part
                .larger_for(smallest)
                .map(|larger| message!("try ", [part = larger.to_string()], ", or "));
            let larger = larger.unwrap_or_default();
            return Err(match self.core {
                Candidate::Unwrap(core, _) => message!(
                    "the core does not fit an {part}: it needs about {needs}; ",
                    larger,
                    "use smaller frames: ",
                    core.remedy(&unwrap_fits(*part))
                ),
                _ => message!(
                    "no such core fits an {part}: the smallest needs about {needs}; ",
                    larger,
                    "ask for smaller frames or fewer bits"
                ),
            });
        };
        let Some(fps) = self.fps else { return Ok(fastest) };
        let enough =
            (0..points.len()).filter(|&at| points[at].fits && points[at].frames_per_second >= fps);
        let faster = match self.core {
            Candidate::Unwrap(..) => "smaller frames",
            _ => "a larger part or more lanes",
        };
        enough.min_by_key(|&at| points[at].core.needs_memory()).ok_or_else(|| {
            message!(
                "no core that fits an {part} gives {fps} frames a second at {mhz} MHz: the \
                 fastest gives ",
                format!("{:.1}", points[fastest].frames_per_second),
                "; lower ",
                [fps],
                ", or take {faster}"
            )
        })
    }
}

fn fits(shares: [f64; 4]) -> bool {
    shares.iter().zip([MAX_LOGIC, MAX_LOGIC, 1.0, 1.0]).all(|(&share, limit)| share <= limit)
}

/// Whether the model puts an unwrapping core on `part`.
pub(crate) fn unwrap_fits(part: Part) -> impl Fn(&Inventory) -> bool {
    let model = Model::fitted(part.family, unwrap::FAMILY);
    move |inventory| fits(part.shares(model.predict(inventory)))
}

fn area(shares: [f64; 4]) -> f64 {
    shares.iter().sum::<f64>() / 4.0
}
