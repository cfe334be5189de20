//! Where the strips or tiles of a page lie, in the file and in the image.

use std::ops::Range;

use super::directory::{Directory, File};
use super::pixels::Pixels;
use super::{REMEDY, tag};
use crate::error::Problem;
use crate::layout;

/// The strips or tiles of one page. They run across, then down, then through the bands.
pub struct Blocks {
    pub rows: usize,
    pub columns: usize,
    pub down: usize,
    pub across: usize,
    pub is_tiled: bool,
    /// How many the file lists, even once strips are joined.
    pub listed: usize,
    /// The bytes of each block in the file; `0..0` for one that a sparse file leaves out.
    pub extents: Vec<Range<u64>>,
}

impl Blocks {
    /// Takes the blocks' places as the file gives them. [`fit_uncompressed`](Self::fit_uncompressed)
    /// or [`fit_compressed`](Self::fit_compressed) must follow.
    pub fn read(file: &File, directory: &Directory, pixels: &Pixels) -> Result<Self, Problem> {
        let length = |code| {
            let length = directory.integer(file, code)?.filter(|&length| length > 0);
            Ok::<_, Problem>(length.map(|length| length.min(u32::MAX.into()) as usize))
        };
        if length(tag::IMAGE_DEPTH)? > Some(1) || length(tag::TILE_DEPTH)? > Some(1) {
            return Err(Problem::unsupported(
                "volumes in one page (ImageDepth)",
                "save each plane as a page, as tifffile does without volumetric=True",
            ));
        }
        let tile = length(tag::TILE_LENGTH)?.zip(length(tag::TILE_WIDTH)?);
        let strip_rows = length(tag::ROWS_PER_STRIP)?.unwrap_or(usize::MAX).min(pixels.height);
        let (rows, columns) = tile.unwrap_or((strip_rows, pixels.width));
        let (down, across) = (pixels.height.div_ceil(rows), pixels.width.div_ceil(columns));
        let needed = layout::product(&[down, across, pixels.bands / pixels.block_bands()]);
        let needed = needed.ok_or(Problem::Truncated)?;

        // libtiff takes either pair of tags for either kind of block.
        let list = |[strips, tiles]: [u16; 2]| {
            let code = if directory.entry(tiles).is_some() { tiles } else { strips };
            directory.integers(file, code, needed.saturating_mul(2))
        };
        let offsets = list([tag::STRIP_OFFSETS, tag::TILE_OFFSETS])?;
        let mut counts = list([tag::STRIP_BYTE_COUNTS, tag::TILE_BYTE_COUNTS])?;
        if offsets.len() < needed {
            return Err(Problem::damaged("its strips or tiles do not cover the image"));
        }
        // Spare entries do no harm, unless they are enough for another plane.
        if counts.iter().skip(needed).filter(|&&count| count > 0).count() == needed
            && directory.entry(tag::METAMORPH_PLANES).is_none()
        {
            return Err(Problem::unsupported("pages with the strips of several planes", REMEDY));
        }
        if counts.len() < needed {
            counts = vec![0; needed];
        }
        let has_counts = counts.iter().any(|&count| count > 0);
        let extent = |(offset, count): (u64, u64)| {
            if offset == 0 && count > 0 || offset > 0 && count == 0 && has_counts {
                return Err(Problem::damaged("a strip or tile was never written"));
            }
            Ok(offset..offset.saturating_add(count))
        };
        let extents = offsets.into_iter().zip(counts).take(needed).map(extent);
        let extents = extents.collect::<Result<_, _>>()?;
        Ok(Self { rows, columns, down, across, is_tiled: tile.is_some(), listed: needed, extents })
    }

    /// The rows of a block that lie within the image.
    pub fn rows_of(&self, index: usize, height: usize) -> usize {
        self.rows.min(height - index / self.across % self.down * self.rows)
    }

    /// Gives each block the length that its samples need.
    ///
    /// Some writers leave out the byte counts or fill them with nonsense, as the first then shows.
    /// Such blocks must have room before whatever follows them.
    pub fn fit_uncompressed(
        &mut self,
        file: &File,
        directory: &Directory,
        pixels: &Pixels,
    ) -> Result<(), Problem> {
        let row_bytes = pixels.stored_row_bytes(self.columns) as u64;
        let first_len = self.extents[0].end - self.extents[0].start;
        let has_wrong_counts = first_len != row_bytes.saturating_mul(self.rows as u64);
        let starts = has_wrong_counts.then(|| self.starts([directory.offset]));
        for index in 0..self.extents.len() {
            let needed = row_bytes.saturating_mul(self.rows_of(index, pixels.height) as u64);
            let extent = &mut self.extents[index];
            if extent.start == 0 {
                continue;
            }
            let next = starts.as_ref().map(|starts| next_after(starts, extent.start));
            let end = extent.start.saturating_add(needed);
            if end > extent.end.max(next.unwrap_or(0)).min(file.len()) {
                return Err(Problem::Truncated);
            }
            extent.end = end;
        }
        Ok(())
    }

    /// A block with no byte count ends where the next begins. So does every block of an LSM file,
    /// whose counts are those before compression.
    ///
    /// Returns the block whose count had to be cut to the file's end, which may be incomplete.
    pub fn fit_compressed(&mut self, file: &File, is_lsm: bool) -> Result<Option<usize>, Problem> {
        let needs_ends = |extent: &Range<u64>| extent.start > 0 && (is_lsm || extent.is_empty());
        let starts = if self.extents.iter().any(needs_ends) { self.starts([]) } else { Vec::new() };
        let mut cut = None;
        for (index, extent) in self.extents.iter_mut().enumerate() {
            if extent.start >= file.len() {
                return Err(Problem::Truncated);
            }
            if needs_ends(extent) {
                extent.end = next_after(&starts, extent.start).min(file.len());
            } else if extent.end > file.len() {
                extent.end = file.len();
                if cut.replace(index).is_some() {
                    return Err(Problem::Truncated);
                }
            }
        }
        Ok(cut)
    }

    fn starts(&self, others: impl IntoIterator<Item = u64>) -> Vec<u64> {
        let mut starts: Vec<_> =
            self.extents.iter().map(|extent| extent.start).chain(others).collect();
        starts.sort_unstable();
        starts
    }

    /// Makes one strip of each band's, if they all lie end to end. Returns the bytes that they take.
    pub fn join_strips(&mut self, height: usize) -> Option<Range<u64>> {
        let (start, end) = (self.extents.first()?.start, self.extents.last()?.end);
        let touch = self.extents.windows(2).all(|pair| pair[0].end == pair[1].start);
        if self.is_tiled || !touch || start == 0 {
            return None;
        }
        let joined = |strips: &[Range<u64>]| strips[0].start..strips[strips.len() - 1].end;
        self.extents = self.extents.chunks(self.down).map(joined).collect();
        self.rows = height;
        self.down = 1;
        Some(start..end)
    }
}

fn next_after(sorted: &[u64], offset: u64) -> u64 {
    sorted.get(sorted.partition_point(|&start| start <= offset)).copied().unwrap_or(u64::MAX)
}
