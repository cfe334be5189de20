//! How a network keeps to its memory: by the rows of a band, and by the tasks that run at once.

use std::ops::Range;

use pellicle_network::{Grid, Samples};
use pellicle_runtime::{PROCESS_BYTES, message};

use super::inputs::Inputs;
use crate::unwrap::budget::Budget as PlaneBudget;
use crate::unwrap::memory_limit;
use crate::{Error, Execution};

const MIB: usize = 1 << 20;
/// A larger band would gain no speed.
const MAX_BAND_BYTES: usize = 64 * MIB;
/// What a band holds for each pixel of a pair, and of a date.
const PAIR_BYTES: usize = 12;
const DATE_BYTES: usize = 4;
/// The metadata and the plans of a pair's files.
const FILES_BYTES: usize = 16 << 10;
/// The pixels of one pair that are converted at a time.
const CHUNK_PIXELS: usize = 1 << 16;
const CHUNK_PIXEL_BYTES: usize = 40;

#[derive(Clone, Copy)]
pub struct Budget {
    /// For unwrapping one pair.
    pub plane: PlaneBudget,
    pub grid: Grid,
    /// The rows of one pair that are converted at a time.
    pub chunk_rows: usize,
    band_rows: usize,
    /// The tasks that may run at once.
    pub slots: usize,
}

impl Budget {
    pub fn of(inputs: &Inputs, execution: &Execution) -> Result<Self, Error> {
        let ((rows, columns), pairs) = (inputs.size, inputs.pairs.len());
        let (grid, limit) =
            (Grid::new(inputs.size, pairs), memory_limit(&inputs.options.for_input()));
        let held = pairs * (FILES_BYTES + grid.nodes() * Samples::BYTES_PER_NODE);
        let chunk_rows = CHUNK_PIXELS.div_ceil(columns).min(rows);
        // The samples need up to 17 rows at once, and a compressed file its own blocks.
        let job = inputs.job(0)?;
        let chunk = chunk_rows.max(17).max(job.image.source().unit()[1]).min(rows)
            * columns
            * CHUNK_PIXEL_BYTES
            + inputs.decoding_bytes;
        let row_bytes = columns * (pairs * PAIR_BYTES + inputs.pairs.dates.len() * DATE_BYTES);
        let room = limit.saturating_sub(PROCESS_BYTES + held);
        let needed = (2 * row_bytes).max(chunk);
        if room < needed {
            let (needed, limit) = ((PROCESS_BYTES + held + needed).div_ceil(MIB), limit / MIB);
            return Err(Error::memory(message!(
                "too little memory: this network needs at least {needed} MiB, and may use {limit} MiB; give a larger ",
                [memory]
            )));
        }
        let plane = PlaneBudget::of(&job, execution, held)?;
        let band_rows = (MAX_BAND_BYTES.min(room / 4) / row_bytes).clamp(1, rows);
        let slot_bytes = (plane.bytes(1) - held).max(band_rows * row_bytes * 5 / 4).max(chunk);
        Ok(Self { plane, grid, chunk_rows, band_rows, slots: (room / slot_bytes).max(1) })
    }

    pub fn bands(&self) -> usize {
        self.grid.size.0.div_ceil(self.band_rows)
    }

    pub fn band(&self, band: usize) -> Range<usize> {
        band * self.band_rows..self.grid.size.0.min((band + 1) * self.band_rows)
    }

    /// The rows of one pair, in parts.
    pub fn chunks(&self) -> impl Iterator<Item = Range<usize>> {
        let rows = self.grid.size.0;
        (0..rows).step_by(self.chunk_rows).map(move |top| top..rows.min(top + self.chunk_rows))
    }
}
