//! Replaces and removes several files as one step, which is undone if any part of it fails.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::{Contents, Replacement, folder_of, hidden};

/// Dropping it before [`Self::finish`] puts back all that was there.
#[derive(Default)]
pub struct Transaction {
    changes: Vec<Change>,
}

enum Change {
    /// A file is new at this path.
    Added(PathBuf),
    /// A draft has been moved from the first path to the second.
    Moved(PathBuf, PathBuf),
    /// The old file of this path is kept under a hidden name.
    SetAside(PathBuf, TempPath),
}

impl Transaction {
    pub fn replace(&mut self, new: Replacement) -> io::Result<()> {
        let target = new.target.clone();
        let moved = match &new.contents {
            Contents::Draft(draft) => Some(Change::Moved(draft.clone(), target.clone())),
            _ => None,
        };
        // With a second link to the old file, the name is never missing.
        match hidden::make_in(folder_of(&target), |aside| fs::hard_link(&target, aside)) {
            Ok(old) => {
                new.commit()?;
                self.changes.push(Change::SetAside(target, old.into_temp_path()));
            }
            Err(_) => {
                self.remove(&target)?;
                new.commit()?;
                self.changes.push(Change::Added(target));
            }
        }
        self.changes.extend(moved);
        Ok(())
    }

    /// A symbolic link is removed itself. A folder is left alone.
    pub fn remove(&mut self, path: &Path) -> io::Result<()> {
        if path.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
            match hidden::make_in(folder_of(path), |aside| fs::rename(path, aside)) {
                Ok(old) => self.changes.push(Change::SetAside(path.into(), old.into_temp_path())),
                // Another job was quicker.
                Err(fault) if fault.kind() == io::ErrorKind::NotFound => {}
                Err(fault) => return Err(fault),
            }
        }
        Ok(())
    }

    /// Lets the old files go.
    pub fn finish(mut self) {
        self.changes.clear();
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        for change in self.changes.drain(..).rev() {
            match change {
                Change::Added(path) => drop(fs::remove_file(path)),
                Change::Moved(draft, path) => drop(fs::rename(path, draft)),
                // If it cannot go back, it is the only copy.
                Change::SetAside(path, old) => {
                    drop(old.persist(path).map_err(|failure| failure.path.keep()))
                }
            }
        }
    }
}
