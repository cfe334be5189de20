//! Waits for another program, and lets the user cancel meanwhile.

use std::io;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process_group};

use crate::Cancelled;

const POLL: Duration = Duration::from_millis(20);

/// Why a wait ended early.
#[derive(Debug, thiserror::Error)]
pub enum WaitError {
    /// The callback asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The system refused.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Waits for `ready`, and calls `meanwhile` at least once.
pub fn poll<T>(
    mut ready: impl FnMut() -> io::Result<Option<T>>,
    mut meanwhile: impl FnMut() -> Result<(), Cancelled>,
) -> Result<T, WaitError> {
    loop {
        let outcome = ready()?;
        meanwhile()?;
        match outcome {
            Some(value) => return Ok(value),
            None => std::thread::sleep(POLL),
        }
    }
}

/// Runs `command` to its end, or until `meanwhile` cancels it and all that it has started.
pub fn run(
    command: &mut Command,
    meanwhile: impl FnMut() -> Result<(), Cancelled>,
) -> Result<ExitStatus, WaitError> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let mut child = command.stdin(Stdio::null()).spawn()?;
    poll(|| child.try_wait(), meanwhile).inspect_err(|_| {
        #[cfg(unix)]
        let _ = kill_process_group(Pid::from_child(&child), Signal::TERM);
        let _ = child.kill().and_then(|()| child.wait());
    })
}
