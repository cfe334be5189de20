//! An image of `float32` that is written a window at a time, by any number of processes.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use ndarray::{Array3, ArrayView3};

use crate::error::{Error, Problem};
use crate::formats::{self, raw};
use crate::strided::{Strided, Window};
use crate::{Metadata, RawOptions, atomic, file, layout};

/// Far more than a disk holds, and few enough that no offset overflows.
const MOST_SAMPLES: u64 = 1 << 56;

/// Where a format puts everything.
pub(crate) struct Plan {
    pub samples: Strided,
    /// The end of the samples.
    pub end: u64,
    /// Writes what comes before and after them.
    pub frame: Box<Frame>,
    /// The text of a raw file's header.
    pub sidecar: Option<String>,
}

pub(crate) type Frame = dyn Fn(&mut formats::Output) -> Result<(), Problem> + Send + Sync;

impl Plan {
    pub fn stage_sidecar(&self, output: &Path) -> Result<Option<atomic::Replacement>, Problem> {
        let Some(text) = &self.sidecar else { return Ok(None) };
        let fill = |header: &mut formats::Output| Ok(header.write_all(text.as_bytes())?);
        Ok(Some(atomic::Replacement::write(&raw::header_of(output), fill)?.0))
    }
}

/// It lies in a draft file, which becomes the output once it is whole.
pub struct Canvas {
    output: PathBuf,
    draft: PathBuf,
    plan: Plan,
}

impl Canvas {
    /// Touches no file. `draft` must be on the file system of `output`.
    ///
    /// # Errors
    /// The format of `output` cannot hold such an image, or its folder is missing.
    pub fn new(
        output: &Path,
        draft: &Path,
        shape: &[usize],
        metadata: &Metadata,
        options: &RawOptions,
    ) -> Result<Self, Error> {
        file::check_output(output)?;
        let plan = check_size(shape)
            .and_then(|()| formats::plan_of(output, shape, metadata, options))
            .map_err(|problem| problem.writing(output))?;
        Ok(Self { output: output.into(), draft: draft.into(), plan })
    }

    fn attempt<T>(&self, job: impl FnOnce() -> Result<T, Problem>) -> Result<T, Error> {
        job().map_err(|problem| problem.writing(&self.output))
    }

    /// Makes the draft, and keeps the samples of one that is there. It takes all its room now, where
    /// the file system lets it, so that a full disk is found before the work.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn prepare(&self) -> Result<(), Error> {
        self.attempt(|| {
            let mut file =
                File::options().write(true).create(true).truncate(false).open(&self.draft)?;
            lay_out(&mut file, self.plan.end, &self.plan.frame)
        })
    }

    /// The bands of a pixel must come together. `is_shared` waits until other hosts can see it.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn write(
        &self,
        window: &Window,
        values: ArrayView3<f32>,
        is_shared: bool,
    ) -> Result<(), Error> {
        self.attempt(|| {
            let file = File::options().write(true).open(&self.draft)?;
            self.plan.samples.write(&file, window, values)?;
            Ok(if is_shared { file.sync_data() } else { Ok(()) }?)
        })
    }

    /// What has been written there.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn read(&self, window: &Window) -> Result<Array3<f32>, Error> {
        let read = File::open(&self.draft).and_then(|file| self.plan.samples.read(&file, window));
        read.map_err(|fault| Problem::from(fault).reading(&self.draft))
    }

    /// Makes the draft the output, as [`Replacement`](crate::Replacement) would.
    ///
    /// # Errors
    /// The file system refuses. The draft is then still there.
    pub fn commit(&self) -> Result<(), Error> {
        self.attempt(|| {
            let header = self.plan.stage_sidecar(&self.output)?;
            let target = atomic::follow_links(&self.output)?;
            if let Ok(existing) = fs::metadata(&target) {
                fs::set_permissions(&self.draft, existing.permissions())?;
            }
            header.map_or(Ok(()), atomic::Replacement::commit)?;
            Ok(fs::rename(&self.draft, target)?)
        })
    }
}

pub(crate) fn check_size(shape: &[usize]) -> Result<(), Problem> {
    match layout::product(shape) {
        Some(samples) if samples as u64 <= MOST_SAMPLES => Ok(()),
        _ => Err(Problem::unsupported("images of over 2^56 samples", "split it")),
    }
}

/// Takes the room for samples up to `end`, and writes what lies around them.
pub(crate) fn lay_out(file: &mut File, end: u64, frame: &Frame) -> Result<(), Problem> {
    reserve(file, end)?;
    file.set_len(end)?;
    let mut output = BufWriter::new(file);
    frame(&mut output)?;
    Ok(output.flush()?)
}

#[cfg(target_os = "linux")]
fn reserve(file: &File, bytes: u64) -> io::Result<()> {
    match rustix::fs::fallocate(file, rustix::fs::FallocateFlags::empty(), 0, bytes) {
        Err(rustix::io::Errno::OPNOTSUPP) => Ok(()),
        outcome => Ok(outcome?),
    }
}

#[cfg(not(target_os = "linux"))]
fn reserve(_: &File, _: u64) -> io::Result<()> {
    Ok(())
}
