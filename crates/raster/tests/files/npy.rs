use ndarray::{Array3, array, s};
use pellicle_raster::{Dtype, Raster, with_samples};

use crate::{DTYPES, assert_refused, decode, encode, noise, round_trip};

fn npy(descriptor: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header =
        format!("{{'descr': '{descriptor}', 'fortran_order': {fortran}, 'shape': {shape}}}\n");
    let length = (header.len() as u16).to_le_bytes();
    [b"\x93NUMPY\x01\x00", &length[..], header.as_bytes(), data].concat()
}

#[test]
fn every_type_round_trips() {
    for dtype in DTYPES {
        let raster = Raster::new(noise(&[2, 3, 5, 7], dtype));
        assert_eq!(round_trip("a.NPY", &raster), raster);
    }
}

#[test]
fn big_endian_fortran_order_reads_in_standard_layout() {
    let file = npy(">i2", "True", "(2, 2)", &[0, 1, 0, 2, 1, 0, 255, 255]);
    let samples = decode("a.npy", &file).unwrap().samples;
    assert_eq!(samples, array![[1_i16, 256], [2, -1]].into());
    assert!(with_samples!(samples, array => array.is_standard_layout()));
}

#[test]
fn bool_and_half_widen() {
    let read = |descriptor, data| {
        decode("a.npy", &npy(descriptor, "False", "(1, 2)", data)).unwrap().samples
    };
    assert_eq!(read("|b1", &[1, 0]), array![[1_u8, 0]].into());
    assert_eq!(read("<f2", &[0, 0x3e, 0, 0xc0]), array![[1.5_f32, -2.0]].into());
}

#[test]
fn channels_last_is_colour_and_is_written_back_so() {
    let pixels = Array3::from_shape_fn((5, 6, 3), |(row, column, channel)| {
        (100 * row + 10 * column + channel) as u16
    });
    let file = encode("a.npy", &Raster::new(pixels.view())).unwrap();
    let colour = decode("a.npy", &file).unwrap();
    assert!(colour.metadata.is_colour());
    assert_eq!(colour.samples, pixels.permuted_axes([2, 0, 1]).into());
    assert_eq!(encode("a.npy", &colour).unwrap(), file);

    let small = Raster::new(noise(&[3, 4, 6], Dtype::U8)).with_metadata(colour.metadata);
    assert_eq!(round_trip("a.npy", &small).samples, small.samples);
}

#[test]
fn a_strided_view_is_written_in_logical_order() {
    let image = array![[1_u8, 2, 3], [4, 5, 6]];
    for name in ["a.npy", "a.tif", "a.png", "a.pgm"] {
        let result = round_trip(name, &Raster::new(image.slice(s![..;-1, ..;2])));
        assert_eq!(result.samples, array![[4_u8, 6], [1, 3]].into());
    }
}

#[test]
fn what_is_not_an_image_is_refused_from_its_header() {
    for (descriptor, shape, words) in [
        ("<f4", "()", "not an image"),
        ("<f4", "(5,)", "not an image"),
        ("<f4", "(0, 5)", "not an image"),
        ("<f4", "(30000, 30000)", "shorter than its header"),
        ("|u1", "(4294967296, 4294967296)", "shorter than its header"),
        ("<c32", "(2, 2)", "complex128"),
        ("|O", "(2, 2)", "not supported"),
    ] {
        assert_refused(decode("a.npy", &npy(descriptor, "False", shape, &[])), words);
    }
}

#[test]
fn a_file_over_the_limit_is_refused_before_it_is_read() {
    let (_folder, path) = crate::scratch("a.npy");
    let header = npy("<f8", "False", "(30000, 30000)", &[]);
    std::fs::write(&path, &header).unwrap();
    let file = std::fs::File::options().write(true).open(&path).unwrap();
    file.set_len(header.len() as u64 + 8 * 30000 * 30000).unwrap();
    assert_refused(pellicle_raster::read(&path), "limit of 4 GiB");
}
