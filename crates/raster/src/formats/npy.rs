//! numpy's `.npy`.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use half::f16;
use ndarray::{Array2, ArrayD, ArrayViewD, Axis, IxDyn, ShapeBuilder};
use ndarray_npy::npy::header::{Header, Layout};
use ndarray_npy::{ReadableElement, WritableElement, WriteNpyExt};

use super::Output;
use crate::error::Problem;
use crate::rows::Windows;
use crate::samples::with_type;
use crate::{Dtype, Metadata, Raster, Samples, layout, with_samples};

/// What a file's samples are, before the two kinds that [`Dtype`] lacks are widened.
enum Stored {
    Bool,
    Half,
    Plain(Dtype),
}

pub fn read(path: &Path) -> Result<Raster<'static>, Problem> {
    let mut input = BufReader::new(File::open(path)?);
    let mut header = Header::from_reader(&mut input).map_err(Problem::damaged)?;
    let samples: Samples = match stored_type(&header)? {
        Stored::Plain(dtype) => {
            with_type!(dtype, T => arrange(read_array::<T>(input, &header, dtype)?).into())
        }
        Stored::Bool => {
            let numbers = read_array::<bool>(input, &header, Dtype::U8)?.mapv(u8::from);
            arrange(numbers).into()
        }
        Stored::Half => {
            // ndarray-npy has no float16, so read the bits as uint16 of the same byte order.
            let as_bits = header.type_descriptor.to_string().replace("f2", "u2");
            header.type_descriptor = as_bits.parse().map_err(Problem::damaged)?;
            let numbers = read_array::<u16>(input, &header, Dtype::F32)?
                .mapv(|bits| f16::from_bits(bits).to_f32());
            arrange(numbers).into()
        }
    };
    let channels = if is_colour(&header.shape) { header.shape[2] } else { 1 };
    Ok(Raster::new(samples).with_metadata(Metadata::of_picture(channels)))
}

pub fn windows(path: &Path) -> Result<Option<Windows>, Problem> {
    let mut file = File::open(path)?;
    let header = Header::from_reader(&mut file).map_err(Problem::damaged)?;
    let (Stored::Plain(dtype), &[rows, columns]) = (stored_type(&header)?, &header.shape[..])
    else {
        return Ok(None);
    };
    let (start, len) = (file.stream_position()?, file.metadata()?.len());
    if layout::product(&[rows, columns, dtype.bytes()])
        .is_none_or(|bytes| bytes as u64 > len - start)
    {
        return Err(Problem::Truncated);
    }
    let read = move |window: Range<usize>| {
        let shape = (window.len(), columns).set_f(header.layout.is_fortran());
        with_type!(dtype, T => {
            let stretch = |first: usize, len: usize| {
                let mut file = &file;
                file.seek(SeekFrom::Start(start + (first * dtype.bytes()) as u64))?;
                let bytes = file.take((len * dtype.bytes()) as u64);
                T::read_to_end_exact_vec(bytes, &header.type_descriptor, len).map_err(Problem::damaged)
            };
            let values = if header.layout.is_fortran() {
                let of_column = |column| stretch(column * rows + window.start, window.len());
                (0..columns).map(of_column).collect::<Result<Vec<_>, _>>()?.concat()
            } else {
                stretch(window.start * columns, window.len() * columns)?
            };
            let array = Array2::from_shape_vec(shape, values).map_err(Problem::damaged)?;
            Ok(layout::into_standard(array.into_dyn()).into())
        })
    };
    let (shape, metadata) = ((rows, columns), Metadata::default());
    Ok(Some(Windows { shape, dtype, metadata, unit: 1, read: Box::new(read) }))
}

pub fn write(output: &mut Output, raster: &Raster) -> Result<Dtype, Problem> {
    let channels_last = match *raster.samples.shape() {
        [channels, rows, columns] => {
            raster.metadata.is_colour() && is_colour(&[rows, columns, channels])
        }
        _ => false,
    };
    with_samples!(&raster.samples, array => if channels_last {
        write_channels_last(output, array.view())
    } else {
        array.write_npy(output).map_err(Problem::output)
    })?;
    Ok(raster.samples.dtype())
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

/// `dtype` is the type that the samples end in, and so the one that the limit applies to.
fn read_array<T: ReadableElement>(
    mut input: BufReader<File>,
    header: &Header,
    dtype: Dtype,
) -> Result<ArrayD<T>, Problem> {
    let len = layout::checked_len(&header.shape, dtype)?;
    let end = input.stream_position()? + len as u64 * size_of::<T>() as u64;
    if end > input.get_ref().metadata()?.len() {
        return Err(Problem::Truncated);
    }
    let values =
        T::read_to_end_exact_vec(input, &header.type_descriptor, len).map_err(Problem::damaged)?;
    let shape = IxDyn(&header.shape).set_f(header.layout.is_fortran());
    ArrayD::from_shape_vec(shape, values).map_err(Problem::damaged)
}

fn arrange<T: Copy + Default>(array: ArrayD<T>) -> ArrayD<T> {
    if is_colour(array.shape()) { layout::into_planes(array) } else { layout::into_standard(array) }
}

/// Interleaves a row at a time, so that the image is never copied whole.
fn write_channels_last<T: WritableElement + Copy + Default>(
    output: &mut Output,
    image: ArrayViewD<T>,
) -> Result<(), Problem> {
    let planes = layout::as_planes(image);
    let (channels, rows, columns) = planes.dim();
    let header = Header {
        type_descriptor: T::type_descriptor(),
        layout: Layout::Standard,
        shape: vec![rows, columns, channels],
    };
    header.write(&mut *output).map_err(Problem::output)?;
    for row in planes.axis_chunks_iter(Axis(1), 1) {
        T::write_slice(&layout::interleave(row), &mut *output).map_err(Problem::output)?;
    }
    Ok(())
}
