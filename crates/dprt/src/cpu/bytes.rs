//! A fast inverse for 8-bit images, whose transforms are three bytes wide.
//!
//! An odd N is invertible modulo 256, so the low bytes of the transform determine the image. Any
//! other input yields some image too, so the result is transformed again and compared with the
//! input.

use ndarray::ArrayView2;
use pellicle_runtime::{Cancelled, Isa, Progress};
use rayon::prelude::*;

use super::adding::{BytePlane, DIRECTIONS};
use super::rays::{Rows, adds_bytes};
use super::{table, total};
use crate::{Integer, Inverse, modular_inverse};

/// Returns `None` unless `transform` is exactly that of an 8-bit image with values from `minimum`
/// up, and this method is the faster one.
pub fn inverse_of_bytes<S: Integer>(
    transform: ArrayView2<S>,
    minimum: i64,
    isa: Isa,
    progress: Progress,
) -> Result<Option<Inverse>, Cancelled> {
    let n = transform.ncols();
    if !adds_bytes(n, isa) {
        return Ok(None);
    }

    let transform = transform.as_standard_layout();
    let candidate = image_above_minimum(transform.view(), minimum, isa, progress.part(0, 2))?;
    let rows = Rows { rows: candidate.chunks(n).collect(), n };
    let sums = transform.as_slice().expect("standard layout");
    if !transforms_to(&rows, minimum, sums, isa, progress.part(1, 2))? {
        return Ok(None);
    }
    Ok(Some(match minimum {
        0 => Inverse::Bytes(table(candidate, n)),
        _ => Inverse::SignedBytes(table(candidate, n).mapv(|byte| (byte ^ 0x80) as i8)),
    }))
}

/// The inverse formula's image minus `minimum`, modulo 256.
fn image_above_minimum<S: Integer>(
    transform: ArrayView2<S>,
    minimum: i64,
    isa: Isa,
    progress: Progress,
) -> Result<Vec<u8>, Cancelled> {
    let (directions, n) = (Rows::of_transform(transform), transform.ncols());
    let plane = BytePlane::new(&directions, isa, |sum| sum.wide() as u8);
    let (s, one_over_n) = (total::<S, u8>(directions.rows[0]), modular_inverse(n) as u8);
    let counter = progress.counter(n);
    let mut image = vec![0u8; n * n];
    image.par_chunks_mut(DIRECTIONS * n).enumerate().try_for_each(|(block, rows)| {
        plane.add_low_bytes(block * DIRECTIONS, rows);
        for (i, row) in (block * DIRECTIONS..).zip(rows.chunks_mut(n)) {
            let bias = (transform[[n, i]].wide() - minimum * n as i64) as u8;
            let bias = bias.wrapping_sub(s);
            row.iter_mut().for_each(|sum| *sum = sum.wrapping_add(bias).wrapping_mul(one_over_n));
        }
        counter.add(rows.len() / n)
    })?;
    Ok(image)
}

/// Whether `sums` is the transform of `image + minimum`.
fn transforms_to<S: Integer>(
    image: &Rows<u8>,
    minimum: i64,
    sums: &[S],
    isa: Isa,
    progress: Progress,
) -> Result<bool, Cancelled> {
    let n = image.n;
    let offset = (minimum * n as i64) as i32;
    let equal = |given: &[S], found: &[i32]| {
        // No early exit, so that it vectorises.
        given.iter().zip(found).fold(true, |all, (&a, &b)| all & (a.into() == i128::from(b)))
    };
    let (rays, row_sums) = sums.split_at(n * n);
    let found: Vec<i32> = image.rows.iter().map(|row| total::<u8, i32>(*row) + offset).collect();
    if !equal(row_sums, &found) {
        return Ok(false);
    }
    let plane = BytePlane::new(image, isa, |pixel| pixel);
    let counter = progress.counter(n);
    let check = |found: &mut Vec<i32>, (block, given): (usize, &[S])| {
        found.clear();
        found.resize(given.len(), offset);
        plane.add_sums(block * DIRECTIONS, found, 0);
        counter.add(given.len() / n).map(|()| equal(given, found))
    };
    let verdicts = rays.par_chunks(DIRECTIONS * n).enumerate().map_init(Vec::new, check);
    verdicts.find_any(|verdict| *verdict != Ok(true)).unwrap_or(Ok(true))
}
