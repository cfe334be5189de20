//! Unwraps one plane from samples to radians, and collects statistics over all planes.

use std::borrow::Cow;

use ndarray::Array2;
use pellicle_job::Reporting;
use pellicle_runtime::{Isa, Progress, message};
use pellicle_unwrap::{Fill, Scene, Solution};

use super::estimate::Estimate;
use super::method::{Unwrapper, doubt, too_steep};
use super::phase::{PhaseScale, any};
use super::sample::Sample;
use super::{Layer, Method, UnwrapOptions};
use crate::{Error, Report};

/// Planes no wider than this are more likely an array whose bands come last.
const MAX_BANDS: usize = 8;

pub struct Job<'a, 'b> {
    pub image: Layer<'a>,
    pub mask: Option<Layer<'a>>,
    pub coherence: Option<Layer<'a>>,
    pub estimate: Option<Layer<'a>>,
    pub phase_scale: PhaseScale,
    pub options: &'a UnwrapOptions<'a>,
    pub unwrapper: Unwrapper<'b>,
    pub isa: Isa,
}

/// Totals over the planes so far.
#[derive(Default)]
pub struct Totals {
    pub residues: usize,
    pub rounds: usize,
    pub iterations: usize,
    pub components: usize,
    pub unconverged: usize,
    pub saturated: u64,
    pub doubtful: Vec<usize>,
    empty: usize,
    fill: usize,
    fill_value: f32,
    has_other_fill: bool,
    /// The fewest levels of `arm` that some plane allows, if that is fewer than were asked for.
    levels_that_fit: Option<usize>,
}

type Labels = Option<Array2<u32>>;

impl Job<'_, '_> {
    pub fn run<T: Sample>(
        &mut self,
        index: usize,
        totals: &mut Totals,
        progress: Progress,
    ) -> Result<(Array2<T::Radians>, Labels), Error> {
        let shape = self.image.stack.size;
        check_bands_come_first(self.image.stack.planes(), shape)?;
        let mut turns = self.phase_scale.turns::<T>(&self.image, index, self.isa)?;
        let (cycles, labels) = self.cycles(&mut turns, level::<T>, index, totals, progress)?;
        let radians =
            self.phase_scale.radians::<T>(&self.image, index, (&turns, &cycles), self.isa)?;
        Ok((Array2::from_shape_vec(shape, radians).expect("a value for each pixel"), labels))
    }

    /// Masks `turns`, and finds the cycles of what is left.
    fn cycles(
        &mut self,
        turns: &mut [f32],
        level: fn(&Layer, usize, usize) -> Result<f64, Error>,
        index: usize,
        totals: &mut Totals,
        progress: Progress,
    ) -> Result<(Vec<i32>, Labels), Error> {
        let (shape, labelled) = (self.image.stack.size, self.options.components);
        self.image.mask_by_amplitude(turns)?;
        if let Some(mask) = &self.mask {
            mask.mask(index, turns)?;
        }
        let estimate = self.estimate.as_ref().map(|layer| Estimate::read(layer, index, turns));
        let estimate = estimate.transpose()?;
        if !any(turns, |turns| !turns.is_nan()) {
            totals.empty += 1;
            return Ok((vec![0; turns.len()], labelled.then(|| Array2::zeros(shape))));
        }
        self.phase_scale.check(turns, &self.image.stack)?;
        let coherence =
            self.coherence.as_ref().map(|layer| layer.coherence(index, turns)).transpose()?;
        let (coherence, looks) = (coherence.as_deref(), self.options.looks as f32);
        let solved = if labelled && self.options.method != Method::Arm { 0.85 } else { 1.0 };
        let flatten = |phase: &[f32]| estimate.as_ref().map(|estimate| estimate.flatten(phase));
        let mut solve = |phase: &[f32]| {
            if self.options.unwrapped {
                return Ok(Solution::unchanged(shape));
            }
            let flat = flatten(phase);
            let scene = Scene { shape, phase: flat.as_deref().unwrap_or(phase), coherence, looks };
            let fits = [totals.levels_that_fit, self.unwrapper.levels_that_fit(&scene)];
            totals.levels_that_fit = fits.into_iter().flatten().min();
            let mut solution = self.unwrapper.unwrap(&scene, progress.between(0.0, solved))?;
            if let Some(estimate) = &estimate {
                estimate.convert(
                    solution.cycles.as_slice_mut().expect("standard layout"),
                    phase,
                    1,
                );
            }
            Ok::<_, Error>(solution)
        };

        let mut fill = Fill::detect_and_mask(turns, shape, self.isa);
        let mut solution = solve(turns)?;
        let cycles = solution.cycles.as_slice().expect("standard layout");
        if let Some(fill) = &mut fill
            && fill.restore_background(turns, cycles)
        {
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

        totals.residues += fill.as_ref().map_or(solution.residues, |fill| fill.residues);
        totals.rounds = totals.rounds.max(solution.rounds);
        totals.iterations += solution.iterations;
        totals.unconverged += usize::from(!solution.converged);
        totals.saturated += solution.saturated;
        totals.doubtful.extend(solution.is_doubtful.then_some(index));
        totals.components += components.as_ref().map_or(0, |components| components.count);
        let (mut cycles, _) = solution.cycles.into_raw_vec_and_offset();
        if let Some(fill) = fill
            && let Some(example) = fill.example()
        {
            fill.restore(turns, &mut cycles);
            let value = level(&self.image, index, example)? as f32;
            totals.has_other_fill |=
                fill.values() > 1 || (totals.fill > 0 && totals.fill_value != value);
            totals.fill += fill.pixels();
            totals.fill_value = value;
        }
        Ok((cycles, components.map(|components| components.labels)))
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

/// The value of one pixel of plane `index`, or its magnitude.
fn level<T: Sample>(image: &Layer, index: usize, pixel: usize) -> Result<f64, Error> {
    let (row, column) = (pixel / image.stack.size.1, pixel % image.stack.size.1);
    Ok(image.values::<T>(index, row..row + 1)?[[0, 0, column]].level())
}

impl Totals {
    /// Fails if there was nothing to unwrap, and else adds the notes and warnings.
    pub fn conclude(&self, job: &Job, report: &mut Report) -> Result<(), Error> {
        let planes = job.image.stack.planes();
        if self.empty == planes {
            return Err(Error::input(match (&job.mask, &job.estimate) {
                (None, Some(_)) => {
                    "every pixel is NaN or nodata in the input or in the estimate: check both"
                }
                (Some(_), _) => {
                    "every pixel is masked, NaN or nodata: check the mask, where 0 means left out"
                }
                (None, None) => {
                    "every pixel is NaN, nodata or of zero amplitude, so all are masked: check the input"
                }
            }));
        }
        if self.fill > 0 {
            let others = if self.has_other_fill { " or another constant" } else { "" };
            report.note(message!(
                self.fill.to_string(),
                " pixels have the value ",
                self.fill_value.to_string(),
                "{others} and were taken for fill: they are unchanged, and in no component; ",
                [mask],
                " or ",
                [nodata],
                " makes them NaN"
            ));
        }
        if job.options.method == Method::Arm && job.coherence.is_some() && !job.options.components {
            report.note("arm takes no coherence, so it was not used");
        }

        if self.empty > 0 {
            report.warn(format!(
                "{} of {planes} planes are wholly masked, and came out as NaN",
                self.empty
            ));
        }
        if let Some(fit) = self.levels_that_fit {
            report.warn(too_steep(job.options, fit));
        }
        if self.saturated > 0 {
            report.warn(message!(
                "fixed point saturated (",
                self.saturated.to_string(),
                " pixels, over all levels and their visits), so cycles may be wrong: compare with ",
                [arithmetic = "float"]
            ));
        }
        if !self.doubtful.is_empty() {
            report.warn(doubt(self.doubtful.len(), planes, "planes"));
        }
        if self.unconverged > 0 {
            report
                .warn("the solve did not converge: trust only the pixels in a connected component");
        }
        Ok(())
    }
}
