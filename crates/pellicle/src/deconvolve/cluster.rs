//! The ranks of `mpirun`.

use std::path::Path;

use pellicle_cluster::Ranks;

use super::DeconvolveOptions;
use super::file::open_files;
use super::trial::try_gpu;
use crate::{Error, Execution, RawOptions};

/// The processes that `mpirun` started. Each joins; the master then runs one
/// [`FileJob`](super::FileJob), and the others [serve](Self::serve) it.
pub struct Cluster(pub(super) Ranks);

impl Cluster {
    /// A process can do so once.
    ///
    /// # Errors
    /// The crate was built without its feature `mpi`, or MPI has been started before.
    pub fn join() -> Result<Self, Error> {
        Ok(Self(Ranks::join()?))
    }

    /// Whether this process is the one that runs the job.
    pub fn is_master(&self) -> bool {
        self.0.own() == 0
    }

    /// Computes tiles until the master's job ends. If the paths do not lead to the master's files,
    /// the pixels come and go through the master. A failure here is reported there.
    ///
    /// # Errors
    /// It was cancelled, or this is the master. Exiting then ends the other ranks.
    pub fn serve(
        &self,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        raw: &RawOptions,
        execution: &Execution,
    ) -> Result<(), Error> {
        if self.is_master() {
            return Err(Error::input("the master does not serve: run a FileJob on it"));
        }
        let (input, output) = (input.as_ref(), output.as_ref());
        // A rank writes samples and no metadata, so the options do not matter.
        let open = || open_files(input, output, raw, &DeconvolveOptions::default(), true);
        pellicle_cluster::serve(&self.0, (input, output), &open, execution, try_gpu)
    }
}

impl std::fmt::Debug for Cluster {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Cluster")
            .field("rank", &self.0.own())
            .field("ranks", &self.0.count())
            .finish()
    }
}
