use std::fs::File;
use std::path::Path;

use ndarray::{Array3, ArrayD, Axis, IxDyn, ShapeBuilder, s};
use ndarray_npy::write_npy;
use pellicle_raster::{
    Dtype, Header, Metadata, Raster, RawOptions, Sink, Source, Window, read, write, write_with,
};
use tiff_reader::PhotometricInterpretation;
use tiff_reader::constants::{Compression, PlanarConfiguration, Predictor};
use tiff_writer::{ImageBuilder, TiffWriter, WriteOptions};

use crate::{noise, scratch};

fn as_planes(raster: &Raster) -> Array3<f32> {
    let (planes, &[rows, columns]) = raster.samples.shape().split_last_chunk().unwrap();
    let values = ArrayD::<f32>::try_from(raster.samples.convert(Dtype::F32).unwrap()).unwrap();
    values.into_shape_with_order((planes.iter().product(), rows, columns)).unwrap()
}

fn assert_reads_as_whole(path: &Path) {
    let (whole, file) = (read(path).unwrap(), Source::open(path, &RawOptions::default()).unwrap());
    assert_eq!((file.shape(), file.metadata()), (whole.samples.shape(), &whole.metadata));
    let all = as_planes(&whole);
    let (last, rows, columns) = (all.dim().0 - 1, all.dim().1, all.dim().2);
    for planes in [Vec::from_iter(0..=last), vec![last, 0], vec![1]] {
        for (rows, columns) in [
            (0..rows, 0..columns),
            (3..9, 0..columns),
            (2..rows, 4..7),
            (5..6, 1..2),
            (1..rows, columns / 2..columns),
        ] {
            let expected =
                all.select(Axis(0), &planes).slice_move(s![.., rows.clone(), columns.clone()]);
            let found = file.stored(&Window { planes: &planes, rows, columns }).unwrap();
            assert_eq!(as_planes(&Raster::new(found)), expected, "{path:?}");
        }
    }
}

fn colour() -> Metadata {
    let (_folder, path) = scratch("a.png");
    write(&path, &Raster::new(noise(&[3, 2, 2], Dtype::U8))).unwrap();
    read(&path).unwrap().metadata
}

/// Pairs of a name and a raster: stacks, and colour with its bands pixel by pixel.
fn rasters() -> Vec<(&'static str, Raster<'static>)> {
    let plain = |shape: &[usize]| Raster::new(noise(shape, Dtype::I16));
    let mut all = vec![("a.tif", plain(&[2, 3, 13, 11]).with_metadata(colour()))];
    all.extend(["a.npy", "a.tif"].map(|name| (name, plain(&[2, 3, 13, 11]))));
    all.extend(
        ["a.npy", "a.tif", "a.f32"].map(|name| (name, plain(&[3, 13, 11]).with_metadata(colour()))),
    );
    all
}

fn big_endian() -> RawOptions {
    let mut options = RawOptions::default();
    options.big_endian = true;
    options
}

#[test]
fn any_window_is_that_of_the_whole_file() {
    for (name, raster) in rasters() {
        let (_folder, path) = scratch(name);
        write_with(&path, &raster, &big_endian()).unwrap();
        assert_reads_as_whole(&path);
    }
    for shape in [&[2, 3, 13, 11][..], &[13, 11, 3]] {
        let (_folder, path) = scratch("fortran.npy");
        let count = shape.iter().product::<usize>() as u16;
        write_npy(&path, &ArrayD::from_shape_vec(IxDyn(shape).f(), (0..count).collect()).unwrap())
            .unwrap();
        assert_reads_as_whole(&path);
    }
}

#[test]
fn a_draft_becomes_the_file_that_is_written_whole() {
    for (name, raster) in rasters() {
        let ((_folder, path), (_other, whole)) = (scratch(name), scratch(name));
        let floats =
            Raster::new(raster.samples.convert(Dtype::F32).unwrap()).with_metadata(raster.metadata);
        write_with(&whole, &floats, &big_endian()).unwrap();
        let (draft, values) = (path.with_extension("draft"), as_planes(&floats));
        let (shape, metadata) = (floats.samples.shape(), &floats.metadata);
        let header = Header { shape, dtype: Dtype::F32, metadata, tiled: false };
        let sink = Sink::in_draft(&path, &draft, header, &big_endian()).unwrap();
        let planes = Vec::from_iter(0..values.dim().0);
        for (rows, columns) in [(6..13, 4..11), (0..6, 0..11), (6..13, 0..4)] {
            // As a job that is resumed does.
            sink.prepare().unwrap();
            let (part, window) = (
                values.slice(s![.., rows.clone(), columns.clone()]),
                Window { planes: &planes, rows, columns },
            );
            sink.write(&window, &part.into()).unwrap();
            assert_eq!(sink.read_back::<f32>(&window).unwrap(), part);
        }
        assert!(!path.exists());
        sink.stage().unwrap().commit().unwrap();
        assert!(
            std::fs::read(&path).unwrap() == std::fs::read(&whole).unwrap() && !draft.exists(),
            "{name}"
        );
    }
}

#[test]
fn small_windows_of_tiles_and_compressed_strips_read_as_the_whole_does() {
    let mut random = fastrand::Rng::with_seed(9);
    let codings = [
        (Compression::None, Predictor::None),
        (Compression::Deflate, Predictor::Horizontal),
        (Compression::Lzw, Predictor::None),
    ];
    for (compression, predictor) in codings {
        for planar in [PlanarConfiguration::Chunky, PlanarConfiguration::Planar] {
            let page = ImageBuilder::new(37, 21).sample_type::<u16>().samples_per_pixel(3);
            let page =
                page.photometric(PhotometricInterpretation::Rgb).planar_configuration(planar);
            let page = page.compression(compression).predictor(predictor);
            for page in [page.clone().tiles(16, 16), page.strips(4)] {
                let (_folder, path) = scratch("a.tif");
                let mut writer =
                    TiffWriter::new(File::create(&path).unwrap(), WriteOptions::auto()).unwrap();
                let handle = writer.add_image(page.clone()).unwrap();
                for block in 0..page.checked_block_count().unwrap() {
                    let count = page.checked_block_sample_count(block).unwrap();
                    match block {
                        1 => writer.write_block_sparse(&handle, block),
                        _ => writer.write_block(
                            &handle,
                            block,
                            &Vec::from_iter((0..count).map(|_| random.u16(..))),
                        ),
                    }
                    .unwrap();
                }
                writer.finish().unwrap();
                assert_reads_as_whole(&path);
            }
        }
    }
}
