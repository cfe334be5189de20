//! Replaces a file in one step, so that nobody sees half of it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::error::Problem;

pub type Output<'a> = BufWriter<&'a mut File>;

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

    /// For a file that is whole already, and that stays if this is dropped.
    pub(crate) fn of_draft(draft: &Path, path: &Path) -> io::Result<Self> {
        let target = follow_links(path)?;
        if let Ok(existing) = fs::metadata(&target) {
            fs::set_permissions(draft, existing.permissions())?;
        }
        let mut temporary = TempPath::try_from_path(draft)?;
        temporary.disable_cleanup(true);
        Ok(Self { temporary, target })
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

/// One spelling for all paths to a file, which need not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let target = follow_links(path).unwrap_or_else(|_| path.into());
    match (folder_of(&target).canonicalize(), target.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => std::path::absolute(&target).unwrap_or(target),
    }
}

/// Refuses a folder or a device, and a path whose folder is missing.
pub fn check_place(path: &Path) -> Result<(), Problem> {
    let target = follow_links(path)?;
    if target.exists() && !target.is_file() {
        return Err(Problem::NotAFile);
    }
    let folder = folder_of(&target);
    if !folder.is_dir() {
        return Err(Problem::MissingFolder(folder.to_owned()));
    }
    Ok(())
}

/// Finds out by trying, since permissions do not tell of a read-only file system.
pub fn check_writable(path: &Path) -> io::Result<()> {
    Replacement::create(path).map(drop)
}
