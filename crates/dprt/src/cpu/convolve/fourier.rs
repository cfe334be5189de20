//! Overlap-save convolution with FFTs in `f64`, one digit of each operand at a time.
//!
//! The upper half of a window is its real part and the lower half its imaginary part. After a twist, the cyclic
//! convolution down those columns is the negacyclic one of the real window. What wraps around is discarded either way.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use num_complex::Complex64;
use pellicle_fourier::{Fft, Real};
use pellicle_runtime::{Cancelled, Isa, Progress, zeroed};
use rayon::prelude::*;

use super::plan::Plan;
use crate::cpu::rays::{exactly, nearest};
use crate::{Convolution, Integer};

/// The columns that are transformed together: two cache lines of each row.
const STRIP: usize = 8;
const FORWARD: usize = 0;
const INVERSE: usize = 1;

struct Transform {
    isa: Isa,
    /// The complex rows and the columns of a window, and the distance of its rows.
    half: usize,
    width: usize,
    stride: usize,
    down: [Arc<dyn Fft<f64>>; 2],
    across: Option<[Arc<dyn Fft<f64>>; 2]>,
    twists: Vec<Complex64>,
}

/// What one thread works in.
struct Buffers {
    window: Vec<Complex64>,
    strip: Vec<Complex64>,
    scratch: Vec<Complex64>,
    lines: [Vec<i64>; 2],
}

impl Transform {
    fn new(Plan { cuts: [down, across], .. }: &Plan, isa: Isa) -> Self {
        let (half, width) = (down.window / 2, across.window);
        Self {
            isa,
            half,
            width,
            // Rows a power of two apart would share the cache's sets.
            stride: width.next_multiple_of(STRIP) | 4,
            down: f64::plans(half),
            across: across.is_transformed.then(|| f64::plans(width)),
            twists: (0..half)
                .map(|row| Complex64::cis(FRAC_PI_2 * row as f64 / half as f64))
                .collect(),
        }
    }

    fn buffers(&self) -> Buffers {
        let plans = self.down.iter().chain(self.across.iter().flatten());
        Buffers {
            window: zeroed(self.half * self.stride),
            strip: zeroed(STRIP * self.half),
            scratch: zeroed(plans.map(|plan| plan.get_inplace_scratch_len()).max().unwrap_or(0)),
            lines: [0; 2].map(|_| vec![0; self.width]),
        }
    }

    /// Fills the window with a digit of the rows that `read` gives, transformed across. It returns false for a row of 0.
    fn load(
        &self,
        buffers: &mut Buffers,
        (shift, mask): (u32, i64),
        read: impl Fn(usize, &mut [i64]) -> bool,
    ) {
        let Buffers { window, scratch, lines: [upper, lower], .. } = buffers;
        for (index, (row, &twist)) in window.chunks_mut(self.stride).zip(&self.twists).enumerate() {
            let row = &mut row[..self.width];
            if !(read(index, upper) | read(index + self.half, lower)) {
                row.fill(Complex64::ZERO);
                continue;
            }
            self.isa.fill(
                row,
                #[inline(always)]
                |row| {
                    for ((to, re), im) in row.iter_mut().zip(&*upper).zip(&*lower) {
                        *to = Complex64::new(
                            exactly(re >> shift & mask),
                            exactly(im >> shift & mask),
                        ) * twist;
                    }
                },
            );
            self.across.iter().for_each(|plans| plans[FORWARD].process_with_scratch(row, scratch));
        }
    }

    /// Calls `change` with the spectrum of each strip, column by column. If it returns true, the strip is put back.
    fn down_strips(
        &self,
        buffers: &mut Buffers,
        mut change: impl FnMut(usize, &mut [Complex64]) -> bool,
    ) {
        let (Buffers { window, strip, scratch, .. }, half) = (buffers, self.half);
        if half == 1 {
            change(0, &mut window[..self.width]);
            return;
        }
        for left in (0..self.width).step_by(STRIP) {
            let mut columns: [_; STRIP] = {
                let mut rest = &mut strip[..];
                std::array::from_fn(|_| rest.split_off_mut(..half).expect("a strip has them"))
            };
            for (at, row) in (0..half).zip(window.chunks_exact(self.stride)) {
                let row = &row[left..][..STRIP];
                (0..STRIP).for_each(|column| columns[column][at] = row[column]);
            }
            self.down[FORWARD].process_with_scratch(strip, scratch);
            if change(left * half, strip) {
                self.down[INVERSE].process_with_scratch(strip, scratch);
                let columns: [_; STRIP] =
                    std::array::from_fn(|column| &strip[column * half..][..half]);
                for (at, row) in (0..half).zip(window.chunks_exact_mut(self.stride)) {
                    let row = &mut row[left..][..STRIP];
                    (0..STRIP).for_each(|column| row[column] = columns[column][at]);
                }
            }
        }
    }

    /// Of one digit of the block of the kernel that starts at `corner`, divided by the length.
    fn spectrum(
        &self,
        job: &Convolution,
        plan: &Plan,
        [top, left]: [usize; 2],
        digit: u32,
    ) -> Vec<Complex64> {
        let (kernel, [down, across], buffers) = (job.kernel(), plan.cuts, &mut self.buffers());
        self.load(buffers, plan.of_kernel.place(digit), |row, line| {
            let is_inside = row < down.block && top + row < kernel.nrows();
            line.fill(if is_inside && !across.is_transformed { kernel[(top + row, 0)] } else { 0 });
            if is_inside {
                let weights = kernel.row(top + row).into_iter().skip(left).take(across.block);
                line.iter_mut().zip(weights).for_each(|(to, &weight)| *to = weight);
            }
            is_inside
        });
        let length = self.half * if across.is_transformed { self.width } else { 1 };
        let (mut spectrum, scale) = (zeroed(self.half * self.stride), (length as f64).recip());
        self.down_strips(buffers, |first, strip| {
            spectrum[first..].iter_mut().zip(strip).for_each(|(to, value)| *to = *value * scale);
            false
        });
        spectrum
    }

    /// Adds a convolved window, shifted left, to some `columns` of the rows of `sums`, which are `stride` apart.
    fn store<S: Integer>(
        &self,
        Buffers { window, scratch, .. }: &mut Buffers,
        ([top, left], shift): ([usize; 2], u32),
        (sums, stride, columns): (&mut [S], usize, std::ops::Range<usize>),
    ) {
        let rows = top..top + sums.len() / stride;
        for (index, (row, twist)) in window.chunks_mut(self.stride).zip(&self.twists).enumerate() {
            let places = [(index, twist.re, twist.im), (index + self.half, -twist.im, twist.re)];
            if places.iter().any(|(place, ..)| rows.contains(place)) {
                self.across.iter().for_each(|plans| {
                    plans[INVERSE].process_with_scratch(&mut row[..self.width], scratch)
                });
            }
            for (place, of_re, of_im) in
                places.into_iter().filter(|(place, ..)| rows.contains(place))
            {
                self.isa.fill(
                    &mut sums[(place - top) * stride..][columns.clone()],
                    #[inline(always)]
                    |sums| {
                        for (sum, value) in sums.iter_mut().zip(&row[left..]) {
                            *sum = sum.plus(S::wrapped(
                                nearest(value.re * of_re + value.im * of_im) << shift,
                            ));
                        }
                    },
                );
            }
        }
    }
}

/// Adds the convolution to `sums`.
pub fn convolve<S: Integer>(
    job: &Convolution,
    plan: &Plan,
    sums: &mut [S],
    isa: Isa,
    progress: Progress,
) -> Result<(), Cancelled> {
    let (transform, [down, across], (rows, columns)) =
        (Transform::new(plan, isa), plan.cuts, job.shape());
    let (high, wide) = job.kernel().dim();
    let pieces = ndarray::indices((
        high.div_ceil(down.block),
        wide.div_ceil(across.block),
        plan.of_kernel.count as usize,
    ));
    let tiles = rows.div_ceil(down.tile) * columns.div_ceil(across.tile);
    let counter = progress.counter(pieces.into_iter().len() * tiles);
    for (i, j, of_kernel) in pieces {
        let corner = [i * down.block, j * across.block];
        let spectrum = transform.spectrum(job, plan, corner, of_kernel as u32);
        let multiply = |first: usize, strip: &mut [Complex64]| {
            isa.fill(
                strip,
                #[inline(always)]
                |strip| {
                    strip
                        .iter_mut()
                        .zip(&spectrum[first..])
                        .for_each(|(value, factor)| *value *= factor);
                },
            );
            true
        };
        let bands = sums.par_chunks_mut(down.tile * columns).enumerate();
        bands.try_for_each_init(
            || transform.buffers(),
            |buffers, (band, sums)| {
                for left in (0..columns).step_by(across.tile) {
                    let y = (band * down.tile) as isize - (down.skip + corner[0]) as isize;
                    let x = left as isize - (across.skip + corner[1]) as isize;
                    for of_image in 0..plan.of_image.count {
                        let place = plan.of_image.place(of_image);
                        let shift = place.0 + plan.of_kernel.place(of_kernel as u32).0;
                        if shift < S::BITS {
                            transform.load(buffers, place, |row, line| {
                                job.read_row(y + row as isize, x, line)
                            });
                            transform.down_strips(buffers, multiply);
                            let own = left..columns.min(left + across.tile);
                            transform.store(
                                buffers,
                                ([down.skip, across.skip], shift),
                                (sums, columns, own),
                            );
                        }
                    }
                    counter.add(1)?;
                }
                Ok(())
            },
        )?;
    }
    Ok(())
}
