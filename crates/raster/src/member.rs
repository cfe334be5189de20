//! Some bytes of a file that are a file of their own, as in an archive.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use memmap2::{Mmap, MmapOptions};

use crate::error::Problem;

/// A file, or one within another. Threads may read it at once.
#[derive(Clone, Debug)]
pub struct Member {
    file: Arc<File>,
    start: u64,
    len: u64,
}

impl Member {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        Self::whole(File::open(path)?)
    }

    pub(crate) fn whole(file: File) -> io::Result<Self> {
        Ok(Self { len: file.metadata()?.len(), file: file.into(), start: 0 })
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn part(&self, start: u64, len: u64) -> Result<Self, Problem> {
        if start.checked_add(len).is_none_or(|end| end > self.len) {
            return Err(Problem::Truncated);
        }
        Ok(Self { file: self.file.clone(), start: self.start + start, len })
    }

    pub(crate) fn read(&self, start: u64, len: u64) -> Result<Vec<u8>, Problem> {
        let part = self.part(start, len)?;
        let mut bytes = vec![0; usize::try_from(len).map_err(|_| Problem::Truncated)?];
        #[cfg(unix)]
        std::os::unix::fs::FileExt::read_exact_at(&*part.file, &mut bytes, part.start)?;
        #[cfg(not(unix))]
        bytes.copy_from_slice(&part.map()?);
        Ok(bytes)
    }

    /// For a decoder that takes a slice.
    #[allow(unsafe_code)]
    pub(crate) fn map(&self) -> io::Result<Mmap> {
        if self.file.metadata()?.len() < self.start + self.len {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        // SAFETY: the mapping is only read, and is held for one window of an input, which must not change meanwhile.
        unsafe { MmapOptions::new().offset(self.start).len(self.len as usize).map(&*self.file) }
    }
}
