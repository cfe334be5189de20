//! Unwraps one plane, or one piece of it, from samples to cycles and back to radians.

use std::borrow::Cow;
use std::time::Instant;

use pellicle_runtime::{Isa, Progress};
use pellicle_unwrap::pieces::Area;
use pellicle_unwrap::{Components, Fill, Scene, Solution};

use super::estimate::Estimate;
use super::method::Unwrapper;
use super::phase::{PhaseScale, any};
use super::totals::Totals;
use super::{Layer, Method, UnwrapOptions};
use crate::{Error, Samples};

/// Planes no wider than this are more likely an array whose bands come last.
const MAX_BANDS: usize = 8;

/// The inputs, and how they are read.
pub struct Job<'a> {
    pub image: Layer<'a>,
    pub mask: Option<Layer<'a>>,
    pub coherence: Option<Layer<'a>>,
    pub estimate: Option<Layer<'a>>,
    pub phase_scale: PhaseScale,
    pub options: UnwrapOptions<'a>,
    pub isa: Isa,
}

/// A plane's phase in turns, which is NaN where it is masked.
pub struct Wrapped {
    pub turns: Vec<f32>,
    pub estimate: Option<Estimate>,
}

/// A plane's cycles. Its fill is still masked in the phase.
pub struct Solved {
    pub cycles: Vec<i32>,
    pub components: Option<Components>,
    pub fill: Option<Fill>,
    pub totals: Totals,
}

impl<'a> Job<'a> {
    /// Checks that the inputs go together. `layers` are the mask, the coherence and the estimate, which `beside` aligns.
    pub fn new<L>(
        image: Layer<'a>,
        [mask, coherence, estimate]: [Option<L>; 3],
        beside: impl Fn(&Layer<'a>, L, &str) -> Result<Layer<'a>, Error>,
        options: &UnwrapOptions<'a>,
        isa: Isa,
    ) -> Result<Self, Error> {
        let image = image.with_nodata(options.nodata).in_radians(options)?;
        let phase_scale = PhaseScale::of(&image, options)?;
        let beside =
            |layer: Option<L>, what| layer.map(|layer| beside(&image, layer, what)).transpose();
        let (mask, coherence) = (beside(mask, "mask")?, beside(coherence, "coherence")?);
        let estimate = beside(estimate, "estimate")?;
        check_bands_come_first(image.stack.planes(), image.stack.size)?;
        Ok(Self { image, mask, coherence, estimate, phase_scale, options: *options, isa })
    }

    /// The same job for an area of its planes.
    pub fn cropped(&self, area: &Area) -> Job<'_> {
        let [mask, coherence, estimate] = [&self.mask, &self.coherence, &self.estimate]
            .map(|layer| Some(layer.as_ref()?.cropped(area)));
        Job { image: self.image.cropped(area), mask, coherence, estimate, ..*self }
    }

    /// Unwraps a whole plane. Returns its radians, and any labels.
    pub fn run(
        &self,
        index: usize,
        unwrapper: &mut Unwrapper,
        progress: Progress,
    ) -> Result<(Samples<'static>, Option<Components>, Totals), Error> {
        // The plane's turns, cycles, coherence and result. The solver asks for its own.
        let bytes = 8
            + self.image.result_dtype().bits() as usize / 8
            + 4 * usize::from(self.coherence.is_some());
        pellicle_runtime::require_memory(self.image.size().0 * self.image.size().1 * bytes)?;
        let mut wrapped = self.read(index)?;
        let Solved { mut cycles, components, fill, totals } =
            self.solve(index, &mut wrapped, unwrapper, &mut |_| None, progress)?;
        let mut turns = wrapped.turns;
        if let Some(fill) = fill {
            if !self.options.unwrapped {
                fill.level(&turns, &mut cycles);
            }
            fill.restore(&mut turns, &mut cycles);
        }
        let radians = self.phase_scale.radians(&self.image, index, (&turns, &cycles), self.isa)?;
        Ok((radians, components, totals))
    }

    pub fn read(&self, index: usize) -> Result<Wrapped, Error> {
        let mut turns = self.phase_scale.turns(&self.image, index, self.isa)?;
        self.image.mask_by_amplitude(&mut turns)?;
        if let Some(mask) = &self.mask {
            mask.mask(index, &mut turns)?;
        }
        let estimate = self.estimate.as_ref().map(|layer| Estimate::read(layer, index, &mut turns));
        Ok(Wrapped { estimate: estimate.transpose()?, turns })
    }

    /// Masks the fill, and finds the cycles of what is left. `is_fill` knows the fill of the rest of the plane.
    pub fn solve(
        &self,
        index: usize,
        Wrapped { turns, estimate }: &mut Wrapped,
        unwrapper: &mut Unwrapper,
        is_fill: &mut dyn FnMut(f32) -> Option<bool>,
        progress: Progress,
    ) -> Result<Solved, Error> {
        let (shape, labelled, mut totals) =
            (self.image.size(), self.options.components, Totals::default());
        let has_data = |turns: &[f32]| any(turns, |turns| !turns.is_nan());
        if !has_data(turns) {
            totals.empty = 1;
            let components = labelled.then(|| Components::none(shape));
            return Ok(Solved { cycles: vec![0; turns.len()], components, fill: None, totals });
        }
        let coherence =
            self.coherence.as_ref().map(|layer| layer.coherence(index, turns)).transpose()?;
        let started = Instant::now();
        self.phase_scale.check(turns, &self.image)?;
        let (coherence, looks) = (coherence.as_deref(), self.options.looks as f32);
        let solved = if labelled && self.options.method != Method::Arm { 0.85 } else { 1.0 };
        let flatten = |phase: &[f32]| estimate.as_ref().map(|estimate| estimate.flatten(phase));
        let mut solve = |phase: &[f32]| {
            if self.options.unwrapped || !has_data(phase) {
                return Ok(Solution::unchanged(shape));
            }
            let flat = flatten(phase);
            let scene = Scene { shape, phase: flat.as_deref().unwrap_or(phase), coherence, looks };
            let fits = [totals.levels_that_fit, unwrapper.levels_that_fit(&scene)];
            totals.levels_that_fit = fits.into_iter().flatten().min();
            let mut solution = unwrapper.unwrap(&scene, progress.between(0.0, solved))?;
            if let Some(estimate) = &estimate {
                estimate.convert(
                    solution.cycles.as_slice_mut().expect("standard layout"),
                    phase,
                    1,
                );
            }
            Ok::<_, Error>(solution)
        };

        let mut fill = Fill::detect_and_mask(turns, shape, is_fill, self.isa);
        let mut solution = solve(turns)?;
        let cycles = solution.cycles.as_slice().expect("standard layout");
        if let Some(fill) = &mut fill
            && fill.restore_background(turns, cycles)
        {
            drop(solution);
            solution = solve(turns)?;
            fill.mask(turns);
        }
        let label = || {
            let mut cycles = Cow::from(solution.cycles.as_slice().expect("standard layout"));
            if let Some(estimate) = &estimate {
                estimate.convert(cycles.to_mut(), turns, -1);
            }
            let flat = flatten(turns);
            let scene = Scene { shape, phase: flat.as_deref().unwrap_or(turns), coherence, looks };
            pellicle_unwrap::components(&scene, &cycles, self.isa, progress.between(solved, 1.0))
        };
        let components = labelled.then(label).transpose()?;

        totals.residues = fill.as_ref().map_or(solution.residues, |fill| fill.residues);
        (totals.rounds, totals.iterations) = (solution.rounds, solution.iterations);
        (totals.unconverged, totals.saturated) = ((!solution.converged).into(), solution.saturated);
        totals.doubtful.extend(solution.is_doubtful.then_some(index));
        totals.components = components.as_ref().map_or(0, |components| components.count);
        totals.solving = started.elapsed();
        let fill = fill.filter(|fill| fill.values() > 0);
        if let Some(fill) = &fill {
            let example = fill.example().expect("it has a region");
            totals.fill_value = Some(self.image.level(index, example)? as f32);
            (totals.fill, totals.has_other_fill) = (fill.pixels(), fill.values() > 1);
        }
        Ok(Solved { cycles: solution.cycles.into_raw_vec_and_offset().0, components, fill, totals })
    }
}

/// Unwrapping many thin planes would give a wrong result for an image whose bands come last.
fn check_bands_come_first(planes: usize, (rows, columns): (usize, usize)) -> Result<(), Error> {
    if (2..=MAX_BANDS).contains(&columns) && planes.min(rows) > MAX_BANDS {
        return Err(Error::input(format!(
            "this is {planes} planes of {rows} x {columns}, or one image whose last axis holds \
             {columns} bands: move that axis to the front, or for a stack swap the last two"
        )));
    }
    Ok(())
}
