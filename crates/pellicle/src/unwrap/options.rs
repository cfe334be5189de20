use std::f64::consts::PI;

use pellicle_runtime::options::{Kind, Spec, input, option, output};
use pellicle_runtime::{choice, options};

use super::VolumeOptions;
use crate::Raster;

const HEADING: &str = "Options of unwrapping";
/// Past this, the squares of the weights overflow `f32`.
const MAX_WEIGHT: f64 = 1e6;

choice! {
    /// How to unwrap.
    #[derive(Default)]
    Method {
        /// Relaxes a smooth surface, then places the remaining discontinuities by minimum-cost flow. It needs no
        /// tuning.
        #[default]
        Relax = "relax",
        /// Accumulation of residual maps, as published. It does not use the coherence.
        Arm = "arm",
        /// Minimum Lp norm, by reweighted least squares.
        Lp = "lp",
        /// Weighted least squares: the first solve of [`Self::Lp`] alone.
        Ls = "ls",
        /// For live cameras: a filter, then a spanning tree of every fourth row and column. It is in fixed point,
        /// and its time depends only on the size of the image.
        Realtime = "realtime",
    }
}

choice! {
    /// The number format of the relaxation sweeps.
    Arithmetic {
        /// Floating point: `f32`, or `f64` on the reference backend.
        Float = "float",
        /// The fixed-point format of the hardware core. Every backend then gives a bit-identical result.
        Fixed = "fixed",
    }
}

choice! {
    /// The order in which a sweep of [`Method::Arm`] visits the pixels.
    #[derive(Default)]
    Order {
        /// First the pixels whose row and column add up to an even number, then the others.
        #[default]
        RedBlack = "red-black",
        /// Row by row. Only the reference backend supports this order.
        Natural = "natural",
    }
}

options! {
    /// The parameters of [`Method::Arm`]. The defaults are the published ones, except for the levels.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct ArmOptions: Default {
        /// How many times the image is halved, which is also how many solves are nested. By default it is
        /// as many as fit the image, up to 5.
        pub levels: usize = Self::AUTO_LEVELS => option().range(0.0, 20.0),
        /// The sweeps on each level.
        pub sweeps: usize = 2000 => option().shown_as("T").range(1.0, 1e9),
        /// The weight of smoothness; 10 suits radar. If `levels`, `lambda` and `mu` are all left out and the
        /// default would tear a slope, 0 is used.
        pub lambda: f64 = 0.1 => option().range(0.0, MAX_WEIGHT),
        /// The squared misfit, in square radians, at which an edge has half its weight; 100 suits radar. If
        /// `levels`, `lambda` and `mu` are all left out and the default would tear a slope, 100 is used.
        pub mu: f64 = PI / 10.0 => option().range(1.0 / MAX_WEIGHT, MAX_WEIGHT),
        /// The order in which a sweep visits the pixels. Only the reference backend has the natural order.
        pub order: Order = Order::RedBlack => option(),
    }
}

impl ArmOptions {
    /// The value of [`Self::levels`] that uses as many levels as suit each plane, up to the published 5.
    pub const AUTO_LEVELS: usize = usize::MAX;

    /// The published parameters, including the number of levels, whether or not that suits the image.
    pub fn published() -> Self {
        Self { levels: Self::default().max_levels(), ..Self::default() }
    }

    pub(crate) fn max_levels(&self) -> usize {
        if self.levels == Self::AUTO_LEVELS { 5 } else { self.levels }
    }
}

options! {
    /// How to unwrap, and the inputs other than the phase. Start from the default and set what you need.
    #[derive(Clone, Copy, Debug)]
    pub struct UnwrapOptions<'a>: Default {
        /// The coherence, from 0 to 1, or to 255 in bytes. It has one plane, or one for each of the image's. By
        /// default it is estimated from the phase.
        pub coherence: Option<&'a Raster<'a>> = None => input(),
        /// The number of looks that were averaged into each pixel, or their rows and columns, as in 2x8.
        pub looks: f64 = 4.0 => option().kind(Kind::Looks).shown_as("L").range(1.0, 1e6),
        /// An image that is 0 or NaN where pixels are to be left out. It has one plane, or one for each of the
        /// image's.
        pub mask: Option<&'a Raster<'a>> = None => input(),
        /// A coarse unwrapped phase in radians, such as a model's. The phase is flattened by it, unwrapped and restored,
        /// so slopes that are too steep to unwrap are recovered. Pixels are left out where it is missing.
        pub estimate: Option<&'a Raster<'a>> = None => input(),
        /// Labels of the connected components, which are the regions that are each unwrapped consistently.
        /// Pixels with the label 0 are not to be trusted.
        pub components: bool = false => output(),
        /// Take the input as already unwrapped, and only label its connected components.
        pub unwrapped: bool = false => option().needs("components"),
        /// The size of one cycle, if the input is not wrapped radians: for example 360, 256, 1 or 2pi.
        pub period: Option<f64> = None => option().kind(Kind::Period).shown_as("P").range(1e-12, 1e12),
        /// A value that marks missing samples, in addition to the one that the file names.
        pub nodata: Option<f64> = None => option().shown_as("V"),
        /// The number format of the sweeps. Fixed point gives exactly the bits of the core. By default it is
        /// float, or fixed with `backend = rtl` or `method = realtime`.
        pub arithmetic: Option<Arithmetic> = None => option(),
        /// The method of unwrapping.
        pub method: Method = Method::Relax => method_option(),
        /// The exponent of the norm that [`Method::Lp`] minimises.
        pub p: f64 = 0.0 => norm_option(),
        /// The memory that the process may use, such as 500M or 8G. A plane that needs more is unwrapped in pieces,
        /// through a scratch file. Arrays that are already in memory do not count. By default it is half of the machine's.
        pub memory: Option<u64> = None => option().kind(Kind::Bytes).under("Large jobs"),
        /// The options of volumes.
        pub volume: VolumeOptions<'a> = VolumeOptions::default() => { group for_volumes },
        /// The parameters of [`Method::Arm`].
        pub arm: ArmOptions = ArmOptions::default() => { group for_arm },
    }
}

/// The `method` option, shared by every job that unwraps.
pub(crate) fn method_option() -> Spec {
    option().under(HEADING)
}

/// The `norm` option, shared by every job that unwraps.
pub(crate) fn norm_option() -> Spec {
    let help = "The exponent of the norm that is minimised. 0 makes the fewest cuts, and 2 is least squares.";
    option().help(help).range(0.0, 2.0).only_if("method", &["lp"]).under(HEADING)
}

/// Adapts one of `arm`'s options for any job that unwraps.
pub(crate) fn for_arm(spec: Spec) -> Spec {
    spec.only_if("method", &["arm"]).under("Options of the method arm")
}

fn for_volumes(spec: Spec) -> Spec {
    spec.under("Options of volumes")
}
