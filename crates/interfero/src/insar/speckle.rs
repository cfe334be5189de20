//! Estimates an image's speckle correlation from a few rows, and masks constant fill values.

use num_complex::{Complex32, Complex64};
use rayon::prelude::*;

use super::{Slc, Source};
use crate::{Error, Shape};

const SAMPLED_BANDS: usize = 5;
/// Neighbours further apart than this are taken to be independent.
const MAX_LAG: usize = 2;
/// Speckle never has this many consecutive equal samples.
const MIN_FILL_RUN: usize = 8;

/// The speckle statistics of an image.
#[derive(Clone, Copy, Debug)]
pub struct Speckle {
    /// The squared correlation of samples that are 1 or more rows apart, and columns apart.
    correlations: [[f64; MAX_LAG]; 2],
    /// False for a smooth amplitude, as a simulation may have.
    is_present: bool,
}

impl Speckle {
    /// Reads a few rows of `image`.
    pub fn of(image: &Slc) -> Result<Self, Error> {
        let (rows, columns) = image.shape;
        let height = rows.min(MAX_LAG + 1);
        let (mut known, mut contrasts) = (0, 0);
        let mut correlations = [[Mean::default(); MAX_LAG]; 2];
        for place in 0..SAMPLED_BANDS {
            let top = (rows - height) * (2 * place + 1) / (2 * SAMPLED_BANDS);
            let mut samples = (image.read)(top..top + height)?;
            known += samples[..columns].iter().filter(|&&z| z != Complex32::ZERO).count();
            samples.chunks_mut(columns).for_each(|row| _ = clear_fill(row));
            let row = &samples[..columns];
            contrasts += row.windows(2).filter(|pair| has_contrast(pair[0], pair[1])).count();
            for lag in 1..=MAX_LAG {
                let later = [samples.get(lag * columns..), row.get(lag..)];
                for (means, later) in correlations.iter_mut().zip(later) {
                    means[lag - 1].add_correlation(row, later.unwrap_or_default());
                }
            }
        }
        Ok(Self {
            correlations: correlations.map(|means| means.map(Mean::get)),
            is_present: 10 * contrasts > known,
        })
    }

    /// The effective number of looks in a window of this many rows and columns.
    pub fn independent_looks(&self, (rows, columns): Shape) -> f64 {
        let along = |samples: usize, correlations: [f64; MAX_LAG]| {
            let pairs = |lag: usize| 2.0 * samples.saturating_sub(lag) as f64;
            let alike: f64 =
                (1..).zip(correlations).map(|(lag, squared)| pairs(lag) * squared).sum();
            (samples as f64).powi(2) / (samples as f64 + alike)
        };
        along(rows, self.correlations[0]) * along(columns, self.correlations[1])
    }

    /// If `image` has speckle, marks its runs of one constant value as missing.
    pub fn without_fill(self, image: Slc) -> Slc {
        if !self.is_present {
            return image;
        }
        let Source { shape, read } = image;
        let read = move |rows| {
            let mut samples = read(rows)?;
            // Most images have no fill, and a few rows are enough to tell.
            let last = samples.len() - shape.1;
            let mut probes = (0..last).step_by(MIN_FILL_RUN * shape.1).chain([last]);
            if probes.any(|first| clear_fill(&mut samples[first..][..shape.1])) {
                samples.par_chunks_mut(shape.1).for_each(|row| _ = clear_fill(row));
            }
            Ok(samples)
        };
        Source { shape, read: Box::new(read) }
    }
}

fn has_contrast(a: Complex32, b: Complex32) -> bool {
    let (a, b) = (a.norm_sqr(), b.norm_sqr());
    a.min(b) > 0.0 && a.max(b) > 1.5 * a.min(b)
}

/// Zeroes the long constant runs of `row`. Returns whether there were any.
fn clear_fill(row: &mut [Complex32]) -> bool {
    // A run that is long enough contains two consecutive multiples of this.
    const STRIDE: usize = MIN_FILL_RUN / 2;
    let (mut at, mut has_fill) = (0, false);
    while at + STRIDE < row.len() {
        let value = row[at];
        if value == row[at + STRIDE] && value != Complex32::ZERO {
            let start = at - row[..at].iter().rev().take_while(|&&z| z == value).count();
            let end = at + row[at..].iter().take_while(|&&z| z == value).count();
            if end - start >= MIN_FILL_RUN {
                row[start..end].fill(Complex32::ZERO);
                has_fill = true;
            }
        }
        at += STRIDE;
    }
    has_fill
}

/// A mean of squared correlations, weighted by their sample counts.
#[derive(Clone, Copy, Default)]
struct Mean {
    sum: f64,
    weight: f64,
}

impl Mean {
    fn add_correlation(&mut self, a: &[Complex32], b: &[Complex32]) {
        let to_f64 = |z: &Complex32| Complex64::new(z.re.into(), z.im.into());
        let (mut product, mut power, mut count) = (Complex64::ZERO, 0.0, 0.0);
        for (a, b) in a.iter().map(to_f64).zip(b.iter().map(to_f64)) {
            if a != Complex64::ZERO && b != Complex64::ZERO {
                product += a * b.conj();
                power += (a.norm_sqr() + b.norm_sqr()) / 2.0;
                count += 1.0;
            }
        }
        if count > 0.0 {
            // Independent samples give 1 / count.
            self.sum += count * product.norm_sqr() / (power * power) - 1.0;
            self.weight += count;
        }
    }

    fn get(self) -> f64 {
        (self.sum / self.weight.max(1.0)).max(0.0)
    }
}
