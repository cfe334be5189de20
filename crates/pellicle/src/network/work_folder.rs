//! The folder in which a network is built, and from which an interrupted run resumes.
//!
//! It belongs to one build and one set of inputs and options, and is emptied for any other. A finished task leaves a
//! record with the checksum of what it wrote, so a crash that loses data only repeats that task.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use pellicle_cluster::{decode, encode};
use pellicle_job::stamp::Stamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use twox_hash::XxHash3_64;

use crate::Error;

const NAME: &str = "network.partial";
const LOCK: &str = "lock";

#[derive(Debug)]
pub struct WorkFolder {
    pub path: PathBuf,
    /// The master holds it.
    lock: Option<File>,
}

impl WorkFolder {
    /// For a rank, which leaves the folder's contents to the master.
    pub fn within(output: &Path) -> Result<Self, Error> {
        let path = output.join(NAME);
        fs::create_dir_all(&path).map_err(Error::writing(output))?;
        Ok(Self { path, lock: None })
    }

    /// Takes the folder for the job of this `stamp`.
    pub fn claim(output: &Path, stamp: Stamp, may_resume: bool) -> Result<Self, Error> {
        let mut folder = Self::within(output)?;
        let lock = File::create(folder.path.join(LOCK)).map_err(Error::writing(output))?;
        // Some network file systems have no locks.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(Error::file(format!(
                "another job is writing to {output:?}: wait for it, or give another folder"
            )));
        }
        folder.lock = Some(lock);
        if !may_resume || folder.load("job") != Some(stamp) {
            let entries = fs::read_dir(&folder.path).map_err(Error::writing(output))?.flatten();
            for entry in entries.filter(|entry| entry.file_name() != LOCK) {
                // Ranks try the folder meanwhile, with files that come and go.
                let _ = fs::remove_file(entry.path());
            }
            folder.save("job", &stamp)?;
        }
        Ok(folder)
    }

    pub fn save(&self, name: &str, value: &impl Serialize) -> Result<(), Error> {
        let mut bytes = encode(value);
        bytes.extend(XxHash3_64::oneshot(&bytes).to_le_bytes());
        fs::write(self.path.join(name), bytes).map_err(Error::writing(&self.path))
    }

    /// `None` if it is missing or damaged.
    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let bytes = fs::read(self.path.join(name)).ok()?;
        let (value, checksum) = bytes.split_last_chunk()?;
        decode(Some(value).filter(|value| XxHash3_64::oneshot(value).to_le_bytes() == *checksum)?)
            .ok()
    }

    pub fn remove(self) {
        // The results are safe, and what is left here is harmless.
        let _ = fs::remove_dir_all(&self.path);
    }
}
