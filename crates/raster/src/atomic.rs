//! Replaces a file in one step, so that nobody sees half of it.
//!
//! On Linux the new file has no name until it is whole, so a killed job leaves nothing. Elsewhere,
//! and on file systems such as NFS, it has a [`hidden`] name that a later job removes.

mod hidden;
mod transaction;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::{TempDir, TempPath};
pub use transaction::Transaction;

use crate::error::Problem;

pub type Output<'a> = BufWriter<&'a mut File>;

/// The number of symbolic links that Linux follows.
const MAX_LINKS: usize = 40;

/// A whole file beside the one that it is to replace. Dropping it removes it.
#[derive(Debug)]
pub struct Replacement {
    contents: Contents,
    target: PathBuf,
}

#[derive(Debug)]
enum Contents {
    #[cfg(target_os = "linux")]
    Unnamed(File),
    Hidden(TempPath),
    /// It stays unless it is committed.
    Draft(PathBuf),
}

impl Replacement {
    /// A new file gets the usual permissions, an existing one keeps its own, and a symbolic link is
    /// written through.
    pub fn create(path: &Path) -> io::Result<(Self, File)> {
        let target = follow_links(path)?;
        hidden::sweep(folder_of(&target));
        let (contents, file) = create_in(folder_of(&target))?;
        if let Ok(existing) = fs::metadata(&target) {
            file.set_permissions(existing.permissions())?;
        }
        Ok((Self { contents, target }, file))
    }

    /// A hidden folder for work in progress. If the job is killed, a later one removes it.
    pub fn scratch_folder_in(folder: &Path) -> io::Result<TempDir> {
        hidden::sweep(folder);
        hidden::folder_in(folder)
    }

    /// Wraps a file that is already complete, and that is kept if this is dropped.
    pub(crate) fn of_draft(draft: &Path, path: &Path) -> io::Result<Self> {
        let target = follow_links(path)?;
        if let Ok(existing) = fs::metadata(&target) {
            fs::set_permissions(draft, existing.permissions())?;
        }
        Ok(Self { contents: Contents::Draft(draft.into()), target })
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
        match self.contents {
            #[cfg(target_os = "linux")]
            Contents::Unnamed(file) => {
                Ok(name(file, folder_of(&self.target))?.persist(self.target)?)
            }
            Contents::Hidden(temporary) => Ok(temporary.persist(self.target)?),
            Contents::Draft(draft) => fs::rename(draft, self.target),
        }
    }
}

fn create_in(folder: &Path) -> io::Result<(Contents, File)> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags, open};

        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        if let Ok(file) = open(folder, flags, Mode::from_raw_mode(0o666)) {
            let file = File::from(file);
            return Ok((Contents::Unnamed(file.try_clone()?), file));
        }
    }
    let (file, temporary) = create_hidden_in(folder)?;
    Ok((Contents::Hidden(temporary), file))
}

fn create_hidden_in(folder: &Path) -> io::Result<(File, TempPath)> {
    // `File::create_new` applies the umask, where tempfile's own files are private.
    Ok(hidden::make_in(folder, |path| File::create_new(path))?.into_parts())
}

/// A link cannot replace a file, so it gets a hidden name first: see O_TMPFILE in open(2).
#[cfg(target_os = "linux")]
fn name(mut file: File, folder: &Path) -> io::Result<TempPath> {
    use std::io::Seek;
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, linkat};

    let open = format!("/proc/self/fd/{}", file.as_raw_fd());
    let link = |path: &Path| Ok(linkat(CWD, &open, CWD, path, AtFlags::SYMLINK_FOLLOW)?);
    if let Ok(linked) = hidden::make_in(folder, link) {
        return Ok(linked.into_temp_path());
    }
    // There is no /proc, or the file system has no links.
    let (mut copy, temporary) = create_hidden_in(folder)?;
    copy.set_permissions(file.metadata()?.permissions())?;
    file.rewind()?;
    io::copy(&mut file, &mut copy)?;
    Ok(temporary)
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
    let (Replacement { target, .. }, _trial) = &Replacement::create(path)?;
    match fs::metadata(target) {
        // Such as a name that is too long.
        Err(fault) if fault.kind() != io::ErrorKind::NotFound => Err(fault),
        #[cfg(unix)]
        Ok(old) if is_protected(&old, &fs::metadata(folder_of(target))?) => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is another user's file"))
        }
        _ => Ok(()),
    }
}

/// In a folder with the sticky bit, such as /tmp, only an owner may replace a file.
#[cfg(unix)]
fn is_protected(file: &fs::Metadata, folder: &fs::Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;

    let user = rustix::process::geteuid().as_raw();
    folder.mode() & 0o1000 != 0 && ![0, file.uid(), folder.uid()].contains(&user)
}
