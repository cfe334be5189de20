//! Starts threads under limits on memory and on processes.
//!
//! rayon panics if its global pool cannot start, and a thread that gets its stack but then no
//! memory ends the process. So each is started here, once it is known to have room.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, Scope};

use rayon::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use crate::{Error, address_space_left, message};

/// Rust's stack of 2 MiB, and as much for the thread's first allocations.
const THREAD_BYTES: u64 = 4 << 20;

/// A pool of exactly `count` threads or, with `None`, of as many as suit the cores and the limits.
pub fn pool(count: Option<usize>) -> Result<ThreadPool, Error> {
    let threads = match count {
        Some(count) => {
            let started: io::Result<_> = (0..count).map(|_| start_idle()).collect();
            started.map_err(|fault| cannot_start(count, &fault))?
        }
        None => start_as_many_as_fit()?,
    };
    let builder = ThreadPoolBuilder::new().num_threads(threads.len());
    let pool = builder.spawn_handler(|work| hand_over(&threads, work)).build();
    pool.map_err(|fault| cannot_start(threads.len(), &io::Error::other(fault)))
}

/// The threads of rayon's current pool. Outside any, this starts the global one, unless the program has.
pub fn current_count() -> Result<usize, Error> {
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    if rayon::current_thread_index().is_none() && !HAS_STARTED.load(Ordering::Acquire) {
        let threads = start_as_many_as_fit()?;
        let builder = ThreadPoolBuilder::new().num_threads(threads.len());
        // This fails only if there is one already, and the idle threads then end.
        let _ = builder.spawn_handler(|work| hand_over(&threads, work)).build_global();
        HAS_STARTED.store(true, Ordering::Release);
    }
    Ok(rayon::current_num_threads())
}

/// [`Scope::spawn`], with an error in place of its panic.
pub fn spawn<'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() + Send + 'scope,
) -> Result<(), Error> {
    start(|started| {
        let announced = move || {
            drop(started);
            work();
        };
        thread::Builder::new().spawn_scoped(scope, announced).map(drop)
    })
    .map_err(|fault| cannot_start(1, &fault))
}

fn start_as_many_as_fit() -> Result<Vec<SyncSender<ThreadBuilder>>, Error> {
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|text| text.parse().ok());
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    let wanted = asked.filter(|&count| count > 0).unwrap_or_else(cores);
    // glibc reserves 64 MiB of addresses for each thread, and most must remain for the job.
    let for_the_job = address_space_left().map(|bytes| bytes - bytes / 8);
    let mut threads = vec![start_idle().map_err(|fault| cannot_start(1, &fault))?];
    while threads.len() < wanted && address_space_left() >= for_the_job {
        let Ok(thread) = start_idle() else {
            // The job may need some threads beside this pool.
            threads.truncate(threads.len().div_ceil(2));
            break;
        };
        threads.push(thread);
    }
    Ok(threads)
}

/// A thread that waits to join a pool, and ends if it is dropped first.
fn start_idle() -> io::Result<SyncSender<ThreadBuilder>> {
    let (sender, receiver) = sync_channel::<ThreadBuilder>(1);
    start(|started| {
        let wait = move || {
            drop(started);
            if let Ok(work) = receiver.recv() {
                work.run();
            }
        };
        thread::Builder::new().spawn(wait).map(drop)
    })?;
    Ok(sender)
}

/// `spawn` gets a token for the new thread to drop. Under a limit this waits for that, so that the
/// next check sees what the thread has taken.
fn start(spawn: impl FnOnce(SyncSender<()>) -> io::Result<()>) -> io::Result<()> {
    let left = address_space_left();
    if left.is_some_and(|bytes| bytes < THREAD_BYTES) {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    let (token, dropped) = sync_channel(0);
    spawn(token)?;
    if left.is_some() {
        let _ = dropped.recv();
    }
    Ok(())
}

fn hand_over(threads: &[SyncSender<ThreadBuilder>], work: ThreadBuilder) -> io::Result<()> {
    threads[work.index()].send(work).map_err(|_| io::Error::other("a thread has ended"))
}

fn cannot_start(count: usize, fault: &io::Error) -> Error {
    let what = if count == 1 { "a thread".into() } else { format!("{count} threads") };
    if fault.kind() == io::ErrorKind::OutOfMemory {
        Error::memory(message!(
            "too little memory to start {what}: raise the limit (ulimit -v or -d), or give fewer ",
            [threads]
        ))
    } else {
        Error::backend(message!(
            "cannot start {what} ({fault}): raise the limits on processes and memory, or give \
             fewer ",
            [threads]
        ))
    }
}
