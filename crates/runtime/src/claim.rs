//! Claims on this host's cores and GPUs. Each is a lock on a file, so it dies with its process.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::PathBuf;

/// An exclusive claim among this user's processes, which lasts until it is dropped.
pub struct Claim {
    _lock: File,
}

impl Claim {
    /// Claims a CPU core, or returns `None` if it is taken.
    pub fn core(number: usize) -> io::Result<Option<Self>> {
        Self::take(&format!("core-{number}"))
    }

    /// Claims a GPU, or returns `None` if it is taken. Its number would not identify it, since a batch system shows
    /// each job its own as 0.
    pub fn gpu(uuid: u128) -> io::Result<Option<Self>> {
        Self::take(&format!("gpu-{uuid:032x}"))
    }

    fn folder() -> PathBuf {
        #[cfg(unix)]
        let user = rustix::process::getuid().as_raw();
        #[cfg(not(unix))]
        let user = 0;
        std::env::temp_dir().join(format!("pellicle-claims-{user}"))
    }

    fn take(name: &str) -> io::Result<Option<Self>> {
        fs::create_dir_all(Self::folder())?;
        let file = File::options().append(true).create(true).open(Self::folder().join(name))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _lock: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(fault)) => Err(fault),
        }
    }
}

/// The numbers of the CPU cores that this process may run on.
pub fn cores() -> Vec<usize> {
    #[cfg(target_os = "linux")]
    if let Ok(set) = rustix::thread::sched_getaffinity(None) {
        return (0..rustix::thread::CpuSet::MAX_CPU).filter(|&core| set.is_set(core)).collect();
    }
    (0..std::thread::available_parallelism().map_or(1, usize::from)).collect()
}
