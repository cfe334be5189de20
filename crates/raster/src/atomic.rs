//! Replaces a file in one step, so that nobody sees half of it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::Problem;
use crate::formats::Output;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A whole file beside the one that it is to replace. Dropping it removes it.
#[derive(Debug)]
pub struct Replacement {
    temporary: TempPath,
    target: PathBuf,
}

impl Replacement {
    /// A new file gets the usual permissions, an existing one keeps its own, and a symbolic link is
    /// written through.
    pub fn create(path: &Path) -> io::Result<(Self, File)> {
        let target = follow_links(path)?;
        // `File::create_new` applies the umask, where tempfile's own files are private.
        let temporary = tempfile::Builder::new()
            .prefix(".pellicle-")
            .make_in(folder_of(&target), |path| File::create_new(path))?;
        if let Ok(existing) = fs::metadata(&target) {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        let (file, temporary) = temporary.into_parts();
        Ok((Self { temporary, target }, file))
    }

    pub(crate) fn write<T>(
        path: &Path,
        fill: impl FnOnce(&mut Output) -> Result<T, Problem>,
    ) -> Result<(Self, T), Problem> {
        let (replacement, mut file) = Self::create(path)?;
        let mut output = BufWriter::new(&mut file);
        let filled = fill(&mut output)?;
        output.flush()?;
        Ok((replacement, filled))
    }

    /// Puts it in its place.
    pub fn commit(self) -> io::Result<()> {
        Ok(self.temporary.persist(self.target)?)
    }
}

/// Unlike `fs::canonicalize`, this accepts a link to a file that does not exist yet.
pub fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
