//! A picture of a result.

use ndarray::{Array3, ArrayView2};
use num_traits::ToPrimitive;
use pellicle_raster::with_samples;

use crate::planes::{Stack, plane};
use crate::{Error, Raster};

/// The share of samples that is clipped at each end, so that a few outliers do not flatten it.
const CLIPPED: f64 = 0.005;
/// About how many samples the range is estimated from.
const SAMPLED: usize = 1 << 20;

/// How values become colours.
#[derive(Clone, Copy, Debug)]
pub enum Palette {
    /// Grey, or the image's own colours.
    Photograph,
    /// Viridis, or the image's own colours.
    Viridis,
}

/// Red, green and blue planes of bytes: of the first three planes of a colour raster, or else of
/// its first plane.
pub fn picture(raster: &Raster, palette: Palette) -> Result<Raster<'static>, Error> {
    let stack = Stack::of(raster.samples.shape())?;
    let (rows, columns) = stack.size;
    let colour = raster.metadata.is_colour() && stack.planes() >= 3;
    let mut picture = Array3::<u8>::zeros((3, rows, columns));
    with_samples!(&raster.samples, array => {
        let shown = Vec::from_iter((0..if colour { 3 } else { 1 }).map(|index| plane(array.view(), index)));
        let (low, high) = range(&shown);
        for ((channel, row, column), byte) in picture.indexed_iter_mut() {
            let value = shown[channel % shown.len()][[row, column]].to_f64().unwrap_or(low);
            let level = if high > low { ((value - low) / (high - low)).clamp(0.0, 1.0) } else { 0.5 };
            *byte = match palette {
                Palette::Viridis if !colour => colorous::VIRIDIS.eval_continuous(level).as_array()[channel],
                _ => (255.0 * level).round() as u8,
            };
        }
    });
    Ok(Raster::new(picture))
}

fn range<T: ToPrimitive>(planes: &[ArrayView2<T>]) -> (f64, f64) {
    let step = (planes.len() * planes[0].len()).div_ceil(SAMPLED);
    let mut values = Vec::from_iter(planes.iter().flatten().step_by(step).filter_map(T::to_f64));
    values.sort_unstable_by(f64::total_cmp);
    let between = |skipped: usize| (values[skipped], values[values.len() - 1 - skipped]);
    let (low, high) = between((values.len() as f64 * CLIPPED) as usize);
    // A few bright pixels on a flat ground are the picture, not outliers.
    if high > low { (low, high) } else { between(0) }
}
