//! Clock counts. The tests compare them with simulation.

use super::inverse::Inverse;
use super::pipeline::{Pipeline, steady_timing};
use super::{Config, Direction};
use crate::kernel::clog2;
use crate::package::{Design, Timing};

pub(super) fn of(config: &Config) -> Timing {
    let (projection, output) = (config.projection(), config.output());
    let tail = match config.direction {
        Direction::Forward => 0,
        Direction::Inverse => Inverse::steps(projection),
    };
    let mut pipeline = Pipeline::new(projection);
    // The clocks at which these are next free. The first beat comes in clock 1.
    let (mut receiver, mut transmitter) = (1, 0);
    steady_timing(|| {
        let first = pipeline.first_step(receiver + config.input().frame_beats());
        transmitter = pipeline.send(first + tail, (output.rows, output.row_beats()), transmitter);
        receiver = pipeline.resumed(first);
        transmitter
    })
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
