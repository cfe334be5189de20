//! Unwrapping on the CPU, and in its core.

mod cores;
mod cpu;

pub use cores::CoreRates;
pub use cpu::{SIZES, Times};
use pellicle::{Error, Execution};
use pellicle_job::Resources;
use pellicle_sim::Verilator;

/// What was measured.
#[derive(Debug, Default)]
pub struct Benchmark {
    /// A row for each method and size.
    pub cpu: Vec<Times>,
    /// A row for each core.
    pub cores: Vec<CoreRates>,
    /// What was left out, and why.
    pub notes: Vec<String>,
}

/// Times both methods, and if asked counts the updates of some cores under Verilator.
pub fn measure(
    sizes: &[usize],
    with_cores: bool,
    execution: &Execution,
) -> Result<Benchmark, Error> {
    let progress = |step| execution.reporter().part(step, 1 + usize::from(with_cores));
    let cpu = cpu::measure(sizes, execution.threads.unwrap_or(2), progress(0))?;
    let mut benchmark = Benchmark { cpu, ..Benchmark::default() };
    if with_cores {
        match Verilator::find() {
            Ok(verilator) => benchmark.cores = cores::count(verilator, progress(1))?,
            Err(_) => benchmark.notes.push("the core was left out: it needs Verilator 5".into()),
        }
    }
    Ok(benchmark)
}
