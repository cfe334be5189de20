//! The validated parameters of a core, and the values that are derived from them.

use crate::system::Tile;
use pellicle_runtime::{message, within};

use super::forward::Forward;
use super::inverse::Inverse;
use super::projection::Projection;
use super::{header, parts, timing};
use crate::Error;
use crate::inventory::{Inventory, ResourceCount};
use crate::kernel::Format;
use crate::package::{self, Design, Timing, flag};
use crate::stream::{AnyStage, Core, Layout};

/// The largest N: the first prime that holds an image of 1024 x 1024.
pub const MAX_N: usize = 1031;
/// The widest pixel.
pub const MAX_BITS: usize = 32;
const MAX_LANES: usize = 2048;
const DEFAULT_ROWS: usize = 16;

/// Which of the two cores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Images in, transforms out.
    Forward,
    /// Transforms in, images out.
    Inverse,
}

impl Direction {
    /// The core's name on the command line, and its default prefix.
    pub fn name(self) -> &'static str {
        match self {
            Self::Forward => "dprt",
            Self::Inverse => "idprt",
        }
    }
}

/// What the user asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameters {
    /// Which core.
    pub direction: Direction,
    /// The image's side, a prime.
    pub n: usize,
    /// A pixel of the image.
    pub pixel: Format,
    /// The strip height H; by default 16, or N if that is less.
    pub rows: Option<usize>,
    /// Samples per beat; by default a whole row.
    pub lanes: Option<usize>,
    /// AXI4-Stream video framing (`tuser` and a `tlast` per row) on both streams.
    pub video: bool,
}

/// Parameters that are known to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    pub(super) direction: Direction,
    pub(super) n: usize,
    pub(super) pixel: Format,
    pub(super) rows: usize,
    pub(super) lanes: usize,
    pub(super) video: bool,
}

/// Rejects an N that no core takes.
pub fn check_side(n: usize) -> Result<(), Error> {
    let refuse = |why: pellicle_runtime::Message| Err(Error::input(why));
    if !(3..=MAX_N).contains(&n) {
        return refuse(message!("N = {n} is out of range: cores take a prime from 3 to {MAX_N}"));
    }
    let next = pellicle_fixed::next_prime(n);
    if next != n {
        return refuse(message!(
            "N = {n} is not prime: use ",
            [n = next],
            ", which takes smaller frames padded with zeros"
        ));
    }
    Ok(())
}

impl Config {
    /// Rejects parameters that cannot work.
    pub fn new(parameters: Parameters) -> Result<Self, Error> {
        let Parameters { direction, n, pixel, rows, lanes, video } = parameters;
        let (rows, lanes) = (rows.unwrap_or(n.min(DEFAULT_ROWS)), lanes.unwrap_or(n));
        check_side(n)?;
        within("bits", pixel.bits, 1..=MAX_BITS)?;
        within("rows", rows, 1..=n)?;
        within("lanes", lanes, 1..=MAX_LANES)?;
        Ok(Self { direction, n, pixel, rows, lanes, video })
    }

    /// The strip height H.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The options that all cores of this family have.
    pub(super) fn flags(&self) -> String {
        let Self { n, pixel: Format { bits, signed }, rows, lanes, video, .. } = *self;
        let (signed, video) = (flag(" --signed", signed), flag(" --video", video));
        format!("--n {n} --bits {bits}{signed} --rows {rows} --lanes {lanes}{video}")
    }

    /// The stream of images.
    pub(super) fn image(&self) -> Layout {
        let Self { n, lanes, video, pixel, .. } = *self;
        Layout { rows: n, columns: n, lanes, sample: pixel, video, kinds: 1, is_padded: false }
    }

    /// The stream of transforms.
    fn transform(&self) -> Layout {
        Layout { rows: self.n + 1, sample: self.pixel.sum_of(self.n), ..self.image() }
    }

    pub(super) fn projection(&self) -> Projection {
        let Self { direction, n, pixel, rows, .. } = *self;
        Projection {
            direction,
            n,
            rows,
            sample: pixel,
            sum: self.output().sample,
            allows_gaps: true,
        }
    }
}

impl Design for Config {
    fn input(&self) -> Layout {
        match self.direction {
            Direction::Forward => self.image(),
            Direction::Inverse => self.transform(),
        }
    }

    fn output(&self) -> Layout {
        match self.direction {
            Direction::Forward => self.transform(),
            Direction::Inverse => self.image(),
        }
    }

    fn timing(&self) -> Timing {
        timing::of(self)
    }

    fn inventory(&self) -> Inventory {
        let mut resources = ResourceCount::default();
        parts::count_shell(&mut resources, self.pixel.bits, self.output());
        parts::count_transform(&mut resources, self.projection());
        resources.finish(0, (0, 0))
    }

    fn parameters(&self) -> serde_json::Value {
        serde_json::json!({
            "core": self.direction.name(),
            "n": self.n,
            "bits": self.pixel.bits,
            "signed": self.pixel.signed,
            "rows": self.rows,
            "video": self.video,
        })
    }

    fn arguments(&self) -> String {
        format!("{} {}", self.direction.name(), self.flags())
    }

    fn tile(&self) -> Tile {
        let is_forward = self.direction == Direction::Forward;
        Tile { side: self.n, kernel: None, takes_images: is_forward, gives_images: !is_forward }
    }

    fn purpose(&self) -> String {
        header::purpose(self)
    }

    fn build(&self) -> Core {
        let projection = self.projection();
        let datapath = match self.direction {
            Direction::Forward if projection.directions() > self.n => projection.projector(),
            Direction::Forward => AnyStage::new(Forward::new(projection)),
            Direction::Inverse => AnyStage::new(Inverse::new(projection)),
        };
        Core::new(package::header(self), self.input(), datapath, self.output())
    }
}
