//! The validated parameters of a core, and the values that are derived from them.

use crate::system::Tile;
use pellicle_runtime::{message, within};

use super::datapath::Datapath;
use super::{header, timing};
use crate::Error;
use crate::dprt::projection::Projection;
use crate::dprt::{self, Direction, MAX_BITS, parts};
use crate::inventory::{Inventory, ResourceCount};
use crate::kernel::{Format, Shape};
use crate::package::{self, Design, Timing, flag};
use crate::stream::{AnyStage, Core, Layout};

/// The widest result.
pub const MAX_SUM_BITS: usize = 64;

/// What goes in, by its `tdest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Frame {
    /// An image, which gives a result.
    Image = 0,
    /// A kernel to convolve the images after it with.
    Convolve = 1,
    /// One to correlate them with.
    Correlate = 2,
}

impl Frame {
    pub(super) const KINDS: usize = 3;
}

/// What the user asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameters {
    /// The side of images and kernels, a prime.
    pub n: usize,
    /// A pixel of the image.
    pub pixel: Format,
    /// A weight of the kernel.
    pub weight: Format,
    /// For video in tiles: the side of a kernel, which is otherwise N.
    pub kernel_size: Option<usize>,
    /// The width of a result, by default enough for any.
    pub sum_bits: Option<usize>,
    /// A result that does not fit may wrap. Otherwise such a width is refused.
    pub wrap: bool,
    /// The strip height H of both transforms; by default 16, or N if that is less.
    pub rows: Option<usize>,
    /// Directions that are convolved at once.
    pub convolvers: usize,
    /// Samples per beat; by default a whole row.
    pub lanes: Option<usize>,
    /// AXI4-Stream video framing (`tuser` and a `tlast` per row) on both streams.
    pub video: bool,
}

impl Parameters {
    /// The format that holds every result.
    pub fn exact_sum(&self) -> Format {
        let Self { pixel, weight, .. } = *self;
        let n = self.kernel_size.unwrap_or(self.n);
        let corners =
            [pixel.min(), pixel.max()].map(|f| [weight.min(), weight.max()].map(|k| f * k));
        let sums = || corners.as_flattened().iter().map(|product| product * (n * n) as i128);
        Format::holding(sums().fold(0, i128::min), sums().fold(0, i128::max))
    }
}

/// Parameters that are known to work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config {
    /// What it has in common with a forward core.
    pub(super) transform: dprt::Config,
    pub(super) weight: Format,
    pub(super) kernel_size: Option<usize>,
    pub(super) sum: Format,
    /// Some image and kernel give a result that `sum` does not hold.
    pub(super) can_wrap: bool,
    pub(super) convolvers: usize,
}

impl Config {
    /// Rejects parameters that cannot work.
    pub fn new(parameters: Parameters) -> Result<Self, Error> {
        let Parameters { n, pixel, weight, kernel_size, sum_bits, wrap, .. } = parameters;
        let Parameters { rows, convolvers, lanes, video, .. } = parameters;
        let direction = Direction::Forward;
        let transform =
            dprt::Config::new(dprt::Parameters { direction, n, pixel, rows, lanes, video })?;
        within("kernel_bits", weight.bits, 1..=MAX_BITS)?;
        within("convolvers", convolvers, 1..=n)?;
        within("kernel_size", kernel_size.unwrap_or(n), 1..=n)?;
        let exact = parameters.exact_sum();
        if sum_bits.is_none() && exact.bits > MAX_SUM_BITS {
            return Err(Error::input(message!(
                "a result could need ",
                exact.bits.to_string(),
                " bits, and cores give at most {MAX_SUM_BITS}: lower ",
                [bits],
                " or ",
                [kernel_bits],
                ", or give ",
                [sum_bits],
                " that your kernels keep within, with ",
                [wrap]
            )));
        }
        let sum = Format { bits: sum_bits.unwrap_or(exact.bits), ..exact };
        within("sum_bits", sum.bits, 1..=MAX_SUM_BITS)?;
        let can_wrap = sum.bits < exact.bits;
        if can_wrap && !wrap {
            return Err(Error::input(message!(
                [sum_bits = sum.bits],
                " would wrap a result that needs more, and one could need ",
                exact.bits.to_string(),
                ": give ",
                [wrap],
                " too if your kernels keep within it"
            )));
        }
        Ok(Self { transform, weight, kernel_size, sum, can_wrap, convolvers })
    }

    /// The transform of images and kernels alike. Nothing needs more bits than the result.
    pub(super) fn forward(&self) -> Projection {
        let dprt::Config { n, pixel, .. } = self.transform;
        let cut = |format: Format| Format { bits: format.bits.min(self.sum.bits), ..format };
        let either =
            Format::holding(pixel.min().min(self.weight.min()), pixel.max().max(self.weight.max()));
        Projection {
            sample: cut(either),
            sum: cut(either.sum_of(n)),
            allows_gaps: false,
            ..self.transform.projection()
        }
    }

    pub(super) fn inverse(&self) -> Projection {
        Projection {
            direction: Direction::Inverse,
            sample: self.sum,
            sum: self.sum,
            ..self.forward()
        }
    }
}

impl Design for Config {
    fn input(&self) -> Layout {
        let sample = Format::unsigned(self.transform.pixel.bits.max(self.weight.bits));
        Layout { sample, kinds: Frame::KINDS, ..self.transform.image() }
    }

    fn output(&self) -> Layout {
        Layout { sample: self.sum, ..self.transform.image() }
    }

    fn timing(&self) -> Timing {
        timing::of(self)
    }

    fn inventory(&self) -> Inventory {
        let (mut resources, n) = (ResourceCount::default(), self.transform.n);
        let (factors, sums) = (self.forward().sum_row(), self.inverse().sum_row());
        parts::count_shell(&mut resources, self.input().sample.bits, self.output());
        parts::count_transform(&mut resources, self.forward());
        parts::count_transform(&mut resources, self.inverse());
        resources.ram(n + 1, factors);
        resources.registers += 2 * factors.bits() + sums.bits();
        resources.multiplexers += factors.bits() + (self.convolvers - 1) * sums.bits();
        resources.registers += self.convolvers * (4 * factors.bits() + 3 * sums.bits());
        resources.multiplexers += self.convolvers * factors.bits();
        resources.tree(&vec![0; n], Shape::row(self.sum, self.convolvers), self.sum.bits);
        if self.can_wrap {
            // The check of a kernel has two trees.
            resources.tree(&vec![0; n], Shape::row(self.weight, 2), MAX_SUM_BITS);
        }
        let operand = factors.format.bits + usize::from(!factors.format.signed);
        resources.finish(self.convolvers * n, (operand, self.sum.bits))
    }

    fn parameters(&self) -> serde_json::Value {
        let mut parameters = self.transform.parameters();
        parameters["core"] = "conv".into();
        parameters["kernel_bits"] = self.weight.bits.into();
        parameters["kernel_signed"] = self.weight.signed.into();
        if let Some(size) = self.kernel_size {
            parameters["kernel_size"] = size.into();
        }
        parameters["convolvers"] = self.convolvers.into();
        parameters
    }

    fn arguments(&self) -> String {
        format!(
            "conv {}{} --kernel-bits {}{} --sum-bits {}{} --convolvers {}",
            self.transform.flags(),
            self.kernel_size.map(|size| format!(" --kernel-size {size}")).unwrap_or_default(),
            self.weight.bits,
            flag(" --kernel-unsigned", !self.weight.signed),
            self.sum.bits,
            flag(" --wrap", self.can_wrap),
            self.convolvers
        )
    }

    fn tile(&self) -> Tile {
        let (side, kernel) = (self.transform.n, self.kernel_size);
        Tile { side, kernel: kernel.or(Some(side)), takes_images: true, gives_images: true }
    }

    fn can_wrap(&self) -> bool {
        self.can_wrap
    }

    fn purpose(&self) -> String {
        header::purpose(self)
    }

    fn build(&self) -> Core {
        let datapath = AnyStage::new(Datapath::new(self));
        Core::new(package::header(self), self.input(), datapath, self.output())
    }
}
