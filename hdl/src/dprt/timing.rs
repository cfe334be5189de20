//! Clock counts in closed form. The tests compare them with simulation.

use super::inverse::Inverse;
use super::{Config, Direction};
use crate::kernel::clog2;
use crate::package::{Design, Timing};

pub(super) fn of(config: &Config) -> Timing {
    let (projection, n) = (config.projection(), config.n);
    let (beats_in, beats_out) = (config.input().frame_beats(), config.output().frame_beats());
    let row_beats = config.output().row_beats();
    let direct = projection.strips() == 1;

    // From the first beat in to the projector's first row, and from there to the transmitter.
    let lead = beats_in + projection.latency();
    let tail = match config.direction {
        Direction::Forward => 0,
        Direction::Inverse => Inverse::steps(projection),
    };

    // Counted from that first row. The pipeline steps every clock until the transmitter holds two
    // rows, and then once for each row sent.
    let clock_of_step = |step: usize| step + step.saturating_sub(tail + 1) * (row_beats - 1);
    let held_back = if direct {
        clock_of_step(n)
    } else if row_beats > 1 {
        // The next frame, though complete, cannot start while this one's last row stalls the pipe.
        clock_of_step(tail + config.output().rows).saturating_sub(beats_in + 2)
    } else {
        0
    };
    Timing { cycles_per_frame: lead + tail + beats_out + 1, frame_interval: lead + held_back + 1 }
}

/// The clocks that Carranza, Llamocca and Pattichis give for a frame: for their fast design if
/// `rows` is N, and otherwise for the scalable one. The inverse's leave out loading.
///
/// The fast counts are in their abstract. The scalable ones were not checked against the paper.
pub fn published_cycles(direction: Direction, n: usize, bits: usize, rows: usize) -> usize {
    let (strips, log_n, log_h) = (n.div_ceil(rows), clog2(n), clog2(rows));
    match (direction, rows == n) {
        (Direction::Forward, true) => 2 * n + log_n + 1,
        (Direction::Forward, false) => strips * (n + 3 * rows + 3) + n + log_h + 1,
        (Direction::Inverse, true) => 2 * n + 3 * log_n + bits + 2,
        (Direction::Inverse, false) => strips * (n + rows) + log_h + 2 * log_n + bits + 3,
    }
}
