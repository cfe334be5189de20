//! Reads a window of a stack of pages, a few blocks at a time so that no second image is held.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use ndarray::Array3;
use rayon::prelude::*;

use super::directory::File;
use super::page::{Decoded, Page};
use crate::error::Problem;
use crate::samples::with_type;
use crate::{Samples, Window};

/// Enough strips or tiles for threads to share.
const BATCH_BYTES: usize = 8 << 20;
/// Uncompressed rows are read in pieces that stay in the CPU's cache.
const PIECE_BYTES: usize = 256 << 10;
/// A larger block that a window takes part of is kept for the next window, as is any strip that it ends in.
const MAX_UNCACHED_BYTES: usize = 1 << 20;
const CACHED_BLOCKS: usize = 2;

type PageAndBlock = (usize, usize);

/// Pages of one size and type. Any beyond the last lie end to end after the first.
pub struct Decoder {
    file: Arc<File>,
    pages: Vec<Page>,
    /// The latest is last.
    cache: Mutex<VecDeque<(PageAndBlock, Arc<Decoded>)>>,
}

/// What a window takes from one block.
struct Part<'a> {
    page: usize,
    block: usize,
    /// The row and the column of the image at which the block starts.
    origin: (usize, usize),
    /// Within the block.
    rows: Range<usize>,
    columns: Range<usize>,
    /// Each plane of the window that it fills, with that plane's band in the block.
    targets: &'a [(usize, usize)],
}

impl Decoder {
    pub fn new(file: Arc<File>, pages: Vec<Page>) -> Self {
        Self { file, pages, cache: Mutex::default() }
    }

    pub fn page(&self, index: usize) -> &Page {
        self.pages.get(index).unwrap_or(&self.pages[0])
    }

    /// The most that a read holds beside its result: a batch, and the blocks of the cache and of
    /// the codec, stored and decoded.
    pub fn scratch_bytes(&self) -> usize {
        let page = self.page(0);
        let page_bytes =
            page.pixels.height.saturating_mul(page.pixels.width * page.pixels.pixel_bytes());
        let block = if page.is_plain() { 0 } else { page.block_bytes() };
        block.saturating_mul(5).saturating_add(2 * page_bytes.min(BATCH_BYTES))
    }

    /// Blocks that a sparse file leaves out get `nodata`, or 0.
    pub fn read(&self, window: &Window, nodata: Option<&str>) -> Result<Samples<'static>, Problem> {
        Ok(with_type!(self.page(0).pixels.dtype, T => {
            let nodata: T = nodata.and_then(|text| text.parse().ok()).unwrap_or_default();
            // Zeroed memory costs nothing until it is written, so a file that fails early stays cheap.
            let mut samples = pellicle_runtime::zeroed::<T>(window.shape().iter().product());
            self.fill(window, bytemuck::cast_slice_mut(&mut samples), bytemuck::bytes_of(&nodata))?;
            Array3::from_shape_vec(window.shape(), samples).expect("as many as the window has").into()
        }))
    }

    fn fill(&self, window: &Window, output: &mut [u8], nodata: &[u8]) -> Result<(), Problem> {
        let pixels = self.page(0).pixels;
        // The planes that each page's blocks of one band, or of all, give.
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for (target, plane) in window.planes.iter().enumerate() {
            let (page, band) = (plane / pixels.bands, plane % pixels.bands);
            let together = self.page(page).pixels.block_bands();
            groups.entry((page, band / together)).or_default().push((target, band % together));
        }
        let mut parts = groups
            .iter()
            .flat_map(|(&(page, group), targets)| self.parts(window, page, group, targets));

        // A job that reads small windows has its own threads for them.
        let is_large = window.rows.len() * window.columns.len() == pixels.height * pixels.width
            || output.len() > 4 * BATCH_BYTES;
        let batch_len = if is_large && !self.page(0).is_plain() {
            BATCH_BYTES.div_ceil(self.page(0).block_bytes().max(1 << 10))
        } else {
            1
        };
        loop {
            let batch: Vec<_> = parts.by_ref().take(batch_len).collect();
            let decoded: Vec<_> = match &batch[..] {
                [] => return Ok(()),
                [part] => vec![self.decode(part)],
                _ => batch.par_iter().map(|part| self.decode(part)).collect(),
            };
            for (part, decoded) in batch.iter().zip(decoded) {
                self.copy(part, decoded?.as_deref(), window, output, nodata);
            }
        }
    }

    fn parts<'a>(
        &'a self,
        window: &'a Window,
        index: usize,
        group: usize,
        targets: &'a [(usize, usize)],
    ) -> impl Iterator<Item = Part<'a>> {
        let page = self.page(index);
        let blocks = &page.blocks;
        let step = if page.is_plain() {
            PIECE_BYTES.div_ceil(blocks.columns * page.pixels.pixel_bytes())
        } else {
            blocks.rows
        };
        let runs = overlaps(window.rows.clone(), blocks.rows).flat_map(move |(down, rows)| {
            rows.clone().step_by(step).map(move |top| (down, top..rows.end.min(top + step)))
        });
        runs.flat_map(move |(down, rows)| {
            overlaps(window.columns.clone(), blocks.columns).map(move |(across, columns)| Part {
                page: index,
                block: (group * blocks.down + down) * blocks.across + across,
                origin: (down * blocks.rows, across * blocks.columns),
                rows: rows.clone(),
                columns,
                targets,
            })
        })
    }

    /// `None` for a block that the file leaves out.
    fn decode(&self, part: &Part) -> Result<Option<Arc<Decoded>>, Problem> {
        let (page, rows) = (self.page(part.page), part.rows.clone());
        let extent = &page.blocks.extents[part.block];
        if extent.is_empty() {
            return Ok(None);
        }
        let lacks_rows = rows.len() < page.blocks.rows_of(part.block, page.pixels.height);
        let lacks_columns =
            part.columns.len() < page.blocks.columns.min(page.pixels.width - part.origin.1);
        let is_large = page.block_bytes() > MAX_UNCACHED_BYTES;
        let decoded = if page.is_plain() {
            let following = page.contiguous.as_ref().filter(|_| part.page >= self.pages.len());
            let shift = following.map_or(0, |first| part.page as u64 * (first.end - first.start));
            page.read_plain(&self.file, extent.start + shift, rows, part.columns.clone())?
        } else if lacks_rows && !page.blocks.is_tiled || (lacks_rows || lacks_columns) && is_large {
            return self.cached(part).map(Some);
        } else {
            page.decode(&self.file, part.block, rows, part.columns.end)?
        };
        Ok(Some(Arc::new(decoded)))
    }

    fn cached(&self, part: &Part) -> Result<Arc<Decoded>, Problem> {
        let key = (part.page, part.block);
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, decoded)) = cache().iter().find(|(own, _)| *own == key) {
            return Ok(Arc::clone(decoded));
        }
        let decoded = Arc::new(self.page(part.page).decode_all(&self.file, part.block)?);
        let mut cache = cache();
        if cache.len() == CACHED_BLOCKS {
            cache.pop_front();
        }
        cache.push_back((key, Arc::clone(&decoded)));
        Ok(decoded)
    }

    fn copy(
        &self,
        part: &Part,
        decoded: Option<&Decoded>,
        window: &Window,
        output: &mut [u8],
        nodata: &[u8],
    ) {
        let pixels = &self.page(part.page).pixels;
        let (size, bands) = (pixels.dtype.bytes(), pixels.block_bands());
        let pick = match size {
            1 => pick::<1>,
            2 => pick::<2>,
            4 => pick::<4>,
            8 => pick::<8>,
            _ => pick::<16>,
        };
        let is_blank = decoded.is_none() && nodata.iter().all(|&byte| byte == 0);
        let left = part.origin.1 + part.columns.start - window.columns.start;
        for row in part.rows.clone().filter(|_| !is_blank) {
            let source = decoded.map(|rows| rows.at(row, part.columns.start, bands * size));
            for &(plane, band) in part.targets {
                let line = plane * window.rows.len() + part.origin.0 + row - window.rows.start;
                let start = (line * window.columns.len() + left) * size;
                let line = &mut output[start..][..part.columns.len() * size];
                match source {
                    Some(source) if bands == 1 => line.copy_from_slice(&source[..line.len()]),
                    Some(source) => pick(source, bands, band, line),
                    None => line.chunks_exact_mut(size).for_each(|one| one.copy_from_slice(nodata)),
                }
            }
        }
    }
}

/// Each block of `size` that `range` touches, with the part of the block that it takes.
fn overlaps(range: Range<usize>, size: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    (range.start / size..range.end.div_ceil(size)).map(move |index| {
        let start = index * size;
        (index, range.start.saturating_sub(start)..size.min(range.end - start))
    })
}

/// One of so many interleaved `bands`, whose samples have `N` bytes.
fn pick<const N: usize>(pixels: &[u8], bands: usize, band: usize, line: &mut [u8]) {
    let pixels = pixels.as_chunks::<N>().0.chunks_exact(bands);
    for (sample, pixel) in line.as_chunks_mut::<N>().0.iter_mut().zip(pixels) {
        *sample = pixel[band];
    }
}
