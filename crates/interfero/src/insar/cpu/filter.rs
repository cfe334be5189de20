//! The Goldstein filter on the CPU. Each task is one row of patches.

use ndarray::Array2;
use num_complex::Complex32;
use pellicle_fourier::Fft2;
use pellicle_runtime::turns::{length, max};
use pellicle_runtime::{Cancelled, Isa, Progress, each, update, zeroed};
use rayon::prelude::*;

use crate::insar::goldstein::{PATCH, STEP, tent};

const AREA: usize = PATCH * PATCH;

pub fn goldstein(
    image: &Array2<Complex32>,
    alpha: f32,
    isa: Isa,
    progress: Progress,
) -> Result<Array2<Complex32>, Cancelled> {
    let ((rows, columns), samples) = (image.dim(), image.as_slice().expect("standard layout"));
    let (fft, counter) = (Fft2::new((PATCH, PATCH)), progress.counter(rows.div_ceil(STEP) + 1));
    let tents =
        Vec::from_iter((0..AREA).map(|k| (tent(k / PATCH) * tent(k % PATCH) / AREA as f64) as f32));
    let mut sums: Vec<Complex32> = zeroed(rows * columns);
    // Every other row of patches, so that no two tasks add to one pixel.
    for skipped in [0, STEP] {
        let (cut_off, rest) = sums.split_at_mut(skipped.min(rows) * columns);
        let whole = rest.chunks_mut(PATCH * columns).zip((skipped..).step_by(PATCH));
        let mut bands = Vec::from_iter(whole.map(|(sums, top)| (sums, top, 0)));
        bands.extend((skipped > 0).then_some((cut_off, 0, STEP)));
        bands.into_par_iter().try_for_each(|(sums, top, first_row)| {
            let (mut patch, mut scratch) = (vec![Complex32::ZERO; AREA], fft.scratch());
            for after in (STEP..columns + PATCH).step_by(STEP) {
                let span = after.saturating_sub(PATCH)..after.min(columns);
                let corner = first_row * PATCH + PATCH.saturating_sub(after);
                patch.fill(Complex32::ZERO);
                let lines = samples[top * columns..][..sums.len()].chunks(columns);
                for (to, line) in patch[corner..].chunks_mut(PATCH).zip(lines) {
                    to[..span.len()].copy_from_slice(&line[span.clone()]);
                }
                fft.forward(&mut patch, &mut scratch);
                weigh(&mut patch, alpha, isa);
                fft.inverse(&mut patch, &mut scratch);
                for (sums, at) in sums.chunks_mut(columns).zip((corner..).step_by(PATCH)) {
                    update!(
                        isa,
                        sum = &mut sums[span.clone()],
                        [z = patch[at..], by = tents[at..]],
                        sum + z * by
                    );
                }
            }
            counter.add(1)
        })?;
    }
    Ok(Array2::from_shape_vec((rows, columns), sums).expect("a value for each pixel"))
}

fn weigh(spectrum: &mut [Complex32], alpha: f32, isa: Isa) {
    // The spectrum is periodic, so its first and last rows are repeated beyond each other.
    let (mut sizes, mut down, mut smoothed) = ([0.0; AREA + 2 * PATCH], [0.0; AREA], [0.0; AREA]);
    each!(isa, &mut sizes[PATCH..][..AREA], [z = spectrum], length(z.re, z.im));
    sizes.copy_within(AREA..AREA + PATCH, 0);
    sizes.copy_within(PATCH..2 * PATCH, AREA + PATCH);
    each!(isa, &mut down, [a = sizes, b = sizes[PATCH..], c = sizes[2 * PATCH..]], a + b + c);
    each!(isa, &mut smoothed[1..AREA - 1], [a = down, b = down[1..], c = down[2..]], a + b + c);
    let mut greatest = [f32::MIN_POSITIVE; PATCH];
    for (row, down) in smoothed.as_chunks_mut::<PATCH>().0.iter_mut().zip(down.chunks(PATCH)) {
        row[0] = down[PATCH - 1] + down[0] + down[1];
        row[PATCH - 1] = down[PATCH - 2] + down[PATCH - 1] + down[0];
        greatest
            .iter_mut()
            .zip(row)
            .for_each(|(greatest, value)| *greatest = max(*greatest, *value));
    }
    let scale = 1.0 / greatest.into_iter().fold(0.0, max);
    if alpha == 0.5 {
        update!(isa, z = spectrum, [size = smoothed], z * (size * scale).sqrt());
    } else {
        update!(isa, z = spectrum, [size = smoothed], z * (size * scale).powf(alpha));
    }
}
