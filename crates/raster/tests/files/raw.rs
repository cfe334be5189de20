use std::fs;

use ndarray::{Array2, Array3, array};
use pellicle_raster::num_complex::c32;
use pellicle_raster::{
    Dtype, Error, Metadata, Raster, RawOptions, Samples, check_output, read, read_with, write,
    write_with,
};

use crate::{assert_refused, encode, noise, round_trip, scratch};

pub fn floats(values: impl IntoIterator<Item = u8>) -> Vec<u8> {
    values.into_iter().flat_map(|value| f32::from(value).to_le_bytes()).collect()
}

pub fn options(width: usize, rows: Option<usize>, big_endian: bool) -> RawOptions {
    let mut options = RawOptions::default();
    (options.width, options.rows, options.big_endian) = (Some(width), rows, big_endian);
    options
}

/// A value for each of 40 rows of 50 pixels: a smooth surface with a little noise.
pub fn surface() -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(5);
    let value =
        |at: usize| 2.0 + (at / 50) as f32 * 0.11 + (at % 50) as f32 * 0.07 + 0.1 * random.f32();
    (0..2000).map(value).collect()
}

pub fn in_order(values: &[f32], big_endian: bool) -> Vec<u8> {
    values
        .iter()
        .flat_map(|one| if big_endian { one.to_be_bytes() } else { one.to_le_bytes() })
        .collect()
}

pub fn image(values: &[f32], width: usize) -> Samples<'static> {
    Array2::from_shape_vec((values.len() / width, width), values.to_vec()).unwrap().into()
}

fn bare(name: &str, bytes: &[u8], options: RawOptions) -> Result<Raster<'static>, Error> {
    let (_folder, path) = scratch(name);
    fs::write(&path, bytes).unwrap();
    read_with(path, &options)
}

#[test]
fn the_extension_gives_the_type() {
    let check = |names: &[&str], bytes: &[u8], expected: Samples<'static>| {
        for name in names {
            assert_eq!(bare(name, bytes, options(2, None, false)).unwrap().samples, expected);
        }
    };
    let real = ["a.f32", "a.FLT", "a.phs", "a.coh", "a.cc"];
    check(&real, &floats(0..4), array![[0_f32, 1.0], [2.0, 3.0]].into());
    let complex = ["a.int", "a.c64", "a.SLC", "a.diff"];
    check(&complex, &floats(0..4), array![[c32(0_u8, 1), c32(2_u8, 3)]].into());
    check(&["a.i8", "a.pha"], &[64, 128], array![[64_i8, -128]].into());
    check(&["a.u8", "a.msk"], &[64, 128], array![[64_u8, 128]].into());
}

#[test]
fn big_endian_swaps_each_part() {
    let bytes = [1_f32.to_be_bytes(), 2_f32.to_be_bytes()].concat();
    let raster = bare("a.int", &bytes, options(1, None, true)).unwrap();
    assert_eq!(raster.samples, array![[c32(1_u8, 2)]].into());

    let (_folder, path) = scratch("a.int");
    write_with(&path, &raster, &options(9, None, true)).unwrap();
    assert_eq!(fs::read(&path).unwrap(), bytes);
    assert_eq!(read(path).unwrap(), raster);
}

#[test]
fn the_rows_or_else_the_extension_tell_two_bands_from_one() {
    for (name, rows, shape) in [
        ("a.unw", None, &[2, 2, 2][..]),
        ("a.cor", None, &[2, 2, 2]),
        ("a.cc", None, &[4, 2]),
        ("a.f32", Some(2), &[2, 2, 2]),
        ("a.cor", Some(4), &[4, 2]),
        ("a.cor", Some(3), &[4, 2]),
        ("a.cor", Some(usize::MAX), &[4, 2]),
        ("a.int", Some(2), &[2, 2]),
    ] {
        let raster = bare(name, &floats(0..8), options(2, rows, false)).unwrap();
        assert_eq!(raster.samples.shape(), shape, "{name} {rows:?}");
        assert_eq!(raster.metadata.has_amplitude_band(), shape.len() == 3);
    }
    let pair = bare("a.unw", &floats(0..8), options(2, None, false)).unwrap();
    assert_eq!(pair.samples, array![[[0_f32, 1.0], [4.0, 5.0]], [[2.0, 3.0], [6.0, 7.0]]].into());
    assert_eq!(encode("b.cor", &pair).unwrap(), floats(0..8));
    assert_eq!(pair.metadata.for_one_band(), Metadata::default());
}

#[test]
fn a_missing_or_wrong_width_is_explained() {
    let wrong = |name, bytes: &[u8], width| bare(name, bytes, options(width, None, false));
    assert_refused(bare("a.f32", &floats(0..35), RawOptions::default()), "`width`");
    assert_refused(wrong("a.f32", &floats(0..35), 0), "`width`");
    assert_refused(wrong("a.f32", &floats(0..35), 6), "140 bytes are not whole rows of 6 float32");
    assert_refused(wrong("a.f32", &floats(0..35), usize::MAX), "5, 7 would fit");
    assert_refused(wrong("a.slc", &floats(0..35), 7), "`raw_type = cint16`");
    assert_refused(wrong("a.int", &[0; 9], 1), "check the extension");
    assert_refused(wrong("a.dat", &[0; 8], 1), "ENVI .hdr");
}

#[test]
fn samples_that_contradict_the_guess_are_refused() {
    let values = || (0..400).map(|at| if at < 300 { 1e30 } else { (at as f32).sin() });
    let little = Vec::from_iter(values().flat_map(f32::to_le_bytes));
    let big = Vec::from_iter(values().flat_map(f32::to_be_bytes));
    for name in ["a.f32", "a.diff"] {
        assert_refused(bare(name, &big, options(10, None, false)), "give `big_endian`");
        assert_refused(bare(name, &little, options(10, None, true)), "leave out `big_endian`");
        let right = bare(name, &little, options(10, None, false)).unwrap();
        assert_eq!(bare(name, &big, options(10, None, true)).unwrap(), right);
    }
}

#[test]
fn swapped_bytes_are_found_in_every_type_that_shows_them() {
    let mut random = fastrand::Rng::with_seed(2);
    let speckle: Vec<i16> = (0..2000).map(|_| random.i16(-300..300)).collect();
    let mut sparse = vec![0.0; 2_000_000];
    sparse[700_000..702_000].copy_from_slice(&surface());
    let ones: Vec<f32> = (0..2000).map(|at| f32::from(at % 7 > 0)).collect();
    let swapped = |bytes: fn(f32) -> Vec<u8>| surface().into_iter().flat_map(bytes).collect();
    let cases: [(&str, Vec<u8>); 8] = [
        ("float64", swapped(|value| f64::from(value).to_be_bytes().into())),
        ("complex128", swapped(|value| (f64::from(value) / 3.0).to_be_bytes().into())),
        ("int16", swapped(|value| ((value * 100.0) as i16).to_be_bytes().into())),
        ("uint32", swapped(|value| ((value * 100.0) as u32).to_be_bytes().into())),
        ("int64", swapped(|value| ((value * -100.0) as i64).to_be_bytes().into())),
        ("cint16", speckle.iter().flat_map(|part| part.to_be_bytes()).collect()),
        ("float32", in_order(&sparse, true)),
        ("float32", in_order(&ones, true)),
    ];
    for (name, bytes) in cases {
        let read = |big_endian| {
            bare("a.dat", &bytes, options(50, None, big_endian).with_type(name).unwrap())
        };
        assert_refused(read(false), "give `big_endian`");
        read(true).unwrap();
    }
}

#[test]
fn unusual_values_are_not_taken_for_swapped_ones() {
    let mut random = fastrand::Rng::with_seed(2);
    let scaled =
        |by: f32| in_order(&surface().iter().map(|value| value * by).collect::<Vec<_>>(), false);
    let stretched =
        surface().into_iter().flat_map(|value| (256 * (value * 20.0) as u16).to_le_bytes());
    for (name, bytes) in [
        ("float32", scaled(1e-14)),
        ("float32", scaled(1e14)),
        ("float32", in_order(&[f32::NAN; 100], false)),
        ("float32", in_order(&[f32::MIN; 100], false)),
        ("uint16", stretched.collect()),
        ("uint16", (0..4000).map(|_| random.u8(..)).collect()),
    ] {
        bare("a.dat", &bytes, options(50, None, false).with_type(name).unwrap()).unwrap();
    }
    bare("a.slc", &scaled(1e-14), options(50, None, false)).unwrap();
}

#[test]
fn the_lines_tell_gamma_s_one_band_from_two() {
    let mut random = fastrand::Rng::with_seed(4);
    let noise: Vec<f32> = (0..2000).map(|_| random.f32()).collect();
    let negative: Vec<f32> = surface().iter().map(|value| 5.0 - value).collect();
    for big_endian in [false, true] {
        for values in [surface(), negative.clone(), noise.clone()] {
            let read = |bytes: &[f32]| {
                bare("a.unw", &in_order(bytes, big_endian), options(50, None, big_endian))
            };
            assert_eq!(read(&values).unwrap().samples, image(&values, 50));
            assert_eq!(read(&values[50..]).unwrap().samples.shape(), [39, 50]);
            // None, as ROI_PAC may leave it; a constant; and speckle.
            for [least, spread] in [[0.0, 0.0], [1.0, 0.0], [5.0, 300.0]] {
                let mut lines = Vec::new();
                for line in values.chunks(50) {
                    lines.extend((0..50).map(|_| least + spread * random.f32()));
                    lines.extend(line);
                }
                assert!(read(&lines).unwrap().metadata.has_amplitude_band(), "{least} {spread}");
            }
        }
    }
}

#[test]
fn any_file_can_be_given_a_type() {
    let typed = |name| options(2, None, true).with_type(name).unwrap();
    let bytes = [1, -2, 3, 4].map(i16::to_be_bytes).concat();
    assert_eq!(
        bare("a", &bytes, typed("int16")).unwrap().samples,
        array![[1_i16, -2], [3, 4]].into()
    );
    let expected = array![[c32(1_i8, -2), c32(3_i8, 4)]];
    assert_eq!(bare("a.slc", &bytes, typed("SCOMPLEX")).unwrap().samples, expected.into());
    assert_refused(RawOptions::default().with_type("int24"), "cint16");

    let mut random = fastrand::Rng::with_seed(2);
    let speckle: Vec<u8> = (0..4000).flat_map(|_| random.i16(-300..300).to_be_bytes()).collect();
    for big_endian in [false, true] {
        assert_refused(
            bare("a.slc", &speckle, options(50, None, big_endian)),
            "`raw_type = cint16`",
        );
    }
}

#[test]
fn a_layer_has_a_type_and_an_order_of_its_own() {
    let of_image = options(9, None, false).with_type("cint16").unwrap();
    let layer = of_image.for_layer((40, 50));
    assert_eq!(bare("a.cc", &[200; 2000], layer).unwrap().samples.dtype(), Dtype::U8);
    for values in [surface(), vec![0.7; 2000], vec![1.0; 2000]] {
        for (name, big_endian) in [("a.cc", false), ("a.cc", true), ("a.msk", true)] {
            let raster = bare(name, &in_order(&values, big_endian), layer).unwrap();
            assert_eq!(raster.samples, image(&values, 50));
        }
    }
    assert_refused(bare("a.dem", &[0; 4000], layer), "`layer_type`");
    let layer = of_image.with_layer_type("int16").unwrap().for_layer((40, 50));
    assert_eq!(bare("a.dem", &[0; 4000], layer).unwrap().samples.dtype(), Dtype::I16);
    assert_eq!(bare("a.msk", &[0; 2000], layer).unwrap().samples.dtype(), Dtype::U8);
}

#[test]
fn gamma_s_unw_is_written_with_one_band() {
    let (_folder, path) = scratch("a.unw");
    write_with(&path, &Raster::new(image(&surface(), 50)), &options(50, None, true)).unwrap();
    assert_eq!(fs::read(&path).unwrap(), in_order(&surface(), true));
    assert_eq!(read(path).unwrap().samples, image(&surface(), 50));
}

#[test]
fn an_output_does_not_take_another_file_s_header() {
    let (_folder, path) = scratch("a.unw");
    let raster = Raster::new(array![[1_f32, 2.0]]);
    write(&path, &raster).unwrap();
    write(path.with_added_extension("tif"), &raster).unwrap();
    fs::remove_file(&path).unwrap();
    write(&path, &raster).unwrap();

    fs::rename(&path, path.with_added_extension("img")).unwrap();
    assert_refused(write(&path, &raster), "a.unw.img");
    assert_eq!(read(path.with_added_extension("img")).unwrap().samples.shape(), [2, 1, 2]);
}

#[test]
fn a_file_over_the_limit_is_refused_before_it_is_read() {
    let (_folder, path) = scratch("a.i8");
    fs::File::create(&path).unwrap().set_len(5 << 30).unwrap();
    assert_refused(read_with(path, &options(1 << 30, None, false)), "limit of 4 GiB");
}

#[test]
fn output_reads_back_with_no_options() {
    for (name, shape, dtype) in [
        ("a.f32", &[3, 5][..], Dtype::F32),
        ("a.F32", &[3, 4, 5], Dtype::F32),
        ("a.unw", &[2, 3, 5], Dtype::F32),
        ("a.c64", &[3, 5], Dtype::Complex64),
        ("a.msk", &[3, 5], Dtype::U8),
        ("a.img", &[2, 3, 5], Dtype::I32),
        ("a.int.geo", &[3, 5], Dtype::Complex64),
        ("a.unw.conncomp", &[3, 5], Dtype::U8),
    ] {
        for big_endian in [false, true] {
            let (_folder, path) = scratch(name);
            let raster = Raster::new(noise(shape, dtype));
            write_with(&path, &raster, &options(1, None, big_endian)).unwrap();
            let back = read(path).unwrap();
            assert_eq!(back.samples, raster.samples);
            assert_eq!(back.metadata.has_amplitude_band(), name == "a.unw");
        }
    }
}

#[test]
fn one_plane_gets_an_amplitude_band() {
    let expected = [1.0, 0.0, 2.5, f32::NAN].map(f32::to_le_bytes).concat();
    assert_eq!(encode("a.unw", &Raster::new(array![[2.5, f32::NAN]])).unwrap(), expected);
}

#[test]
fn labels_are_bytes_and_those_past_255_become_0() {
    for name in ["a.unw.conncomp", "a_snap_connect.byt"] {
        let labels = Raster::new(array![[0_i64, 1, 255, 256, 257, 70_000]]);
        assert_eq!(encode(name, &labels).unwrap(), [0, 1, 255, 0, 0, 0]);
    }
}

#[test]
fn what_a_raw_file_cannot_hold_leaves_nothing_behind() {
    for (name, samples, words) in [
        ("a.u8", Samples::from(array![[256_u16]]), "256, only 0 to 255"),
        ("a.conncomp", array![[-1_i8]].into(), "-1"),
        ("a.msk", array![[0.5]].into(), "float64"),
        ("a.f32", array![[1e39]].into(), "1e39"),
        ("a.f32", array![[c32(1_u8, 2)]].into(), "complex64"),
        ("a.int", array![[1_f32]].into(), "float32"),
        ("a.unw", Array3::<f32>::zeros((3, 2, 2)).into(), "[3, 2, 2]"),
        ("a.pha", array![[1_f32]].into(), ".conncomp"),
    ] {
        let (folder, path) = scratch(name);
        assert_refused(write(path, &Raster::new(samples)), words);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
    let (folder, path) = scratch("a.f32");
    check_output(&path).unwrap();
    fs::create_dir(folder.path().join("a.f32.hdr")).unwrap();
    assert_refused(check_output(path), "a.f32.hdr");
}

#[test]
fn nodata_is_written_where_the_type_holds_it() {
    let marked = |dtype, value| {
        Raster::new(noise(&[2, 2], dtype)).with_metadata(Metadata::default().with_nodata(value))
    };
    let raw = |name, raster| {
        let (_folder, path) = scratch(name);
        write(&path, &raster).unwrap();
        read(path).unwrap().metadata.nodata()
    };
    assert!(round_trip("a.tif", &marked(Dtype::F32, f64::NAN)).metadata.nodata().unwrap().is_nan());
    assert!(raw("a.f32", marked(Dtype::F32, f64::NAN)).unwrap().is_nan());
    assert_eq!(raw("a.unw", marked(Dtype::F32, -9999.0)), Some(-9999.0));
    assert_eq!(raw("a.u8", marked(Dtype::U8, f64::NAN)), None);
}

#[test]
fn one_band_has_no_alpha() {
    let metadata = round_trip("a.png", &Raster::new(noise(&[4, 2, 2], Dtype::U8))).metadata;
    assert!(metadata.has_alpha());
    assert!(!metadata.for_one_band().has_alpha() && !metadata.for_one_band().is_colour());
}
