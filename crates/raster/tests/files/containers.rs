//! HDF5, netCDF and GMT's grids. `tests/interop/test_containers.py` has files that the C libraries write.

use std::path::{Path, PathBuf};

use hdf5_writer::{
    AttributeBuilder, ByteOrder, CompoundField, DatasetBuilder, Datatype, FILTER_DEFLATE,
    FILTER_SHUFFLE, FilterDescription, Hdf5Builder, WriteOptions,
};
use ndarray::{Array3, array, s};
use netcdf_writer::{NcAttrValue, NcFileBuilder, NcWriteOptions};
use pellicle_raster::num_complex::Complex32;
use pellicle_raster::{
    Dtype, Header, Metadata, Raster, RawOptions, Sink, Source, Window, read, write,
};

use crate::{DTYPES, assert_refused, decode, encode, noise, round_trip, scratch};

fn hdf5(datasets: impl IntoIterator<Item = DatasetBuilder>) -> Vec<u8> {
    let file = datasets.into_iter().fold(Hdf5Builder::new(), Hdf5Builder::dataset);
    file.into_plan().unwrap().encode(WriteOptions::default()).unwrap()
}

fn inside(file: &Path, part: &str) -> PathBuf {
    format!("{}:{part}", file.display()).into()
}

/// Classic netCDF of 3 x 2 packed values, whose latitude rises.
fn packed_grid() -> Vec<u8> {
    let mut file = NcFileBuilder::new();
    let axes =
        [("lat", vec![10.5, 11.5, 12.5]), ("lon", vec![20.25, 20.75])].map(|(name, centres)| {
            let axis = file.add_dimension(name, centres.len() as u64).unwrap();
            let variable = file.add_variable::<f64>(name, &[axis]).unwrap();
            file.add_variable_attribute(variable, "units", NcAttrValue::Chars("degrees".into()))
                .unwrap();
            file.write_variable(variable, &centres).unwrap();
            axis
        });
    let z = file.add_variable::<i16>("z", &axes).unwrap();
    file.set_variable_fill_value(z, -32768_i16).unwrap();
    file.add_variable_attribute(z, "missing_value", NcAttrValue::Shorts(vec![-1])).unwrap();
    file.add_variable_attribute(z, "scale_factor", NcAttrValue::Doubles(vec![0.5])).unwrap();
    file.add_variable_attribute(z, "add_offset", NcAttrValue::Floats(vec![100.0])).unwrap();
    file.write_variable(z, &[2_i16, 4, -32768, 8, 10, -1]).unwrap();
    file.to_vec(NcWriteOptions::classic()).unwrap().1
}

#[test]
fn every_type_and_shape_comes_back() {
    for (name, dtype) in
        ["a.h5", "a.nc", "a.grd"].into_iter().flat_map(|name| DTYPES.map(|dtype| (name, dtype)))
    {
        for shape in [&[5, 7][..], &[2, 3, 4, 5]] {
            let raster = Raster::new(noise(shape, dtype));
            if name == "a.grd" && dtype.is_complex() {
                assert_refused(encode(name, &raster), "cannot hold complex");
                continue;
            }
            let back = round_trip(name, &raster);
            assert!(back.samples.dtype() == dtype || name == "a.grd");
            assert_eq!(back.samples.convert(dtype).unwrap(), raster.samples, "{name} {dtype}");
            assert_eq!((back.metadata.transform(), back.metadata.nodata()), (None, None));
        }
    }
}

#[test]
fn a_grid_is_north_up_and_unpacked_and_stays_in_place() {
    let grid = decode("a.grd", &packed_grid()).unwrap();
    assert_eq!(grid.metadata.transform(), Some([[20.0, 0.5, 0.0], [13.0, 0.0, -1.0]]));
    let values = |raster: &Raster| {
        let values = Source::lent(raster)
            .unwrap()
            .values::<f32>(&Window::whole(&[0], (3, 2)))
            .unwrap()
            .to_owned();
        values.mapv(|value| if value.is_nan() { 0.0 } else { value })
    };
    assert_eq!(values(&grid), array![[[105.0, 0.0], [0.0, 104.0], [101.0, 102.0]]]);
    for name in ["b.grd", "b.nc", "b.h5", "b.tif"] {
        let back = round_trip(name, &grid);
        assert_eq!(back.samples, grid.samples, "{name}");
        assert_eq!(back.metadata.transform(), grid.metadata.transform(), "{name}");
        assert_eq!(
            (back.metadata.scaling(0), back.metadata.nodata()),
            (Some([0.5, 100.0]), Some(-1.0))
        );
        assert!(!back.metadata.is_in_another_system(&grid.metadata));
    }
}

#[test]
fn windows_of_compressed_chunks_equal_the_array() {
    let stack = Array3::from_shape_fn((5, 19, 23), |(k, i, j)| (k * 10_000 + i * 100 + j) as i32);
    let filter = |id, value| FilterDescription { id, name: None, client_data: vec![value] };
    let dataset = DatasetBuilder::typed_data("a/b", [5, 19, 23], stack.as_slice().unwrap())
        .unwrap()
        .chunked([2, 8, 6])
        .filter(filter(FILTER_SHUFFLE, 4))
        .filter(filter(FILTER_DEFLATE, 3));
    let (_folder, path) = scratch("a.h5");
    std::fs::write(&path, hdf5([dataset])).unwrap();
    let source = Source::open(&path, &RawOptions::default()).unwrap();
    let window = Window { planes: &[1, 2, 4], rows: 7..18, columns: 5..7 };
    let part = stack.select(ndarray::Axis(0), window.planes).slice_move(s![.., 7..18, 5..7]);
    assert_eq!(source.stored(&window).unwrap(), part.into());
    for part in ["4", "/a/b:4", "a/b:4"] {
        assert_eq!(read(inside(&path, part)).unwrap().samples, stack.slice(s![3, .., ..]).into());
    }
}

#[test]
fn complex_compounds_are_read_by_the_names_of_their_parts() {
    let short = Datatype::FixedPoint { size: 2, signed: true, byte_order: ByteOrder::LittleEndian };
    let field = |name: &str, byte_offset| CompoundField {
        name: name.into(),
        byte_offset,
        datatype: short.clone(),
    };
    let compound = Datatype::Compound { size: 4, fields: vec![field("imag", 0), field("real", 2)] };
    let bytes = [1_i16, 2, -3, 4].map(i16::to_le_bytes).concat();
    let file = hdf5([DatasetBuilder::new("slc", compound, [1, 2]).raw_data(bytes)]);
    let expected = array![[Complex32::new(2.0, 1.0), Complex32::new(4.0, -3.0)]];
    assert_eq!(decode("a.h5", &file).unwrap().samples, expected.into());
}

#[test]
fn a_file_of_several_rasters_lists_them() {
    let raster = |name| DatasetBuilder::typed_data(name, [2, 3], &[0.5_f32; 6]).unwrap();
    let nodata = AttributeBuilder::scalar("_FillValue", 0.5_f32).unwrap();
    let times = DatasetBuilder::typed_data("g/time", [2], &[1.0, 2.0]).unwrap();
    let (_folder, path) = scratch("a.h5");
    std::fs::write(&path, hdf5([raster("g/phase").attribute(nodata), raster("coherence"), times]))
        .unwrap();
    let list = "/coherence (2 x 3), /g/phase (2 x 3)";
    assert_refused(read(&path), "it has 2 rasters");
    for part in ["/g", "/g/time", "/nothing", "/g/phase/more", "1"] {
        assert_refused(read(inside(&path, part)), list);
    }
    assert_eq!(read(inside(&path, "/g/phase")).unwrap().metadata.nodata(), Some(0.5));
    assert_refused(
        read(inside(&path.with_file_name("b.h5"), "/g/phase")),
        "b.h5: there is no such file",
    );
    let image = Raster::new(noise(&[2, 2], Dtype::U8));
    assert_refused(write(inside(&path, "/new.tif"), &image), "name a file alone");
}

#[test]
fn a_container_is_written_by_windows_too() {
    let (folder, path) = scratch("a.nc");
    let (draft, image, options) =
        (folder.path().join("draft"), noise(&[2, 4, 3], Dtype::F32), RawOptions::default());
    let header = Header {
        shape: &[2, 4, 3],
        dtype: Dtype::F32,
        metadata: &Metadata::default(),
        tiled: false,
    };
    for sink in
        [Sink::create(&path, header, &options), Sink::in_draft(&path, &draft, header, &options)]
    {
        let (sink, source) = (sink.unwrap(), Source::new(Raster::new(image.view())).unwrap());
        sink.prepare().unwrap();
        for rows in [1..4, 0..1] {
            let window = Window { planes: &[0, 1], rows, columns: 0..3 };
            sink.write(&window, &source.stored(&window).unwrap()).unwrap();
        }
        sink.stage().unwrap().commit().unwrap();
        assert_eq!(read(&path).unwrap().samples, image);
        std::fs::remove_file(&path).unwrap();
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_raw_file_named_grd_is_still_raw() {
    let (_folder, path) = scratch("a.cor.grd");
    std::fs::write(&path, [1_u8, 2, 3, 4, 5, 6]).unwrap();
    let header = "ENVI\nsamples = 3\nlines = 2\nbands = 1\ndata type = 1\ninterleave = bsq\nbyte order = 0\n";
    std::fs::write(path.with_added_extension("hdr"), header).unwrap();
    assert_eq!(read(&path).unwrap().samples, array![[1_u8, 2, 3], [4, 5, 6]].into());
}

#[test]
fn damage_is_refused_or_read_and_never_panics() {
    let modern = encode("a.nc", &decode("a.nc", &packed_grid()).unwrap()).unwrap();
    let mut random = fastrand::Rng::with_seed(2);
    for whole in [packed_grid(), modern] {
        assert!(decode("a.nc", &whole[..whole.len() / 2]).is_err());
        for _ in 0..150 {
            let mut bytes = whole.clone();
            bytes[random.usize(..whole.len())] = random.u8(..);
            if let Err(error) = decode("a.nc", &bytes) {
                assert!(error.to_string().starts_with("cannot read"), "{error}");
            }
        }
    }
}
