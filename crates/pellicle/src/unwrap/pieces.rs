//! Unwraps a plane that does not fit the memory: piece by piece onto the disk, and then into the result.

use std::collections::BTreeMap;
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
/// A short stretch of any boundary may look level, so one part in this many that does not is enough for fill.
const MIN_UNEVEN_PARTS: usize = 10;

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
                let known =
                    known_fill.get_or_insert_with(|| self.fill_values(index, engine, progress));
                known.as_ref().ok().map(|values| values.contains(&value))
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

    /// The values that are fill in the whole plane. One piece may see too little of a boundary to tell, or none.
    fn fill_values(
        &self,
        index: usize,
        engine: Engine,
        progress: Progress,
    ) -> Result<Vec<f32>, Error> {
        let mut certain = Vec::new();
        // For each other value: the boundary that is not level, and all of it.
        let mut boundaries = BTreeMap::<u32, [usize; 2]>::new();
        for piece in (0..self.layout.count()).map(|number| self.layout.piece(number)) {
            progress.report(0, 1)?;
            let part = Job {
                options: with!(self.job.options, components: false),
                ..self.job.cropped(&piece.area)
            };
            let mut turns = part.read(index)?.turns;
            let fill = Fill::detect_and_mask(&mut turns, piece.shape(), &mut |_| None, part.isa);
            drop(turns);
            let candidates = Vec::from_iter(fill.iter().flat_map(Fill::candidates));
            certain.extend(
                candidates.iter().filter(|candidate| candidate.2).map(|candidate| candidate.0),
            );
            if candidates.iter().all(|(value, ..)| certain.contains(value)) {
                continue;
            }
            let (unwrapper, still) =
                (&mut Unwrapper::new(&part.options, engine), progress.between(0.0, 0.0));
            let fill =
                part.solve(index, &mut part.read(index)?, unwrapper, &mut |_| None, still)?.fill;
            for (value, length, _) in candidates {
                let is_fill = fill.iter().flat_map(Fill::candidates).any(|kept| kept.0 == value);
                let [uneven, all] = boundaries.entry((value + 0.0).to_bits()).or_default();
                (*uneven, *all) = (*uneven + length * usize::from(is_fill), *all + length);
            }
        }
        let uneven =
            boundaries.into_iter().filter(|(_, [uneven, all])| MIN_UNEVEN_PARTS * uneven > *all);
        Ok(certain.into_iter().chain(uneven.map(|(bits, _)| f32::from_bits(bits))).collect())
    }
}
