//! Deconvolution on the processes that `mpirun` starts.

use std::path::Path;

use pellicle_cluster::Ranks;

use super::DeconvolveOptions;
use super::file::open_files;
use super::trial::try_gpu;
use crate::{Error, Execution, RawOptions};

/// The processes that `mpirun` started. Every process joins the cluster. The master then runs one
/// [`FileJob`](super::FileJob), and the others [serve](Self::serve) it.
pub struct Cluster(pub(crate) Ranks);

impl Cluster {
    /// Initialises MPI and joins the cluster. A process can call this only once.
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

    /// Computes tiles until the master's job ends. If this process cannot reach the master's files, the master sends
    /// and receives its pixels. The master reports any failure of this worker.
    ///
    /// # Errors
    /// The job was cancelled, or this process is the master. Exiting after this error ends the other ranks.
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
