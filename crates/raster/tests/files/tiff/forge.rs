//! Little-endian TIFFs with any tags in any order, such as no careful writer makes.

use ndarray::ArrayD;
use pellicle_raster::{Error, Raster, RawOptions, Source, Window};

use crate::scratch;

#[derive(Clone)]
struct Entry {
    code: u16,
    kind: u16,
    count: u32,
    value: Vec<u8>,
}

#[derive(Clone)]
pub struct Page {
    entries: Vec<Entry>,
    blocks: Vec<Vec<u8>>,
    /// `Some` replaces the blocks' true lengths; an empty list leaves the tag out.
    counts: Option<Vec<u32>>,
}

impl Page {
    /// Bytes, in one strip.
    pub fn new(width: u32, height: u32, samples: &[u8]) -> Self {
        let page = Self { entries: Vec::new(), blocks: vec![samples.to_vec()], counts: None };
        page.set(256, &[width]).set(257, &[height]).set(258, &[8]).set(262, &[1])
    }

    /// Two pixels of this value.
    pub fn of(value: u8) -> Self {
        Self::new(2, 1, &[value; 2])
    }

    /// Adds an entry, even if there is one with that code. A `value` of up to four bytes is its field.
    pub fn entry(mut self, code: u16, kind: u16, count: u32, value: &[u8]) -> Self {
        self.entries.push(Entry { code, kind, count, value: value.to_vec() });
        self
    }

    pub fn set(mut self, code: u16, values: &[u32]) -> Self {
        self.entries.retain(|entry| entry.code != code);
        self.entry(code, 4, values.len() as u32, &longs(values))
    }

    pub fn text(self, code: u16, text: impl AsRef<[u8]>) -> Self {
        let bytes = [text.as_ref(), &[0]].concat();
        self.entry(code, 2, bytes.len() as u32, &bytes)
    }

    pub fn described(self, text: impl AsRef<[u8]>) -> Self {
        self.text(270, text)
    }

    pub fn strips(self, rows: u32, blocks: Vec<Vec<u8>>) -> Self {
        Self { blocks, ..self.set(278, &[rows]) }
    }

    pub fn counts(self, counts: &[u32]) -> Self {
        Self { counts: Some(counts.to_vec()), ..self }
    }
}

pub fn longs(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

/// All the samples from offset 8 on, and then each page's values and its directory.
pub fn forge(pages: &[Page]) -> Vec<u8> {
    fn append(file: &mut Vec<u8>, bytes: &[u8]) -> u32 {
        file.extend(bytes);
        (file.len() - bytes.len()) as u32
    }
    let mut file = b"II*\0\0\0\0\0".to_vec();
    let mut placed = Vec::new();
    for page in pages {
        let offsets: Vec<_> = page.blocks.iter().map(|block| append(&mut file, block)).collect();
        let lengths = page.blocks.iter().map(|block| block.len() as u32).collect();
        let counts = page.counts.clone().unwrap_or(lengths);
        let page = page.clone().set(273, &offsets);
        placed.push(if counts.is_empty() { page } else { page.set(279, &counts) });
    }
    let mut link = 4;
    for page in placed {
        let mut table = (page.entries.len() as u16).to_le_bytes().to_vec();
        for Entry { code, kind, count, mut value } in page.entries {
            if value.len() > 4 {
                value = longs(&[append(&mut file, &value)]);
            }
            value.resize(4, 0);
            table.extend(
                [&code.to_le_bytes()[..], &kind.to_le_bytes(), &longs(&[count]), &value].concat(),
            );
        }
        let offset = append(&mut file, &table);
        file[link..link + 4].copy_from_slice(&offset.to_le_bytes());
        link = append(&mut file, &[0; 4]) as usize;
    }
    file
}

/// Pages of 0, 1, 2 and so on, after `first`.
pub fn run_of(first: Page, count: u8) -> Vec<Page> {
    [first].into_iter().chain((1..count).map(Page::of)).collect()
}

pub fn open(pages: &[Page]) -> Result<Raster<'static>, Error> {
    crate::decode("a.tif", &forge(pages))
}

/// What a job sees in the first of these files, which lie in one folder.
pub fn values_of(files: &[(&str, Vec<u8>)]) -> Result<ArrayD<f64>, Error> {
    let (folder, path) = scratch(files[0].0);
    for (name, bytes) in files {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let source = Source::open(&path, &RawOptions::default())?;
    let planes: Vec<_> = (0..source.planes()).collect();
    let values = source.values::<f64>(&Window::whole(&planes, source.size()))?;
    Ok(values.into_owned().into_shape_with_order(source.shape()).unwrap())
}

/// In row-major order, with -1 for NaN.
pub fn flat_values(pages: &[Page]) -> Vec<f64> {
    let values = values_of(&[("a.tif", forge(pages))]).unwrap();
    values.iter().map(|&value| if value.is_nan() { -1.0 } else { value }).collect()
}
