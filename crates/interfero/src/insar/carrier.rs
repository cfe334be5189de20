//! Estimates the centre of an image's spectrum (in azimuth, the Doppler centroid) as a carrier
//! phase.
//!
//! Interpolation must preserve the gap in the spectrum, so the image is demodulated before
//! resampling and remodulated afterwards. In Sentinel-1 bursts, the centre sweeps through the band
//! from row to row.

use std::f64::consts::TAU;

use num_complex::{Complex32, Complex64};
use pellicle_runtime::{Isa, update};
use rayon::prelude::*;

use super::Block;
use super::sinc::{LONG, SHORT};
use super::statistics::Statistics;

/// The rows on either side over which the centre is averaged.
const RADIUS: usize = 8;
/// The lag-one correlation, after demodulation, of a flat spectrum with a gap of a ninth of the
/// band.
const MIN_LAG: f64 = 0.12;

/// How the spectrum's centre is estimated.
#[derive(Clone, Copy, Debug)]
pub enum Centre {
    /// Measured, for each row.
    PerRow,
    /// Measured, for the whole image.
    Constant,
    /// Assumed to be 0. A measurement misleads if the spectrum is flat, or was once resampled about
    /// 0.
    Zero,
}

#[derive(Clone, Debug)]
pub struct Carrier {
    /// The carrier's phase in turns, at each row and one past the last.
    of_rows: Vec<f64>,
    turns_per_column: f64,
    /// The number of interpolation taps needed along each axis.
    pub taps: [usize; 2],
}

impl Carrier {
    pub fn of(statistics: &Statistics, centre: Centre) -> Self {
        let turns = |lags: &[Complex64]| lags.iter().sum::<Complex64>().arg() / TAU;
        let (lags, overall) = (&statistics.row_lags, turns(&statistics.row_lags));
        let mut centres =
            vec![if matches!(centre, Centre::Zero) { 0.0 } else { overall }; lags.len()];
        if matches!(centre, Centre::PerRow) {
            let mut last = overall;
            for (row, centre) in centres.iter_mut().enumerate() {
                let step =
                    turns(&lags[row.saturating_sub(RADIUS)..lags.len().min(row + RADIUS + 1)])
                        - last;
                last += step - step.round();
                *centre = last;
            }
            let cycles = (centres[lags.len() / 2] - overall).round();
            centres.iter_mut().for_each(|centre| *centre -= cycles);
        }
        let sums = centres.iter().scan(0.0, |sum, centre| {
            *sum += centre;
            Some(*sum)
        });
        let turns_per_column =
            if matches!(centre, Centre::Zero) { 0.0 } else { turns(&[statistics.column_lag]) };
        let left = |lag: &Complex64, centre: f64| (lag * Complex64::cis(-TAU * centre)).re;
        let down = lags.iter().zip(&centres).map(|(lag, &centre)| left(lag, centre)).sum::<f64>()
            / lags.len() as f64;
        let taps = [down, left(&statistics.column_lag, turns_per_column)]
            .map(|lag| if lag > MIN_LAG { SHORT } else { LONG });
        Self { of_rows: [0.0].into_iter().chain(sums).collect(), turns_per_column, taps }
    }

    /// The carrier's phase, in turns.
    #[inline(always)]
    pub fn at(&self, row: f64, column: f64) -> f64 {
        let below = (row as i32).clamp(0, self.of_rows.len() as i32 - 2);
        let (here, next) = (self.of_rows[below as usize], self.of_rows[below as usize + 1]);
        here + (next - here) * (row - f64::from(below)) + self.turns_per_column * column
    }

    /// The phasor that demodulates a sample. It separates into a row factor and a column factor.
    pub fn demodulation(&self, row: isize, column: isize) -> Complex32 {
        let phasor = Complex64::cis(-TAU * self.at(row as f64, column as f64));
        Complex32::new(phasor.re as f32, phasor.im as f32)
    }

    pub fn demodulate(&self, block: &mut Block<Complex32>, isa: Isa) {
        let columns =
            Vec::from_iter((0..block.columns).map(|column| self.demodulation(0, column as isize)));
        block.samples.par_chunks_mut(block.columns).enumerate().for_each(|(row, samples)| {
            let of_row = self.demodulation((block.first + row) as isize, 0);
            update!(isa, sample = samples, [of_column = columns], sample * (of_row * of_column));
        });
    }
}
