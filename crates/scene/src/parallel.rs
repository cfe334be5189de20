//! Shares the windows of a scene among threads.

use std::sync::{Mutex, PoisonError};

use pellicle_runtime::{Error, Progress};
use rayon::prelude::*;

/// Runs `job` on each task, in order as far as threads allow. Each worker keeps a buffer.
pub fn in_parallel<T: Send>(
    tasks: Vec<T>,
    workers: usize,
    progress: Progress,
    job: impl Fn(T, &mut Vec<u32>) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let (counter, tasks) = (progress.counter(tasks.len()), Mutex::new(tasks.into_iter()));
    let left = || tasks.lock().unwrap_or_else(PoisonError::into_inner);
    (0..workers).into_par_iter().try_for_each(|_| {
        let mut buffer = Vec::new();
        std::iter::from_fn(|| left().next())
            .try_for_each(|task| job(task, &mut buffer).and_then(|()| Ok(counter.add(1)?)))
            .inspect_err(|_| *left() = Default::default())
    })
}
