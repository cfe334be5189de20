//! The chain of directories, one for each page, and their tags.
//!
//! As in libtiff, tags may come in any order and more than once, and one that is not needed may be
//! broken. `tiff-reader`'s own parser refuses a file for any of these.

use std::borrow::Cow;
use std::collections::HashSet;
use std::path::Path;

use tiff_reader::ByteOrder;
use tiff_reader::header::TiffHeader;

use super::tag;
use crate::Member;
use crate::error::Problem;

/// The maximum bytes of metadata that are taken from a file.
pub const MAX_METADATA_BYTES: u64 = 256 << 20;

const BYTE: u16 = 1;
const ASCII: u16 = 2;
const UNDEFINED: u16 = 7;

/// An open TIFF or BigTIFF.
pub struct File {
    source: Member,
    header: TiffHeader,
}

/// The directories of a file, in the order of their links.
pub struct Chain {
    pub directories: Vec<Directory>,
    /// Where the last link leads, if no directory can be read there.
    pub broken_link: Option<u64>,
}

pub struct Directory {
    pub offset: u64,
    entries: Vec<Entry>,
    /// Empty until [`load`](Self::load).
    values: Vec<(u16, Value)>,
}

pub struct Entry {
    code: u16,
    kind: u16,
    pub count: u64,
    /// The value if it fits, else its offset.
    field: [u8; 8],
}

enum Value {
    Bytes(Vec<u8>),
    Text(String),
    Numbers(Vec<f64>),
}

impl File {
    pub fn open(path: &Path) -> Result<Self, Problem> {
        Self::of(Member::open(path)?)
    }

    pub fn of(source: Member) -> Result<Self, Problem> {
        let header = TiffHeader::parse(&source.read(0, source.len().min(16))?)?;
        Ok(Self { source, header })
    }

    pub fn len(&self) -> u64 {
        self.source.len()
    }

    pub fn byte_order(&self) -> ByteOrder {
        self.header.byte_order
    }

    pub fn read(&self, offset: u64, len: u64) -> Result<Vec<u8>, Problem> {
        self.source.read(offset, len)
    }

    /// Up to eight bytes in the file's order.
    pub fn unsigned(&self, bytes: &[u8]) -> u64 {
        let append = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        match self.byte_order() {
            ByteOrder::BigEndian => bytes.iter().fold(0, append),
            ByteOrder::LittleEndian => bytes.iter().rev().fold(0, append),
        }
    }

    /// The bytes of an offset.
    fn word(&self) -> usize {
        if self.header.is_bigtiff() { 8 } else { 4 }
    }

    pub fn chain(&self) -> Result<Chain, Problem> {
        let mut chain = Chain { directories: Vec::new(), broken_link: None };
        let mut seen = HashSet::new();
        let mut entries = 0;
        let mut link = self.header.first_ifd_offset;
        while link != 0 && seen.insert(link) {
            let (directory, next) = match self.directory(link) {
                Err(Problem::Truncated) if !chain.directories.is_empty() => {
                    chain.broken_link = Some(link);
                    break;
                }
                other => other?,
            };
            // An acquisition that was stopped leaves a link to the zeros that it had set aside.
            if directory.entries.is_empty() {
                break;
            }
            entries += directory.entries.len() as u64;
            if entries > self.len() / 12 {
                return Err(Problem::damaged("its directories overlap"));
            }
            chain.directories.push(directory);
            link = next;
        }
        Ok(chain)
    }

    pub fn first_directory(&self) -> Result<Directory, Problem> {
        Ok(self.directory(self.header.first_ifd_offset)?.0)
    }

    /// The directory at `offset`, and its link to the next.
    pub fn directory(&self, offset: u64) -> Result<(Directory, u64), Problem> {
        let word = self.word();
        let count_bytes = if self.header.is_bigtiff() { 8 } else { 2 };
        let count = self.unsigned(&self.read(offset, count_bytes)?);
        let count = u16::try_from(count).map_err(|_| Problem::Truncated)?;
        let entry_bytes = 4 + 2 * word;
        let table_bytes = usize::from(count) * entry_bytes;
        let bytes = self.read(offset + count_bytes, (table_bytes + word) as u64)?;
        let (table, link) = bytes.split_at(table_bytes);
        let entry = |bytes: &[u8]| {
            let mut field = [0; 8];
            field[..word].copy_from_slice(&bytes[4 + word..]);
            Entry {
                code: self.unsigned(&bytes[..2]) as u16,
                kind: self.unsigned(&bytes[2..4]) as u16,
                count: self.unsigned(&bytes[4..4 + word]),
                field,
            }
        };
        let entries = table.chunks_exact(entry_bytes).map(entry).collect();
        Ok((Directory { offset, entries, values: Vec::new() }, self.unsigned(link)))
    }

    /// The entry's field as an offset, whether or not its value would fit there.
    pub fn pointer(&self, entry: &Entry) -> u64 {
        self.unsigned(&entry.field[..self.word()])
    }

    /// Where the value lies, unless it is in the entry itself.
    pub fn position(&self, entry: &Entry) -> Option<u64> {
        (entry.len() > self.word() as u64).then(|| self.pointer(entry))
    }

    pub fn bytes<'a>(&self, entry: &'a Entry) -> Result<Cow<'a, [u8]>, Problem> {
        match self.position(entry) {
            None => Ok(Cow::Borrowed(&entry.field[..entry.len() as usize])),
            Some(position) => self.read(position, entry.len()).map(Cow::Owned),
        }
    }

    /// Writers take liberties with types, so any will do. Every offset in a file is exact as a float.
    pub fn numbers(&self, entry: &Entry) -> Result<Vec<f64>, Problem> {
        let signed = |bytes: &[u8]| {
            let unused = 64 - 8 * bytes.len();
            ((self.unsigned(bytes) << unused).cast_signed() >> unused) as f64
        };
        let number = |bytes: &[u8]| match entry.kind {
            5 => self.unsigned(&bytes[..4]) as f64 / self.unsigned(&bytes[4..]) as f64,
            10 => signed(&bytes[..4]) / signed(&bytes[4..]),
            6 | 8 | 9 | 17 => signed(bytes),
            11 => f32::from_bits(self.unsigned(bytes) as u32).into(),
            12 => f64::from_bits(self.unsigned(bytes)),
            _ => self.unsigned(bytes) as f64,
        };
        Ok(self.bytes(entry)?.chunks_exact(entry.size().max(1)).map(number).collect())
    }
}

impl Entry {
    /// The bytes of one value; 0 for a type that TIFF does not have.
    fn size(&self) -> usize {
        match self.kind {
            BYTE | ASCII | 6 | UNDEFINED => 1,
            3 | 8 => 2,
            4 | 9 | 11 | 13 => 4,
            5 | 10 | 12 | 16..=18 => 8,
            _ => 0,
        }
    }

    pub fn len(&self) -> u64 {
        self.count.saturating_mul(self.size() as u64)
    }
}

impl Directory {
    /// Those that have a value.
    pub fn entries(&self, code: u16) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(move |entry| entry.code == code && entry.len() > 0)
    }

    pub fn entry(&self, code: u16) -> Option<&Entry> {
        self.entries(code).next()
    }

    /// The first so many values of a tag that says how samples are stored; none if it is absent.
    pub fn integers(&self, file: &File, code: u16, max: usize) -> Result<Vec<u64>, Problem> {
        let Some(entry) = self.entry(code) else {
            // Its default would give other samples than the file holds.
            if self.entries.iter().any(|entry| entry.code == code && entry.size() == 0) {
                return Err(Problem::damaged(format!("tag {code} has an unknown type")));
            }
            return Ok(Vec::new());
        };
        // Too few values would be looked for in the entry itself.
        let first = Entry { count: entry.count.min(max.max(9) as u64), ..*entry };
        Ok(file.numbers(&first)?.into_iter().take(max).map(|number| number as u64).collect())
    }

    pub fn integer(&self, file: &File, code: u16) -> Result<Option<u64>, Problem> {
        Ok(self.integers(file, code, 1)?.pop())
    }

    /// Where the directory and its values begin.
    pub fn positions(&self, file: &File) -> impl Iterator<Item = u64> {
        self.entries.iter().filter_map(|entry| file.position(entry)).chain([self.offset])
    }

    /// Reads the tags that may describe the image.
    ///
    /// A value outside the file is an error if the samples' meaning depends on it, or if it is
    /// ours to read and lies where the file, had it not been cut short, could have had it.
    pub fn load(&mut self, file: &File) -> Result<(), Problem> {
        let lens = self.entries.iter().map(|entry| entry.len().min(MAX_METADATA_BYTES) + 16);
        let uncut_len = file.len() + lens.sum::<u64>();
        let mut budget = MAX_METADATA_BYTES;
        for entry in self.entries.iter().filter(|entry| entry.len() > 0) {
            let is_essential = tag::ESSENTIAL.contains(&entry.code);
            let is_descriptive = tag::DESCRIPTIVE.contains(&entry.code);
            let max_text = if entry.code == tag::SNAP_METADATA { budget / 2 } else { 1 << 16 };
            if !is_essential && !is_descriptive && (entry.kind != ASCII || entry.len() > max_text) {
                continue;
            }
            let position = file.position(entry).unwrap_or(0);
            if position.saturating_add(entry.len()) > file.len() {
                let is_cut = position < uncut_len && entry.len() < MAX_METADATA_BYTES;
                if is_essential || is_descriptive && is_cut {
                    return Err(Problem::Truncated);
                }
                continue;
            }
            budget = budget
                .checked_sub(entry.len())
                .ok_or_else(|| Problem::unsupported("tags of over 256 MiB", super::REMEDY))?;
            let value = match (entry.code, entry.kind) {
                (tag::IMAGEJ_BLOCKS, _) => Value::Bytes(file.bytes(entry)?.into_owned()),
                // Keys point into this one, whose parts some writers end with NUL.
                (tag::GEO_ASCII_PARAMETERS, _) => {
                    let text = String::from_utf8_lossy(&file.bytes(entry)?).into_owned();
                    Value::Text(text.trim_end_matches('\0').replace('\0', "|"))
                }
                (_, BYTE | ASCII | UNDEFINED) => Value::Text(text(&file.bytes(entry)?)),
                _ => Value::Numbers(file.numbers(entry)?),
            };
            self.values.push((entry.code, value));
        }
        Ok(())
    }

    fn values(&self, code: u16) -> impl Iterator<Item = &Value> {
        self.values.iter().filter(move |(own, _)| *own == code).map(|(_, value)| value)
    }

    pub fn texts(&self, code: u16) -> impl Iterator<Item = &str> {
        self.values(code).filter_map(|value| match value {
            Value::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }

    pub fn numbers(&self, code: u16) -> Option<&[f64]> {
        self.values(code).find_map(|value| match value {
            Value::Numbers(numbers) => Some(numbers.as_slice()),
            _ => None,
        })
    }

    pub fn bytes(&self, code: u16) -> Option<&[u8]> {
        self.values(code).find_map(|value| match value {
            Value::Bytes(bytes) => Some(bytes.as_slice()),
            _ => None,
        })
    }
}

/// Up to the first NUL. The standard says ASCII; writers use UTF-8 or the code page of Windows.
pub fn text(bytes: &[u8]) -> String {
    let bytes = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match str::from_utf8(bytes) {
        Ok(text) => text.to_owned(),
        Err(_) => encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned(),
    }
}
