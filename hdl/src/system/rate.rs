//! The FIFO that lets a source run at a stated rate and never wait.
//!
//! The source is taken to send at most `rate` x t beats and one row more in any t clocks. A camera's
//! row may thus come in one burst, with blanking after it. The FIFO holds the most that can then
//! have arrived and not been taken.

use super::Tiling;

/// The most beats that wait for a core which takes `beats` in every `interval` clocks, apart from the
/// burst. The rate is in beats a clock.
pub(super) fn backlog(rate: f64, beats: usize, interval: usize) -> f64 {
    rate * (interval - beats) as f64
}

/// The same for a tiler, whose core takes one tile in every `interval` clocks. The backlog peaks
/// just before a band frees its rows, after a run of bands that each had to wait for the one before.
pub(super) fn tiler_backlog(rate: f64, tiling: Tiling, interval: usize) -> f64 {
    const FRAMES: usize = 3;
    let Tiling { width, height, .. } = tiling;
    let per_band = rate * (tiling.across() * interval) as f64;
    let (mut arrived, mut backlog) = (0.0_f64, 0.0_f64);
    for frame in 0..FRAMES {
        for band in 0..tiling.bands() {
            let needed = frame * height + tiling.rows_needed(band);
            arrived = arrived.max((needed * width) as f64) + per_band;
            // The tiler holds a ring of rows, of no more than two frames.
            let held = (tiling.rows_done(band) + tiling.ring_rows()).min(2 * height);
            backlog = backlog.max(arrived - ((frame * height + held) * width) as f64);
        }
    }
    backlog
}
