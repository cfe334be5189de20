//! The transform, its inverse and convolution.

use ndarray::{Array2, Dimension, array};
use pellicle::dprt::{
    ConvolveOptions, InverseOptions, Mode, {self},
};
use pellicle::{Error, Execution, Outcome, Raster, RtlOptions, Samples, Simulator};
use pellicle_hdl::dprt::MAX_N;
use pellicle_job::Resources;
use pellicle_job::planes::Stack;
use pellicle_runtime::{Message, message, with};

use super::{Check, Verification, as_floats, in_software, on_a_core};

/// The tolerance for float images, as a fraction of the largest value. Integers must be equal.
const FLOAT_TOLERANCE: f64 = 1e-10;

/// An 8-bit image with a smooth part, noise, and a block of white.
pub fn test_image(side: usize) -> Result<Raster<'static>, Error> {
    pellicle_dprt::side_of_image((side, side))?;
    let mut random = fastrand::Rng::with_seed(1);
    Ok(Raster::new(Array2::from_shape_fn((side, side), |(row, column)| {
        match (2 * row < side, 2 * column < side) {
            (true, true) => u8::MAX,
            (true, false) => (255 * (row + column) / (2 * side)) as u8,
            (false, _) => random.u8(..),
        }
    })))
}

/// Compares each backend's transform and convolution with the reference's, and its inverse with `image`. `simulator` is
/// by default Verilator, or the native one if that is not installed.
pub fn dprt(
    image: &Raster,
    simulator: Option<Simulator>,
    execution: &Execution,
) -> Result<Verification, Error> {
    let mut verification = Verification::default();
    let size = Stack::of(image.samples.shape())?.size;
    let backends = backends(image, size, simulator, execution, &mut verification.notes)?;
    let floats = image.samples.dtype().is_float();

    let kernel = Raster::new(array![[1_i8, 0, -1], [2, 5, -2], [1, 3, -4]]);
    let same = with!(ConvolveOptions::default(), mode: Mode::Same);
    let crop = with!(InverseOptions::default(), size: Some(size));
    let convolving =
        backends.iter().filter(|_| !floats).map(|&on| with!(on, rtl: small_core(on.rtl)));
    let steps = 2 * backends.len() + convolving.clone().count();

    let mut check =
        |job, on: &Execution, against: Option<(_, &Raster)>, run: &dyn Fn(&Execution) -> _| {
            let callback = execution.reporter().part(verification.checks.len(), steps).callback();
            let outcome: Result<Outcome, Error> = run(&with!(*on, progress: Some(&callback)));
            let Outcome { raster, report, .. } = outcome?;
            let difference = match against {
                Some((_, expected)) => difference(&raster.samples, &expected.samples, floats)?,
                None => None,
            };
            verification.checks.push(Check {
                job,
                verdict: against.map(|(name, _)| name),
                report,
                difference,
            });
            Ok::<_, Error>(raster)
        };

    let forward = |on: &Execution| dprt::forward(image, on);
    let transform = check("forward", &backends[0], None, &forward)?;
    for on in &backends[1..] {
        check("forward", on, Some(("equals the reference", &transform)), &forward)?;
    }
    for on in &backends {
        check("inverse", on, Some(("equals the image", image)), &|on| {
            dprt::inverse(&transform, &crop, on)
        })?;
    }
    let mut direct_sum = None;
    for on in convolving {
        let against = direct_sum.as_ref().map(|sum| ("equals the reference", sum));
        let sum = check("convolve", &on, against, &|on| dprt::convolve(image, &kernel, &same, on))?;
        direct_sum.get_or_insert(sum);
    }
    Ok(verification)
}

/// For convolution, which goes tile by tile: one that is quick to build.
fn small_core(options: RtlOptions) -> RtlOptions {
    const N: usize = 13;
    let (rows, lanes) =
        (options.rows.map(|rows| rows.min(N)), options.lanes.map(|lanes| lanes.min(N)));
    with!(options, n: Some(N), convolvers: Some(2), rows, lanes)
}

/// The reference first.
fn backends<'a>(
    image: &Raster,
    size: (usize, usize),
    simulator: Option<Simulator>,
    execution: &Execution<'a>,
    notes: &mut Vec<Message>,
) -> Result<Vec<Execution<'a>>, Error> {
    let n = pellicle_dprt::side_of_image(size)?;
    let (mut backends, no_gpu) = in_software(execution, n * (n + pellicle_gpu::kernels::SPAN))?;
    if image.samples.dtype().is_float() {
        notes.push("rtl and convolve were left out: they take integers".into());
    } else if !(3..=MAX_N).contains(&n) {
        notes.push(message!(
            "rtl was left out: this image needs N = {n}, and cores take 3 to {MAX_N}"
        ));
    } else {
        backends.push(on_a_core(simulator, execution, notes));
    }
    notes.extend(no_gpu);
    Ok(backends)
}

fn difference(found: &Samples, expected: &Samples, floats: bool) -> Result<Option<String>, Error> {
    if found.shape() != expected.shape() {
        return Ok(Some(format!("its shape is {:?}, not {:?}", found.shape(), expected.shape())));
    }
    // Exact: these sums of 32-bit pixels stay below 2^53.
    let (found, expected) = (as_floats(found)?, as_floats(expected)?);
    let largest = expected.fold(0f64, |largest, value| largest.max(value.abs()));
    let tolerance = if floats { FLOAT_TOLERANCE * largest } else { 0.0 };
    let pairs = found.indexed_iter().zip(&expected);
    let mut wrong = pairs.filter(|((_, a), b)| a.is_nan() || (*a - *b).abs() > tolerance);
    Ok(wrong.next().map(|((at, a), b)| {
        format!(
            "{} samples differ; the first, at {:?}, is {a} and not {b}",
            1 + wrong.count(),
            at.slice()
        )
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_counted_and_placed() {
        let (good, bad) = (array![[1_u32, 2], [3, 4]].into(), array![[1_u32, 2], [9, 5]].into());
        assert_eq!(difference(&good, &good, false).unwrap(), None);
        assert_eq!(
            difference(&bad, &good, false).unwrap().unwrap(),
            "2 samples differ; the first, at [1, 0], is 9 and not 3"
        );
    }
}
