use pellicle_checks::bench::dprt::{Benchmark, CoreClocks, CpuTimes};

use super::or_dash;
use crate::console::duration;

pub fn text(benchmark: &Benchmark) -> String {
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
