use pellicle_runtime::options::option;
use pellicle_runtime::{choice, options};

use crate::Dtype;

choice! {
    /// Which part of the convolution to return. The first three modes are the same as SciPy's.
    #[derive(Default)]
    Mode {
        /// Every position at which the kernel overlaps the image.
        #[default]
        Full = "full",
        /// The centre of the full result, with the size of the image.
        Same = "same",
        /// Only the positions at which one input lies wholly within the other.
        Valid = "valid",
        /// The image wraps around, and the result has its size. The kernel's origin is its first sample.
        Circular = "circular",
    }
}

options! {
    /// Which convolution to compute.
    #[derive(Clone, Copy, Debug)]
    pub struct ConvolveOptions: Default {
        /// Which part of the result to give. The first three are as in SciPy, and circular wraps around the image.
        pub mode: Mode = Mode::Full => option(),
        /// Correlates instead of convolving, so the kernel is not flipped.
        pub correlate: bool = false => option(),
    }
}

options! {
    /// How to crop and convert the N x N image that the inverse transform gives.
    #[derive(Clone, Copy, Debug)]
    pub struct InverseOptions: Default {
        /// Crops the result to these rows and columns from the top left, which undoes the padding.
        pub size: Option<(usize, usize)> = None => option(),
        /// The sample type of the result, such as uint16 or float32. Floats are rounded to it, and a value that does
        /// not fit is an error. By default it is the narrowest type that is exact.
        pub dtype: Option<Dtype> = None => option().shown_as("T"),
    }
}
