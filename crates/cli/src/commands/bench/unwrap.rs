use pellicle_checks::bench::unwrap::{CoreRates, Times};

use crate::console::duration;

pub fn times_text(times: &[Times]) -> String {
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

pub fn rates_text(rates: &[CoreRates]) -> String {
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
