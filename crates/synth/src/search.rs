//! The Pareto front of area against frame rate.

use pellicle_hdl::{dprt, relax};
use pellicle_runtime::{Message, message, within};

use crate::candidate::Cost;
use crate::direct::Direct;
use crate::{Candidate, Error, Fixed, Model, Part, Rival, Size, Target, fit};

/// Cores up to this many times a part's size are shown, so that the gain of a larger one is seen.
const MAX_SHOWN: f64 = 2.0;

/// The requirements of a design-space search.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// What the core must do. Its rows, lanes, stages and convolvers are left to the search.
    pub core: Candidate,
    /// Those of them that are not.
    pub fixed: Fixed,
    /// The FPGA.
    pub part: Part,
    /// The clock that the rates assume.
    pub mhz: f64,
    /// The required frame rate.
    pub fps: Option<f64>,
}

/// One core, as the model sees it.
#[derive(Clone, Debug)]
pub struct Point {
    /// Its parameters.
    pub core: Candidate,
    /// The command that generates it.
    pub command: String,
    /// Its size.
    pub size: Size,
    /// Its latency.
    pub cycles_per_frame: usize,
    /// The initiation interval, in clocks.
    pub frame_interval: usize,
    /// At the search's clock.
    pub frames_per_second: f64,
    /// The bytes to and from an external memory at that rate, for the kinds of core that can have one.
    pub memory_bytes_per_second: Option<f64>,
}

/// The result of a search.
#[derive(Clone, Debug)]
pub struct Front {
    /// The Pareto-optimal cores, from small to large.
    pub points: Vec<Point>,
    /// The index of the smallest that fits and is fast enough, or with no rate given of the
    /// fastest that fits. One that needs no external memory comes first. The error says why there is none.
    pub pick: Result<usize, Message>,
    /// For a convolution of video: the direct convolver that has the required rate, or else the pick's.
    pub rival: Option<Rival>,
}

impl Search {
    /// Runs no tool.
    pub fn run(&self) -> Result<Front, Error> {
        self.check()?;
        let Self { part, mhz, .. } = *self;
        let variants = self.core.variants(self.fixed);
        let family = fit::inventory_for(variants[0], part)?.family;
        let model = Model::fitted(part.family, family);
        let size =
            |core: Candidate| Some((core, Size::on(part, model.predict(&core.inventory().ok()?))));
        let mut sized: Vec<_> = variants.into_iter().filter_map(size).collect();
        sized.sort_by(|left, right| left.1.area.total_cmp(&right.1.area));

        let mut points = Vec::<Point>::new();
        for (core, size) in sized {
            let is_far_too_large = part.shares(size.cells).iter().any(|&share| share > MAX_SHOWN);
            let is_no_worse = |smaller: &Point| smaller.core.needs_memory() <= core.needs_memory();
            if is_far_too_large && points.iter().any(is_no_worse) {
                continue;
            }
            let Cost { timing, memory_bytes, arguments } = core.cost()?;
            let beats = |smaller: &Point| {
                smaller.frame_interval <= timing.frame_interval
                    && (smaller.size.fits || !size.fits)
                    && is_no_worse(smaller)
            };
            if !points.iter().any(beats) {
                let frames_per_second = mhz * 1e6 / timing.frame_interval as f64;
                let target = Target { part: Some(part), mhz }.flags();
                points.push(Point {
                    core,
                    command: format!("pellicle hdl generate {arguments}{target} -o DIR"),
                    size,
                    cycles_per_frame: timing.cycles_per_frame,
                    frame_interval: timing.frame_interval,
                    frames_per_second,
                    memory_bytes_per_second: memory_bytes.map(|it| it as f64 * frames_per_second),
                });
            }
        }
        let pick = self.pick(&points);
        let rate = self.fps.or(pick.as_ref().ok().map(|&index| points[index].frames_per_second));
        Ok(Front { rival: self.rival(rate), pick, points })
    }

    fn check(&self) -> Result<(), Error> {
        Target::check_clock(self.mhz)?;
        if let Some(fps) = self.fps.filter(|fps| !(fps.is_finite() && *fps > 0.0)) {
            return Err(Error::input(message!(
                [fps = fps],
                " is out of range: use a rate above 0"
            )));
        }
        match (self.core, self.fixed.lanes) {
            (Candidate::Unwrap(_), Some(lanes @ (0 | 2..))) => Err(Error::input(message!(
                [lanes = lanes],
                " is not possible: this core takes one pixel a beat"
            ))),
            (Candidate::Relax(core, workload), _) => {
                relax::Config::new(core)?;
                workload.check()
            }
            (Candidate::Transform(core, _), _) => dprt::check_side(core.n),
            (Candidate::Conv(core, _), _) => {
                within("kernel_size", core.kernel_size.unwrap_or(1), 1..=dprt::MAX_N)?;
                dprt::check_side(core.n)
            }
            _ => Ok(()),
        }
    }

    fn rival(&self, fps: Option<f64>) -> Option<Rival> {
        let Candidate::Conv(core, interface) = self.core else { return None };
        let (kernel_size, (width, height)) = core.kernel_size.zip(interface.frame)?;
        let (bits, kernel_bits) = (core.pixel.bits, core.weight.bits);
        let direct = Direct { kernel_size, width, bits, kernel_bits, clocks_per_pixel: 1 };
        Some(direct.rival(self.part, (self.mhz, fps), width * height))
    }

    fn pick(&self, points: &[Point]) -> Result<usize, Message> {
        let Self { part, mhz, .. } = *self;
        let Some(fastest) = points.iter().rposition(|point| point.size.fits) else {
            return Err(message!(
                "no such core fits an {part}: the smallest needs ",
                fit::shortage(part, points[0].size.cells),
                fit::remedy(self.core, part, "ask for smaller frames or fewer bits")
            ));
        };
        let Some(fps) = self.fps else { return Ok(fastest) };
        let is_enough = |&at: &usize| points[at].size.fits && points[at].frames_per_second >= fps;
        let enough = (0..points.len()).filter(is_enough);
        enough.min_by_key(|&at| points[at].core.needs_memory()).ok_or_else(|| {
            message!(
                "no core that fits an {part} gives {fps} frames a second at {mhz} MHz: the \
                 fastest gives ",
                format!("{:.1}", points[fastest].frames_per_second),
                "; lower ",
                [fps],
                ", or take smaller frames or a larger part"
            )
        })
    }
}
