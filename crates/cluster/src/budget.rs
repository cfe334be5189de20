//! The memory that one process may use.

use pellicle_deconv::richardson_lucy::Footprint;
use pellicle_deconv::tiles::Job;
use serde::{Deserialize, Serialize};

/// What the master and the journal keep for each tile.
const BYTES_PER_TILE: f64 = 64.0;

/// All figures are in bytes.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct MemoryBudget {
    /// The maximum that the process may use.
    pub limit: f64,
    /// What is taken whatever the tiles are.
    pub fixed: f64,
    /// What each worker takes to read.
    pub reading: f64,
}

impl MemoryBudget {
    /// The memory that this many workers need together.
    pub fn needed(self, job: &Job, workers: usize, footprint: Footprint) -> f64 {
        self.fixed
            + BYTES_PER_TILE * job.tasks() as f64
            + workers as f64 * (self.reading + job.tile_bytes(footprint))
    }

    /// Whether that is within the limit.
    pub fn holds(self, job: &Job, workers: usize, footprint: Footprint) -> bool {
        self.needed(job, workers, footprint) <= self.limit
    }
}
