//! Each call has a pool of its own, so that it waits for no other. Pools are kept for later calls.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use pellicle::Error;
use pellicle_runtime::{catch_out_of_memory, threads};
use rayon::ThreadPool;

/// How often the caller is asked whether to stop.
const POLL: Duration = Duration::from_millis(50);
const MAX_IDLE: usize = 4;

struct Pool {
    /// The child of a fork, as Python's `multiprocessing` makes, has none of its parent's threads.
    process: u32,
    /// The number of threads, or 0 for all cores.
    size: usize,
    threads: ThreadPool,
}

/// It is only ever tried, since a fork may have left it locked.
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

/// Runs `job` on so many threads, or on all. Meanwhile this thread asks `should_stop`, and tells the job.
pub fn run<T: Send>(
    threads: Option<usize>,
    should_stop: &mut dyn FnMut() -> bool,
    job: impl FnOnce(&AtomicBool) -> Result<T, Error> + Send,
) -> Result<T, Error> {
    // The library checks a larger number, and starts those threads itself.
    let pool = take(threads.filter(|&count| count <= 64).unwrap_or(0))?;
    let (is_stopped, (sender, receiver)) = (&AtomicBool::new(false), mpsc::channel());
    let outcome = pool.threads.in_place_scope(|scope| {
        scope.spawn(move |_| drop(sender.send(catch_out_of_memory(|| job(is_stopped)))));
        loop {
            match receiver.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) if !is_stopped.load(Ordering::Relaxed) => {
                    is_stopped.store(should_stop(), Ordering::Relaxed);
                }
                Err(RecvTimeoutError::Timeout) => {}
                ended => return ended,
            }
        }
    });
    if let Ok(mut idle) = IDLE.try_lock() {
        idle.insert(0, pool);
        idle.truncate(MAX_IDLE);
    }
    outcome.expect("the scope passes a panic on")
}

fn take(size: usize) -> Result<Pool, Error> {
    let process = std::process::id();
    if let Ok(mut idle) = IDLE.try_lock() {
        // Those threads do not exist in this process, so their pools cannot be shut down.
        idle.extract_if(.., |pool| pool.process != process).for_each(std::mem::forget);
        if let Some(place) = idle.iter().position(|pool| pool.size == size) {
            return Ok(idle.remove(place));
        }
    }
    let threads = threads::pool(Some(size).filter(|&count| count > 0))?;
    Ok(Pool { process, size, threads })
}
