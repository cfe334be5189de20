//! The last resort: an allocation that fails ends the command with one line and status 1.
//!
//! Jobs ask for their memory before the work, but by estimates. Outputs get their names only once
//! they are whole, so ending at any moment leaves the old ones as they were.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use pellicle_runtime::{address_space_left, declare_last_resort};

/// With less left than this, a panic is taken to come from the lack of it.
const MIN_BYTES_LEFT: u64 = 1 << 20;

static IS_ARMED: AtomicBool = AtomicBool::new(false);

/// The system's allocator. A program that calls [`run`](crate::run) makes it the global one.
pub struct Allocator;

// SAFETY: every call goes to the system's allocator, and `checked` never unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the contract of `GlobalAlloc`.
        checked(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller upholds the contract of `GlobalAlloc`.
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller upholds the contract of `GlobalAlloc`.
        checked(unsafe { System.realloc(old, layout, bytes) })
    }

    #[inline]
    unsafe fn dealloc(&self, old: *mut u8, layout: Layout) {
        // SAFETY: the caller upholds the contract of `GlobalAlloc`.
        unsafe { System.dealloc(old, layout) }
    }
}

#[inline]
fn checked(memory: *mut u8) -> *mut u8 {
    if memory.is_null() && IS_ARMED.load(Ordering::Relaxed) {
        give_up();
    }
    memory
}

/// Call it before any thread is started. Until then, as in Python's functions, a failure is Rust's own.
pub fn arm() {
    IS_ARMED.store(true, Ordering::Relaxed);
    declare_last_resort();
    if address_space_left().is_none() {
        return;
    }
    // glibc would reserve 64 MiB of addresses for each thread, and they count against the limit.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it only sets a parameter of the allocator.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 1);
    }
    // Libraries panic if they cannot map a stack for a thread.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if address_space_left().is_some_and(|bytes| bytes < MIN_BYTES_LEFT) {
            give_up();
        }
        usual(panic);
    }));
}

/// glibc keeps tens of megabytes of freed memory for each thread. If `limit` has no room for that, this makes it give
/// arrays back as they are freed.
pub fn keep_within(limit: usize, threads: usize) {
    const ROOMY_BYTES_PER_THREAD: usize = 512 << 20;
    if limit / threads < ROOMY_BYTES_PER_THREAD {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        // SAFETY: it only sets a parameter of the allocator.
        unsafe {
            libc::mallopt(libc::M_MMAP_THRESHOLD, 128 << 10);
        }
    }
}

/// Allocates nothing.
#[cold]
fn give_up() -> ! {
    const LINE: &[u8] =
        b"error: too little memory: the system refused this job more; give it more, \
                          or use a smaller image\n";
    // The lock is kept, so that no other thread says it again.
    let mut stderr = std::io::stderr().lock();
    let _ = stderr.write_all(LINE);
    // Handlers for the exit might allocate.
    #[cfg(unix)]
    // SAFETY: it ends the process.
    unsafe {
        libc::_exit(1)
    }
    #[cfg(not(unix))]
    std::process::exit(1)
}
