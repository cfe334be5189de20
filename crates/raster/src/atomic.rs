//! Replaces a file in one step, so that nobody sees half of it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Has `fill` write a temporary file beside `path`, then renames it to `path`.
///
/// A new file gets the usual permissions, an existing one keeps its own, and a symbolic link is
/// written through.
///
/// # Errors
/// `fill` or the file system fails, or `path` is a folder or a device. `path` is then as it was.
pub fn write_atomically(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    replace(path, fill)
}

/// [`write_atomically`] for any error type.
pub(crate) fn replace<E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let target = follow_links(path)?;
    // `File::create_new` applies the umask, where tempfile's own files are private to their owner.
    let mut temporary = tempfile::Builder::new()
        .prefix(".pellicle-")
        .make_in(folder_of(&target), |path| File::create_new(path))?;
    if let Ok(existing) = fs::metadata(&target) {
        if !existing.is_file() {
            return Err(io::Error::other("not a regular file").into());
        }
        temporary.as_file().set_permissions(existing.permissions())?;
    }
    fill(temporary.as_file_mut())?;
    temporary.persist(target).map_err(io::Error::from)?;
    Ok(())
}

/// Unlike `fs::canonicalize`, this accepts a link to a file that does not exist yet.
pub(crate) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        if !path.is_symlink() {
            return Ok(path);
        }
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
