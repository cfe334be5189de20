//! From the user's values to turns, and back to radians.

use std::f64::consts::TAU;

use ndarray::Array2;
use pellicle_runtime::{Isa, Message, message, zeroed};
use pellicle_unwrap::MAX_TURNS;
use rayon::prelude::*;

use super::period::{range, wrapping_range};
use super::sample::{Sample, with_sample};
use super::{Layer, UnwrapOptions};
use crate::{Error, Samples};

/// The number of pixels per parallel task.
pub const CHUNK: usize = 1 << 14;
/// The largest magnitude that is accepted as wrapped radians. It admits the difference of two wrapped phases.
const MAX_TURNS_OF_RADIANS: f32 = 2.001;

fn give_a_period() -> Message {
    message!(
        "give the size of a cycle: ",
        [period = 360],
        " for degrees, 256 for bytes, 2pi if they are radians"
    )
}

/// How values are read as phase.
#[derive(Clone, Copy)]
pub struct PhaseScale {
    pub turns_per_unit: f64,
    pub radians_per_unit: f64,
    period: f64,
    has_period: bool,
    is_complex: bool,
}

impl PhaseScale {
    pub fn of(image: &Layer, options: &UnwrapOptions) -> Result<Self, Error> {
        let (dtype, metadata) = (image.source().dtype(), image.source().metadata());
        let is_integer = !dtype.is_float() && !dtype.is_complex();
        if is_integer && (metadata.is_colour() || metadata.has_alpha()) {
            return Err(Error::input(
                "the image is a picture with colour or alpha, not radians: export the phase itself, in one band",
            ));
        }
        let stated = options.period.or(metadata.period());
        if is_integer && stated.is_none() && !image.source().has_scaling() {
            return Err(Error::input(message!(
                "the samples are {dtype}, so grey levels or degrees and not radians; ",
                give_a_period()
            )));
        }
        if dtype.is_complex() && options.period.is_some() {
            return Err(Error::input(message!(
                "complex samples have no unit: leave out ",
                [period]
            )));
        }
        if dtype.is_complex() && options.unwrapped {
            return Err(Error::input(message!(
                "complex samples are wrapped: give radians, or leave out ",
                [unwrapped]
            )));
        }
        let period = stated.unwrap_or(TAU);
        Ok(Self {
            turns_per_unit: 1.0 / period,
            radians_per_unit: TAU / period,
            period,
            has_period: stated.is_some() || options.unwrapped,
            is_complex: dtype.is_complex(),
        })
    }

    /// Converts plane `index` to turns.
    pub fn turns(self, image: &Layer, index: usize, isa: Isa) -> Result<Vec<f32>, Error> {
        with_sample!(image, T => self.turns_of::<T>(image, index, isa))
    }

    /// Adds `cycles` to plane `index`, which is masked where `turns` is.
    pub fn radians(
        self,
        image: &Layer,
        index: usize,
        solved: (&[f32], &[i32]),
        isa: Isa,
    ) -> Result<Samples<'static>, Error> {
        with_sample!(image, T => {
            let radians = self.radians_of::<T>(image, index, solved, isa)?;
            Ok(Array2::from_shape_vec(image.size(), radians).expect("a value for each pixel").into())
        })
    }

    fn turns_of<T: Sample>(self, image: &Layer, index: usize, isa: Isa) -> Result<Vec<f32>, Error> {
        let mut turns = zeroed(image.size().0 * image.size().1);
        image.by_rows(&mut turns, |rows, turns| {
            let samples = image.values::<T>(index, rows)?;
            let samples = samples.as_slice().expect("standard layout");
            isa.fill(
                turns,
                #[inline(always)]
                move |turns: &mut [f32]| {
                    for (turns, sample) in turns.iter_mut().zip(samples) {
                        *turns = sample.turns(self);
                    }
                },
            );
            Ok(())
        })?;
        Ok(turns)
    }

    fn radians_of<T: Sample>(
        self,
        image: &Layer,
        index: usize,
        (turns, cycles): (&[f32], &[i32]),
        isa: Isa,
    ) -> Result<Vec<T::Radians>, Error> {
        let mut radians = zeroed(turns.len());
        image.by_rows(&mut radians, |rows, radians| {
            let first = rows.start * image.size().1;
            let samples = image.values::<T>(index, rows)?;
            let samples = samples.as_slice().expect("standard layout");
            isa.fill(
                radians,
                #[inline(always)]
                move |radians: &mut [T::Radians]| {
                    let inputs = samples.iter().zip(&turns[first..]).zip(&cycles[first..]);
                    for (radians, ((sample, &turns), &cycles)) in radians.iter_mut().zip(inputs) {
                        *radians = sample.radians(turns, cycles, self);
                    }
                },
            );
            Ok(())
        })?;
        Ok(radians)
    }

    /// Rejects values that cannot be on this scale. `turns` is one plane of `image`.
    pub fn check(self, turns: &[f32], image: &Layer) -> Result<(), Error> {
        if self.is_complex {
            return Ok(());
        }
        let ([low, high], width) = (range(turns), image.size().1);
        let in_units = |turns: f32| (f64::from(turns) * self.period) as f32;
        let max = if self.has_period { MAX_TURNS } else { MAX_TURNS_OF_RADIANS };
        if low.abs().max(high.abs()) > max {
            let [from, to] = [low, high].map(in_units);
            let cause = if self.has_period {
                message!("over {MAX_TURNS} cycles; check ", [period])
            } else {
                message!("which are not wrapped radians; ", give_a_period())
            };
            let of_bands =
                (image.stack.planes() > 1).then(|| message!(", or the phase's band with ", [band]));
            return Err(Error::input(message!(
                "the values reach from {from:.6?} to {to:.6?}, ",
                cause,
                ", or name a fill value with ",
                [nodata],
                of_bands.unwrap_or_default()
            )));
        }
        // A sawtooth of true radians looks just the same, so an explicit period overrides this check.
        let is_suspect = |&[low, high]: &[f32; 2]| {
            if self.has_period {
                self.period != TAU && high - low < 0.9
            } else {
                !(0.9..1.1).contains(&(high - low))
            }
        };
        let wraps =
            Some([low, high]).filter(is_suspect).and_then(|all| wrapping_range(turns, width, all));
        if let Some([low, high]) = wraps.filter(is_suspect) {
            let [from, to, span] = [low, high, high - low].map(in_units);
            return Err(Error::input(message!(
                "the values wrap from {to:?} to {from:?}, so a cycle is about {span:?} and not ",
                format!("{:?}", self.period as f32),
                ": give its exact size as ",
                [period],
                ", or ",
                [period = "2pi"],
                " if they are radians"
            )));
        }
        Ok(())
    }
}

/// Whole chunks are tested without a branch, which vectorises.
pub fn any(values: &[f32], test: impl Fn(f32) -> bool + Sync) -> bool {
    values.par_chunks(CHUNK).any(|chunk| chunk.iter().fold(false, |any, &value| any | test(value)))
}
