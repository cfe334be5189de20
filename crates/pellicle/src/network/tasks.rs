//! The four kinds of task, each on one pair or on one band of rows. The last is in [`series`](super::series).

use std::f64::consts::PI;
use std::ops::Range;
use std::path::Path;

use pellicle_network::{Adjusted, Rows, Sampler, Samples as PairSamples, correct, fit_dates};
use pellicle_raster::{Scratch, Source};
use pellicle_unwrap::pieces::Area;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use super::budget::Budget;
use super::inputs::{Inputs, Kind, about};
use super::series::Coverage;
use super::store::{Element, Store};
use super::workspace::Workspace;
use crate::unwrap::Layer;
use crate::unwrap::plane::Job;
use crate::unwrap::results::{Output, Results};
use crate::unwrap::stack::{Finished, Stack};
use crate::{Error, Execution, Samples};

/// In the order of the stages, each of which needs all of the one before.
#[derive(Clone, Copy, Debug)]
pub enum Task {
    Unwrap(usize),
    FitDates(usize),
    Correct(usize),
    Invert(usize),
}

#[derive(Deserialize, Serialize)]
pub enum Done {
    Unwrapped { samples: PairSamples, residues: usize, is_wrapped: bool, is_unwrapped: bool },
    Fitted,
    Corrected { moved: usize, components: usize },
    Inverted(Coverage),
}

pub struct Tasks<'a, 'i> {
    pub inputs: &'a Inputs<'i>,
    pub workspace: &'a Workspace,
    pub budget: Budget,
    /// The folder for the scratch files of a pair that is unwrapped in pieces.
    pub scratch: &'a Path,
}

fn into_store<T: Element>(
    store: &Store<T>,
    plane: usize,
) -> impl Fn(&Area, Samples<'static>) -> Result<(), Error>
where
    ndarray::ArrayD<T>: TryFrom<Samples<'static>, Error = crate::RasterError>,
{
    move |area, samples| {
        store.write(plane, area, &ndarray::ArrayD::try_from(samples)?.into_raw_vec_and_offset().0)
    }
}

impl Tasks<'_, '_> {
    /// The tasks of each stage.
    pub fn stages(&self) -> [Vec<Task>; 4] {
        let (pairs, bands) = (self.inputs.pairs.len(), self.budget.bands());
        let kinds = [
            (Task::Unwrap as fn(usize) -> Task, pairs),
            (Task::FitDates, bands),
            (Task::Correct, pairs),
            (Task::Invert, bands),
        ];
        kinds.map(|(task, count)| (0..count).map(task).collect())
    }

    pub fn run<'d>(
        &self,
        task: Task,
        decisions: impl FnOnce() -> Result<&'d Adjusted, Error>,
        execution: &Execution,
    ) -> Result<Done, Error> {
        match task {
            Task::Unwrap(pair) => {
                self.unwrap(pair, execution).map_err(about(&self.inputs.name(pair)))
            }
            Task::FitDates(band) => self.fit_dates(self.budget.band(band), decisions()?),
            Task::Correct(pair) => self.correct(pair, decisions()?, execution),
            Task::Invert(band) => {
                self.invert(self.budget.band(band), decisions()?).map(Done::Inverted)
            }
        }
    }

    /// Of what a task has written, or `None` if it is so quick that it is always run again.
    pub fn checksum(&self, task: Task) -> Result<Option<u64>, Error> {
        let (planes, all, hasher) =
            (self.workspace, &(0..self.inputs.size.0), &mut XxHash3_64::new());
        match task {
            Task::Unwrap(pair) => {
                planes
                    .coherence
                    .iter()
                    .chain([&planes.alone])
                    .try_for_each(|store| store.hash(pair, all, hasher))?;
                planes.alone_labels.hash(pair, all, hasher)?;
            }
            Task::FitDates(band) => {
                let mut dates = 0..self.inputs.pairs.dates.len();
                dates.try_for_each(|date| {
                    planes.dates.hash(date, &self.budget.band(band), hasher)
                })?;
            }
            Task::Correct(pair) => {
                let ((radians, plane), (labels, _)) =
                    (planes.radians.of(pair), planes.labels.of(pair));
                radians.hash(plane, all, hasher)?;
                labels.hash(plane, all, hasher)?;
            }
            Task::Invert(_) => return Ok(None),
        }
        Ok(Some(std::hash::Hasher::finish(hasher)))
    }

    pub(super) fn coherence(
        &self,
        pair: usize,
        rows: &Range<usize>,
    ) -> Result<Option<Vec<f32>>, Error> {
        self.workspace.coherence.as_ref().map(|store| store.read(pair, rows)).transpose()
    }

    /// Unwraps and labels a pair, or only labels it.
    fn solve(
        &self,
        pair: usize,
        (phase, is_unwrapped): (Source, bool),
        results: Results,
        execution: &Execution,
    ) -> Result<Finished, Error> {
        let coherence =
            self.workspace.coherence.as_ref().map(|store| store.source(pair)).transpose()?;
        let (options, budget) = (self.inputs.options.for_radians(is_unwrapped), self.budget.plane);
        let options = pellicle_runtime::with!(options, period: Some(2.0 * PI));
        let job = &Job::new(
            Layer::of_source(phase)?,
            [None, coherence, None],
            Layer::beside_source,
            &options,
            self.inputs.isa,
        )?;
        let bytes = budget.scratch_bytes(self.inputs.size);
        let scratch =
            budget.layout.map(|_| Scratch::new(self.scratch, bytes, bytes)).transpose()?;
        Stack { job, budget, scratch: scratch.as_ref(), results: &results }.run(execution)
    }

    fn unwrap(&self, pair: usize, execution: &Execution) -> Result<Done, Error> {
        let Workspace { alone, alone_labels, .. } = self.workspace;
        let kind =
            self.inputs.read(pair, self.budget.chunk_rows, &mut |rows, radians, coherence| {
                let mut coherence = self.workspace.coherence.iter().zip(coherence);
                coherence.try_for_each(|(store, values)| store.write_rows(pair, &rows, &values))?;
                alone.write_rows(pair, &rows, &radians)
            })?;
        let (radians, labels) = (into_store(alone, pair), into_store(alone_labels, pair));
        let results = Results::new(Output::Passed(&radians), Output::Passed(&labels));
        let totals = self
            .solve(pair, (alone.source(pair)?, kind == Kind::Unwrapped), results, execution)?
            .totals;
        if let Some(fill) = totals.fill_value {
            self.mask_fill(pair, fill)?;
        }

        let mut sampler = Sampler::new(self.budget.grid, self.inputs.isa);
        while let Some(rows) = sampler.wanted(self.budget.chunk_rows * self.inputs.size.1) {
            let (radians, labels) = (alone.read(pair, &rows)?, alone_labels.read(pair, &rows)?);
            let coherence = self.coherence(pair, &rows)?;
            sampler.add(
                rows,
                Rows { radians: &radians, labels: &labels, coherence: coherence.as_deref() },
            );
        }
        let (is_wrapped, is_unwrapped) = (kind == Kind::Wrapped, kind == Kind::Unwrapped);
        Ok(Done::Unwrapped {
            samples: sampler.finish(),
            residues: totals.residues,
            is_wrapped,
            is_unwrapped,
        })
    }

    /// Fill has no label, and is this value or another constant. In a time series it would pass for still ground.
    fn mask_fill(&self, pair: usize, value: f32) -> Result<(), Error> {
        let width = self.inputs.size.1;
        for rows in self.budget.chunks() {
            let (old, labels) = (
                self.workspace.alone.read(pair, &rows)?,
                self.workspace.alone_labels.read(pair, &rows)?,
            );
            let masked = Vec::from_iter((0..old.len()).map(|pixel| {
                let beside = [
                    (pixel % width > 0).then(|| old[pixel - 1]),
                    ((pixel + 1) % width > 0).then(|| old[pixel + 1]),
                    Some(value),
                ];
                if labels[pixel] == 0 && beside.contains(&Some(old[pixel])) {
                    f32::NAN
                } else {
                    old[pixel]
                }
            }));
            self.workspace.alone.write_rows(pair, &rows, &masked)?;
        }
        Ok(())
    }

    fn fit_dates(&self, rows: Range<usize>, adjusted: &Adjusted) -> Result<Done, Error> {
        let Workspace { alone, alone_labels, dates, .. } = self.workspace;
        let read = |pair| {
            Ok((
                alone.read(pair, &rows)?,
                alone_labels.read(pair, &rows)?,
                self.coherence(pair, &rows)?,
            ))
        };
        let pairs: Vec<_> = (0..self.inputs.pairs.len()).map(read).collect::<Result<_, Error>>()?;
        let pairs = Vec::from_iter(pairs.iter().map(|(radians, labels, coherence)| Rows {
            radians,
            labels,
            coherence: coherence.as_deref(),
        }));
        let turns = fit_dates(
            &self.inputs.pairs.network,
            self.budget.grid,
            &adjusted.pairs,
            (rows.clone(), &pairs),
        );
        for (date, turns) in turns.chunks(rows.len() * self.inputs.size.1).enumerate() {
            dates.write_rows(date, &rows, turns)?;
        }
        Ok(Done::Fitted)
    }

    fn correct(
        &self,
        pair: usize,
        adjusted: &Adjusted,
        execution: &Execution,
    ) -> Result<Done, Error> {
        let ((store, plane), (height, width), mut moved) =
            (self.workspace.radians.of(pair), self.inputs.size, 0);
        for rows in self.budget.chunks() {
            let around = rows.start.saturating_sub(1)..height.min(rows.end + 1);
            let [first, second] = self.inputs.pairs.network.pairs[pair]
                .map(|date| self.workspace.dates.read(date, &around));
            let (alone, inner) = (
                self.workspace.alone.read(pair, &around)?,
                rows.start - around.start..rows.end - around.start,
            );
            let (radians, count) =
                correct(&alone, [&first?, &second?], &adjusted.pairs[pair], (inner, width));
            store.write_rows(plane, &rows, &radians)?;
            moved += count;
        }
        let labels = into_store(self.workspace.labels.of(pair).0, plane);
        let results = Results::new(Output::Passed(&|_, _| Ok(())), Output::Passed(&labels));
        let components =
            self.solve(pair, (store.source(plane)?, true), results, execution)?.totals.components;
        Ok(Done::Corrected { moved, components })
    }
}
