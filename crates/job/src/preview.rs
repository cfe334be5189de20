//! A picture of a result.

use std::f64::consts::TAU;

use ndarray::{Array2, Array3};
use pellicle_raster::num_complex::Complex32;
use pellicle_raster::{Raster, Source, Window, percentiles};
use pellicle_runtime::turns::angle;
use pellicle_runtime::{Error, Isa, each, zeroed};

use crate::planes::{Stack, magnitudes};

/// The percentiles that it runs between, so that a few outliers do not flatten it.
const STRETCH: [f64; 2] = [0.5, 99.5];
/// About how many samples the range is estimated from.
const SAMPLED: usize = 1 << 20;
/// How often the cyclic colours come round over the range.
const ROUNDS: f64 = 3.0;
/// If they came round in one cycle, a slip of a cycle would not show.
const MIN_PERIOD: f64 = 2.0 * TAU;

/// How values become colours.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Palette {
    /// Grey, or the image's own colours.
    Photograph,
    /// Viridis, or the image's own colours.
    Viridis,
    /// A colour wheel, for radians.
    Cyclic,
    /// A colour wheel once a cycle, for wrapped radians.
    Fringes,
}

/// Red, green and blue planes of bytes: of the first three planes of a colour raster, or else of
/// its first plane. NaN is black.
pub fn picture(raster: &Raster, palette: Palette) -> Result<Raster<'static>, Error> {
    let stack = Stack::of(raster.samples.shape())?;
    let (rows, columns) = stack.size;
    let colour = raster.metadata.is_colour()
        && stack.planes() >= 3
        && matches!(palette, Palette::Photograph | Palette::Viridis);
    let shades: [[u8; 3]; 256] = std::array::from_fn(|shade| match palette {
        Palette::Cyclic | Palette::Fringes => {
            colorous::RAINBOW.eval_rational(shade, 256).as_array()
        }
        Palette::Viridis if !colour => colorous::VIRIDIS.eval_rational(shade, 256).as_array(),
        _ => [shade as u8; 3],
    });

    let source = Source::lent(raster)?.without_alpha();
    let shown: &[usize] = if colour { &[0, 1, 2] } else { &[0] };
    let values = magnitudes(&source, &Window::whole(shown, stack.size))?;
    let range = match palette {
        Palette::Fringes => (0.0, TAU),
        _ => range(values.as_slice().expect("standard layout")),
    };
    let (values, pixels) = (values.as_slice().expect("standard layout"), rows * columns);
    let mut picture = zeroed(3 * pixels);
    let (red, rest) = picture.split_at_mut(pixels);
    let (green, blue) = rest.split_at_mut(pixels);
    let colours_of = |plane: usize| {
        let colour = |value| shades[usize::from(shade(value, range, palette))];
        values[plane * pixels..].iter().map(move |value| number(value).map_or([0; 3], colour))
    };
    if colour {
        for (plane, bytes) in [red, green, blue].into_iter().enumerate() {
            bytes.iter_mut().zip(colours_of(plane)).for_each(|(byte, grey)| *byte = grey[0]);
        }
    } else {
        for (((red, green), blue), colour) in red.iter_mut().zip(green).zip(blue).zip(colours_of(0))
        {
            [*red, *green, *blue] = colour;
        }
    }
    let picture = Array3::from_shape_vec((3, rows, columns), picture).expect("three planes");
    Ok(Raster::new(picture))
}

/// A picture of the phase of a `complex64` interferogram.
pub fn fringes(interferogram: &Raster) -> Result<Raster<'static>, Error> {
    let source = Source::lent(interferogram)?;
    let samples = source.values::<Complex32>(&Window::whole(&[0], source.size()))?;
    let mut phase = Array2::from_shape_vec(source.size(), zeroed(samples.len())).expect("as many");
    let (to, from) = (
        phase.as_slice_mut().expect("standard layout"),
        samples.as_slice().expect("standard layout"),
    );
    each!(Isa::best(), to, [z = from], {
        let radians = TAU as f32 * angle(z.re, z.im);
        if (z.re == 0.0) & (z.im == 0.0) { f32::NAN } else { radians }
    });
    picture(&Raster::new(phase), Palette::Fringes)
}

fn number(value: &f32) -> Option<f64> {
    value.is_finite().then(|| f64::from(*value))
}

fn shade(value: f64, (low, high): (f64, f64), palette: Palette) -> u8 {
    let level = match palette {
        Palette::Cyclic => {
            ((value - low) / ((high - low) / ROUNDS).max(MIN_PERIOD)).rem_euclid(1.0)
        }
        Palette::Fringes => value / TAU + f64::from(value < 0.0),
        _ if high > low => ((value - low) / (high - low)).clamp(0.0, 1.0),
        _ => 0.5,
    };
    (255.0 * level + 0.5) as u8
}

fn range(values: &[f32]) -> (f64, f64) {
    let step = values.len().div_ceil(SAMPLED);
    let values = values.iter().filter_map(number).step_by(step).collect();
    percentiles(values, STRETCH).unwrap_or_default().into()
}
