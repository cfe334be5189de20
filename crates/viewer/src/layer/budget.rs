//! Limits the memory that requests hold at once.

use std::sync::{Condvar, Mutex, PoisonError};

pub(super) struct Budget {
    pub bytes: usize,
    taken: Mutex<usize>,
    freed: Condvar,
}

pub(super) struct Share<'a>(&'a Budget, usize);

impl Budget {
    pub const fn new(bytes: usize) -> Self {
        Self { bytes, taken: Mutex::new(0), freed: Condvar::new() }
    }

    /// Waits until there is room. What is larger than the whole budget has it alone.
    pub fn take(&self, bytes: usize) -> Share<'_> {
        let (bytes, taken) =
            (bytes.min(self.bytes), self.taken.lock().unwrap_or_else(PoisonError::into_inner));
        let taken = self.freed.wait_while(taken, |taken| *taken + bytes > self.bytes);
        *taken.unwrap_or_else(PoisonError::into_inner) += bytes;
        Share(self, bytes)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        *self.0.taken.lock().unwrap_or_else(PoisonError::into_inner) -= self.1;
        self.0.freed.notify_all();
    }
}
