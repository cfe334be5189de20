//! What the master sends to every rank before the work.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::MemoryBudget;
use crate::journal::Folder;

/// A job, and how to run it.
#[derive(Deserialize, Serialize)]
pub struct JobSpec<J> {
    pub job: J,
    pub budget: MemoryBudget,
    pub fingerprint: Fingerprint,
}

/// What a rank must also find, if it sees the master's own files.
#[derive(Deserialize, PartialEq, Serialize)]
pub struct Fingerprint {
    token: Vec<u8>,
    input: (u64, SystemTime),
}

impl Fingerprint {
    pub fn read(input: &Path, output: &Path) -> std::io::Result<Self> {
        let input = fs::metadata(pellicle_raster::split_band(input).0)?;
        Ok(Self {
            token: fs::read(Folder::of(output).token())?,
            input: (input.len(), input.modified()?),
        })
    }
}
