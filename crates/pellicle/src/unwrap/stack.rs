//! Chooses the backend, and unwraps every plane into the results.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use pellicle_job::{Engine, Reporting, Resources, Trace, UnwrapBackend};
use pellicle_raster::Scratch;
use pellicle_runtime::{Progress, message, with};
use rayon::prelude::*;

use super::budget::Budget;
use super::pieces::InPieces;
use super::plane::Job;
use super::report::add_details;
use super::results::Results;
use super::totals::Totals;
use super::{Unwrapper, backend, choose_backend};
use crate::{Backend, Error, ErrorKind, Execution, Report};

/// A job that has been planned.
pub struct Stack<'a> {
    pub job: &'a Job<'a>,
    pub budget: Budget,
    /// If the planes are unwrapped in pieces.
    pub scratch: Option<&'a Scratch>,
    pub results: &'a Results<'a>,
}

pub struct Finished {
    pub totals: Totals,
    /// Its `compute_seconds` leave out reading and writing.
    pub report: Report,
    pub is_fixed: bool,
    /// The time that went into building a core.
    pub building: Duration,
}

impl Stack<'_> {
    pub fn run(&self, execution: &Execution) -> Result<Finished, Error> {
        let (options, mut failure) = (&self.job.options, None);
        if backend::suits_a_gpu(options, execution, self.job.image.stack.shape().iter().product()) {
            let on_gpu = with!(*execution, backend: Backend::Cuda);
            match backend::try_gpu(options, execution).and_then(|()| self.on_backend(&on_gpu)) {
                Err(error) if error.kind() != ErrorKind::Cancelled => failure = Some(error),
                result => return result,
            }
        }
        let mut finished = self.on_backend(execution)?;
        if let Some(error) = failure {
            finished.report.note(message!("the CPU took over from a GPU (", error, ")"));
        }
        Ok(finished)
    }

    fn on_backend(&self, execution: &Execution) -> Result<Finished, Error> {
        let Self { job, budget, .. } = *self;
        let size = budget.layout.map_or(job.image.size(), |layout| layout.largest());
        let plan = choose_backend(&job.options, execution, size)?;
        let trace = Trace::begin(execution)?;
        let waveform = trace.as_ref().map(|trace| &trace.waveform);

        let (mut report, threads) = (plan.report(), plan.threads(execution));
        let (totals, building) = with!(*execution, threads).install(|| {
            pellicle_runtime::keep_freed_memory();
            let is_on_cpu = report.backend == Backend::Cpu;
            let lanes = budget.lanes(if is_on_cpu { rayon::current_num_threads() } else { 1 });
            plan.run(&mut report, waveform, execution.reporter(), |engine, report| {
                let totals = if lanes > 1 {
                    self.side_by_side(&plan, lanes, execution.reporter())?
                } else {
                    self.one_by_one(engine, execution.reporter())?
                };
                totals.conclude(job, report)?;
                Ok(totals)
            })
        })?;

        report.compute_seconds = totals.solving.as_secs_f64();
        trace.map_or(Ok(()), |trace| trace.finish(&mut report))?;
        add_details(&mut report, &totals, &job.options, plan.is_fixed);
        report.detail("pieces", budget.layout.map_or(1, |layout| layout.count()));
        Ok(Finished { totals, report, is_fixed: plan.is_fixed, building })
    }

    fn whole_plane(
        &self,
        index: usize,
        unwrapper: &mut Unwrapper,
        progress: Progress,
    ) -> Result<Totals, Error> {
        let (radians, components, totals) = self.job.run(index, unwrapper, progress)?;
        self.results.write(
            &self.job.image,
            index,
            radians,
            components.map(|found| found.labels),
        )?;
        Ok(totals)
    }

    fn one_by_one(&self, engine: Engine, progress: Progress) -> Result<Totals, Error> {
        let (job, planes) = (self.job, self.job.image.stack.planes());
        let (mut unwrapper, mut totals) = (Unwrapper::new(&job.options, engine), Totals::default());
        for index in 0..planes {
            let progress = progress.part(index, planes);
            totals.add(match self.budget.layout.zip(self.scratch) {
                Some((layout, scratch)) => {
                    InPieces { job, layout, scratch }.run(index, engine, self.results, progress)?
                }
                None => self.whole_plane(index, &mut unwrapper, progress)?,
            });
        }
        Ok(totals)
    }

    /// Lane k takes every plane whose number leaves k. Threads that have no lane help those that do.
    fn side_by_side(
        &self,
        plan: &UnwrapBackend,
        lanes: usize,
        progress: Progress,
    ) -> Result<Totals, Error> {
        let (planes, started) = (self.job.image.stack.planes(), Instant::now());
        // Each lane's planes so far, and the first plane that has failed.
        let state = Mutex::new((vec![0.0; lanes], planes));
        let lock = || state.lock().unwrap_or_else(PoisonError::into_inner);
        let of_lane = |lane: usize| {
            let (mut outcomes, started) = (Vec::new(), Instant::now());
            let ran = plan.run(&mut Report::default(), None, Progress::none(), |engine, _| {
                let mut unwrapper = Unwrapper::new(&self.job.options, engine);
                for index in (lane..planes).step_by(lanes).take_while(|&index| index < lock().1) {
                    let callback = |share: f64| {
                        let (done, _) = &mut *lock();
                        done[lane] = f64::max(done[lane], (index / lanes) as f64 + share);
                        progress.callback()((done.iter().sum::<f64>() / planes as f64).min(1.0))
                    };
                    let outcome = self.whole_plane(index, &mut unwrapper, Progress::new(&callback));
                    if outcome.is_err() {
                        let (_, failed) = &mut *lock();
                        *failed = index.min(*failed);
                    }
                    outcomes.push((index, outcome));
                }
                Ok(())
            });
            ran.map(|_| (outcomes, started.elapsed()))
        };
        let by_lane: Vec<_> =
            (0..lanes).into_par_iter().with_max_len(1).map(of_lane).collect::<Result<_, _>>()?;
        let busy: Duration = by_lane.iter().map(|lane| lane.1).sum();
        let mut outcomes = Vec::from_iter(by_lane.into_iter().flat_map(|lane| lane.0));
        outcomes.sort_by_key(|&(index, _)| index);
        let mut totals = Totals::default();
        for (_, outcome) in outcomes {
            totals.add(outcome?);
        }
        totals.solving = started
            .elapsed()
            .mul_f64(totals.solving.div_duration_f64(busy.max(Duration::from_nanos(1))));
        Ok(totals)
    }
}
