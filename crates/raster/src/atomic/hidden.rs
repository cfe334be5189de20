//! The names of temporary files, and the removal of those that killed jobs have left.
//!
//! A name is `.pellicle-HOST-PROCESS-RANDOM`. HOST stands for the machine since it was booted, and
//! for the container. Where it is ours, PROCESS tells for certain whether the job still runs. Locks
//! would not, since many network file systems keep them to one host. A file of another host is
//! removed once it has not changed for a week.

use std::collections::HashMap;
use std::fs::{self, DirEntry};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant, SystemTime};

use tempfile::{Builder, NamedTempFile, TempDir};

const PREFIX: &str = ".pellicle-";
const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 3600);
/// A process lists a folder at most this often, however many files it writes there.
const SWEEP_INTERVAL: Duration = Duration::from_secs(600);

/// 0 where the system does not tell.
static HOST: LazyLock<u64> = LazyLock::new(|| {
    let (Ok(boot), Ok(namespace)) =
        (fs::read("/proc/sys/kernel/random/boot_id"), fs::read_link("/proc/self/ns/pid"))
    else {
        return 0;
    };
    let mut hasher = DefaultHasher::new();
    (boot, namespace).hash(&mut hasher);
    hasher.finish()
});

fn own_prefix() -> String {
    format!("{PREFIX}{:016x}-{}-", *HOST, std::process::id())
}

/// Has `make` create something under a new hidden name, which is removed when it is dropped.
pub fn make_in<T>(
    folder: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> io::Result<NamedTempFile<T>> {
    Builder::new().prefix(&own_prefix()).make_in(folder, make)
}

pub fn folder_in(folder: &Path) -> io::Result<TempDir> {
    Builder::new().prefix(&own_prefix()).tempdir_in(folder)
}

/// Removes what killed jobs have left in `folder`.
pub fn sweep(folder: &Path) {
    static SWEPT: LazyLock<Mutex<HashMap<PathBuf, Instant>>> = LazyLock::new(Mutex::default);
    // It is only tried, since a fork may have left it locked.
    let Ok(mut swept) = SWEPT.try_lock() else { return };
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
    if swept.get(&folder).is_some_and(|last| last.elapsed() < SWEEP_INTERVAL) {
        return;
    }
    swept.insert(folder.clone(), Instant::now());
    drop(swept);
    for entry in fs::read_dir(folder).into_iter().flatten().flatten().filter(is_abandoned) {
        // Another job may be quicker, or the file may be another user's.
        let _ = fs::remove_file(entry.path()).or_else(|_| fs::remove_dir_all(entry.path()));
    }
}

fn is_abandoned(entry: &DirEntry) -> bool {
    let Some((host, process)) = entry.file_name().to_str().and_then(owner_of) else { return false };
    if host != 0 && host == *HOST && !is_running(process) {
        return true;
    }
    let age = entry.metadata().ok().and_then(|file| last_change(&file)?.elapsed().ok());
    age.is_some_and(|age| age > MAX_AGE)
}

fn owner_of(name: &str) -> Option<(u64, i32)> {
    let (host, rest) = name.strip_prefix(PREFIX)?.split_at_checked(16)?;
    let (process, _) = rest.strip_prefix('-')?.split_once('-')?;
    Some((u64::from_str_radix(host, 16).ok()?, process.parse().ok()?))
}

#[cfg(target_os = "linux")]
fn is_running(process: i32) -> bool {
    use rustix::process::{Pid, test_kill_process};

    Pid::from_raw(process).is_none_or(|pid| test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
}

#[cfg(not(target_os = "linux"))]
fn is_running(_: i32) -> bool {
    true
}

/// An old output that has just been set aside has old contents, but a new link.
#[cfg(unix)]
fn last_change(file: &fs::Metadata) -> Option<SystemTime> {
    let seconds = std::os::unix::fs::MetadataExt::ctime(file).try_into().ok()?;
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds))
}

#[cfg(not(unix))]
fn last_change(file: &fs::Metadata) -> Option<SystemTime> {
    file.modified().ok()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn only_the_files_of_ended_processes_of_this_host_are_swept() {
        let folder = tempfile::tempdir().unwrap();
        let mut ended = std::process::Command::new("true").spawn().unwrap();
        ended.wait().unwrap();
        let name = |host: u64, rest| format!("{PREFIX}{host:016x}-{}-{rest}", ended.id());
        let mut kept = [own_prefix() + "a", name(*HOST ^ 1, "b"), format!("{PREFIX}notes")];
        for file in kept.iter().chain([&name(*HOST, "c")]) {
            fs::write(folder.path().join(file), "").unwrap();
        }
        fs::create_dir_all(folder.path().join(name(*HOST, "d/inner"))).unwrap();

        sweep(folder.path());
        let entries = fs::read_dir(folder.path()).unwrap();
        let mut left: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        left.sort();
        kept.sort();
        assert_eq!(left, kept);
    }
}
