use ndarray::{Array2, Axis, ShapeBuilder};
use ndarray_npy::write_npy;
use pellicle_raster::{Dtype, Raster, RawOptions, Rows, Samples, read, with_samples, write};

use crate::{DTYPES, assert_refused, noise, scratch};

fn assert_reads_as_whole(path: &std::path::Path) {
    let (whole, mut rows) =
        (read(path).unwrap(), Rows::open(path, &RawOptions::default()).unwrap().unwrap());
    assert_eq!((rows.shape(), rows.dtype()), ((37, 11), whole.samples.dtype()));
    for window in [0..37, 5..6, 3..20, 4..9, 36..37] {
        let expected: Samples = with_samples!(&whole.samples, all => all.slice_axis(Axis(0), window.clone().into()).to_owned().into());
        assert_eq!(rows.read(window).unwrap(), expected, "{path:?}");
    }
}

#[test]
fn any_rows_are_those_of_the_whole_file() {
    let files = DTYPES.into_iter().flat_map(|dtype| [("a.npy", dtype), ("a.tif", dtype)]);
    for (name, dtype) in files.chain([("a.int", Dtype::Complex64), ("a.f32", Dtype::F32)]) {
        let (_folder, path) = scratch(name);
        write(&path, &Raster::new(noise(&[37, 11], dtype))).unwrap();
        assert_reads_as_whole(&path);
    }
}

#[test]
fn fortran_order_and_compressed_tiles() {
    let values = Array2::from_shape_fn((37, 11).f(), |(i, j)| (100 * i + j) as u16);
    let (_folder, path) = scratch("a.npy");
    write_npy(&path, &values).unwrap();
    assert_reads_as_whole(&path);

    let path = path.with_extension("tif");
    let mut writer =
        tiff_writer::TiffWriter::new(std::fs::File::create(&path).unwrap(), Default::default())
            .unwrap();
    let builder = tiff_writer::ImageBuilder::new(11, 37).sample_type::<u16>().tiles(16, 16);
    let image =
        writer.add_image(builder.compression(tiff_reader::constants::Compression::Lzw)).unwrap();
    for tile in 0..3 {
        let samples = Vec::from_iter((0..256).map(|at| 256 * tile + at));
        writer.write_block::<u16>(&image, tile.into(), &samples).unwrap();
    }
    writer.finish().unwrap();
    assert_reads_as_whole(&path);
}

#[test]
fn stacks_are_left_to_be_read_whole_and_short_files_are_refused() {
    for name in ["a.npy", "a.tif"] {
        let (_folder, path) = scratch(name);
        let open = || Rows::open(&path, &RawOptions::default()).map(|rows| rows.is_some());
        write(&path, &Raster::new(noise(&[2, 37, 11], Dtype::F32))).unwrap();
        assert!(!open().unwrap());
        write(&path, &Raster::new(noise(&[37, 11], Dtype::F32))).unwrap();
        std::fs::write(&path, &std::fs::read(&path).unwrap()[..900]).unwrap();
        assert_refused(open(), "again");
    }
}
