//! Memory mapped directly from the operating system. An allocator would keep what each thread has
//! freed, and the process would outgrow its memory limit from tile to tile.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;
use pellicle_fourier::lanes::Pair;
use pellicle_runtime::message;

use crate::Error;

/// With small pages, the first-touch page faults cost as much as several iterations.
const HUGE_PAGE: usize = 2 << 20;

/// A zero-initialised buffer.
pub struct Arena {
    pages: MmapMut,
    bytes: usize,
}

impl Arena {
    pub fn new(pairs: usize) -> Result<Self, Error> {
        let bytes = pairs * size_of::<Pair>();
        // Linux aligns a mapping for huge pages only if its size is a multiple of theirs.
        let pages = MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE)).map_err(|_| {
            let mebibytes = bytes.div_ceil(1 << 20);
            Error::memory(message!(
                "too little memory: the system refused {mebibytes} MiB; give a smaller ",
                [memory]
            ))
        })?;
        // The partly used last huge page is left as small pages.
        #[cfg(target_os = "linux")]
        let _ = pages.advise_range(memmap2::Advice::HugePage, 0, bytes - bytes % HUGE_PAGE);
        Ok(Self { pages, bytes })
    }
}

impl Deref for Arena {
    type Target = [Pair];

    fn deref(&self) -> &[Pair] {
        bytemuck::cast_slice(&self.pages[..self.bytes])
    }
}

impl DerefMut for Arena {
    fn deref_mut(&mut self) -> &mut [Pair] {
        bytemuck::cast_slice_mut(&mut self.pages[..self.bytes])
    }
}
