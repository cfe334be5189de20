//! The flattened product, summed over the looks.

use std::f64::consts::TAU;

use num_complex::Complex32;
use pellicle_runtime::turns::{cos, sin};
use pellicle_runtime::{Isa, each, update};

use super::ROUNDER;
use super::resample::{Resampler, Table};
use crate::insar::pair::{Inputs, Sums};

/// The row of the result whose looks start at row `first`.
pub fn multilooked_row(
    inputs: &Inputs,
    first: usize,
    tables: Option<&[Table; 2]>,
    isa: Isa,
) -> Vec<Sums> {
    let Inputs { reference, secondary, registration, phase, ramp, looks } = inputs;
    let columns = reference.columns;
    let mut resampler = registration.zip(tables).map(|(registration, tables)| {
        Resampler::new(secondary, registration, tables, columns, isa)
    });
    let is_turned = registration.is_some() || phase.is_some() || *ramp != [0.0; 2];
    let turned_columns = if is_turned { columns as i32 } else { 0 };
    let along = Vec::from_iter((0..turned_columns).map(|column| ramp[1] * f64::from(column)));
    let mut turns = vec![0.0; along.len()];
    let [mut resampled, mut products, mut sums, mut powers] =
        [(); 4].map(|()| vec![Complex32::ZERO; columns]);

    for row in first..first + looks.0 {
        let start = ramp[0] * row as f64;
        each!(isa, &mut turns, [along = along], start + along);
        if let Some(given) = phase.as_ref().and_then(|phase| phase.row(row as isize)) {
            update!(
                isa,
                turns = &mut turns,
                [given = given],
                turns + f64::from(given) * (1.0 / TAU)
            );
        }
        let u1 = reference.row(row as isize).expect("it was read");
        let u2 = match &mut resampler {
            Some(resampler) => {
                resampler.row(row, &mut resampled, &mut turns);
                &resampled
            }
            None => secondary.row(row as isize).expect("it was read"),
        };
        each!(isa, &mut products, [u1 = u1, u2 = u2], u1 * u2.conj());
        if is_turned {
            update!(isa, product = &mut products, [turns = turns], {
                let turns = fraction(turns);
                let turned = product * Complex32::new(cos(turns), -sin(turns));
                if turns.is_nan() { Complex32::ZERO } else { turned }
            });
        }
        update!(isa, sum = &mut sums, [product = products], sum + product);
        // The two powers, as the parts of one number.
        update!(isa, sum = &mut powers, [product = products, u1 = u1, u2 = u2], {
            let counts = f32::from((product.re != 0.0) | (product.im != 0.0));
            sum + Complex32::new(u1.norm_sqr(), u2.norm_sqr()) * counts
        });
    }
    let of_pixel = |(sums, powers): (&[Complex32], &[Complex32])| {
        let [sum, power]: [Complex32; 2] = [sums.iter().sum(), powers.iter().sum()];
        [sum.re, sum.im, power.re, power.im]
    };
    sums.chunks_exact(looks.1).zip(powers.chunks_exact(looks.1)).map(of_pixel).collect()
}

/// Taken in `f64`, since a ramp may reach thousands of turns.
#[inline(always)]
fn fraction(turns: f64) -> f32 {
    (turns - ((turns + ROUNDER) - ROUNDER)) as f32
}
