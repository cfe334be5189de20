//! Times each method's optimised path against its reference. `benches/compare_unwrap.py` times SNAPHU and whirlwind.

use pellicle::unwrap::{Arithmetic, Method, UnwrapOptions, unwrap};
use pellicle::{Backend, Error, Execution};
use pellicle_runtime::{Progress, with};

use crate::bench::arm_for;
use crate::generated::Fringes;

/// The sides that `relax` is timed at; `arm` takes a quarter of the first.
pub const SIZES: [usize; 2] = [1024, 2048];

/// The fastest of all rounds, in seconds of [`Report::compute_seconds`](pellicle::Report).
#[derive(Debug, serde::Serialize)]
pub struct Times {
    /// The method, at its default settings.
    pub method: String,
    /// The image's side.
    pub n: usize,
    /// The reference, which is serial.
    pub reference_seconds: f64,
    /// The optimised path, on one thread.
    pub cpu_seconds: f64,
    /// How many threads the next figure had.
    pub threads: usize,
    /// The optimised path, on that many threads.
    pub threaded_seconds: f64,
    /// The optimised path in fixed point, on one thread.
    pub fixed_seconds: f64,
}

/// Times `relax` on noisy fringes at each of `sizes`, and `arm` at a quarter of the first.
pub(super) fn measure(
    sizes: &[usize],
    threads: usize,
    progress: Progress,
) -> Result<Vec<Times>, Error> {
    let relax = sizes.iter().map(|&n| (Method::Relax, n));
    let jobs = Vec::from_iter(relax.chain(sizes.first().map(|n| (Method::Arm, n.div_ceil(4)))));
    let time = |(step, &(method, n))| time(method, n, threads, progress.part(step, jobs.len()));
    jobs.iter().enumerate().map(time).collect()
}

/// The implementations take turns, so that a busy period of the machine affects all alike.
fn time(method: Method, n: usize, threads: usize, progress: Progress) -> Result<Times, Error> {
    let wrapped = Fringes::noisy(n)?.wrapped;
    let seconds = |backend, arithmetic, progress: Progress| {
        let options = with!(UnwrapOptions::default(),
            method,
            arithmetic: Some(arithmetic),
            arm: arm_for(method));
        let callback = progress.callback();
        let execution = with!(Execution::default(), backend, progress: Some(&callback));
        Ok::<_, Error>(unwrap(&wrapped, &options, &execution)?.report.compute_seconds)
    };
    let reference_seconds = seconds(Backend::Reference, Arithmetic::Float, progress.part(0, 2))?;

    let (one, more) = (pellicle_job::thread_pool(1)?, pellicle_job::thread_pool(threads)?);
    let contestants =
        [(&one, Arithmetic::Float), (&more, Arithmetic::Float), (&one, Arithmetic::Fixed)];
    let turns = contestants.len() * if method == Method::Arm { 3 } else { 10 };
    let mut best = contestants.map(|_| f64::INFINITY);
    for (turn, (index, &(pool, arithmetic))) in
        (0..turns).zip(contestants.iter().enumerate().cycle())
    {
        let progress = progress.part(1, 2).part(turn, turns);
        best[index] =
            best[index].min(pool.install(|| seconds(Backend::Cpu, arithmetic, progress))?);
    }
    let [cpu_seconds, threaded_seconds, fixed_seconds] = best;
    Ok(Times {
        method: method.to_string(),
        n,
        reference_seconds,
        cpu_seconds,
        threads,
        threaded_seconds,
        fixed_seconds,
    })
}
