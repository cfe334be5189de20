use pellicle_runtime::options::option;
use pellicle_runtime::{choice, options};

use crate::Dtype;

choice! {
    /// Which part of a convolution to give. The first three are SciPy's.
    #[derive(Default)]
    Mode {
        /// Wherever the kernel touches the image.
        #[default]
        Full = "full",
        /// The middle of that, as large as the image.
        Same = "same",
        /// Only where one lies wholly within the other.
        Valid = "valid",
        /// As large as the image, which wraps around; the kernel's origin is its first sample.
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
    /// What to make of the N x N image that the inverse transform gives.
    #[derive(Clone, Copy, Debug)]
    pub struct InverseOptions: Default {
        /// Crops the result to these rows and columns from the top left, which undoes the padding.
        pub size: Option<(usize, usize)> = None => option(),
        /// The sample type of the result, such as uint16 or float32. Floats are rounded to it, and a value that does
        /// not fit is an error. By default it is the narrowest type that is exact.
        pub dtype: Option<Dtype> = None => option().shown_as("T"),
    }
}
