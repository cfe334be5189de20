use pellicle_raster::{Dtype, Raster, read};
use tiff_reader::ByteOrder;
use tiff_reader::constants::{Compression, Predictor};
use tiff_writer::ImageBuilder;

use crate::tiff::{described, tiff};
use crate::{assert_refused, decode, encode, noise, scratch};

fn specimens() -> Vec<(&'static str, Vec<u8>)> {
    let written = |name, shape: &[usize]| {
        (name, encode(name, &Raster::new(noise(shape, Dtype::U16))).unwrap())
    };
    let ramp: Vec<u8> = (0..=255).collect();
    let tile = ImageBuilder::new(9, 7).tiles(16, 16).compression(Compression::Lzw);
    let imagej = described("ImageJ=1\nimages=2\nslices=2\nspacing=2\n");
    let mut jpeg = Vec::new();
    let encoder = jpeg_encoder::Encoder::new(&mut jpeg, 90);
    encoder.encode(&ramp.repeat(3), 16, 16, jpeg_encoder::ColorType::Rgb).unwrap();
    vec![
        written("a.npy", &[5, 7]),
        written("a.png", &[3, 5, 7]),
        written("a.pgm", &[5, 7]),
        ("complex.tif", encode("a.tif", &Raster::new(noise(&[3, 2], Dtype::Complex64))).unwrap()),
        ("complex-tiles.tif", crate::complex::integer_tiles(ByteOrder::BigEndian, Predictor::None)),
        written("stack.tif", &[2, 5, 7]),
        ("tiled.tif", tiff(vec![(tile, &ramp)])),
        ("imagej.tif", tiff(vec![(imagej, &[1, 2]), (ImageBuilder::new(2, 1), &[3, 4])])),
        ("a.jpg", jpeg),
    ]
}

#[test]
fn a_truncated_file_never_reads_as_part_of_an_image() {
    for (name, file) in specimens() {
        let whole = decode(name, &file).unwrap();
        for length in 0..file.len() {
            match decode(name, &file[..length]) {
                Ok(raster) => assert_eq!(raster, whole, "{name} cut to {length} of {}", file.len()),
                refusal => assert_refused(refusal, name),
            }
        }
    }
}

#[test]
fn a_corrupt_file_never_panics() {
    let mut random = fastrand::Rng::with_seed(2);
    for (name, file) in specimens() {
        for _ in 0..500 {
            let mut corrupt = file.clone();
            for _ in 0..random.usize(1..4) {
                corrupt[random.usize(..file.len())] = random.u8(..);
            }
            match decode(name, &corrupt) {
                Ok(raster) => drop(encode("again.tif", &raster).unwrap()),
                refusal => assert_refused(refusal, name),
            }
        }
    }
}

#[test]
fn a_misnamed_file_is_refused() {
    for (name, file) in specimens() {
        for other in
            ["npy", "tif", "png", "jpg", "pgm"].into_iter().filter(|other| !name.ends_with(other))
        {
            assert_refused(decode(&format!("b.{other}"), &file), "check the extension");
        }
    }
}

#[test]
fn what_is_not_a_readable_file_is_refused() {
    let (folder, path) = scratch("two\nlines.npy");
    assert_refused(read(path), "no such file");
    assert_refused(read(folder.path()), "folder");
    assert_refused(decode("a.tif", b""), "empty");
    assert_refused(decode("a.bmp", b"BM"), "use .npy");
}
