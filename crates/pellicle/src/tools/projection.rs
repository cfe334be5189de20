//! What a preview shows of a file that may be larger than memory.

use std::path::Path;

use ndarray::{Array3, Axis};
use pellicle_raster::{Source, Window};

use crate::deconvolve::Axes;
use crate::{Error, Raster, RawOptions};

const LONGEST_SIDE: usize = 1024;

/// The brightest sample through the depth of the first channel, or of each colour, of a file of
/// `float32`. A large one is reduced in the same way.
pub fn projection(path: &Path, raw: &RawOptions) -> Result<Raster<'static>, Error> {
    let file = Source::open(path, raw)?.without_alpha();
    let (axes, (rows, columns)) = (Axes::of(file.shape(), file.metadata()), file.size());
    let step = rows.max(columns).div_ceil(LONGEST_SIDE);
    let mut brightest =
        Array3::<f32>::zeros((axes.bands(), rows.div_ceil(step), columns.div_ceil(step)));
    for (mut band, volume) in brightest.outer_iter_mut().zip(axes.volumes(axes.depth())) {
        for (plane, row) in
            volume.planes.into_iter().flat_map(|plane| (0..rows).map(move |row| (plane, row)))
        {
            let line = file.values::<f32>(&Window {
                planes: &[plane],
                rows: row..row + 1,
                columns: 0..columns,
            })?;
            let line = line.as_slice().expect("values are in standard layout");
            for (to, part) in
                band.index_axis_mut(Axis(0), row / step).iter_mut().zip(line.chunks(step))
            {
                *to = part.iter().copied().fold(*to, f32::max);
            }
        }
    }
    Ok(Raster::new(brightest).with_metadata(file.metadata().clone()))
}
