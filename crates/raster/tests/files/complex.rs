use std::io::Cursor;

use ndarray::{Array2, Array3, array};
use pellicle_raster::num_complex::{c32, c64};
use pellicle_raster::{Dtype, Raster, RawOptions, Samples, Source, Window};
use tiff_reader::ByteOrder;
use tiff_reader::constants::{Compression, Predictor, SampleFormat};
use tiff_writer::{ImageBuilder, TiffWriter, WriteOptions};

use crate::{assert_refused, decode, encode, round_trip, scratch};

const SIZE: (usize, usize) = (18, 20);

fn parts(row: usize, column: usize) -> (i16, i16) {
    (300 * row as i16 - 1000, -(column as i16))
}

/// Complex int16 in four tiles, made by relabelling a file of 32-bit integers.
pub fn integer_tiles(byte_order: ByteOrder, predictor: Predictor) -> Vec<u8> {
    let builder = ImageBuilder::new(SIZE.1 as u32, SIZE.0 as u32)
        .bits_per_sample(32)
        .sample_format(SampleFormat::Int)
        .tiles(16, 16)
        .compression(Compression::Deflate)
        .predictor(predictor);
    let options = WriteOptions { byte_order, ..WriteOptions::auto() };
    let mut writer = TiffWriter::new(Cursor::new(Vec::new()), options).unwrap();
    let handle = writer.add_image(builder).unwrap();
    for tile in 0..4 {
        let word = |at: usize| {
            let (re, im) = parts(tile / 2 * 16 + at / 16, tile % 2 * 16 + at % 16);
            let real_is_high = byte_order == ByteOrder::BigEndian && predictor == Predictor::None;
            let (high, low) = if real_is_high { (re, im) } else { (im, re) };
            i32::from(high) << 16 | i32::from(low.cast_unsigned())
        };
        writer.write_block(&handle, tile, &Vec::from_iter((0..256).map(word))).unwrap();
    }
    let mut file = writer.finish().unwrap().into_inner();
    let entry = [byte_order.write_u16(339), byte_order.write_u16(3)].concat();
    let at = file.windows(4).rposition(|bytes| bytes == entry).unwrap();
    file[at + 8..at + 10].copy_from_slice(&byte_order.write_u16(5));
    file
}

#[test]
fn complex_integers_read_as_complex64() {
    let expected = Array2::from_shape_fn(SIZE, |(row, column)| {
        let (re, im) = parts(row, column);
        c32(re, im)
    });
    for order in [ByteOrder::LittleEndian, ByteOrder::BigEndian] {
        for predictor in [Predictor::None, Predictor::Horizontal] {
            let raster = decode("a.tif", &integer_tiles(order, predictor)).unwrap();
            assert_eq!(raster.samples, expected.clone().into(), "{order:?} {predictor:?}");
        }
    }
}

#[test]
fn a_window_may_split_tiles() {
    let (_folder, path) = scratch("a.tif");
    std::fs::write(&path, integer_tiles(ByteOrder::LittleEndian, Predictor::Horizontal)).unwrap();
    let file = Source::open(&path, &RawOptions::default()).unwrap();
    for (rows, columns) in [(3..17, 5..19), (17..18, 16..20), (0..4, 2..3)] {
        let expected = Array3::from_shape_fn((1, rows.len(), columns.len()), |(_, row, column)| {
            let (re, im) = parts(rows.start + row, columns.start + column);
            c32(re, im)
        });
        assert_eq!(file.stored(&Window { planes: &[0], rows, columns }).unwrap(), expected.into());
    }
}

#[test]
fn both_parts_round_trip() {
    let stack = Array3::from_shape_fn((2, 3, 5), |(plane, row, column)| {
        c64(plane as f64 + 0.1, row as f64 - 7.0 * column as f64)
    });
    for dtype in [Dtype::Complex64, Dtype::Complex128] {
        let samples = Samples::from(stack.view()).convert(dtype).unwrap();
        for name in ["a.npy", "a.tif"] {
            assert_eq!(round_trip(name, &Raster::new(samples.clone())).samples, samples);
        }
    }
}

#[test]
fn complex_never_becomes_real() {
    let samples = Samples::from(array![[c32(1.0_f32, 0.0_f32)]]);
    assert!(samples.dtype().is_complex() && !samples.dtype().is_float());
    assert_refused(samples.convert(Dtype::F64), "complex64 samples cannot become float64");
    assert_refused(encode("a.png", &Raster::new(samples.clone())), "complex64");
    assert_eq!(Samples::from(array![[1_u8]]).convert(Dtype::Complex64).unwrap(), samples);
    assert_refused(Samples::from(array![[c64(0.0, 1e39)]]).convert(Dtype::Complex64), "1e39");
}
