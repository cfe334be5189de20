//! MintPy's `ifgramStack.h5`, written by rows from any number of processes.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use bytemuck::cast_slice;

use super::contiguous::{Dataset, Element, lay_out};
use crate::atomic::Replacement;
use crate::error::{Error, Problem};
use crate::formats::reserve;
use crate::{Dtype, Metadata, Staged};

/// What a stack says beside its samples.
#[derive(Clone, Copy, Debug)]
pub struct StackHeader<'a> {
    /// Each pair's two dates as YYYYMMDD, the earlier first, and its perpendicular baseline in metres.
    pub pairs: &'a [([String; 2], f32)],
    /// The rows and columns.
    pub size: (usize, usize),
    /// Of one pair.
    pub metadata: &'a Metadata,
    /// In metres.
    pub wavelength: Option<f64>,
    /// The independent looks of a pixel.
    pub looks: f64,
}

/// A stack that is being built in a draft.
pub struct IfgramStack {
    path: PathBuf,
    draft: PathBuf,
    size: (usize, usize),
    head: Vec<u8>,
    starts: Vec<u64>,
    /// The samples of the small datasets, which come first.
    lists: [Vec<u8>; 3],
}

impl IfgramStack {
    /// It touches no file. `reference` is the row and the column of the reference point, which changes no address.
    pub fn new(path: &Path, draft: &Path, header: StackHeader, reference: [usize; 2]) -> Self {
        let StackHeader { pairs, size, .. } = header;
        let (list, dates, planes) =
            ([pairs.len()], [pairs.len(), 2], [pairs.len(), size.0, size.1]);
        let dataset = |name, element, shape| Dataset { name, element, shape };
        let datasets = [
            dataset("date", Element::Text(8), &dates[..]),
            dataset("bperp", Element::F32, &list),
            dataset("dropIfgram", Element::Bool, &list),
            dataset("unwrapPhase", Element::F32, &planes),
            dataset("coherence", Element::F32, &planes),
            dataset("connectComponent", Element::I16, &planes),
        ];
        let attributes = attributes(header, reference);
        let (head, starts) =
            lay_out(&datasets, attributes.iter().map(|(name, text)| (&**name, &**text)));
        let lists = [
            pairs.iter().flat_map(|(dates, _)| dates.concat().into_bytes()).collect(),
            pairs.iter().flat_map(|(_, baseline)| baseline.to_ne_bytes()).collect(),
            // True keeps a pair.
            vec![1; pairs.len()],
        ];
        Self { path: path.into(), draft: draft.into(), size, head, starts, lists }
    }

    fn put(
        &self,
        parts: &[(u64, &[u8])],
        prepare: impl FnOnce(&File) -> io::Result<()>,
    ) -> Result<(), Error> {
        let put = || {
            let mut file =
                File::options().write(true).create(true).truncate(false).open(&self.draft)?;
            prepare(&file)?;
            parts.iter().try_for_each(|&(at, bytes)| {
                file.seek(SeekFrom::Start(at)).and_then(|_| file.write_all(bytes))
            })
        };
        put().map_err(|fault| Problem::from(fault).writing(&self.path))
    }

    /// Takes the room on the disk, and writes all but the images.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn prepare(&self) -> Result<(), Error> {
        let lists = self.starts.iter().zip(&self.lists).map(|(&start, list)| (start, &list[..]));
        let end = self.starts[self.starts.len() - 1];
        self.put(&Vec::from_iter(lists.chain([(0, &self.head[..])])), |file| {
            reserve(file, end).and(file.set_len(end))
        })
    }

    /// Writes whole rows of one pair, from `row` on.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn write(
        &self,
        pair: usize,
        row: usize,
        [radians, coherence]: [&[f32]; 2],
        labels: &[u32],
    ) -> Result<(), Error> {
        let labels = Vec::from_iter(labels.iter().map(|&label| i16::try_from(label).unwrap_or(0)));
        let first = ((pair * self.size.0 + row) * self.size.1) as u64;
        let parts = [
            (self.starts[3] + 4 * first, cast_slice(radians)),
            (self.starts[4] + 4 * first, cast_slice(coherence)),
            (self.starts[5] + 2 * first, cast_slice(&labels)),
        ];
        self.put(&parts, |_| Ok(()))
    }

    /// Once every row is written.
    ///
    /// # Errors
    /// The file system refuses.
    pub fn stage(self) -> Result<Staged, Error> {
        let file = Replacement::of_draft(&self.draft, &self.path);
        let file = file.map_err(|fault| Problem::from(fault).writing(&self.path))?;
        Ok(Staged { path: self.path, files: vec![file], stale: Vec::new(), dtype: Dtype::F32 })
    }
}

fn attributes(header: StackHeader, [row, column]: [usize; 2]) -> BTreeMap<String, String> {
    let StackHeader { size, metadata, wavelength, looks, .. } = header;
    // The keys of ROI_PAC are MintPy's own.
    let mut all = metadata.roi_pac_keys().cloned().unwrap_or_default();
    all.retain(|name, _| {
        !["REF_", "DATE", "P_BASELINE", "FIRST_DATE", "SECOND_DATE"]
            .iter()
            .any(|own| name.starts_with(own))
    });
    for name in ["ALOOKS", "RLOOKS"] {
        all.entry(name.into()).or_insert("1".into());
    }
    let mut set = |name: &str, text: String| all.insert(name.into(), text);
    set("FILE_TYPE", "ifgramStack".into());
    set("UNIT", "radian".into());
    set("LENGTH", size.0.to_string());
    set("WIDTH", size.1.to_string());
    set("NCORRLOOKS", looks.to_string());
    // Of a fixed length, so that the room can be taken before the point is known.
    set("REF_Y", format!("{row:<7}"));
    set("REF_X", format!("{column:<7}"));
    wavelength.and_then(|metres| set("WAVELENGTH", metres.to_string()));
    let place = &metadata.georeferencing;
    if let Some([[left, x_step, 0.0], [top, 0.0, y_step]]) = metadata.transform() {
        let is_geographic = place.is_geographic() || place.wkt().is_none() && x_step.abs() < 0.1;
        for (axis, name, first, step, pixel) in
            [("X", "REF_LON", left, x_step, column), ("Y", "REF_LAT", top, y_step, row)]
        {
            set(&format!("{axis}_FIRST"), first.to_string());
            set(&format!("{axis}_STEP"), step.to_string());
            set(&format!("{axis}_UNIT"), if is_geographic { "degrees" } else { "meters" }.into());
            set(name, format!("{:<24.9}", first + (pixel as f64 + 0.5) * step));
        }
        place.epsg().and_then(|code| set("EPSG", code.to_string()));
    }
    all
}
