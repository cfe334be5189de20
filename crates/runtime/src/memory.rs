//! Large arrays, and whether there is the memory for them.
//!
//! An allocation that fails ends the process, and so does one that the kernel grants but cannot
//! back. A job therefore asks [`require_memory`] before each of its large steps.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Zeroable;

use crate::Error;
use crate::limits::{self, Headroom};

const MIB: u64 = 1 << 20;
/// Smaller requests are not checked, since reading the system's figures would be a noticeable part of the job.
const MIN_CHECKED_BYTES: u64 = 16 * MIB;
/// For what the allocator wastes, and for the small arrays that no estimate counts.
const SLACK_BYTES: u64 = 4 * MIB;

/// The program itself, and its allocator's slack. An unoptimised build's code alone keeps 28 MiB resident.
pub const PROCESS_BYTES: usize = if cfg!(debug_assertions) { 36 << 20 } else { 15 << 20 };
/// What a system that does not tell is taken to have.
const ASSUMED_TOTAL: u64 = 16 << 30;

static HAS_LAST_RESORT: AtomicBool = AtomicBool::new(false);

/// Checks that this many more bytes are available, before a step that needs them. Call it on the job's own threads, so
/// that their stacks count as used.
pub fn require_memory(bytes: usize) -> Result<(), Error> {
    let bytes = bytes as u64;
    let shortage = || {
        let own = limits::of_process().filter(|left| left.bytes < min_address_space(bytes));
        own.map(|left| (bytes.saturating_add(margin(bytes)), left)).or_else(|| {
            if bytes < MIN_CHECKED_BYTES {
                return None;
            }
            let left = limits::of_system(Path::new("/"))?;
            (left.bytes < bytes).then_some((bytes, left))
        })
    };
    if shortage().is_none() {
        return Ok(());
    }
    release_freed_memory();
    let Some((needed, Headroom { bytes: left, limit })) = shortage() else { return Ok(()) };
    Err(Error::memory(format!(
        "too little memory: this job needs {} MiB more, and {} leaves {} MiB; give it more, or \
         use a smaller image",
        needed.div_ceil(MIB),
        limit.name(),
        left / MIB,
    )))
}

/// The machine's memory, or the limit of the batch job or container if that is less. Unlike what is free, it is the
/// same from one run to the next.
pub fn total_memory() -> u64 {
    static TOTAL: LazyLock<u64> =
        LazyLock::new(|| limits::total(Path::new("/")).unwrap_or(ASSUMED_TOTAL));
    *TOTAL
}

/// What a job can count on getting now; `None` if no limit is known.
pub fn available_memory() -> Option<u64> {
    let own = limits::of_process().map(|left| left.bytes.saturating_sub(margin(left.bytes)));
    own.into_iter().chain(limits::of_system(Path::new("/")).map(|left| left.bytes)).min()
}

/// What is left under this process's own limits on address space and data, if it has any.
pub fn address_space_left() -> Option<u64> {
    limits::of_process().map(|left| left.bytes)
}

/// If the process handles failed allocations, a job that may just fit is tried, since an estimate can be too high.
fn min_address_space(estimate: u64) -> u64 {
    if HAS_LAST_RESORT.load(Ordering::Relaxed) {
        estimate / 2
    } else {
        estimate.saturating_add(margin(estimate))
    }
}

/// An estimate that is too low must not end the program that has called the library.
fn margin(bytes: u64) -> u64 {
    if HAS_LAST_RESORT.load(Ordering::Relaxed) { 0 } else { bytes / 4 + SLACK_BYTES }
}

/// Says that this process ends with a message if an allocation fails, so that estimates need no margin.
pub fn declare_last_resort() {
    HAS_LAST_RESORT.store(true, Ordering::Relaxed);
}

/// What [`zeroed`] unwinds with.
struct Refused(usize);

/// Runs `job`, and gives an error if [`zeroed`] finds no memory on any of its threads.
pub fn catch_out_of_memory<T, E: From<Error>>(job: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|payload| {
        let Some(Refused(bytes)) = payload.downcast_ref() else { resume_unwind(payload) };
        let why = format!(
            "too little memory: the system refused this job {} MiB more; give it more, or use a \
             smaller image",
            bytes.div_ceil(1 << 20)
        );
        Err(Error::memory(why).into())
    })
}

/// `len` zeros, on huge pages where they can be had. With small ones, the faults of the first
/// touch cost more than a pass over an image does.
///
/// If the system refuses them, this unwinds to [`catch_out_of_memory`].
pub fn zeroed<T: Zeroable>(len: usize) -> Vec<T> {
    let Ok(mut values) = bytemuck::allocation::try_zeroed_vec(len) else {
        resume_unwind(Box::new(Refused(len.saturating_mul(size_of::<T>()))))
    };
    advise_huge_pages(&mut values);
    values
}

/// [`zeroed`], for values that will all be added to soon. The system maps their pages in one call, where it would
/// otherwise fault twice on each: to read it, and to write it.
#[allow(unsafe_code)]
pub fn zeroed_for_writing<T: Zeroable>(len: usize) -> Vec<T> {
    let mut values = zeroed::<T>(len);
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 4096;
        // Larger arrays are in huge pages, which are better left to the threads that use them.
        const MAX_BYTES: usize = 32 << 20;
        let (start, bytes) = (values.as_mut_ptr().cast::<u8>(), size_of_val(&values[..]));
        let skipped = start.align_offset(PAGE);
        if (64 * PAGE..=MAX_BYTES).contains(&bytes) {
            let bytes = (bytes - skipped) / PAGE * PAGE;
            // SAFETY: the range lies within `values`, and this advice changes no contents. It may fail harmlessly.
            unsafe { libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_POPULATE_WRITE) };
        }
    }
    values
}

/// Gives the system back what the allocator has kept, which would count as used.
#[allow(unsafe_code)]
pub fn release_freed_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it may be called at any time, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Lets the allocator keep some tens of megabytes that are freed. glibc would give them back to the system,
/// and a job that takes window after window would fault on every page of each.
pub fn keep_freed_memory() {
    // Freeing a mapping raises glibc's thresholds to its size, up to 32 MiB: see mallopt(3).
    if limits::of_process().is_none() {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(30 << 20)));
    }
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn advise_huge_pages<T>(values: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = values.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let bytes = size_of_val(values).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: the range lies within `values`, and this advice changes no contents.
        unsafe { libc::madvise(start.add(skipped).cast(), bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages<T>(_: &mut [T]) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_than_any_machine_has_is_an_error() {
        let refused = catch_out_of_memory(|| Ok::<_, Error>(zeroed::<u8>(1 << 60).len()));
        assert!(refused.is_err_and(|error| error.kind() == crate::ErrorKind::Memory));
        assert!(require_memory(1 << 20).is_ok());
        #[cfg(target_os = "linux")]
        assert!(
            require_memory(1 << 60).is_err_and(|error| error.kind() == crate::ErrorKind::Memory)
        );
    }
}
