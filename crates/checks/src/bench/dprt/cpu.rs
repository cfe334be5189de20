//! Times the optimised CPU path against the C baseline.

use std::hint::black_box;
use std::time::Instant;

use ndarray::Array2;
use pellicle::{Backend, Error, Execution, Instructions, Raster, Samples, dprt};
use pellicle_runtime::{Isa, Progress, with};

use super::baseline::Baseline;

/// The fastest of all rounds, in seconds of [`Report::compute_seconds`](pellicle::Report).
#[derive(Debug, serde::Serialize)]
pub struct CpuTimes {
    /// The image's side.
    pub n: usize,
    /// The vector instructions.
    pub instructions: &'static str,
    /// The C baseline, on one thread.
    pub baseline_seconds: Option<f64>,
    /// Forward, on one thread.
    pub forward_seconds: f64,
    /// Inverse, on one thread.
    pub inverse_seconds: f64,
    /// How many threads the next figure had.
    pub threads: usize,
    /// Forward, on that many threads.
    pub threaded_seconds: f64,
    /// N^3 over the forward's cycles; `None` where the Fourier route is taken.
    pub adds_per_cycle: Option<f64>,
}

/// The implementations take turns, so that a busy period of the machine affects all alike.
pub(super) fn time(
    n: usize,
    baseline: Option<&Baseline>,
    gigahertz: Option<f64>,
    threads: Option<usize>,
    progress: Progress,
) -> Result<Vec<CpuTimes>, Error> {
    let mut random = fastrand::Rng::with_seed(1);
    let pixels = Array2::from_shape_simple_fn((n, n), || random.u8(..));
    let image = Raster::new(pixels.clone());
    let (rounds, repeats) = if n > 2000 { (3, 1) } else { (20, 2) };
    let threads = threads.unwrap_or(2);
    let (one, several) = (pellicle_job::thread_pool(1)?, pellicle_job::thread_pool(threads)?);

    let mut table = Vec::from_iter(Isa::available().into_iter().map(|isa| CpuTimes {
        n,
        instructions: isa.name(),
        baseline_seconds: None,
        forward_seconds: f64::INFINITY,
        inverse_seconds: f64::INFINITY,
        threads,
        threaded_seconds: f64::INFINITY,
        adds_per_cycle: None,
    }));
    for round in 0..rounds {
        progress.report(round, rounds)?;
        let baseline_run =
            baseline.map(|baseline| baseline.time(pixels.as_slice().unwrap_or(&[]), n, repeats));
        let baseline_run = baseline_run
            .transpose()
            .map_err(|fault| failure(format!("the baseline failed: {fault}")))?;
        for (times, isa) in table.iter_mut().zip(Isa::available()) {
            let instructions = Some(Instructions::from(isa));
            let cpu = with!(Execution::default(), backend: Backend::Cpu, instructions);
            for _ in 0..repeats {
                progress.report(round, rounds)?;
                let forward = one.install(|| dprt::forward(&image, &cpu))?;
                let inverse =
                    one.install(|| dprt::inverse(&forward.raster, &Default::default(), &cpu))?;
                let matches_baseline = |(_, sums): &(f64, Vec<u32>)| match &forward.raster.samples {
                    Samples::U32(ours) => ours.iter().eq(sums),
                    _ => false,
                };
                if inverse.raster != image || !baseline_run.as_ref().is_none_or(matches_baseline) {
                    return Err(failure(format!(
                        "the results at N = {n} are wrong: run `pellicle verify dprt`"
                    )));
                }
                let threaded = several.install(|| dprt::forward(&image, &cpu))?;
                times.forward_seconds = times.forward_seconds.min(forward.report.compute_seconds);
                times.inverse_seconds = times.inverse_seconds.min(inverse.report.compute_seconds);
                times.threaded_seconds =
                    times.threaded_seconds.min(threaded.report.compute_seconds);
            }
            times.baseline_seconds = baseline_run.as_ref().map(|&(seconds, _)| {
                times.baseline_seconds.map_or(seconds, |best| best.min(seconds))
            });
            times.adds_per_cycle = gigahertz
                .filter(|_| pellicle_dprt::adds_bytes(n, isa))
                .map(|gigahertz| (n as f64).powi(3) / (times.forward_seconds * gigahertz * 1e9));
        }
    }
    Ok(table)
}

fn failure(why: String) -> Error {
    Error::backend(why)
}

/// A 64-bit multiplication takes three cycles on the large cores of Intel and AMD.
pub(super) fn gigahertz() -> Option<f64> {
    const MULTIPLICATIONS: u32 = 3_000_000;
    let once = || {
        let (started, three) = (Instant::now(), black_box(3u64));
        black_box((0..MULTIPLICATIONS).fold(three, |x, _| x.wrapping_mul(x)));
        3e-9 * f64::from(MULTIPLICATIONS) / started.elapsed().as_secs_f64()
    };
    cfg!(target_arch = "x86_64").then(|| (0..20).map(|_| once()).fold(0.0, f64::max))
}
