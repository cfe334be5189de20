//! Reads the samples by windows.

use std::fs::File;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use num_complex::Complex;

use super::description::{Description, FLOATS, Interleave, Stored};
use super::{RawOptions, bare, sidecar};
use crate::error::Problem;
use crate::format::extension_of;
use crate::formats::reader::Reader;
use crate::metadata::{Bands, Values};
use crate::samples::with_type;
use crate::{Metadata, Samples, Window, layout};

pub fn open(path: &Path, options: &RawOptions) -> Result<Reader, Problem> {
    /// Enough to judge the byte order by.
    const JUDGED: usize = 1 << 20;
    let (file, description, is_bare) = describe(path, options)?;
    let Description { bands, rows, width, stored, .. } = description;
    layout::check_is_image(&description.shape())?;
    let (shape, dtype, metadata) =
        (description.shape(), stored.dtype(), metadata(description.clone()));
    let (file, scratch_bytes) =
        (Mutex::new(file), description.strided().line_len() * stored.bytes());
    let read = move |window: &Window| {
        samples(&file.lock().unwrap_or_else(PoisonError::into_inner), &description, window)
    };
    if is_bare {
        let (count, planes) = (JUDGED.div_ceil(width).min(rows), Vec::from_iter(0..bands));
        let rows = (rows - count) / 2..(rows + count) / 2;
        bare::check(
            &read(&Window { planes: &planes, rows, columns: 0..width.min(JUDGED) })?,
            options,
        )?;
    }
    Ok(Reader {
        shape,
        dtype,
        metadata,
        unit: [1; 3],
        scratch_bytes,
        read: Box::new(read),
        mask: None,
    })
}

/// With whether it has no sidecar.
fn describe(path: &Path, options: &RawOptions) -> Result<(File, Description, bool), Problem> {
    let file = File::open(path)?;
    let len = file.metadata()?.len();
    let described = sidecar::describe(path, len)?;
    let is_bare = described.is_none();
    let description =
        described.map_or_else(|| bare::describe(&extension_of(path), len, options), Ok)?;
    Ok((file, description, is_bare))
}

fn samples(
    file: &File,
    description: &Description,
    window: &Window,
) -> Result<Samples<'static>, Problem> {
    let strided = description.strided();
    Ok(match description.stored {
        Stored::ComplexI16 => {
            let pairs = strided.read::<[i16; 2]>(file, window)?;
            pairs.mapv(|[re, im]| Complex::<f32>::new(re.into(), im.into())).into()
        }
        Stored::ComplexI32 => {
            // In place, so that no second image is held.
            let pairs = strided.read::<Complex<f32>>(file, window)?;
            let widen = |part: f32| part.to_bits().cast_signed() as f32;
            pairs.mapv_into(|Complex { re, im }| Complex::new(widen(re), widen(im))).into()
        }
        stored => with_type!(stored.dtype(), T => strided.read::<T>(file, window)?.into()),
    })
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
