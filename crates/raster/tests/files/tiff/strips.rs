//! What libtiff tolerates in strips, and what is damage.

use std::io::Write;

use ndarray::{Array2, Array3, s};
use pellicle_raster::{RawOptions, Samples, Source, Window};
use weezl::BitOrder;
use weezl::encode::Encoder;

use super::forge::{Page, flat_values, forge, open};
use crate::{assert_refused, decode, scratch};

type Compress = fn(&[u8]) -> Vec<u8>;

const WIDTH: usize = 64;
const CODECS: [(u32, Compress); 5] =
    [(1, <[u8]>::to_vec), (5, lzw), (5, old_lzw), (8, deflate), (32773, pack_bits)];

fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn lzw(bytes: &[u8]) -> Vec<u8> {
    Encoder::with_tiff_size_switch(BitOrder::Msb, 8).encode(bytes).unwrap()
}

fn old_lzw(bytes: &[u8]) -> Vec<u8> {
    Encoder::new(BitOrder::Lsb, 8).encode(bytes).unwrap()
}

fn pack_bits(bytes: &[u8]) -> Vec<u8> {
    bytes.chunks(100).flat_map(|run| [&[128, run.len() as u8 - 1], run].concat()).collect()
}

/// Enough for LZW's codes to grow.
fn rows(count: usize) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(3);
    (0..count * WIDTH).map(|_| random.u8(..)).collect()
}

/// 40 rows in strips of 16, of which so many are stored.
fn page(code: u32, stored_rows: usize, compress: impl Fn(&[u8]) -> Vec<u8>) -> Page {
    let strips = rows(stored_rows).chunks(16 * WIDTH).map(compress).collect();
    Page::new(WIDTH as u32, 40, &[]).set(259, &[code]).strips(16, strips)
}

#[track_caller]
fn assert_read(page: Page) {
    let expected: Samples = Array2::from_shape_vec((40, WIDTH), rows(40)).unwrap().into();
    assert!(open(&[page]).unwrap().samples == expected);
}

#[test]
fn what_follows_a_strips_samples_is_ignored() {
    for (code, compress) in CODECS {
        assert_read(page(code, 48, compress));
        assert_read(page(code, 40, |rows| [compress(rows), vec![0xa5; 9000]].concat()));
        assert_read(page(code, 40, |rows| compress(&[rows, &[7; 5000]].concat())));
    }
}

#[test]
fn a_stream_needs_no_end() {
    let without = |bytes: Vec<u8>, count: usize| bytes[..bytes.len() - count].to_vec();
    assert_read(page(5, 40, |rows| without(lzw(rows), 1)));
    assert_read(page(8, 40, |rows| without(deflate(rows), 4)));
}

#[test]
fn missing_and_wrong_byte_counts_are_worked_out() {
    for (code, compress) in CODECS {
        assert_read(page(code, 40, compress).counts(&[]));
        assert_read(page(code, 40, compress).counts(&[0; 3]));
        let one = Page::new(WIDTH as u32, 40, &compress(&rows(40))).set(259, &[code]);
        assert_read(one.clone().counts(&[1 << 30]));
        assert_read(one.clone().set(278, &[u32::MAX]));
        assert_read(one.set(278, &[0]).counts(&[0]));
    }
    assert_read(page(1, 40, <[u8]>::to_vec).counts(&[8, 1032, 2056]));
}

#[test]
fn a_predictor_means_nothing_without_compression() {
    assert_read(page(1, 40, <[u8]>::to_vec).set(317, &[2]));
}

#[test]
fn damaged_strips_are_refused() {
    for (code, compress) in CODECS {
        assert_refused(open(&[page(code, 39, compress)]), "export it again");
        assert_refused(open(&[page(code, 32, compress)]), "do not cover");
    }
    for stored_rows in [40, 48] {
        let flipped = |rows: &[u8]| {
            let mut bytes = deflate(rows);
            let last = bytes.len() - 1;
            bytes[last] ^= u8::from(rows[0] == self::rows(40)[32 * WIDTH]);
            bytes
        };
        assert_refused(open(&[page(8, stored_rows, flipped)]), "deflate");
    }
    assert_refused(open(&[page(5, 40, |_| vec![0x80, 0x7f, 0xff, 0xff])]), "LZW");
    assert_refused(open(&[page(8, 40, deflate).counts(&[1000, 0, 1000])]), "never written");
    assert_refused(open(&[page(34712, 40, deflate)]), "compression 34712");
}

#[test]
fn planes_are_not_left_in_spare_strips_or_in_depth() {
    let page = Page::of(0).strips(1, vec![vec![1, 2], vec![3, 4]]);
    assert_refused(open(std::slice::from_ref(&page)), "several planes");
    assert_refused(open(&[page.set(32997, &[2])]), "ImageDepth");
}

#[test]
fn samples_of_any_width_are_unpacked() {
    let read = |bits, bytes: &[u8]| flat_values(&[Page::new(2, 1, bytes).set(258, &[bits])]);
    assert_eq!(read(3, &[0b1010_1100]), [5.0, 3.0]);
    assert_eq!(read(12, &[0xab, 0xc0, 0x01]), [2748.0, 1.0]);
    assert_eq!(read(20, &[0xff, 0xff, 0xf0, 0x00, 0x02]), [1_048_575.0, 2.0]);
    assert_refused(open(&[Page::new(1, 1, &[1, 0, 2]).set(258, &[24])]), "24-bit");
    assert_eq!(flat_values(&[Page::new(2, 1, &[0b01]).set(258, &[1]).set(266, &[2])]), [1.0, 0.0]);
}

#[test]
fn subsampled_ycbcr_reads_as_rgb() {
    let page =
        Page::new(2, 1, &[100, 50, 128, 178]).set(262, &[6]).set(277, &[3]).set(530, &[2, 1]);
    assert_eq!(flat_values(&[page]), [170.0, 120.0, 64.0, 14.0, 100.0, 50.0]);
}

#[test]
fn windows_of_wide_and_tall_strips_are_those_of_the_whole() {
    let (height, width) = (150, 9000);
    let image =
        Array3::from_shape_fn((1, height, width), |(_, row, column)| (3 * row + column / 7) as u8);
    let bytes = image.as_slice().unwrap();
    for (code, stored) in [(1, bytes.to_vec()), (8, deflate(bytes))] {
        let file = forge(&[Page::new(width as u32, height as u32, &stored).set(259, &[code])]);
        assert_eq!(decode("a.tif", &file).unwrap().samples.shape(), [height, width]);
        let (_folder, path) = scratch("a.tif");
        std::fs::write(&path, file).unwrap();
        let source = Source::open(&path, &RawOptions::default()).unwrap();
        for (rows, columns) in [(3..140, 50..90), (149..150, 1..9000), (0..7, 8000..9000)] {
            let expected = image.slice(s![.., rows.clone(), columns.clone()]);
            assert!(
                source.stored(&Window { planes: &[0], rows, columns }).unwrap() == expected.into()
            );
        }
    }
}
