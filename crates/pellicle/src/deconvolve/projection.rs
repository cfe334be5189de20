//! What a preview shows of a deconvolution that may be larger than memory.

use ndarray::{Array3, Axis};
use pellicle_deconv::tiles::Window;

use super::Draft;
use super::axes::Axes;
use crate::{Error, Raster};

const LONGEST_SIDE: usize = 1024;
/// The samples that are read at once, unless a row has more.
const WINDOW_SAMPLES: usize = 1 << 16;

impl Draft {
    /// The maximum-intensity projection of the first channel, or of each colour, for a preview. A side of over 1024
    /// pixels is reduced by taking maxima too.
    ///
    /// # Errors
    /// The draft cannot be read.
    pub fn projection(&self) -> Result<Raster<'static>, Error> {
        let (input, metadata) = (&self.files.input, &self.files.metadata);
        let (axes, (rows, columns)) = (Axes::of(input.shape(), metadata), input.size());
        let (step, height) =
            (rows.max(columns).div_ceil(LONGEST_SIDE), WINDOW_SAMPLES.div_ceil(columns));
        let mut brightest =
            Array3::<f32>::zeros((axes.bands(), rows.div_ceil(step), columns.div_ceil(step)));
        for (mut band, volume) in brightest.outer_iter_mut().zip(axes.volumes(axes.depth())) {
            for plane in volume.planes {
                for top in (0..rows).step_by(height) {
                    let window = Window {
                        planes: &[plane],
                        rows: top..rows.min(top + height),
                        columns: 0..columns,
                    };
                    let values = self.files.written(&window)?;
                    let values = values.as_slice().expect("values are in standard layout");
                    for (row, line) in window.rows.zip(values.chunks(columns)) {
                        let reduced = band.index_axis_mut(Axis(0), row / step);
                        for (to, part) in reduced.into_iter().zip(line.chunks(step)) {
                            *to = part.iter().copied().fold(*to, f32::max);
                        }
                    }
                }
            }
        }
        Ok(Raster::new(brightest).with_metadata(metadata.clone()))
    }
}
