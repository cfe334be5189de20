//! Reads the samples by windows.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use bytemuck::{Pod, cast_slice_mut};
use ndarray::Array3;
use num_complex::Complex;

use super::description::{Description, FLOATS, Interleave, Stored};
use super::{RawOptions, resolve};
use crate::error::Problem;
use crate::formats::reader::Reader;
use crate::metadata::Bands;
use crate::samples::with_type;
use crate::{Metadata, Samples, Window};

/// The maximum bytes per read, for a row whose samples are not contiguous.
const MAX_SPAN_BYTES: usize = 1 << 16;

/// A description that has scattered bands may have several.
type Files = BTreeMap<PathBuf, File>;

pub fn open(path: &Path, options: &RawOptions) -> Result<Reader, Problem> {
    let (first, mut description) = resolve::describe(path, options)?;
    let mut files = Files::new();
    for path in description.scattered.iter().map(|band| &band.file).chain([&first]) {
        if !files.contains_key(path) {
            files.insert(path.clone(), File::open(path)?);
        }
    }
    let (shape, dtype) = (description.shape(), description.stored.dtype());
    let scratch_bytes = if description.scattered.is_empty() {
        description.strided().line_len() * description.stored.bytes()
    } else {
        MAX_SPAN_BYTES
    };
    let metadata = take_metadata(&mut description);
    let files = Mutex::new(files);
    let read = move |window: &Window| {
        samples(&files.lock().unwrap_or_else(PoisonError::into_inner), &description, window)
    };
    Ok(Reader {
        shape,
        dtype,
        metadata,
        unit: [1; 3],
        scratch_bytes,
        read: Box::new(read),
        mask: None,
        reduced: None,
    })
}

fn samples(
    files: &Files,
    description: &Description,
    window: &Window,
) -> Result<Samples<'static>, Problem> {
    Ok(match description.stored {
        Stored::ComplexI16 => {
            let pairs = read::<[i16; 2]>(files, description, window)?;
            pairs.mapv(|[re, im]| Complex::<f32>::new(re.into(), im.into())).into()
        }
        Stored::ComplexI32 => {
            // In place, so that no second image is held.
            let pairs = read::<Complex<f32>>(files, description, window)?;
            let widen = |part: f32| part.to_bits().cast_signed() as f32;
            pairs.mapv_into(|Complex { re, im }| Complex::new(widen(re), widen(im))).into()
        }
        stored => with_type!(stored.dtype(), T => read::<T>(files, description, window)?.into()),
    })
}

fn read<T: Pod>(
    files: &Files,
    description: &Description,
    window: &Window,
) -> io::Result<Array3<T>> {
    if description.scattered.is_empty() {
        let file = files.values().next().expect("one file is open");
        return description.strided().read(file, window);
    }
    let mut samples = bytemuck::zeroed_vec(window.shape().iter().product());
    read_scattered(files, description, window, cast_slice_mut(&mut samples))?;
    Ok(Array3::from_shape_vec(window.shape(), samples).expect("as many as the window has"))
}

fn read_scattered(
    files: &Files,
    description: &Description,
    window: &Window,
    bytes: &mut [u8],
) -> io::Result<()> {
    let size = description.stored.bytes();
    let mut lines = bytes.chunks_exact_mut(window.columns.len() * size);
    let mut span = Vec::new();
    for band in window.planes.iter().map(|&plane| &description.scattered[plane]) {
        let (mut file, apart) = (&files[&band.file], band.per_column as usize);
        let together =
            if apart == size { window.columns.len() } else { (MAX_SPAN_BYTES / apart).max(1) };
        for (row, line) in window.rows.clone().zip(&mut lines) {
            let start = band.offset.wrapping_add_signed(band.per_row * row as i64);
            let columns = window.columns.clone().step_by(together);
            for (column, samples) in columns.zip(line.chunks_mut(together * size)) {
                file.seek(SeekFrom::Start(start + column as u64 * band.per_column))?;
                if apart == size {
                    file.read_exact(samples)?;
                    continue;
                }
                span.resize((samples.len() / size - 1) * apart + size, 0);
                file.read_exact(&mut span)?;
                for (sample, stored) in samples.chunks_exact_mut(size).zip(span.chunks(apart)) {
                    sample.copy_from_slice(&stored[..size]);
                }
            }
        }
    }
    if description.big_endian != cfg!(target_endian = "big") {
        bytes.chunks_exact_mut(description.stored.part_bytes()).for_each(<[u8]>::reverse);
    }
    Ok(())
}

fn take_metadata(description: &mut Description) -> Metadata {
    let Description { stored, bands, interleave, amplitude_first, .. } = *description;
    let mut metadata = std::mem::take(&mut description.metadata);
    if stored == Stored::BytePhase {
        // ENVI's bytes are unsigned, so 128 and -128 are one count.
        let counts = metadata.values.nodata.as_ref().and_then(|text| text.parse::<i16>().ok());
        let counts = counts.filter(|counts| (-128..256).contains(counts));
        metadata.values.nodata = counts.map(|counts| (counts as i8).to_string());
        metadata.values.period = Some(256.0);
    }
    let interleaved = interleave == Interleave::Pixel;
    metadata.bands = (bands > 1).then_some(Bands { colour: false, alpha: None, interleaved });
    metadata.amplitude_band = amplitude_first && bands == 2 && stored == FLOATS;
    metadata
}
