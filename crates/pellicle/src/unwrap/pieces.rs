//! Unwraps a plane that does not fit the memory: piece by piece onto the disk, and then into the result.

use std::time::Instant;

use ndarray::Array2;
use pellicle_job::Engine;
use pellicle_raster::Scratch;
use pellicle_runtime::{Progress, release_freed_memory, with};
use pellicle_unwrap::Fill;
use pellicle_unwrap::pieces::{self, Core, Layout, Pixel, Stitcher};
use rayon::prelude::*;

use super::Unwrapper;
use super::plane::{Job, Solved};
use super::results::Results;
use super::totals::Totals;
use crate::Error;

/// The share of the time that goes into the first pass.
const SOLVING: f64 = 0.88;

pub struct InPieces<'a> {
    pub job: &'a Job<'a>,
    pub layout: Layout,
    /// It holds a [`Pixel`] for each pixel of a plane, core after core.
    pub scratch: &'a Scratch,
}

impl InPieces<'_> {
    pub fn run(
        &self,
        index: usize,
        engine: Engine,
        results: &Results,
        progress: Progress,
    ) -> Result<Totals, Error> {
        let Self { job, layout, scratch } = *self;
        let (mut stitcher, mut totals) = (Stitcher::new(layout), Totals::default());
        let (mut stored, mut estimated, mut known_fill) = (0, 0, None);
        for number in 0..layout.count() {
            let progress = progress.between(0.0, SOLVING).part(number, layout.count());
            progress.report(0, 1)?;
            let piece = layout.piece(number);
            let part =
                Job { options: with!(job.options, components: true), ..job.cropped(&piece.area) };
            let mut wrapped = part.read(index)?;
            let residues = {
                let flat =
                    wrapped.estimate.as_ref().map(|estimate| estimate.flatten(&wrapped.turns));
                pieces::residues_in_core(&piece, flat.as_ref().unwrap_or(&wrapped.turns), job.isa)
            };
            let mut is_fill = |value: f32| {
                let known = known_fill.get_or_insert_with(|| self.fill_values(index, progress));
                known.as_ref().is_ok_and(|values| values.contains(&value))
            };
            let unwrapper = &mut Unwrapper::new(&job.options, engine);
            let Solved { cycles, components, fill, totals: own } =
                part.solve(index, &mut wrapped, unwrapper, &mut is_fill, progress)?;
            if let Some(Err(fault)) = known_fill {
                return Err(fault);
            }

            let started = Instant::now();
            let components = &components.expect("they were asked for");
            let (phase, cycles) = (&wrapped.turns[..], &cycles[..]);
            let core =
                stitcher.add(&pieces::Solved { phase, cycles, components, fill: fill.as_ref() });
            if let Some(estimate) = &wrapped.estimate {
                estimated += estimate.cycles_in(phase, piece.shape().1, &piece.inner());
            }
            let fill = fill.map_or(0, |_| core.par_iter().filter(|pixel| pixel.is_fill()).count());
            let residues = if job.options.unwrapped { 0 } else { residues };
            totals.add(Totals { residues, fill, solving: own.solving + started.elapsed(), ..own });
            scratch.write(stored, &core)?;
            stored += core.len();
            release_freed_memory();
        }

        let started = Instant::now();
        let target = (!job.options.unwrapped).then_some(estimated);
        let stitching = stitcher.finish(target, progress.between(SOLVING, SOLVING))?;
        totals.solving += started.elapsed();
        (totals.components, totals.empty) =
            (stitching.components, (totals.empty == layout.count()).into());
        stored = 0;
        for number in 0..layout.count() {
            let area = layout.piece(number).core;
            let part = job.cropped(&area);
            let pixels: Vec<Pixel> = scratch.read(stored, area[0].len() * area[1].len())?;
            stored += pixels.len();
            let started = Instant::now();
            let Core { cycles, labels } = stitching.apply(number, &pixels);
            totals.solving += started.elapsed();

            let mut turns = job.phase_scale.turns(&part.image, index, job.isa)?;
            turns.par_iter_mut().zip(pixels).for_each(|(turns, pixel)| {
                *turns = if pixel.is_masked() { f32::NAN } else { *turns };
            });
            let radians =
                job.phase_scale.radians(&part.image, index, (&turns, &cycles), job.isa)?;
            drop((turns, cycles));
            let labels =
                Array2::from_shape_vec(part.image.size(), labels).expect("a label for each pixel");
            results.write(&part.image, index, radians, Some(labels))?;
            progress.between(SOLVING, 1.0).report(number + 1, layout.count())?;
        }
        Ok(totals)
    }

    /// The values that some piece shows to be fill. A piece that lies within the fill cannot tell.
    fn fill_values(&self, index: usize, progress: Progress) -> Result<Vec<f32>, Error> {
        let mut values = Vec::new();
        for piece in (0..self.layout.count()).map(|number| self.layout.piece(number)) {
            let mut turns = self.job.cropped(&piece.area).read(index)?.turns;
            let fill =
                Fill::detect_and_mask(&mut turns, piece.shape(), &mut |_| false, self.job.isa);
            values.extend(fill.iter().flat_map(Fill::certain_values));
            progress.report(0, 1)?;
        }
        Ok(values)
    }
}
