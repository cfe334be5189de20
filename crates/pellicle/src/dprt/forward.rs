use ndarray::{Array2, ArrayD, ArrayView2, ArrayViewD};
use pellicle_job::planes::{Stack, plane};
use pellicle_job::{Reporting, Resources};
use pellicle_runtime::{Progress, message, require_memory};

use super::input::Input;
use super::{FOURIER_SIDE, by_kind, execute};
use crate::{Error, Execution, Outcome, Raster, Samples};

/// Computes the DPRT of `image`: N + 1 projections of N sums, where N is the smallest prime that is at least as large
/// as both sides.
///
/// Integers of up to 16 bits give exact 32-bit sums, and wider ones 64-bit sums, signed if the
/// pixels' type is. Floats give `f64`. A file's scale and offset are applied, and nodata and masked
/// pixels count as 0.
///
/// # Errors
/// A side is over 16,411, integers need more than 32 bits, a float is not finite, the result would
/// be over 4 GiB, or the backend is missing.
pub fn forward(image: &Raster, execution: &Execution) -> Result<Outcome, Error> {
    let stack = Stack::of(image.samples.shape())?;
    let n = pellicle_dprt::side_of_image(stack.size)?;
    let progress = execution.reporter();
    execute(execution, |backend, report| {
        let input = Input::of(image)?;
        let sums = by_kind!(
            &*input.samples,
            pixels => each_plane(pixels.view(), &stack, n, progress, |plane, progress| {
                pellicle_dprt::forward(plane, backend, progress)
            })
            .map(Samples::from),
            pixels => each_plane(pixels.view(), &stack, n, progress, |plane, progress| {
                pellicle_dprt::forward_float(plane, backend, progress)
            })
            .map(Samples::from),
        )?;
        let (rows, columns) = stack.size;
        if stack.size != (n, n) {
            report.note(message!(
                "padded {rows} x {columns} with zeros to the prime {n} x {n}; to crop it back, \
                 give the inverse ",
                [size = [rows, columns]]
            ));
        }
        if let Some(note) = input.note("image") {
            report.note(note);
        }
        Ok(Raster::new(sums).with_metadata(image.metadata.for_new_values()))
    })
}

fn each_plane<P, S: Clone>(
    pixels: ArrayViewD<P>,
    stack: &Stack,
    n: usize,
    progress: Progress,
    transform: impl Fn(ArrayView2<P>, Progress) -> Result<Array2<S>, pellicle_dprt::Error>,
) -> Result<ArrayD<S>, Error> {
    let result = stack.resized((n + 1, n), size_of::<S>())?;
    // Measured peaks. Small images of bytes are summed directly, and the others may take the FFT.
    let bytes_per_pixel = if n < FOURIER_SIDE && size_of::<P>() == 1 { 6 } else { 18 };
    result.fill(progress, |index, progress| {
        require_memory(n * n * bytes_per_pixel)?;
        transform(plane(pixels.view(), index), progress)
    })
}
