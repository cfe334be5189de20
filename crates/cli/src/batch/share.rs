//! Shares a process's memory among the jobs that run side by side.

use std::sync::{Condvar, Mutex, PoisonError};

pub struct SharedMemory {
    limit: usize,
    used: Mutex<usize>,
    freed: Condvar,
}

/// Bytes that are taken until it is dropped.
pub struct Share<'a>(&'a SharedMemory, usize);

impl SharedMemory {
    pub fn new(limit: usize) -> Self {
        Self { limit, used: Mutex::new(0), freed: Condvar::new() }
    }

    /// Waits until these bytes are free, or no other job has any.
    pub fn take(&self, bytes: usize) -> Share<'_> {
        let used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.freed.wait_while(used, |used| *used > 0 && *used + bytes > self.limit);
        *waited.unwrap_or_else(PoisonError::into_inner) += bytes;
        Share(self, bytes)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        *self.0.used.lock().unwrap_or_else(PoisonError::into_inner) -= self.1;
        self.0.freed.notify_all();
    }
}
