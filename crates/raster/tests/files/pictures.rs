use ndarray::array;
use pellicle_raster::{Dtype, Raster};

use crate::{assert_refused, decode, encode, noise, round_trip};

fn png(colour: png::ColorType, depth: png::BitDepth, packed_rows: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 2);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    if colour == png::ColorType::Indexed {
        encoder.set_palette(&[10, 20, 30, 40, 50, 60][..]);
    }
    encoder.write_header().unwrap().write_image_data(packed_rows).unwrap();
    file
}

#[test]
fn png_keeps_planes_and_depth() {
    for dtype in [Dtype::U8, Dtype::U16] {
        for shape in [&[5, 7][..], &[2, 5, 7], &[3, 5, 7], &[4, 5, 7]] {
            let result = round_trip("a.png", &Raster::new(noise(shape, dtype)));
            assert_eq!(result.samples, noise(shape, dtype));
            assert_eq!(result.metadata.is_colour(), matches!(shape, [3 | 4, _, _]));
        }
    }
}

#[test]
fn other_integers_take_the_least_depth_that_holds_them() {
    for name in ["a.png", "a.pgm"] {
        let stored = |value: i64| round_trip(name, &Raster::new(array![[value]])).samples;
        assert_eq!(stored(255), array![[255_u8]].into());
        assert_eq!(stored(256), array![[256_u16]].into());
        assert_refused(encode(name, &Raster::new(array![[65536]])), "65536");
        assert_refused(encode(name, &Raster::new(array![[-1]])), "-1");
        assert_refused(encode(name, &Raster::new(array![[1.0]])), "use .npy or .tif");
        assert_refused(encode(name, &Raster::new(noise(&[5, 2, 2], Dtype::U8))), "shape");
    }
}

#[test]
fn shallow_grey_is_not_stretched() {
    let file = png(png::ColorType::Grayscale, png::BitDepth::Two, &[0b0001_1000, 0b1110_0100]);
    assert_eq!(decode("a.png", &file).unwrap().samples, array![[0_u8, 1, 2], [3, 2, 1]].into());
}

#[test]
fn a_palette_reads_as_colour() {
    let file = png(png::ColorType::Indexed, png::BitDepth::One, &[0b1000_0000, 0b0010_0000]);
    let expected = array![
        [[40_u8, 10, 10], [10, 10, 40]],
        [[50, 20, 20], [20, 20, 50]],
        [[60, 30, 30], [30, 30, 60]]
    ];
    assert_eq!(decode("a.png", &file).unwrap().samples, expected.into());
}

#[test]
fn pgm_counts_are_not_stretched() {
    let read = |file: &[u8]| decode("a.pgm", file).unwrap().samples;
    assert_eq!(read(b"P5 2 1 4095\n\x00\x07\x0f\xff"), array![[7_u16, 4095]].into());
    assert_eq!(read(b"P2\n# note\n2 1\n15\n3 15\n"), array![[3_u8, 15]].into());
}
