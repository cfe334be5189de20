//! The ranks of `mpirun`.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use pellicle_deconv::cluster::Ranks;
use pellicle_deconv::tiles::{Job, Storage};
use serde::{Deserialize, Serialize};

use super::crew::Crew;
use super::file::open_files;
use super::journal::Folder;
use super::plan::Room;
use crate::{Error, Execution, RawOptions};

/// The processes that `mpirun` started. Each joins; the master then runs one
/// [`FileJob`](super::FileJob), and the others [serve](Self::serve) it.
pub struct Cluster(pub(super) Ranks);

/// What the master tells the ranks.
#[derive(Deserialize, Serialize)]
pub struct Briefing<J> {
    pub job: J,
    pub room: Room,
    pub marks: Marks,
}

/// What a rank must also find, if it sees the master's own files.
#[derive(Deserialize, PartialEq, Serialize)]
pub struct Marks {
    token: Vec<u8>,
    input: (u64, SystemTime),
}

impl Marks {
    pub fn read(input: &Path, output: &Path) -> std::io::Result<Self> {
        let input = fs::metadata(input)?;
        Ok(Self {
            token: fs::read(Folder::of(output).token())?,
            input: (input.len(), input.modified()?),
        })
    }
}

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
        let (input, output, progress) = (input.as_ref(), output.as_ref(), execution.reporter());
        let Some(Briefing::<Job> { job, room, marks }) = self.0.await_briefing(progress)? else {
            return Ok(());
        };
        let is_shared = Marks::read(input, output).is_ok_and(|own| own == marks);
        let files = is_shared.then(|| open_files(input, output, raw, true).ok()).flatten();
        let files = files.map(|files| files.with_nodata(job.nodata));
        match Crew::of_rank(&job, room, execution, &self.0) {
            Ok(crew) => {
                let storage = files.as_ref().map(|files| files as &dyn Storage);
                self.0.serve(&job, crew.workers(storage)[0], progress)?;
            }
            Err(why) => self.0.decline(pellicle_deconv::Error::Backend(why.to_string())),
        }
        Ok(())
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
