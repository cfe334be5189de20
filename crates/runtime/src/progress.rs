//! The one callback through which a job reports progress and is cancelled.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The callback asked the job to stop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// A callback, and the range of the whole job's progress that its holder reports on.
#[derive(Clone, Copy)]
pub struct Progress<'a> {
    callback: &'a (dyn Fn(f64) -> ControlFlow<()> + Sync),
    start: f64,
    length: f64,
}

impl<'a> Progress<'a> {
    /// `callback` receives the fraction done, from 0 to 1, on any thread. It returns `Break` to cancel.
    pub fn new(callback: &'a (dyn Fn(f64) -> ControlFlow<()> + Sync)) -> Self {
        Self { callback, start: 0.0, length: 1.0 }
    }

    /// Reports nothing, and never cancels.
    pub fn none() -> Self {
        Self::new(&|_| ControlFlow::Continue(()))
    }

    /// Part `index` of `count` equal parts of this range.
    pub fn part(self, index: usize, count: usize) -> Self {
        let length = self.length / count as f64;
        Self { start: self.start + index as f64 * length, length, ..self }
    }

    /// The part of this range between two fractions of it.
    pub fn between(self, from: f64, to: f64) -> Self {
        Self { start: self.start + from * self.length, length: (to - from) * self.length, ..self }
    }

    /// Reports that `done` of `total` is done.
    pub fn report(self, done: usize, total: usize) -> Result<(), Cancelled> {
        match self.callback()((done as f64 / total.max(1) as f64).min(1.0)) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Cancelled),
        }
    }

    /// This range as a callback of its own, for a job within the job.
    pub fn callback(self) -> impl Fn(f64) -> ControlFlow<()> + Sync + 'a {
        move |share| (self.callback)(self.start + self.length * share)
    }

    /// A counter for `total` pieces of work that finish on several threads.
    pub fn counter(self, total: usize) -> ProgressCounter<'a> {
        ProgressCounter { progress: self, done: AtomicUsize::new(0), total }
    }
}

/// Counts finished pieces of work; see [`Progress::counter`].
pub struct ProgressCounter<'a> {
    progress: Progress<'a>,
    done: AtomicUsize,
    total: usize,
}

impl ProgressCounter<'_> {
    /// Reports `count` more pieces done.
    pub fn add(&self, count: usize) -> Result<(), Cancelled> {
        self.progress.report(self.done.fetch_add(count, Ordering::Relaxed) + count, self.total)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_nest_and_a_break_cancels() {
        let stop_past_half = |share: f64| match share > 0.5 {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let second_quarter = Progress::new(&stop_past_half).part(0, 2).part(1, 2);
        assert_eq!(second_quarter.counter(3).add(3), Ok(()));
        assert_eq!(Progress::new(&stop_past_half).part(2, 4).report(1, 9), Err(Cancelled));
    }
}
