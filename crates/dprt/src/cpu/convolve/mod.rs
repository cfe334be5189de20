//! Exact convolution, by the direct sum or by FFT, whichever is cheaper.
//!
//! Sums wrap in the result's type. That is exact however large they are on the way, since the result fits the type.

mod direct;
mod fourier;
mod plan;

use ndarray::Array2;
use pellicle_runtime::{Isa, Progress, require_memory, zeroed_for_writing};
use plan::Plan;

use super::table;
use crate::{Convolution, Error, Integer};

pub fn convolve<S: Integer>(
    job: &Convolution,
    isa: Isa,
    progress: Progress,
) -> Result<Array2<S>, Error> {
    let ((rows, columns), plan) = (job.shape(), Plan::new(job));
    let is_direct = direct::cost::<S>(job, isa) <= plan.cost;
    let own = if is_direct { direct::bytes::<S>(job) } else { plan.bytes() };
    require_memory(rows * columns * size_of::<S>() + own)?;
    let mut sums = zeroed_for_writing(rows * columns);
    match is_direct {
        true => direct::convolve(job, &mut sums, isa, progress)?,
        false => fourier::convolve(job, &plan, &mut sums, isa, progress)?,
    }
    Ok(table(sums, columns))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mode, reference};

    /// The planner picks one method for a job, and no small kernel is cut into blocks.
    #[test]
    fn every_method_gives_the_formula() {
        let mut random = fastrand::Rng::with_seed(1);
        for case in 0..400 {
            let mut array = |longest: usize| {
                let bits = [1, 8, 16, 26][random.usize(..4)];
                let shape =
                    [0; 2].map(|_| if random.u8(..5) == 0 { 1 } else { random.usize(1..longest) });
                // Values of one sign have the largest rounding errors.
                let least = if random.bool() { -(1_i64 << bits) } else { (1 << bits) - 1 };
                Array2::from_shape_simple_fn(shape, || random.i64(least..=1 << bits))
            };
            let (image, kernel) = (array(if case % 16 == 0 { 300 } else { 40 }), array(24));
            let (image, mode) =
                (image.view(), [Mode::Full, Mode::Same, Mode::Valid, Mode::Circular][case / 2 % 4]);
            let Ok(job) = Convolution::new(&image, kernel.view(), mode, case % 3 == 0) else {
                continue;
            };
            let expected = reference::convolve(&job, Progress::none()).unwrap();
            let expected = Vec::from_iter(expected.iter().map(|&sum| sum as i64));
            let isa = Isa::available()[case % Isa::available().len()];
            let mut sums = vec![0; expected.len()];
            direct::convolve(&job, &mut sums, isa, Progress::none()).unwrap();
            assert!(sums == expected, "{case}");
            for plan in [Plan::new(&job), Plan::with_blocks_of(&job, 7)] {
                sums.fill(0);
                fourier::convolve(&job, &plan, &mut sums, isa, Progress::none()).unwrap();
                assert!(sums == expected, "{case}");
            }
        }
    }
}
