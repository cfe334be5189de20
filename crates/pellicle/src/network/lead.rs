//! Runs the tasks stage by stage, on this process's threads and on any ranks.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use pellicle_cluster::{Batch, Ranks};
use pellicle_job::{Resources, thread_pool};
use pellicle_network::{Adjusted, Reference, Samples, adjust};
use pellicle_runtime::{Progress, catch_out_of_memory, message, with};

use super::report::Totals;
use super::tasks::{Done, Task, Tasks};
use super::work_folder::WorkFolder;
use crate::{Error, Execution};

/// The share of the time at which each stage starts, in thousandths.
const STARTS: [usize; 5] = [0, 550, 700, 880, 1000];
const DECISIONS: &str = "decisions";

pub struct Run<'a, 'i> {
    pub tasks: Tasks<'a, 'i>,
    pub folder: Option<&'a WorkFolder>,
    /// What must be the same on every rank.
    pub fingerprint: u64,
}

/// What the master knows so far.
#[derive(Default)]
struct State {
    samples: Vec<Samples>,
    totals: Totals,
    /// Of the tasks that have failed, the first.
    failure: Option<(usize, Error)>,
    finished: usize,
}

impl Run<'_, '_> {
    /// On a rank other than the master, it gives `None`.
    pub fn run(
        &self,
        ranks: Option<&Ranks>,
        execution: &Execution,
    ) -> Result<Option<Totals>, Error> {
        let (stages, threads) = (self.tasks.stages(), execution.thread_count()?);
        let (all, pool, decisions) = (stages.concat(), thread_pool(threads)?, OnceLock::new());
        let (thousandths, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        let watch = |_| match has_failed.load(Relaxed) {
            true => ControlFlow::Break(()),
            false => execution.reporter().callback()(thousandths.load(Relaxed) as f64 / 1000.0),
        };
        let work = |number: usize| {
            let (task, execution) =
                (all[number], with!(*execution, threads: Some(threads), progress: Some(&watch)));
            let decisions = || self.decisions(&decisions);
            pool.install(|| {
                catch_out_of_memory(|| {
                    self.resume_or_run(task, || self.tasks.run(task, decisions, &execution))
                })
            })
        };
        let batch = Batch {
            slots: self.tasks.budget.slots.min(threads),
            work: &work,
            fingerprint: self.fingerprint,
        };
        if let Some(ranks) = ranks.filter(|ranks| ranks.own() > 0) {
            return batch.serve(ranks, Progress::new(&watch)).map(|()| None);
        }

        let pairs = stages[0].len();
        let state = RefCell::new(State {
            samples: vec![Samples::default(); pairs],
            totals: Totals::new(pairs),
            ..State::default()
        });
        let mut done = |number: usize, outcome: Result<(Done, bool), Error>| {
            let state = &mut *state.borrow_mut();
            state.finished += 1;
            let (mut stage, mut within) = (0, state.finished);
            while within > stages[stage].len() {
                (within, stage) = (within - stages[stage].len(), stage + 1);
            }
            thousandths.store(
                STARTS[stage] + (STARTS[stage + 1] - STARTS[stage]) * within / stages[stage].len(),
                Relaxed,
            );
            match outcome {
                Ok((done, was_kept)) => {
                    state.totals.add(all[number], &done, was_kept);
                    if let Done::Unwrapped { samples, .. } = done {
                        state.samples[number] = samples;
                    }
                }
                Err(error)
                    if error.kind() == crate::ErrorKind::Cancelled && state.failure.is_some() => {}
                Err(error) => {
                    state.failure = state
                        .failure
                        .take()
                        .filter(|(first, _)| *first < number)
                        .or(Some((number, error)));
                    has_failed.store(true, Relaxed);
                }
            }
        };
        let mut upcoming = stages.iter().enumerate();
        let mut next = || {
            Progress::new(&watch).report(0, 1)?;
            let (Some((stage, tasks)), state) = (upcoming.next(), &mut *state.borrow_mut()) else {
                return Ok(None);
            };
            if stage == 1 {
                let samples = std::mem::take(&mut state.samples);
                let totals = &mut state.totals;
                let decided =
                    pool.install(|| self.decide(samples, totals, Progress::new(&watch)))?;
                if let Some((folder, _)) = self.folder.zip(ranks) {
                    folder.save(DECISIONS, &decided)?;
                }
                let _ = decisions.set(Some(decided));
            }
            Ok(Some((state.finished..).take(tasks.len()).map(|number| (number, 1.0)).collect()))
        };
        let shared = ranks.zip(self.folder.map(|folder| &*folder.path));
        let led = batch.lead_in_stages(&mut next, shared, &mut done, Progress::new(&watch));
        let State { totals, failure, .. } = state.into_inner();
        failure.map_or(led, |(_, error)| Err(error))?;
        Ok(Some(totals))
    }

    fn decisions<'d>(&self, known: &'d OnceLock<Option<Adjusted>>) -> Result<&'d Adjusted, Error> {
        known.get_or_init(|| self.folder?.load(DECISIONS)).as_ref().ok_or_else(|| {
            Error::file("a rank does not see what the master has written: use a file system that all hosts share")
        })
    }

    /// Also tells whether the task was finished by an earlier run.
    fn resume_or_run(
        &self,
        task: Task,
        run: impl FnOnce() -> Result<Done, Error>,
    ) -> Result<(Done, bool), Error> {
        let Some(folder) = self.folder else { return Ok((run()?, false)) };
        let name = format!("{task:?}");
        if let Some((checksum, done)) = folder.load::<(u64, Done)>(&name)
            && self.tasks.checksum(task)? == Some(checksum)
        {
            return Ok((done, true));
        }
        let done = run()?;
        if let Some(checksum) = self.tasks.checksum(task)? {
            folder.save(&name, &(checksum, &done))?;
        }
        Ok((done, false))
    }

    fn decide(
        &self,
        samples: Vec<Samples>,
        totals: &mut Totals,
        progress: Progress,
    ) -> Result<Adjusted, Error> {
        let Tasks { inputs, workspace, budget, .. } = self.tasks;
        let given = inputs.options.reference_point.map(<[usize; 2]>::from);
        let at = |pixel| {
            let labels = self.labels_at(pixel, totals.are_all_wrapped)?;
            Ok::<_, Error>(Reference { pixel, labels })
        };
        let given = given.map(at).transpose()?;
        let (network, may_level) = (&inputs.pairs.network, totals.are_all_wrapped);
        let adjusted = adjust(network, budget.grid, &samples, may_level, given.as_ref(), progress)?;
        drop(samples);
        let Reference { pixel, labels } = given.map_or_else(|| at(adjusted.reference), Ok)?;
        totals.unlabelled_at_reference = labels.iter().filter(|&&label| label == 0).count();
        totals.reference = pixel;
        workspace.stack(inputs, pixel).map_or(Ok(()), |stack| stack.prepare())?;
        Ok(adjusted)
    }

    /// Of each pair alone at a reference point, which must have a value in all.
    fn labels_at(
        &self,
        [row, column]: [usize; 2],
        are_all_wrapped: bool,
    ) -> Result<Vec<u32>, Error> {
        let (Tasks { inputs, workspace, .. }, rows) = (&self.tasks, row..row + 1);
        let label = |pair: usize| {
            if !workspace.alone.read(pair, &rows)?[column].is_nan() {
                return Ok(workspace.alone_labels.read(pair, &rows)?[column]);
            }
            let name = inputs.name(pair);
            let zero = if are_all_wrapped {
                ""
            } else {
                "; an exact 0 in an unwrapped pair is missing, so take a neighbour of an earlier reference point"
            };
            Err(Error::input(match inputs.options.reference_point {
                Some(_) => message!(
                    [reference_point = [row, column]],
                    " has no value in {name}: choose another pixel, or leave it out{zero}"
                ),
                None => message!(
                    "no pixel was found that has a value in every pair, as a reference point must: leave out {name}"
                ),
            }))
        };
        (0..inputs.pairs.len()).map(label).collect()
    }
}
