//! Exact convolution and correlation: the shape and value range of the result, and backend
//! dispatch.

use std::ops::RangeInclusive;

use ndarray::{Array2, ArrayView2, s};
use pellicle_runtime::{Progress, message, zeroed};
use rayon::prelude::*;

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

/// An image of integers of any type, so that it need not be copied. Its values must be below 2^63.
pub trait Plane: Sync {
    /// Its rows and columns.
    fn size(&self) -> [usize; 2];
    /// The smallest range that has its values and 0.
    fn range(&self) -> RangeInclusive<i128>;
    /// Fills `line` from a row, from the column `first` on.
    fn read(&self, row: usize, first: usize, line: &mut [i64]);
}

impl<T: Integer> Plane for ArrayView2<'_, T> {
    fn size(&self) -> [usize; 2] {
        self.dim().into()
    }

    fn range(&self) -> RangeInclusive<i128> {
        range_of(self.view())
    }

    fn read(&self, row: usize, first: usize, line: &mut [i64]) {
        match self.row(row).to_slice() {
            Some(values) => {
                line.iter_mut().zip(&values[first..]).for_each(|(to, value)| *to = value.wide())
            }
            None => (first..).zip(line).for_each(|(column, to)| *to = self[(row, column)].wide()),
        }
    }
}

/// An image and a kernel, ready to be convolved.
#[derive(Clone, Copy)]
pub struct Convolution<'a> {
    image: &'a dyn Plane,
    /// The least and the greatest of its values and 0.
    extremes: (i128, i128),
    /// Flipped, for a correlation.
    kernel: ArrayView2<'a, i64>,
    /// Where the wanted part starts in the full result, and its size, for rows and for columns.
    spans: [(usize, usize); 2],
    wraps: bool,
}

impl<'a> Convolution<'a> {
    /// Refuses shapes that give no result.
    pub fn new(
        image: &'a dyn Plane,
        kernel: ArrayView2<'a, i64>,
        mode: Mode,
        correlate: bool,
    ) -> Result<Self, Error> {
        let ([rows, columns], (high, wide)) = (image.size(), kernel.dim());
        let sizes = format!("the image is {rows} x {columns} and the kernel {high} x {wide}");
        if rows == 0 || columns == 0 || kernel.is_empty() {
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
            extremes: image.range().into_inner(),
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

    /// Computes the result in a 32-bit or 64-bit type that can represent its [range](Self::range).
    pub fn run<S: Integer>(
        &self,
        backend: Backend,
        progress: Progress,
    ) -> Result<Array2<S>, Error> {
        match backend {
            Backend::Reference => {
                Ok(reference::convolve(self, progress)?.mapv(|sum| S::wrapped(sum as i64)))
            }
            Backend::Cpu(_) | Backend::Cuda(_) if self.is_better_swapped() => {
                let mut image = Array2::zeros(self.image.size());
                for (row, mut line) in image.outer_iter_mut().enumerate() {
                    self.image.read(row, 0, line.as_slice_mut().expect("it is in standard layout"));
                }
                let (extremes, spans) = (self.kernel.range().into_inner(), self.spans);
                Convolution {
                    image: &self.kernel,
                    extremes,
                    kernel: image.view(),
                    spans,
                    wraps: false,
                }
                .run(backend, progress)
            }
            Backend::Cpu(isa) => cpu::convolve(self, isa, progress),
            Backend::Cuda(gpu) => cuda::convolve(self, gpu, progress),
            Backend::Rtl(core) => Ok(rtl::convolve(self, core, progress)?.mapv(S::wrapped)),
        }
    }

    /// The values that the result can reach; it saturates at the ends of `i128`.
    pub fn range(&self) -> RangeInclusive<i128> {
        let (min, max) = self.extremes;
        let (minimum, maximum) = self.kernel.fold((0i128, 0i128), |(minimum, maximum), &weight| {
            let (a, b) = (min * i128::from(weight), max * i128::from(weight));
            (minimum.saturating_add(a.min(b)), maximum.saturating_add(a.max(b)))
        });
        minimum..=maximum
    }

    /// The time grows with the kernel's area, and the operands commute unless the image wraps.
    fn is_better_swapped(&self) -> bool {
        !self.wraps && self.image.size().iter().product::<usize>() < self.kernel.len()
    }

    pub(crate) fn pixels(&self) -> RangeInclusive<i128> {
        self.extremes.0..=self.extremes.1
    }

    pub(crate) fn kernel(&self) -> ArrayView2<'a, i64> {
        self.kernel
    }

    /// Along an axis: the shortest cyclic convolution of the whole operands in which nothing wraps into the result, and
    /// where the result starts in it.
    pub(crate) fn whole_window(&self, axis: usize) -> Option<(usize, usize)> {
        let ((start, length), image) = (self.spans[axis], self.image.size()[axis]);
        let full = image + self.kernel.shape()[axis] - 1;
        (!self.wraps).then_some(((start + length).max(full - start).max(image), start))
    }

    /// The pixel that meets the kernel's first sample for the result's (y, x).
    pub(crate) fn pixel(&self, y: isize, x: isize) -> i64 {
        let mut pixel = [0];
        self.read_row(y, x, &mut pixel);
        pixel[0]
    }

    /// All pixels that the result depends on, row by row, and then zeros up to `length`.
    pub(crate) fn window<S: Integer>(
        &self,
        length: usize,
        convert: impl Fn(i64) -> S + Sync,
    ) -> Vec<S> {
        let ((rows, columns), (high, wide)) = (self.shape(), self.kernel.dim());
        let (mut window, stride) = (zeroed(length), columns + wide - 1);
        let lines = window.par_chunks_mut(stride).take(rows + high - 1).enumerate();
        lines.for_each_init(
            || vec![0; stride],
            |line, (y, row)| {
                self.read_row(y as isize + 1 - high as isize, 1 - wide as isize, line);
                row.iter_mut().zip(line).for_each(|(to, value)| *to = convert(*value));
            },
        );
        window
    }

    /// Fills `line` with the [pixels](Self::pixel) from (y, x) on. Returns false if the row lies outside the image.
    pub(crate) fn read_row(&self, y: isize, x: isize, mut line: &mut [i64]) -> bool {
        let [rows, columns] = self.image.size().map(|side| side as isize);
        let (y, mut x) = (y + self.spans[0].0 as isize, x + self.spans[1].0 as isize);
        if !self.wraps && !(0..rows).contains(&y) {
            line.fill(0);
            return false;
        }
        while !line.is_empty() {
            x = if self.wraps { x.rem_euclid(columns) } else { x };
            let run = if x < 0 {
                -x
            } else if x < columns {
                columns - x
            } else {
                isize::MAX
            };
            let part = line.split_off_mut(..line.len().min(run as usize)).expect("it is that long");
            match (0..columns).contains(&x) {
                true => self.image.read(y.rem_euclid(rows) as usize, x as usize, part),
                false => part.fill(0),
            }
            x += part.len() as isize;
        }
        true
    }
}
