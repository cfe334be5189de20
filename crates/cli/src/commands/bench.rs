use clap::{Args, ValueEnum};
use pellicle::Execution;
use pellicle::tools::bench::dprt::{self, Benchmark, CoreClocks, CpuTimes};
use pellicle::tools::bench::unwrap::{self, CoreRates, Times};
use serde_json::json;

use crate::console::{Console, Failure, duration};

#[derive(Args)]
pub struct Arguments {
    /// What to measure [default: everything]
    job: Option<Job>,
    /// Time only these sizes on the processor [default: those of the manual, and the cores]
    #[arg(long, value_delimiter = ',')]
    n: Vec<usize>,
    /// The threads to compare with one [default: 2]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Job {
    Dprt,
    Unwrap,
}

pub fn run(Arguments { job, n, threads }: Arguments, console: &Console) -> Result<(), Failure> {
    let jobs = job.map_or(vec![Job::Dprt, Job::Unwrap], |job| vec![job]);
    let (mut text, mut json) = (Vec::new(), json!({}));
    for (index, job) in jobs.iter().enumerate() {
        let progress = console.progress_of_part(index, jobs.len());
        let mut execution = Execution::default();
        execution.threads = threads;
        execution.progress = Some(&progress);
        let sizes = |usual| if n.is_empty() { usual } else { &n[..] };
        match job {
            Job::Dprt => {
                let benchmark = dprt::measure(sizes(&dprt::SIZES), n.is_empty(), &execution)?;
                console.tell("note", &benchmark.notes);
                text.push(dprt_text(&benchmark));
                json["dprt"] = json!(benchmark);
            }
            Job::Unwrap => {
                let benchmark = unwrap::measure(sizes(&unwrap::SIZES), n.is_empty(), &execution)?;
                console.tell("note", &benchmark.notes);
                text.push(unwrap_text(&benchmark.cpu));
                json["unwrap"] = json!(benchmark.cpu);
                if !benchmark.cores.is_empty() {
                    text.push(rates_text(&benchmark.cores));
                    json["unwrap_cores"] = json!(benchmark.cores);
                }
            }
        }
    }
    console.report(&text.join("\n"), &json)
}

fn unwrap_text(times: &[Times]) -> String {
    let mut text = String::from(
        "Unwrapping of noisy fringes on one thread, the best of several rounds.\n\n\
         method   side  reference        cpu  speed-up  ns/pixel  more threads  fixed/float\n",
    );
    text.extend(times.iter().map(|times| {
        format!(
            "{:<6} {:>6} {:>10} {:>10} {:>8.1}x {:>9.1} {:>7.2}x on {} {:>12.2}\n",
            times.method,
            times.n,
            duration(times.reference_seconds),
            duration(times.cpu_seconds),
            times.reference_seconds / times.cpu_seconds,
            1e9 * times.cpu_seconds / (times.n * times.n) as f64,
            times.cpu_seconds / times.threaded_seconds,
            times.threads,
            times.fixed_seconds / times.cpu_seconds,
        )
    }));
    text
}

fn rates_text(rates: &[CoreRates]) -> String {
    let mut text = String::from(
        "The core's pixel updates a clock at 512 x 512, simulated under Verilator.\n\n\
         stages  lanes  stream of frames  whole arm  whole relax  bytes a pixel, each way\n",
    );
    text
        .extend(rates.iter().map(|CoreRates { stages, lanes, stream, arm, relax, bytes_a_pixel }| {
        format!(
            "{stages:>6} {lanes:>6} {stream:>17.2} {arm:>10.2} {relax:>12.2} {bytes_a_pixel:>24}\n"
        )
    }));
    text
}

fn dprt_text(benchmark: &Benchmark) -> String {
    let clock = benchmark.gigahertz.map(|gigahertz| format!(" Clock: about {gigahertz:.2} GHz."));
    let mut text = format!(
        "DPRT of 8-bit noise on one thread, the best of several rounds.{}\n\
         Baseline: rotate each row and add, in C at -O3 -march=native.\n\n\
         {:>5} {:<9} {:>10} {:>10} {:>8} {:>17} {:>16} {:>14}\n",
        clock.unwrap_or_default(),
        "N",
        "vectors",
        "baseline",
        "forward",
        "speed-up",
        "adds/cycle of 64",
        "inverse/forward",
        "more threads",
    );
    text.extend(benchmark.cpu.iter().map(cpu_line));
    if !benchmark.cores.is_empty() {
        text += "\nClocks for a frame of 8-bit pixels, a row a beat, simulated under Verilator.\n\
                 The published count of the inverse leaves out loading, which takes N + 1.\n\n\
                 core      N    H  clocks  published  ratio\n";
        text.extend(benchmark.cores.iter().map(core_line));
    }
    text
}

fn cpu_line(times: &CpuTimes) -> String {
    let forward = times.forward_seconds;
    let or_dash = |figure: Option<String>| figure.unwrap_or("-".into());
    format!(
        "{:>5} {:<9} {:>10} {:>10} {:>8} {:>17} {:>16.2} {:>14}\n",
        times.n,
        times.instructions,
        or_dash(times.baseline_seconds.map(duration)),
        duration(forward),
        or_dash(times.baseline_seconds.map(|baseline| format!("{:.1}x", baseline / forward))),
        or_dash(times.adds_per_cycle.map(|adds| format!("{adds:.1}"))),
        times.inverse_seconds / forward,
        format!("{:.2}x on {}", forward / times.threaded_seconds, times.threads),
    )
}

fn core_line(&CoreClocks { core, n, rows, cycles, published_cycles }: &CoreClocks) -> String {
    let ratio = cycles as f64 / published_cycles as f64;
    format!("{core:<6} {n:>4} {rows:>4} {cycles:>7} {published_cycles:>10} {ratio:>6.3}\n")
}
