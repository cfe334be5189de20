//! Decodes one page into planes, a window of rows at a time so that no second image is held.

use std::ops::Range;

use bytemuck::Pod;
use ndarray::{ArrayView3, ArrayViewMut3, Axis, s};
use tiff_reader::constants::{Compression, SampleFormat};
use tiff_reader::{ByteOrder, Ifd, PhotometricInterpretation, RasterLayout, TiffFile};

use super::blocks::Blocks;
use super::complex;
use crate::error::Problem;

/// Enough strips or tiles for the decoder's threads to share.
pub const WINDOW_BYTES: usize = 8 << 20;

pub struct Page<'a> {
    pub(super) file: &'a TiffFile,
    pub(super) directory: &'a Ifd,
    pub(super) layout: RasterLayout,
    pub(super) blocks: Blocks,
    /// Where the samples start, if they lie in the file just as in an array.
    ///
    /// Such pages bypass `tiff-reader`, which would hold a large strip three times over and
    /// cannot reach planes that have no directory.
    pub(super) plain_offset: Option<u64>,
}

impl<'a> Page<'a> {
    pub fn new(file: &'a TiffFile, directory: &'a Ifd) -> Result<Self, Problem> {
        let layout = complex::layout_of(directory)?;
        let is_lerc = directory.compression() == Compression::Lerc.to_code();
        if is_lerc
            && file.byte_order() == ByteOrder::BigEndian
            && layout.sample_format == SampleFormat::Float.to_code()
        {
            // GDAL and `tiff-reader` disagree on the order of their bytes.
            return Err(Problem::unsupported("big-endian floats in LERC", super::WAY_OUT));
        }
        let blocks = Blocks::new(directory, &layout, file.source().len())?;
        let mut page = Self { file, directory, layout, blocks, plain_offset: None };
        let is_plain = directory.compression() == Compression::None.to_code()
            && !directory.is_tiled()
            && !layout.is_bit_packed()
            && layout.predictor == 1
            && directory.fill_order() == 1
            && !page.is_ycbcr();
        if let Some(extent) = page.blocks.contiguous_extent().filter(|_| is_plain) {
            let stored = extent.end - extent.start;
            if stored < page.bytes() {
                return Err(Problem::Truncated);
            }
            page.plain_offset = (stored == page.bytes()).then_some(extent.start);
        }
        Ok(page)
    }

    /// The page so many after this one, in a stack whose other pages have no directory.
    pub fn following(self, index: usize) -> Result<Self, Problem> {
        let start = self.plain_offset.ok_or(Problem::Truncated)?;
        // The samples end before the directory if that follows them, else before the file does.
        let directory_after = Some(self.directory.offset()).filter(|&offset| offset > start);
        let room = directory_after.unwrap_or(self.file.source().len()) - start;
        if room.checked_div(self.bytes()).is_none_or(|count| index as u64 >= count) {
            return Err(Problem::Truncated);
        }
        Ok(Self { plain_offset: Some(start + index as u64 * self.bytes()), ..self })
    }

    /// The most that decoding holds beside its result: a window twice, and the blocks of the cache and
    /// of the decoder, stored and decoded.
    pub fn scratch_bytes(&self) -> usize {
        let Blocks { rows, columns, bands, .. } = self.blocks;
        let block = [rows.min(self.layout.height), columns, bands, self.layout.bytes_per_sample];
        let block = crate::layout::product(&block).filter(|_| self.plain_offset.is_none());
        let window = (self.bytes() as usize).min(WINDOW_BYTES);
        block.unwrap_or(0).saturating_mul(5).saturating_add(2 * window)
    }

    /// The bands, rows and columns that are decoded together.
    pub fn unit(&self) -> [usize; 3] {
        let bands = if self.is_ycbcr() { self.layout.samples_per_pixel } else { self.blocks.bands };
        match self.plain_offset {
            Some(_) => [bands, 1, 1],
            None => [bands, self.blocks.rows, self.blocks.columns],
        }
    }

    /// Fills `planes` with the `wanted` bands, which rise, from a row and a column on. Blocks absent from
    /// the file get `nodata`.
    pub fn decode<T: Pod>(
        &self,
        mut planes: ArrayViewMut3<T>,
        wanted: &[usize],
        (top, left): (usize, usize),
        nodata: Option<T>,
        from_bytes: fn(&[u8]) -> Vec<T>,
    ) -> Result<(), Problem> {
        match self.is_direct::<T>(planes.len_of(Axis(1)) * planes.len_of(Axis(2))) {
            true => self.decode_directly(planes.view_mut(), wanted, (top, left))?,
            false => self.decode_windows(planes.view_mut(), wanted, (top, left), from_bytes)?,
        }
        if let Some(nodata) = nodata {
            for (plane, &band) in planes.outer_iter_mut().zip(wanted) {
                self.blocks.fill_absent(&self.layout, band, plane, (top, left), nodata);
            }
        }
        Ok(())
    }

    fn decode_windows<T: Copy>(
        &self,
        mut planes: ArrayViewMut3<T>,
        wanted: &[usize],
        (top, left): (usize, usize),
        from_bytes: fn(&[u8]) -> Vec<T>,
    ) -> Result<(), Problem> {
        let ((_, height, width), [together, ..]) = (planes.dim(), self.unit());
        let window_rows = self.window_rows(width * together * size_of::<T>());
        let mut done = 0;
        for group in wanted.chunk_by(|one, next| one / together == next / together) {
            let first = group[0] / together * together;
            for row in (0..height).step_by(window_rows) {
                let (bands, rows) = (first..first + together, row..height.min(row + window_rows));
                let bytes =
                    self.read_window(&bands, &(top + row..top + rows.end), left..left + width)?;
                let window = from_bytes(&bytes);
                let pixels = ArrayView3::from_shape((rows.len(), width, together), &window)
                    .map_err(Problem::damaged)?;
                for (plane, band) in (done..).zip(group) {
                    let samples = pixels.index_axis(Axis(2), band - first);
                    planes.slice_mut(s![plane, rows.clone(), ..]).assign(&samples);
                }
            }
            done += group.len();
        }
        Ok(())
    }

    /// Whole blocks, so that none is decoded twice; but a tall strip is split, as it stays cached.
    fn window_rows(&self, row_bytes: usize) -> usize {
        let rows = WINDOW_BYTES.div_ceil(row_bytes);
        let needs_whole_blocks = self.directory.is_tiled()
            || complex::is_complex(&self.layout) && self.plain_offset.is_none();
        if rows < self.blocks.rows && !needs_whole_blocks {
            rows
        } else {
            rows.next_multiple_of(self.blocks.rows)
        }
    }

    /// The interleaved samples of one band, or of all, in this machine's byte order.
    fn read_window(
        &self,
        bands: &Range<usize>,
        rows: &Range<usize>,
        columns: Range<usize>,
    ) -> Result<Vec<u8>, Problem> {
        let Self { file, directory, layout, .. } = self;
        let bytes = if self.plain_offset.is_some() {
            let read = |row, pixels| self.read_plain(bands.start, (row, columns.start), pixels);
            let mut bytes = if columns.len() == layout.width {
                read(rows.start, rows.len() * layout.width)?
            } else {
                rows.clone()
                    .map(|row| read(row, columns.len()))
                    .collect::<Result<Vec<_>, _>>()?
                    .concat()
            };
            if (file.byte_order() == ByteOrder::BigEndian) != cfg!(target_endian = "big") {
                bytes.chunks_exact_mut(complex::part_bytes(layout)).for_each(<[u8]>::reverse);
            }
            bytes
        } else if complex::is_complex(layout) {
            complex::read_window(self, bands.start, rows, &columns)?
        } else if self.is_ycbcr() {
            file.read_decoded_window_bytes_from_ifd(
                directory,
                rows.start,
                columns.start,
                rows.len(),
                columns.len(),
            )?
        } else if bands.len() == layout.samples_per_pixel {
            file.read_window_bytes_from_ifd(
                directory,
                rows.start,
                columns.start,
                rows.len(),
                columns.len(),
            )?
        } else {
            file.read_band_window_bytes_from_ifd(
                directory,
                bands.start,
                rows.start,
                columns.start,
                rows.len(),
                columns.len(),
            )?
        };
        Ok(bytes)
    }

    /// So many pixels from a row and a column on, with all bands that are stored with `band`.
    pub(super) fn read_plain(
        &self,
        band: usize,
        (row, column): (usize, usize),
        pixels: usize,
    ) -> Result<Vec<u8>, Problem> {
        let Self { file, layout, blocks, plain_offset, .. } = self;
        let pixel = blocks.bands * layout.bytes_per_sample;
        let first = (band / blocks.bands * layout.height + row) * layout.width + column;
        let start = plain_offset.expect("the page is plain") + (first * pixel) as u64;
        Ok(file.source().read_exact_at(start, pixels * pixel)?)
    }

    /// JPEG-compressed colour is stored so, and is read as RGB.
    pub fn is_ycbcr(&self) -> bool {
        self.directory.photometric_interpretation_enum() == Some(PhotometricInterpretation::YCbCr)
            && !complex::is_complex(&self.layout)
    }

    fn bytes(&self) -> u64 {
        self.layout.height as u64 * self.layout.row_bytes() as u64
    }
}
