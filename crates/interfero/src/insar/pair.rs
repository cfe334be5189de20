//! Forms the interferogram in one pass: resampling, conjugate product, flattening and multilooking.

use std::f64::consts::TAU;
use std::ops::Range;

use ndarray::Array2;
use num_complex::Complex32;
use pellicle_runtime::turns::{length, min};
use pellicle_runtime::{Isa, Progress, each, only_if, zeroed};
use rayon::prelude::*;

use super::{BLOCK_PIXELS, Backend, Block, Registration, Slc, Source, cpu, reference, signed};
use crate::windows::window_sums_of_row;
use crate::{Error, Shape};

/// Two SLC images, with their registration and the phase to remove.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    /// The reference image, which defines the result's grid.
    pub reference: &'a Slc<'a>,
    /// The secondary image. Without a registration, it must have the reference's shape.
    pub secondary: &'a Slc<'a>,
    /// How to resample the secondary.
    pub registration: Option<&'a Registration>,
    /// Radians to remove, on the reference's grid; NaN where they are not known.
    pub phase: Option<&'a Source<'a, f32>>,
    /// The backend that runs the computation.
    pub backend: Backend,
}

/// The flattened, multilooked interferogram u1 conj(u2).
pub struct Interferogram {
    /// 0 where either image is missing.
    pub product: Array2<Complex32>,
    /// The mean phase that flattening removed, in radians.
    pub removed: Array2<f32>,
    /// The means of |u1|^2 and of |u2|^2, in the same pixels.
    powers: [Array2<f32>; 2],
}

/// The rows that a block of the result is made from.
pub(super) struct Inputs<'a> {
    pub reference: Block<Complex32>,
    /// Already demodulated for the CPU backend.
    pub secondary: Block<Complex32>,
    pub registration: Option<&'a Registration>,
    pub phase: Option<Block<f32>>,
    pub ramp: [f64; 2],
    pub looks: Shape,
}

/// The sums over one pixel's looks: the product's two parts, and the two powers.
pub(super) type Sums = [f32; 4];

impl Pair<'_> {
    /// Forms the interferogram, and also removes `ramp`, in cycles per row and per column from the
    /// first pixel. Rows and columns that do not fill a look are dropped.
    pub fn interferogram(
        &self,
        looks: Shape,
        ramp: [f64; 2],
        progress: Progress,
    ) -> Result<Interferogram, Error> {
        self.of_rows(0..self.reference.shape.0, looks, ramp, progress)
    }

    pub(super) fn of_rows(
        &self,
        rows: Range<usize>,
        looks: Shape,
        ramp: [f64; 2],
        progress: Progress,
    ) -> Result<Interferogram, Error> {
        let shape = (rows.len() / looks.0, self.reference.shape.1 / looks.1);
        let mut product: Vec<Complex32> = zeroed(shape.0 * shape.1);
        let [mut first_power, mut second_power, mut removed] =
            [(); 3].map(|()| zeroed(product.len()));
        // Only now, or those images would fill the heap that the blocks are to reuse.
        pellicle_runtime::keep_freed_memory();
        let is_flattened = self.phase.is_some() || ramp != [0.0; 2];
        let (tables, scale) = (
            self.registration.map(|registration| registration.carrier.taps.map(cpu::Table::new)),
            1.0 / (looks.0 * looks.1) as f32,
        );
        // Resampling reads rows beyond each block. Without it, blocks that stay in the cache are faster.
        let pixels = if self.registration.is_some() { BLOCK_PIXELS } else { BLOCK_PIXELS / 8 };
        for span in
            self.reference.spans(rows.start..rows.start + shape.0 * looks.0, looks.0, pixels)
        {
            let inputs = self.read(&span, looks, ramp)?;
            let [start, end] =
                [span.start, span.end].map(|row| (row - rows.start) / looks.0 * shape.1);
            let [a, b, removed] = [&mut first_power, &mut second_power, &mut removed]
                .map(|image| image[start..end].par_chunks_mut(shape.1.max(1)));
            let lines =
                (product[start..end].par_chunks_mut(shape.1.max(1)), a, b, removed).into_par_iter();
            lines.enumerate().for_each(|(line, (product, a, b, removed))| {
                let first = span.start + line * looks.0;
                let sums = match self.backend {
                    Backend::Reference => reference::multilooked_row(&inputs, first),
                    Backend::Cpu(isa) => cpu::multilooked_row(&inputs, first, tables.as_ref(), isa),
                };
                for (((product, a), b), sums) in product.iter_mut().zip(a).zip(b).zip(sums) {
                    (*product, *a, *b) = (
                        Complex32::new(sums[0], sums[1]) * scale,
                        sums[2] * scale,
                        sums[3] * scale,
                    );
                }
                if is_flattened {
                    removed.copy_from_slice(&inputs.removed(first));
                }
            });
            progress.report(span.end - rows.start, rows.len())?;
        }
        fn image<T>(shape: Shape, values: Vec<T>) -> Array2<T> {
            Array2::from_shape_vec(shape, values).expect("a value for each pixel")
        }
        let powers = [first_power, second_power].map(|powers| image(shape, powers));
        Ok(Interferogram { product: image(shape, product), removed: image(shape, removed), powers })
    }

    fn read(&self, rows: &Range<usize>, looks: Shape, ramp: [f64; 2]) -> Result<Inputs<'_>, Error> {
        let Self { reference, registration, .. } = *self;
        let mut secondary =
            self.secondary.block(registration.map_or(signed(rows), |registration| {
                registration.warp.rows_for(
                    rows,
                    reference.shape.1,
                    registration.carrier.taps[0] / 2,
                )
            }))?;
        if let (Some(registration), Backend::Cpu(isa)) = (registration, self.backend) {
            registration.carrier.demodulate(&mut secondary, isa);
        }
        let phase = self.phase.map(|phase| phase.block(signed(rows))).transpose()?;
        let reference = reference.block(signed(rows))?;
        Ok(Inputs { reference, secondary, registration, phase, ramp, looks })
    }
}

impl Inputs<'_> {
    /// The mean removed phase of each pixel in the output row whose looks start at `first`.
    fn removed(&self, first: usize) -> Vec<f32> {
        let (down, across) = self.looks;
        let middle = |first: usize, looks: usize| first as f64 + (looks - 1) as f64 / 2.0;
        let of_pixel = |left: usize| {
            let given = self.phase.as_ref().map_or(0.0, |phase| {
                let rows = (first..first + down).filter_map(|row| phase.row(row as isize));
                let known =
                    rows.flat_map(|row| &row[left..left + across]).filter(|value| !value.is_nan());
                let (sum, count) = known
                    .fold((0.0, 0.0), |(sum, count), &value| (sum + f64::from(value), count + 1.0));
                sum / count
            });
            (given
                + TAU * (self.ramp[0] * middle(first, down) + self.ramp[1] * middle(left, across)))
                as f32
        };
        (0..self.reference.columns / across).map(|column| of_pixel(column * across)).collect()
    }
}

impl Interferogram {
    /// Returns the product, the removed phase, and the coherence over `window` x `window` output
    /// pixels. `window` is odd. The coherence is 0 where the product is 0.
    pub fn with_coherence(self, window: usize) -> (Array2<Complex32>, Array2<f32>, Array2<f32>) {
        let Self { product, removed, powers } = self;
        let (shape, isa) = (product.dim(), Isa::best());
        let mut coherence = zeroed(product.len());
        coherence.par_chunks_mut(shape.1).enumerate().for_each(|(row, coherence)| {
            let [a, b] =
                powers.each_ref().map(|powers| window_sums_of_row(powers, row, window / 2));
            let sums = window_sums_of_row(&product, row, window / 2);
            let own = product.row(row).to_slice().expect("standard layout");
            each!(isa, coherence, [own = own, sum = sums, a = a, b = b], {
                let share = sum / (a.sqrt() * b.sqrt());
                only_if((own.re != 0.0) | (own.im != 0.0), min(length(share.re, share.im), 1.0))
            });
        });
        let coherence = Array2::from_shape_vec(shape, coherence).expect("a value for each pixel");
        (product, removed, coherence)
    }
}
