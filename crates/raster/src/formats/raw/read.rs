//! Reads the samples a line at a time, so that no second image is held.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use bytemuck::Pod;
use ndarray::{Array3, ArrayD, ArrayView2, ShapeBuilder, s};
use num_complex::Complex;

use super::description::{Description, FLOATS, Interleave, Stored};
use super::{RawOptions, bare, sidecar};
use crate::error::Problem;
use crate::formats::extension_of;
use crate::metadata::{Bands, Values};
use crate::rows::Windows;
use crate::samples::with_type;
use crate::{Metadata, Raster, Samples, layout};

pub fn read(path: &Path, options: &RawOptions) -> Result<Raster<'static>, Problem> {
    let (file, description, is_bare) = open(path, options)?;
    let samples = samples(&file, &description)?;
    if is_bare {
        bare::check(&samples, options)?;
    }
    Ok(Raster::new(samples).with_metadata(metadata(description)))
}

pub fn windows(path: &Path, options: &RawOptions) -> Result<Option<Windows>, Problem> {
    /// Enough to judge the byte order by.
    const JUDGED: usize = 1 << 20;
    let (file, description, is_bare) = open(path, options)?;
    let Description { bands: 1, rows, width, stored, offset, .. } = description else {
        return Ok(None);
    };
    let metadata = metadata(description.clone());
    let read = move |window: Range<usize>| {
        let offset = offset + (window.start * width * stored.bytes()) as u64;
        samples(&file, &Description { rows: window.len(), offset, ..description.clone() })
    };
    if is_bare {
        let count = JUDGED.div_ceil(width).min(rows);
        bare::check(&read((rows - count) / 2..(rows + count) / 2)?, options)?;
    }
    let (shape, dtype) = ((rows, width), stored.dtype());
    Ok(Some(Windows { shape, dtype, metadata, unit: 1, read: Box::new(read) }))
}

/// With whether it has no sidecar.
fn open(path: &Path, options: &RawOptions) -> Result<(File, Description, bool), Problem> {
    let file = File::open(path)?;
    let len = file.metadata()?.len();
    let described = sidecar::describe(path, len)?;
    let is_bare = described.is_none();
    let description =
        described.map_or_else(|| bare::describe(&extension_of(path), len, options), Ok)?;
    Ok((file, description, is_bare))
}

fn samples(file: &File, description: &Description) -> Result<Samples<'static>, Problem> {
    Ok(match description.stored {
        Stored::Plain(dtype) => {
            with_type!(dtype, T => decode(file, description, |sample: T| sample)?.into())
        }
        Stored::BytePhase => decode(file, description, |counts: i8| counts)?.into(),
        Stored::ComplexI16 => decode(file, description, |[re, im]: [i16; 2]| {
            Complex::<f32>::new(re.into(), im.into())
        })?
        .into(),
        Stored::ComplexI32 => {
            decode(file, description, |[re, im]: [i32; 2]| Complex::new(re as f32, im as f32))?
                .into()
        }
    })
}

fn decode<S: Pod, T: Copy + Default>(
    mut file: &File,
    description: &Description,
    widen: impl Fn(S) -> T,
) -> Result<ArrayD<T>, Problem> {
    let &Description { bands, rows, width, interleave, .. } = description;
    let shape = if bands == 1 { vec![rows, width] } else { vec![bands, rows, width] };
    layout::checked_len(&shape, description.stored.dtype())?;
    file.seek(SeekFrom::Start(description.offset))?;
    let mut input = BufReader::new(file);

    let together = if interleave == Interleave::Band { 1 } else { bands };
    let line_shape = (together, width).set_f(interleave == Interleave::Pixel);
    let mut line = vec![S::zeroed(); together * width];
    let mut planes = Array3::from_elem((bands, rows, width), T::default());
    for band in (0..bands).step_by(together) {
        for row in 0..rows {
            let bytes = bytemuck::cast_slice_mut(&mut line);
            input.read_exact(bytes)?;
            description.swap(bytes);
            let stored = ArrayView2::from_shape(line_shape, &line).map_err(Problem::damaged)?;
            let mut target = planes.slice_mut(s![band..band + together, row, ..]);
            target.zip_mut_with(&stored, |sample, &stored| *sample = widen(stored));
        }
    }
    planes.into_shape_with_order(shape).map_err(Problem::damaged)
}

fn metadata(description: Description) -> Metadata {
    let Description { stored, bands, interleave, nodata, .. } = description;
    let nodata = match stored {
        // ENVI's bytes are unsigned, so 128 and -128 are one count.
        Stored::BytePhase => (nodata.and_then(|text| text.parse::<i16>().ok()))
            .filter(|counts| (-128..256).contains(counts))
            .map(|counts| (counts as i8).to_string()),
        _ => nodata,
    };
    let interleaved = interleave == Interleave::Pixel;
    Metadata {
        bands: (bands > 1).then_some(Bands { colour: false, alpha: None, interleaved }),
        amplitude_band: description.amplitude_first && bands == 2 && stored == FLOATS,
        georeferencing: description.georeferencing,
        values: Values {
            nodata,
            period: (stored == Stored::BytePhase).then_some(256.0),
            ..Values::default()
        },
        ..Metadata::default()
    }
}
