//! Exact convolution and correlation: the shape and value range of the result, and backend
//! dispatch.

use std::ops::RangeInclusive;

use ndarray::{Array2, ArrayView2, s};
use pellicle_runtime::{Progress, message};

use crate::{Backend, Error, Integer, MAX_N, cpu, cuda, range_of, reference, rtl};

/// Which part of a convolution to give. The first three are SciPy's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Wherever the kernel touches the image.
    #[default]
    Full,
    /// The middle of that, as large as the image.
    Same,
    /// Only where one lies wholly within the other.
    Valid,
    /// As large as the image, which wraps around; the kernel's origin is its first sample.
    Circular,
}

/// An image and a kernel, ready to be convolved.
#[derive(Clone, Copy)]
pub struct Convolution<'a> {
    image: ArrayView2<'a, i64>,
    /// Flipped, for a correlation.
    kernel: ArrayView2<'a, i64>,
    /// Where the wanted part starts in the full result, and its size, for rows and for columns.
    spans: [(usize, usize); 2],
    wraps: bool,
}

impl<'a> Convolution<'a> {
    /// Refuses shapes that give no result.
    pub fn new(
        image: ArrayView2<'a, i64>,
        kernel: ArrayView2<'a, i64>,
        mode: Mode,
        correlate: bool,
    ) -> Result<Self, Error> {
        let ((rows, columns), (high, wide)) = (image.dim(), kernel.dim());
        let sizes = format!("the image is {rows} x {columns} and the kernel {high} x {wide}");
        if image.is_empty() || kernel.is_empty() {
            return Err(Error::input(format!("{sizes}: both need pixels")));
        }
        if high.max(wide) > MAX_N {
            return Err(Error::input(format!("{sizes}: crop the kernel to {MAX_N} a side")));
        }
        let nested = (rows >= high && columns >= wide) || (rows <= high && columns <= wide);
        if mode == Mode::Valid && !nested {
            return Err(Error::input(message!(
                "{sizes}, so neither fits within the other: use ",
                [mode = "full"],
                " or same"
            )));
        }
        let span = |image: usize, kernel: usize| match mode {
            Mode::Full => (0, image + kernel - 1),
            Mode::Same => ((kernel - 1) / 2, image),
            Mode::Valid => (image.min(kernel) - 1, image.abs_diff(kernel) + 1),
            Mode::Circular => (if correlate { kernel - 1 } else { 0 }, image),
        };
        Ok(Self {
            image,
            kernel: if correlate { kernel.slice_move(s![..;-1, ..;-1]) } else { kernel },
            spans: [span(rows, high), span(columns, wide)],
            wraps: mode == Mode::Circular,
        })
    }

    /// The result's rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.spans[0].1, self.spans[1].1)
    }

    /// The position in the image of the result's first pixel: under the middle of the kernel, or
    /// under its origin if the image wraps.
    pub fn origin(&self) -> (isize, isize) {
        let place = |axis: usize| {
            self.spans[axis].0 as isize - (self.kernel.shape()[axis] as isize - 1) / 2
        };
        if self.wraps { (0, 0) } else { (place(0), place(1)) }
    }

    /// Computes the result in a 32-bit or 64-bit type that can represent [`convolution_range`].
    pub fn run<S: Integer>(
        &self,
        backend: Backend,
        progress: Progress,
    ) -> Result<Array2<S>, Error> {
        match backend {
            Backend::Reference => {
                Ok(reference::convolve(self, progress)?.mapv(|sum| S::wrapped(sum as i64)))
            }
            Backend::Cpu(isa) => cpu::convolve(self, isa, progress),
            Backend::Cuda(gpu) => cuda::convolve(&self.with_the_smaller_as_kernel(), gpu, progress),
            Backend::Rtl(core) => Ok(rtl::convolve(self, core, progress)?.mapv(S::wrapped)),
        }
    }

    /// Swaps the operands if that makes the kernel smaller, for a backend whose time grows with its
    /// area.
    fn with_the_smaller_as_kernel(self) -> Self {
        let commutes = !self.wraps && self.image.len() < self.kernel.len();
        if commutes { Self { image: self.kernel, kernel: self.image, ..self } } else { self }
    }

    pub(crate) fn image(&self) -> ArrayView2<'a, i64> {
        self.image
    }

    pub(crate) fn kernel(&self) -> ArrayView2<'a, i64> {
        self.kernel
    }

    /// The pixel that meets the kernel's first sample for the result's (y, x).
    pub(crate) fn pixel(&self, y: isize, x: isize) -> i64 {
        self.image_index(0, y).zip(self.image_index(1, x)).map_or(0, |at| self.image[at])
    }

    fn image_index(&self, axis: usize, place: isize) -> Option<usize> {
        let (index, size) =
            (place + self.spans[axis].0 as isize, self.image.shape()[axis] as isize);
        match (0..size).contains(&index) {
            true => Some(index as usize),
            false => self.wraps.then(|| index.rem_euclid(size) as usize),
        }
    }
}

/// The values that a convolution of these two can reach; it saturates at the ends of `i128`.
pub fn convolution_range(image: ArrayView2<i64>, kernel: ArrayView2<i64>) -> RangeInclusive<i128> {
    let (min, max) = range_of(image).into_inner();
    let (minimum, maximum) = kernel.fold((0i128, 0i128), |(minimum, maximum), &weight| {
        let (a, b) = (min * i128::from(weight), max * i128::from(weight));
        (minimum.saturating_add(a.min(b)), maximum.saturating_add(a.max(b)))
    });
    minimum..=maximum
}
