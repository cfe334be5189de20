//! Estimates the dominant linear phase ramp of an interferogram from the peak of its spectrum.

use ndarray::{Array2, ArrayView2, s};
use num_complex::Complex32;
use pellicle_fourier::{Fft2, smooth_length};
use pellicle_runtime::Progress;
use pellicle_runtime::turns::length;
use rayon::prelude::*;

use super::Pair;
use super::peak::{centred, refine};
use crate::{Error, Shape};

/// A large image is multilooked down to about this side, by at most `MAX_LOOKS` per axis.
const SIDE: usize = 512;
const MAX_LOOKS: usize = 8;
/// Multilooking would blur dense fringes, so a coarse ramp is first found in tiles from a few
/// bands.
const TILE: usize = 128;
const BANDS: usize = 4;

/// Returns the ramp in cycles per row and per column.
pub fn estimate_ramp(pair: &Pair, progress: Progress) -> Result<[f64; 2], Error> {
    let (rows, columns) = pair.reference.shape;
    let looks = [rows, columns].map(|side| (side / SIDE).clamp(1, MAX_LOOKS));
    let coarse = if looks == [1, 1] { [0.0; 2] } else { coarse(pair, progress.between(0.0, 0.1))? };
    let multilooked = pair.interferogram(looks.into(), coarse, progress.between(0.1, 1.0))?;
    let phasors = multilooked.product.mapv_into(unit);

    let fft = Fft2::new((smooth_length(phasors.nrows()), smooth_length(phasors.ncols())));
    let (rest, _) = refine(phasors.view(), strongest(&power(&fft, phasors.view()), fft.shape()));
    Ok([0, 1].map(|axis| coarse[axis] + rest[axis] / looks[axis] as f64))
}

fn coarse(pair: &Pair, progress: Progress) -> Result<[f64; 2], Error> {
    let (rows, columns) = pair.reference.shape;
    let (height, width) = (rows.min(TILE), columns.min(TILE));
    let (fft, bands) = (Fft2::new((height, width)), BANDS.min(rows / height));
    let mut sums = vec![0.0; height * width];
    for band in 0..bands {
        let top = (rows - height) * (2 * band + 1) / (2 * bands);
        let product =
            pair.of_rows(top..top + height, (1, 1), [0.0; 2], progress.part(band, bands))?.product;
        let of_tile = |tile: usize| {
            power(&fft, product.slice(s![.., tile * width..(tile + 1) * width]).mapv(unit).view())
        };
        let powers: Vec<_> = (0..columns / width).into_par_iter().map(of_tile).collect();
        for power in powers {
            sums.iter_mut().zip(power).for_each(|(sum, power)| *sum += power);
        }
    }
    Ok(strongest(&sums, fft.shape()))
}

/// Normalises to unit magnitude, so that no bright target outweighs the rest.
fn unit(z: Complex32) -> Complex32 {
    z / length(z.re, z.im).max(f32::MIN_POSITIVE)
}

/// The power spectrum of `image`, padded with zeros.
fn power(fft: &Fft2<f32>, image: ArrayView2<Complex32>) -> Vec<f32> {
    let mut padded = Array2::zeros(fft.shape());
    padded.slice_mut(s![..image.nrows(), ..image.ncols()]).assign(&image);
    fft.forward(padded.as_slice_mut().expect("standard layout"), &mut fft.scratch());
    padded.iter().map(Complex32::norm_sqr).collect()
}

fn strongest(power: &[f32], (rows, columns): Shape) -> [f64; 2] {
    let at = (0..power.len()).fold(0, |best, at| if power[at] > power[best] { at } else { best });
    [(at / columns, rows), (at % columns, columns)]
        .map(|(line, of)| centred(line, of) as f64 / of as f64)
}
