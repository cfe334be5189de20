//! Values and validity, as every job gets them.

use ndarray::{Array3, array, s};
use num_complex::Complex32;
use pellicle_raster::{
    Dtype, Header, Metadata, Raster, RawOptions, Samples, Sink, Source, Window, read, write,
};

use crate::{DTYPES, noise, scratch};

fn missing(source: &Source) -> Vec<bool> {
    let planes: Vec<usize> = (0..source.planes()).collect();
    let values = source.values::<Complex32>(&Window::whole(&planes, source.size())).unwrap();
    values.iter().map(|value| value.is_nan()).collect()
}

fn with_nodata(samples: impl Into<Samples<'static>>, nodata: f64) -> Source<'static> {
    Source::new(Raster::new(samples).with_metadata(Metadata::default().with_nodata(nodata)))
        .unwrap()
}

#[test]
fn a_file_and_an_array_of_any_type_give_the_same_values() {
    let bytes: ndarray::ArrayD<u8> = noise(&[3, 9, 7], Dtype::U8).try_into().unwrap();
    let nodata = bytes[[2, 3, 4]];
    let window = Window { planes: &[2, 0], rows: 2..8, columns: 3..6 };
    let expected =
        bytes.slice(s![..;-2, 2..8, 3..6]).mapv(|byte| (byte != nodata).then_some(f32::from(byte)));
    for dtype in DTYPES {
        let raster = Raster::new(noise(&[3, 9, 7], dtype))
            .with_metadata(Metadata::default().with_nodata(nodata.into()));
        let (_folder, path) = scratch("a.tif");
        write(&path, &raster).unwrap();
        for source in
            [Source::open(&path, &RawOptions::default()).unwrap(), Source::lent(&raster).unwrap()]
        {
            let values = source.values::<Complex32>(&window).unwrap();
            assert_eq!(
                values.mapv(|value| (!value.is_nan()).then_some(value.re)),
                expected,
                "{dtype}"
            );
            assert_eq!(source.values::<f64>(&window).is_err(), dtype.is_complex());
        }
    }
}

#[test]
fn nodata_that_was_rounded_still_marks_its_samples_and_no_others() {
    for nodata in [-3.40282e38, -3.4e38, -3.403e38, f32::MIN.into()] {
        assert_eq!(
            missing(&with_nodata(array![[f32::MIN, -1e30, f32::MAX]], nodata)),
            [true, false, false]
        );
    }
    assert_eq!(missing(&with_nodata(array![[f64::MIN, 0.0]], -1.79769e308)), [true, false]);
    assert_eq!(missing(&with_nodata(array![[9.969_21e36_f32, 1.0]], 9.97e36)), [true, false]);
    assert_eq!(
        missing(&with_nodata(array![[f64::from(-9999.9_f32), -9999.8]], -9999.9)),
        [true, false]
    );
    assert_eq!(missing(&with_nodata(array![[0_f32, 1e-30]], 0.0)), [true, false]);
    assert_eq!(
        missing(&with_nodata(array![[i32::MIN, i32::MIN + 1]], i32::MIN.into())),
        [true, false]
    );
    assert_eq!(missing(&with_nodata(array![[Complex32::ZERO, Complex32::I]], 0.0)), [true, false]);
}

#[test]
fn alpha_masks_the_colours_of_a_picture_but_not_the_planes_of_an_array() {
    let mut planes = Array3::<u8>::from_elem((4, 5, 5), 9);
    planes[[3, 0, 1]] = 0;
    let (_folder, path) = scratch("a.png");
    write(&path, &Raster::new(planes)).unwrap();
    let picture = read(&path).unwrap();
    let at = |source: Source| {
        missing(&source)
            .iter()
            .enumerate()
            .filter(|(_, is)| **is)
            .map(|(at, _)| at)
            .collect::<Vec<_>>()
    };
    assert_eq!(at(Source::lent(&picture).unwrap()), [1, 26, 51]);
    assert_eq!(at(Source::lent(&picture).unwrap().band("2").unwrap()), [1]);
    write(path.with_extension("npy"), &picture).unwrap();
    assert_eq!(
        at(Source::open(&path.with_extension("npy"), &RawOptions::default()).unwrap()),
        [0; 0]
    );
}

#[test]
fn an_array_that_needs_no_change_is_lent() {
    let source = Source::new(Raster::new(noise(&[2, 9, 7], Dtype::F32))).unwrap();
    assert!(
        source
            .values::<f32>(&Window { planes: &[1], rows: 2..5, columns: 0..7 })
            .unwrap()
            .is_view()
    );
}

#[test]
fn tiles_are_written_in_any_order() {
    let samples: ndarray::ArrayD<u16> = noise(&[2, 300, 600], Dtype::U16).try_into().unwrap();
    let metadata = Metadata::default().for_bands(&["a".into(), "b".into()]);
    let header =
        Header { shape: samples.shape(), dtype: Dtype::U16, metadata: &metadata, tiled: true };
    let (_folder, path) = scratch("a.tif");
    let sink = Sink::create(&path, header, &RawOptions::default()).unwrap();
    for (rows, columns) in [(256..300, 0..600), (0..256, 256..600), (0..256, 0..256)] {
        let part = samples.slice(s![.., rows.clone(), columns.clone()]);
        sink.write(&Window { planes: &[0, 1], rows, columns }, &part.into()).unwrap();
    }
    assert!(!path.exists());
    sink.stage().unwrap().commit().unwrap();
    assert_eq!(read(&path).unwrap().samples, samples.into());
}
