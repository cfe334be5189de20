//! The crate through its public interface, on files that the tests make.

mod complex;
mod containers;
mod convert;
mod damage;
mod gdal;
mod microscopy;
mod npy;
mod output;
mod pictures;
mod raw;
mod sidecars;
mod source;
mod tiff;
mod windows;

use std::path::PathBuf;

use ndarray::ArrayD;
use pellicle_raster::{Dtype, Error, Raster, Samples, read, write};
use tempfile::TempDir;

const DTYPES: [Dtype; 12] = {
    use Dtype::*;
    [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64, Complex64, Complex128]
};

/// Values that every type holds.
fn noise(shape: &[usize], dtype: Dtype) -> Samples<'static> {
    let mut random = fastrand::Rng::with_seed(1);
    let values = ArrayD::from_shape_simple_fn(shape, || random.u8(..128));
    Samples::from(values).convert(dtype).unwrap()
}

fn scratch(name: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join(name);
    (folder, path)
}

fn encode(name: &str, raster: &Raster) -> Result<Vec<u8>, Error> {
    let (_folder, path) = scratch(name);
    write(&path, raster).map(|()| std::fs::read(path).unwrap())
}

fn decode(name: &str, bytes: &[u8]) -> Result<Raster<'static>, Error> {
    let (_folder, path) = scratch(name);
    std::fs::write(&path, bytes).unwrap();
    read(path)
}

fn round_trip(name: &str, raster: &Raster) -> Raster<'static> {
    decode(name, &encode(name, raster).unwrap()).unwrap()
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
    assert_eq!(message.lines().count(), 1, "{message}");
}
