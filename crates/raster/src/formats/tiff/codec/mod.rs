//! Decompresses one strip or tile.

mod lerc;
mod lzw;
mod picture;
mod stream;

use std::ops::Range;
use std::panic::{self, UnwindSafe};

use super::directory::{Directory, File};
use super::pixels::Pixels;
use super::{REMEDY, tag};
use crate::error::Problem;
use crate::layout;

#[derive(Clone, Debug, PartialEq)]
pub enum Codec {
    None,
    Deflate,
    Lzw,
    PackBits,
    Zstd,
    Lzma,
    Group4,
    /// With the place of the tables that its blocks share.
    Jpeg {
        tables: Range<u64>,
        is_ycbcr: bool,
    },
    WebP,
    /// Within another compression.
    Lerc(Box<Codec>),
}

/// The size of a block.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    pub pixels: &'a Pixels,
    pub columns: usize,
    /// Those within the image.
    pub rows: usize,
    /// Those of a full block, which a writer may have stored instead.
    pub max_rows: usize,
}

impl Shape<'_> {
    fn row_bytes(&self) -> usize {
        self.pixels.stored_row_bytes(self.columns)
    }

    /// Checks the size that a picture's own header gives.
    fn check(&self, columns: usize, rows: usize) -> Result<(), Problem> {
        if columns == self.columns && (self.rows..=self.max_rows).contains(&rows) {
            Ok(())
        } else {
            Err(wrong_shape())
        }
    }
}

impl Codec {
    pub fn read(file: &File, directory: &Directory, is_ycbcr: bool) -> Result<Self, Problem> {
        Ok(match directory.integer(file, tag::COMPRESSION)?.unwrap_or(1) {
            1 => Self::None,
            4 => Self::Group4,
            5 => Self::Lzw,
            7 => {
                let place = directory.entry(tag::JPEG_TABLES).and_then(|entry| {
                    let start = file.position(entry)?;
                    Some(start..start.saturating_add(entry.len().min(1 << 16)))
                });
                Self::Jpeg { tables: place.unwrap_or(0..0), is_ycbcr }
            }
            8 | 32946 => Self::Deflate,
            32773 => Self::PackBits,
            34887 => {
                let outer = match directory.integers(file, tag::LERC_PARAMETERS, 2)?[..] {
                    [_, 1] => Self::Deflate,
                    [_, 2] => Self::Zstd,
                    _ => Self::None,
                };
                Self::Lerc(Box::new(outer))
            }
            34925 => Self::Lzma,
            34926 | 50000 => Self::Zstd,
            34927 | 50001 => Self::WebP,
            code => {
                let what = format!("TIFF files with compression {code}");
                return Err(Problem::unsupported(what, REMEDY));
            }
        })
    }

    /// Whether it compresses any bytes, and so fails if they are too few. Only these take a predictor.
    pub fn is_stream(&self) -> bool {
        matches!(self, Self::Deflate | Self::Lzw | Self::PackBits | Self::Zstd | Self::Lzma)
    }

    /// The first `len` bytes of a block. Like libtiff, this ignores what follows them.
    pub fn decompress(
        &self,
        file: &File,
        stored: Vec<u8>,
        shape: Shape,
        len: usize,
    ) -> Result<Vec<u8>, Problem> {
        let mut bytes = match self {
            Self::Group4 => guarded(|| picture::group4(&stored, shape))?,
            Self::Jpeg { tables, is_ycbcr } => {
                let tables = file.read(tables.start, tables.end - tables.start)?;
                guarded(|| picture::jpeg(&tables, &stored, shape, *is_ycbcr))?
            }
            Self::WebP => guarded(|| picture::webp(&stored, shape))?,
            Self::Lerc(outer) => {
                let max_len = max_stored_len(shape.max_rows * shape.row_bytes());
                lerc::decode(&outer.expand(stored, max_len)?, shape)?
            }
            _ => self.expand(stored, len)?,
        };
        if bytes.len() < len {
            return Err(Problem::damaged("a strip or tile is too short"));
        }
        bytes.truncate(len);
        Ok(bytes)
    }

    fn expand(&self, stored: Vec<u8>, max_len: usize) -> Result<Vec<u8>, Problem> {
        let decode = match self {
            Self::Deflate => stream::deflate,
            Self::Lzw => lzw::lzw,
            Self::PackBits => stream::pack_bits,
            Self::Zstd => stream::zstd,
            Self::Lzma => stream::lzma,
            _ => return Ok(stored),
        };
        // Zeroed memory costs nothing until it is written, so a block that fails early stays cheap.
        let mut bytes = vec![0; max_len];
        let len = decode(&stored, &mut bytes)?;
        bytes.truncate(len);
        Ok(bytes)
    }
}

/// The decoders of pictures do not promise never to panic on damaged data.
fn guarded(
    decode: impl FnOnce() -> Result<Vec<u8>, Problem> + UnwindSafe,
) -> Result<Vec<u8>, Problem> {
    panic::catch_unwind(decode).unwrap_or_else(|payload| {
        if payload.is::<&str>() || payload.is::<String>() {
            Err(Problem::damaged("a strip or tile cannot be decoded"))
        } else {
            panic::resume_unwind(payload)
        }
    })
}

/// No compression makes so many bytes longer than this.
pub fn max_stored_len(len: usize) -> usize {
    len.saturating_mul(4).saturating_add(1 << 16).min(layout::max_bytes())
}

fn wrong_shape() -> Problem {
    Problem::damaged("a strip or tile has another size or type than its page")
}
