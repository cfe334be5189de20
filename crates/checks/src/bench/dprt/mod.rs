//! Compares the DPRT with vectorised C, and its cores with the published cycle counts.

mod baseline;
mod cores;
mod cpu;

use baseline::Baseline;
pub use cores::CoreClocks;
pub use cpu::CpuTimes;
use pellicle::{Error, Execution};
use pellicle_job::Resources;
use pellicle_sim::Verilator;

/// The sizes that the project's figures are for.
pub const SIZES: [usize; 4] = [251, 1021, 1471, 4093];

/// What was measured.
#[derive(Debug, Default, serde::Serialize)]
pub struct Benchmark {
    /// The CPU's clock frequency, measured with a chain of multiplications; only on x86-64.
    pub gigahertz: Option<f64>,
    /// A row for each size and instruction set.
    pub cpu: Vec<CpuTimes>,
    /// A row for each core.
    pub cores: Vec<CoreClocks>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

/// Times the DPRT of 8-bit noise at each of `sizes`, raised to a prime, and if asked counts the
/// clocks of some cores under Verilator.
pub fn measure(
    sizes: &[usize],
    with_cores: bool,
    execution: &Execution,
) -> Result<Benchmark, Error> {
    let primes = sizes.iter().map(|&side| pellicle_dprt::side_of_image((side, side)));
    let primes: Vec<usize> = primes.collect::<Result<_, _>>()?;
    let mut benchmark = Benchmark { gigahertz: cpu::gigahertz(), ..Benchmark::default() };
    let baseline = Baseline::build().inspect_err(|fault| {
        let note = format!("the baseline was left out, as `cc` could not build it ({fault})");
        benchmark.notes.push(note);
    });
    let progress = |step| execution.reporter().part(step, primes.len() + usize::from(with_cores));
    for (step, &n) in primes.iter().enumerate() {
        let times = cpu::time(
            n,
            baseline.as_ref().ok(),
            benchmark.gigahertz,
            execution.threads,
            progress(step),
        );
        benchmark.cpu.extend(times?);
    }
    if with_cores {
        match Verilator::find() {
            Ok(_) => benchmark.cores = cores::count(progress(primes.len()))?,
            Err(_) => benchmark.notes.push("the cores were left out: they need Verilator 5".into()),
        }
    }
    Ok(benchmark)
}
