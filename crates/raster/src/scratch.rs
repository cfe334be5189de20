//! Room on a disk for a job's own data. It has no name, so it does not outlive the process.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use pellicle_runtime::{Error, message, zeroed};

use crate::formats::reserve;

/// A temporary file of a fixed size.
pub struct Scratch {
    folder: PathBuf,
    file: Mutex<File>,
}

impl Scratch {
    /// Takes all its room now, where the file system lets it. `needed` is all that the job will take.
    ///
    /// # Errors
    /// The folder is missing or has too little room.
    pub fn new(folder: &Path, bytes: u64, needed: u64) -> Result<Self, Error> {
        let create = || {
            let file = tempfile::tempfile_in(folder)?;
            reserve(&file, bytes)?;
            file.set_len(bytes).map(|()| file)
        };
        let file = create().map_err(|fault: io::Error| {
            let (fault, needed) = (format!("{folder:?}: {fault}"), needed.div_ceil(1 << 20));
            Error::file(message!(
                "this job needs {needed} MiB of scratch space, and cannot have it in {fault}; make room, \
                 or name another folder with ",
                [scratch]
            ))
        })?;
        Ok(Self { folder: folder.into(), file: file.into() })
    }

    pub(crate) fn file(&self) -> MutexGuard<'_, File> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes values, after `first` others of their type.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn write<T: Pod>(&self, first: usize, values: &[T]) -> Result<(), Error> {
        let mut file = self.file();
        let start = file.seek(SeekFrom::Start(first as u64 * size_of::<T>() as u64));
        start.and_then(|_| file.write_all(cast_slice(values))).map_err(Error::writing(&self.folder))
    }

    /// Reads them back.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn read<T: Pod>(&self, first: usize, count: usize) -> Result<Vec<T>, Error> {
        let (mut file, mut values) = (self.file(), zeroed(count));
        let start = file.seek(SeekFrom::Start(first as u64 * size_of::<T>() as u64));
        let read = start.and_then(|_| file.read_exact(cast_slice_mut(&mut values)));
        read.map(|()| values).map_err(Error::writing(&self.folder))
    }
}
