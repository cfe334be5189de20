//! The formulas, a pixel at a time, in `f64`.

use ndarray::ArrayViewMut3;

use crate::{Area, Atmosphere, Channel, ColourScale, Counts, Difference, Recipe, SignalKind, View};

pub fn run(recipe: &Recipe, counts: &[Counts], area: Area, mut words: ArrayViewMut3<u32>) {
    let constant = recipe.angles.are_constant().then(|| recipe.angles.at([0, 0]));
    for (i, j) in ndarray::indices(area.size()) {
        let view =
            constant.unwrap_or_else(|| recipe.angles.at([area.rows.at(i), area.columns.at(j)]));
        let channels = recipe.channels.iter().zip(counts);
        let mut values =
            Vec::from_iter(channels.map(|(one, counts)| value(one, counts.get(i, j), view)));
        if let Some(kind) = recipe.difference {
            values = vec![difference(kind, [values[0], values[1]])];
        }
        match &recipe.colour_scale {
            Some(colour_scale) => {
                words[(0, i, j)] = u32::from_ne_bytes(colour(colour_scale, &values))
            }
            None => {
                for (plane, value) in values.into_iter().enumerate() {
                    words[(plane, i, j)] =
                        (if value.is_finite() { value as f32 } else { f32::NAN }).to_bits();
                }
            }
        }
    }
}

fn value(channel: &Channel, count: f32, view: View) -> f64 {
    if channel.fills.contains(&count) || !count.is_finite() {
        return f64::NAN;
    }
    let signal = channel.gain * (f64::from(count) - channel.zero);
    let value = match channel.signal_kind {
        SignalKind::Linear => signal,
        SignalKind::Sunlit => signal / view.mu_s(),
        SignalKind::Planck([k1, k2]) if signal > 0.0 => k2 / (k1 / signal + 1.0).ln(),
        SignalKind::Planck(_) => f64::NAN,
    };
    channel.atmosphere.as_ref().map_or(value, |air| ground(value, air, view))
}

fn ground(rho: f64, air: &Atmosphere, view: View) -> f64 {
    let y =
        (rho / air.gas_transmittance(view) - air.path_reflectance(view)) / air.transmittance(view);
    y / (1.0 + air.albedo * y)
}

fn difference(kind: Difference, values: [f64; 2]) -> f64 {
    let [a, b] = values
        .map(|value| if kind == Difference::OfReflectance && value < 0.0 { 0.0 } else { value });
    if a + b == 0.0 { f64::NAN } else { (a - b) / (a + b) }
}

fn colour(colour_scale: &ColourScale, values: &[f64]) -> [u8; 4] {
    if !values.iter().all(|value| value.is_finite()) {
        return [0; 4];
    }
    let [red, green, blue] = [0, 1, 2].map(|primary| {
        let index = primary % values.len();
        let [low, high] = colour_scale.ranges[index];
        let level = (values[index] - low) / (high - low);
        colour_scale.colour(if colour_scale.is_cyclic {
            level - level.floor()
        } else {
            level.clamp(0.0, 1.0)
        })[primary]
    });
    [red, green, blue, u8::MAX]
}
