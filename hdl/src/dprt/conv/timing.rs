//! Clock counts. The tests compare them with simulation.

use super::Config;
use super::bank::Bank;
use super::scheduler::Scheduler;
use crate::dprt::inverse::Inverse;
use crate::dprt::pipeline::{Pipeline, steady_timing};
use crate::package::{Design, Timing};

pub(super) fn of(config: &Config) -> Timing {
    let (n, convolvers) = (config.transform.n, config.convolvers);
    let (beats_in, row_beats) = (config.input().frame_beats(), config.output().row_beats());
    let tail = Inverse::steps(config.inverse());
    let [mut forward, mut inverse] = [config.forward(), config.inverse()].map(Pipeline::new);
    // The clocks at which these are next free. The first beat comes in clock 1.
    let (mut receiver, mut bank, mut transmitter) = (1, 0, 0);
    steady_timing(|| {
        let first = forward.first_step(receiver + beats_in);
        let start = forward.clock_of(first).max(bank) + Scheduler::CLOCKS;
        for m in 0..=n {
            forward.stall(first + m, start + m / convolvers * n + m % convolvers);
        }
        receiver = forward.resumed(first);

        let first = inverse.first_step(forward.clock_of(first + n) + Bank::clocks(n));
        transmitter = inverse.send(first + tail, (n, row_beats), transmitter);
        bank = inverse.resumed(first);
        transmitter
    })
}
