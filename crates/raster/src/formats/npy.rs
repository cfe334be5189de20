//! numpy's `.npy`.

use std::fs::File;
use std::io::{Seek, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use half::f16;
use ndarray_npy::WritableElement;
use ndarray_npy::npy::header::{Header, Layout};

use super::plan::{self, Placement, Plan};
use super::reader::Reader;
use crate::error::Problem;
use crate::metadata::Alpha;
use crate::samples::with_type;
use crate::strided::Strided;
use crate::{Dtype, Metadata, Window, layout};

/// What a file's samples are, before the two kinds that [`Dtype`] lacks are widened.
#[derive(Clone, Copy)]
enum Stored {
    Bool,
    Half,
    Plain(Dtype),
}

pub fn open(path: &Path) -> Result<Reader, Problem> {
    let mut file = File::open(path)?;
    let header = Header::from_reader(&mut file).map_err(Problem::damaged)?;
    let stored = stored_type(&header)?;
    let (in_file, dtype) = match stored {
        Stored::Bool => (Dtype::U8, Dtype::U8),
        Stored::Half => (Dtype::U16, Dtype::F32),
        Stored::Plain(dtype) => (dtype, dtype),
    };
    layout::check_is_image(&header.shape)?;
    let room = file.metadata()?.len() - file.stream_position()?;
    let bytes = layout::product(&header.shape).and_then(|count| count.checked_mul(in_file.bytes()));
    match bytes.map(|bytes| bytes as u64) {
        Some(bytes) if bytes == room => {}
        // `np.save` was called twice on one file, or the header is wrong.
        Some(bytes) if bytes < room => return Err(Problem::damaged("more data follows the array")),
        _ => return Err(Problem::Truncated),
    }
    let (mut shape, is_colour) = (header.shape.clone(), is_colour(&header.shape));
    let mut order: Vec<usize> = layout::order(shape.len(), is_colour).collect();
    shape.rotate_right(is_colour.into());
    if header.layout.is_fortran() {
        order.reverse();
    }
    let is_big_endian =
        header.type_descriptor.as_string().is_some_and(|text| text.starts_with('>'));
    let samples = Strided::new(file.stream_position()?, &shape, order.into_iter())
        .in_byte_order(is_big_endian, in_file.part_bytes());
    let (file, scratch_bytes) = (Mutex::new(file), samples.line_len() * in_file.bytes());
    let read = move |window: &Window| {
        let file = file.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match stored {
            Stored::Bool => samples.read::<u8>(&file, window)?.mapv_into(|byte| byte.min(1)).into(),
            Stored::Half => samples.read::<f16>(&file, window)?.mapv(f16::to_f32).into(),
            Stored::Plain(dtype) => {
                with_type!(dtype, T => samples.read::<T>(&file, window)?.into())
            }
        })
    };
    let mut metadata = Metadata::of_picture(if is_colour { shape[0] } else { 1 });
    if let Some(bands) = &mut metadata.bands {
        bands.alpha = bands.alpha.and(Some(Alpha::Presumed));
    }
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

pub fn plan(plan::Header { shape, dtype, metadata, .. }: plan::Header) -> Result<Plan, Problem> {
    let order = || layout::order(shape.len(), has_channels_last(shape, metadata));
    let header = Header {
        type_descriptor: with_type!(dtype, T => T::type_descriptor()),
        layout: Layout::Standard,
        shape: order().map(|axis| shape[axis]).collect(),
    };
    let header = header.to_bytes().map_err(Problem::output)?;
    Ok(Plan {
        packing: None,
        samples: Placement::Strided(Strided::new(header.len() as u64, shape, order())),
        end: (header.len() + dtype.bytes() * shape.iter().product::<usize>()) as u64,
        frame: Box::new(move |output| Ok(output.write_all(&header)?)),
        sidecars: Vec::new(),
    })
}

fn has_channels_last(shape: &[usize], metadata: &Metadata) -> bool {
    matches!(*shape, [channels, rows, columns] if metadata.is_colour() && is_colour(&[rows, columns, channels]))
}

/// The format has no metadata, so the shape in which numpy users hold colour stands for it.
fn is_colour(shape: &[usize]) -> bool {
    matches!(*shape, [rows, columns, 3 | 4] if rows > 4 && columns > 4)
}

fn stored_type(header: &Header) -> Result<Stored, Problem> {
    let descriptor = header.type_descriptor.as_string().map_or("", String::as_str);
    Ok(match descriptor.trim_start_matches(['<', '>', '|']) {
        "b1" => Stored::Bool,
        "f2" => Stored::Half,
        "u1" => Stored::Plain(Dtype::U8),
        "i1" => Stored::Plain(Dtype::I8),
        "u2" => Stored::Plain(Dtype::U16),
        "i2" => Stored::Plain(Dtype::I16),
        "u4" => Stored::Plain(Dtype::U32),
        "i4" => Stored::Plain(Dtype::I32),
        "u8" => Stored::Plain(Dtype::U64),
        "i8" => Stored::Plain(Dtype::I64),
        "f4" => Stored::Plain(Dtype::F32),
        "f8" => Stored::Plain(Dtype::F64),
        "c8" => Stored::Plain(Dtype::Complex64),
        "c16" => Stored::Plain(Dtype::Complex128),
        _ => {
            let what = format!("samples of type {}", header.type_descriptor);
            return Err(Problem::unsupported(
                what,
                "save integers or floats of up to 64 bits, complex64 or complex128",
            ));
        }
    })
}
