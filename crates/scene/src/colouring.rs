//! The ranges and the colours of a picture.

use std::f64::consts::PI;

use ndarray::{Array3, ArrayView2};
use pellicle_raster::percentiles;
use pellicle_runtime::Error;
use pellicle_spectral::ColourScale;

use crate::{ColourMap, Index, Product, SpectralOptions};

/// Chooses the ranges and the colours for this many values per pixel. `sample` gives the bits of some values, one plane
/// for each.
pub(crate) fn choose(
    options: &SpectralOptions,
    values: usize,
    sample: impl FnOnce() -> Result<Array3<u32>, Error>,
) -> Result<ColourScale, Error> {
    let is_composite = options.product == Product::Composite;
    if !is_composite && values != 1 {
        return Err(Error::input(format!(
            "a picture of {values} bands is a `composite`: use that, or one band, or write values to .tif"
        )));
    }
    let map = if is_composite {
        ColourMap::Grey
    } else {
        options.colour_map.unwrap_or(usual_map(options))
    };
    let usual = match options.product {
        _ if options.stretch.is_some() => None,
        _ if map == ColourMap::Cyclic => Some([-PI, PI]),
        Product::Index => Some([-1.0, 1.0]),
        _ => None,
    };
    let stretch = options.stretch.unwrap_or(if is_composite { [2.0, 98.0] } else { [0.5, 99.5] });
    let mut ranges = match options.range.or(usual) {
        Some(range) => vec![range; values],
        None => sample()?.outer_iter().map(|plane| range_of(plane, stretch)).collect(),
    };
    for ([low, high], gain) in ranges.iter_mut().zip(options.gain) {
        *high = *low + (*high - *low) / gain;
    }
    let shades = Box::new(std::array::from_fn(|shade| map.colour(shade)));
    Ok(ColourScale { ranges, gamma: options.gamma, is_cyclic: map == ColourMap::Cyclic, shades })
}

/// The colour map that suits a product.
pub fn usual_map(options: &SpectralOptions) -> ColourMap {
    match (options.product, options.index) {
        (Product::Index, _) if !options.bands.is_empty() => ColourMap::Viridis,
        (Product::Index, Index::Ndwi) => ColourMap::Water,
        (Product::Index, _) => ColourMap::Vegetation,
        (Product::Temperature, _) => ColourMap::Hue,
        _ => ColourMap::Grey,
    }
}

/// It is never empty.
fn range_of(plane: ArrayView2<u32>, stretch: [f64; 2]) -> [f64; 2] {
    let values =
        plane.iter().map(|&bits| f64::from(f32::from_bits(bits))).filter(|value| !value.is_nan());
    match percentiles(values.collect(), stretch).unwrap_or([0.0, 1.0]) {
        [low, high] if low < high => [low, high],
        [flat, _] => [-0.5, 0.5].map(|side| flat + side * flat.abs().max(1.0)),
    }
}

impl ColourMap {
    fn colour(self, shade: usize) -> [u8; 3] {
        let gradient = match self {
            Self::Grey => return [shade as u8; 3],
            Self::Hue => {
                // In sixths of the wheel, from blue at 4 to red at 0.
                let hue = 4.0 * (1.0 - shade as f64 / 255.0);
                let primaries = [2.0 - hue, 2.0 - (hue - 2.0).abs(), hue - 2.0];
                return primaries.map(|level| (255.0 * level.clamp(0.0, 1.0)).round() as u8);
            }
            Self::Viridis => colorous::VIRIDIS,
            Self::Vegetation => colorous::RED_YELLOW_GREEN,
            Self::Water => colorous::BROWN_GREEN,
            Self::Cyclic => colorous::RAINBOW,
        };
        gradient.eval_continuous(shade as f64 / 255.0).as_array()
    }
}
