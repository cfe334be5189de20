//! Clock counts in closed form. The tests hold them to what simulation counts.

use super::direct::Direct;
use super::inverse::Inverse;
use super::stored::Stored;
use super::{Config, Direction};
use crate::package::{Design, Timing};

pub(super) fn of(config: &Config) -> Timing {
    let (projection, n) = (config.projection(), config.n);
    let (beats_in, beats_out) = (config.input().frame_beats(), config.output().frame_beats());
    let row_beats = config.output().row_beats();
    let direct = projection.strips() == 1;

    // From the first beat in to the projector's first row, and from there to the transmitter.
    let lead = beats_in
        + if direct {
            Direct::latency(projection)
        } else {
            Stored::latency(projection)
        };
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
    Timing {
        cycles_per_frame: lead + tail + beats_out + 1,
        frame_interval: lead + held_back + 1,
    }
}
