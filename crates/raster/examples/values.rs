//! Saves what the jobs see in a file: its values as `float64`, with NaN for those that are missing.
//!
//! Usage: `values IN OUT...`. The comparison with GDAL and tifffile in `tests/peers` runs it.

use std::error::Error;
use std::path::PathBuf;

use pellicle_raster::{Raster, RawOptions, Source, Window};

fn main() -> Result<(), Box<dyn Error>> {
    let mut paths = std::env::args_os().skip(1).map(PathBuf::from);
    let input = paths.next().ok_or("usage: values IN OUT...")?;
    let source = Source::open(&input, &RawOptions::default()).map_err(|error| error.to_string())?;
    let planes: Vec<usize> = (0..source.planes()).collect();
    let values = source.values::<f64>(&Window::whole(&planes, source.size()))?;
    let values = values.into_owned().into_shape_with_order(source.shape())?;
    let raster = Raster::new(values).with_metadata(source.metadata().for_new_values());
    for output in paths {
        pellicle_raster::write(&output, &raster)?;
    }
    Ok(())
}
