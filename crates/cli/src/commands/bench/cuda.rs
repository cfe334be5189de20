use pellicle_checks::bench::cuda::{Benchmark, KernelTimes, Times};

use super::or_dash;
use crate::console::duration;

pub fn text(Benchmark { device, emulated, jobs }: &Benchmark) -> String {
    let mut text = match emulated {
        true => "The GPU is emulated, so nothing was timed.\n".into(),
        false => format!("{device} beside the CPU, the best of several rounds.\n"),
    };
    text +=
        "\njob           side        cpu       cuda  speed-up    kernels  transfers  MB moved\n";
    text.extend(jobs.iter().map(job_line));
    text += "\nA kernel's bytes are the arrays that it was given, each counted once a launch.\n\n\
             job           side  kernel                   launches         MB       time  of bandwidth\n";
    for job in jobs {
        text.extend(job.kernels.iter().map(|kernel| kernel_line(job, kernel)));
    }
    text
}

fn job_line(times: &Times) -> String {
    let time = |seconds: Option<f64>| or_dash(seconds.map(duration));
    let speed_up = times.cpu_seconds.zip(times.cuda_seconds).map(|(cpu, cuda)| cpu / cuda);
    format!(
        "{:<11} {:>6} {:>10} {:>10} {:>9} {:>10} {:>10} {:>9.1}\n",
        times.job,
        times.n,
        time(times.cpu_seconds),
        time(times.cuda_seconds),
        or_dash(speed_up.map(|ratio| format!("{ratio:.1}x"))),
        time(times.kernel_seconds),
        time(times.transfer_seconds),
        times.transfer_bytes as f64 / 1e6,
    )
}

fn kernel_line(Times { job, n, .. }: &Times, kernel: &KernelTimes) -> String {
    format!(
        "{job:<11} {n:>6}  {:<24} {:>8} {:>10.1} {:>10} {:>13}\n",
        kernel.name,
        kernel.launches,
        kernel.bytes as f64 / 1e6,
        or_dash(kernel.seconds.map(duration)),
        or_dash(kernel.bandwidth_share.map(|share| format!("{:.1}%", 100.0 * share))),
    )
}
