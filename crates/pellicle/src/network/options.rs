use pellicle_runtime::options::{Kind, input, option};
use pellicle_runtime::{options, with};

use crate::Raster;
use crate::unwrap::UnwrapOptions;

options! {
    /// How to unwrap a network, and the inputs other than the phases. Start from the default and set what you need.
    #[derive(Clone, Copy, Debug)]
    pub struct NetworkOptions<'a>: Default {
        /// The coherence, from 0 to 1, or to 255 in bytes: one for each input, or one for all. By default it is
        /// estimated from the phase.
        pub coherence: Option<&'a Raster<'a>> = None => input(),
        /// The number of looks that were averaged into each pixel, or their rows and columns, as in 2x8.
        pub looks: f64 = 4.0 => option().kind(Kind::Looks).shown_as("L").range(1.0, 1e6),
        /// An image that is 0 or NaN where pixels are to be left out: one for each input, or one for all.
        pub mask: Option<&'a Raster<'a>> = None => input(),
        /// The radar's wavelength in metres, which gives the displacement, positive towards the radar. Sentinel-1 has
        /// 0.05547. By default it is the one that the inputs name, and if they name none the results are in radians.
        pub wavelength: Option<f64> = None => option().shown_as("M").range(0.003, 0.75),
        /// The row and the column, counted from 0, of the pixel at which the time series is 0. By default it is the
        /// most coherent one in the largest components.
        pub reference_point: Option<(usize, usize)> = None => option().kind(Kind::Pixel).shown_as("ROW,COL"),
        /// Take every pair as already unwrapped, and only correct it. A pair whose values pass two cycles is taken so
        /// in any case.
        pub unwrapped: bool = false => option(),
        /// The size of one cycle, if the inputs are not radians: for example 360, 256, 1 or 2pi.
        pub period: Option<f64> = None => option().kind(Kind::Period).shown_as("P").range(1e-12, 1e12),
        /// A value that marks missing samples, in addition to the one that the files name.
        pub nodata: Option<f64> = None => option().shown_as("V"),
        /// The memory that the process may use, such as 500M or 8G. Arrays that are given or returned in memory do not
        /// count. By default it is half of the machine's.
        pub memory: Option<u64> = None => option().kind(Kind::Bytes).under("Large jobs"),
    }
}

impl NetworkOptions<'_> {
    /// For reading an input.
    pub(super) fn for_input(&self) -> UnwrapOptions<'static> {
        with!(self.for_radians(false), period: self.period, nodata: self.nodata)
    }

    /// For unwrapping a pair that has been read, or only for labelling it.
    pub(super) fn for_radians(&self, unwrapped: bool) -> UnwrapOptions<'static> {
        let Self { looks, memory, .. } = *self;
        UnwrapOptions { looks, memory, components: true, unwrapped, ..UnwrapOptions::default() }
    }
}
