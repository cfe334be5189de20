//! Outputs that have been written to temporary files, and the step that moves them into place.

use std::path::{Path, PathBuf};

use crate::atomic::{Replacement, Transaction};
use crate::dtype::Dtype;
use crate::error::{Error, Problem};
use crate::formats::companions;

/// An output that has been written to a temporary file. If it is dropped, the destination is unchanged.
#[derive(Debug)]
pub struct Staged {
    pub(crate) path: PathBuf,
    /// The sidecars, and then the output itself.
    pub(crate) files: Vec<Replacement>,
    /// The files that describe the old output, and go with it.
    pub(crate) stale: Vec<PathBuf>,
    /// The type that the file holds.
    pub dtype: Dtype,
}

impl Staged {
    /// Makes the commit also remove an obsolete result of an earlier job, with its sidecars.
    pub fn also_remove(&mut self, obsolete: &Path) {
        self.stale.extend(companions(obsolete));
        self.stale.push(obsolete.into());
    }

    /// Moves the output into place.
    ///
    /// # Errors
    /// A file cannot be replaced.
    pub fn commit(self) -> Result<(), Error> {
        Self::commit_all(vec![self])
    }

    /// Moves several outputs into place. Either all are replaced or none is.
    ///
    /// # Errors
    /// A file cannot be replaced. Every old file is then unchanged.
    pub fn commit_all(outputs: Vec<Self>) -> Result<(), Error> {
        let mut transaction = Transaction::default();
        // These go first, since one output's stale file may have the name of another's new one.
        for stale in outputs.iter().flat_map(|output| &output.stale) {
            transaction.remove(stale).map_err(|fault| Problem::from(fault).writing(stale))?;
        }
        for Self { path, files, .. } in outputs {
            let replaced = files.into_iter().try_for_each(|file| transaction.replace(file));
            replaced.map_err(|fault| Problem::from(fault).writing(&path))?;
        }
        transaction.finish();
        Ok(())
    }
}
