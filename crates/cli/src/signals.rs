//! Signals and the standard streams, as a job under `nohup` or in the background needs them.
#![allow(unsafe_code)]

/// Has `on_signal` called for Ctrl-C, SIGTERM and SIGHUP, but for those that were ignored at the start.
#[cfg(unix)]
pub fn handle(on_signal: impl FnMut() + Send + 'static) {
    use std::mem::zeroed;
    use std::ptr::{null, null_mut};

    const SIGNALS: [libc::c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
    // SAFETY: zeros are valid for these plain structures, and each action that is set is either the
    // one that was there or SIG_IGN.
    unsafe {
        // A write past the limit on a file's size then fails, and does not kill the process.
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);

        // ctrlc takes all three, so they wait until the ignored ones have been given back.
        let (mut blocked, mut mask) = (zeroed(), zeroed());
        libc::sigemptyset(&raw mut blocked);
        let before = SIGNALS.map(|signal| {
            let mut action: libc::sigaction = zeroed();
            libc::sigaction(signal, null(), &raw mut action);
            libc::sigaddset(&raw mut blocked, signal);
            (signal, action)
        });
        libc::pthread_sigmask(libc::SIG_BLOCK, &raw const blocked, &raw mut mask);
        // If the handler's thread cannot start, nothing would handle the signals.
        let is_heard = ctrlc::set_handler(on_signal).is_ok();
        for (signal, action) in before {
            if action.sa_sigaction == libc::SIG_IGN || !is_heard {
                libc::sigaction(signal, &raw const action, null_mut());
            }
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &raw const mask, null_mut());
    }
}

#[cfg(not(unix))]
pub fn handle(on_signal: impl FnMut() + Send + 'static) {
    let _ = ctrlc::set_handler(on_signal);
}

/// An output would otherwise get the number of a closed stream, and with it our messages. Rust does
/// this for its own programs, but Python does not.
pub fn fill_closed_streams() {
    #[cfg(unix)]
    for stream in 0..3 {
        // SAFETY: the path ends in NUL. `open` gives the lowest free number, which is this one.
        unsafe {
            if libc::fcntl(stream, libc::F_GETFD) == -1 {
                libc::open(c"/dev/null".as_ptr(), libc::O_RDWR);
            }
        }
    }
}
