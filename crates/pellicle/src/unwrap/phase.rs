//! From the user's samples to turns, and back to radians.

use std::f64::consts::TAU;

use bytemuck::Zeroable;
use pellicle_runtime::{Isa, zeroed};
use pellicle_unwrap::MAX_TURNS;
use rayon::prelude::*;

use super::{Sample, UnwrapOptions};
use crate::{Error, Raster};

/// Pixels a task.
pub const CHUNK: usize = 1 << 14;
/// The most that passes for wrapped radians; the difference of two wrapped phases does.
const MOST_TURNS_OF_RADIANS: f32 = 2.001;
const GIVE_A_PERIOD: &str =
    "say what a cycle is: --period 360 for degrees, 256 for bytes, 2pi if they are radians";

/// How samples are read as phase.
#[derive(Clone, Copy)]
pub struct Reading {
    pub turns_a_unit: f64,
    pub radians_a_unit: f64,
    /// Added to a stored value, before either of those.
    pub offset: f64,
    period: f64,
    has_period: bool,
    /// The file's and the caller's; NaN for none.
    nodata: [f64; 2],
}

impl Reading {
    pub fn of(image: &Raster, options: &UnwrapOptions) -> Result<Self, Error> {
        let dtype = image.samples.dtype();
        let is_integer = !dtype.is_float() && !dtype.is_complex();
        if is_integer && (image.metadata.is_colour() || image.metadata.has_alpha()) {
            return Err(Error::input(
                "the image is a picture with colour or alpha, not radians: export the phase itself, in one band",
            ));
        }
        let stated = options.period.or(image.metadata.period());
        if is_integer && stated.is_none() && image.metadata.scaling(0).is_none() {
            return Err(Error::input(format!(
                "the samples are {dtype}, so grey levels or degrees and not radians; {GIVE_A_PERIOD}"
            )));
        }
        if dtype.is_complex() && options.period.is_some() {
            return Err(Error::input("complex samples have no unit: leave out --period"));
        }
        let period = stated.unwrap_or(TAU);
        Ok(Self {
            turns_a_unit: 1.0 / period,
            radians_a_unit: TAU / period,
            offset: 0.0,
            period,
            has_period: stated.is_some(),
            nodata: [image.metadata.nodata(), options.nodata].map(|value| dtype.as_stored(value)),
        })
    }

    /// For a plane whose values are the stored ones times a scale, plus an offset.
    pub fn scaled(self, [scale, offset]: [f64; 2]) -> Self {
        Self {
            turns_a_unit: self.turns_a_unit * scale,
            radians_a_unit: self.radians_a_unit * scale,
            offset: offset / scale,
            ..self
        }
    }

    #[inline(always)]
    pub fn is_nodata(self, value: f64) -> bool {
        (value == self.nodata[0]) | (value == self.nodata[1])
    }

    pub fn turns<T: Sample>(self, samples: &[T], isa: Isa) -> Vec<f32> {
        fill(
            samples.len(),
            isa,
            #[inline(always)]
            move |first, turns: &mut [f32]| {
                for (turns, sample) in turns.iter_mut().zip(&samples[first..]) {
                    *turns = sample.turns(self);
                }
            },
        )
    }

    pub fn radians<T: Sample>(
        self,
        samples: &[T],
        turns: &[f32],
        cycles: &[i32],
        isa: Isa,
    ) -> Vec<T::Radians> {
        fill(
            samples.len(),
            isa,
            #[inline(always)]
            move |first, radians: &mut [T::Radians]| {
                let inputs = samples[first..].iter().zip(&turns[first..]).zip(&cycles[first..]);
                for (radians, ((sample, &turns), &cycles)) in radians.iter_mut().zip(inputs) {
                    *radians = sample.radians(turns, cycles, self);
                }
            },
        )
    }

    /// Refuses values that cannot be meant as this reads them.
    pub fn check(self, turns: &[f32]) -> Result<(), Error> {
        let most = if self.has_period { MAX_TURNS } else { MOST_TURNS_OF_RADIANS };
        if !any(turns, |turns| turns.abs() > most) {
            return Ok(());
        }
        let [low, high] = self.range(turns);
        let cause = match self.has_period {
            true => format!("over {MAX_TURNS} cycles; check --period"),
            false => format!("which are not wrapped radians; {GIVE_A_PERIOD}"),
        };
        Err(Error::input(format!(
            "the values reach from {low:.6?} to {high:.6?}, {cause}, or name a fill value with --nodata"
        )))
    }

    /// A warning if the values fill a range that suggests another unit.
    pub fn doubt(self, turns: &[f32]) -> Option<&'static str> {
        let is_within =
            |units: f64| !any(turns, |turns| turns.abs() > (1.001 * units / self.period) as f32);
        if self.has_period {
            return (self.period > 4.0 * TAU && is_within(TAU)).then_some(
                "the values are all within 2 pi, far less than a period: if they are radians, leave out --period",
            );
        }
        let [low, high] = is_within(1.0).then(|| self.range(turns))?;
        [0.0, -0.5].iter().any(|start| (low - start).abs().max((high - start - 1.0).abs()) < 0.01).then_some(
            "the values span just 1, and were read as radians: if they are cycles, give --period 1",
        )
    }

    /// In the period's units.
    fn range(self, turns: &[f32]) -> [f32; 2] {
        [f32::min, f32::max]
            .map(|pick| turns.iter().copied().fold(f32::NAN, pick))
            .map(|turns| (f64::from(turns) * self.period) as f32)
    }
}

/// Whole chunks are tested without a branch, which vectorises.
pub fn any(values: &[f32], test: impl Fn(f32) -> bool + Sync) -> bool {
    values.par_chunks(CHUNK).any(|chunk| chunk.iter().fold(false, |any, &value| any | test(value)))
}

/// `len` values, each chunk from `chunk(its first index, values)`.
fn fill<T: Zeroable + Send>(
    len: usize,
    isa: Isa,
    chunk: impl Fn(usize, &mut [T]) + Sync,
) -> Vec<T> {
    let mut values = zeroed(len);
    values.par_chunks_mut(CHUNK).enumerate().for_each(|(index, values)| {
        isa.fill(
            values,
            #[inline(always)]
            |values| chunk(index * CHUNK, values),
        );
    });
    values
}
