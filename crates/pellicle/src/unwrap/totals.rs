//! Statistics over the pieces and the planes, and the notes and warnings that follow from them.

use std::time::Duration;

use pellicle_job::Reporting;
use pellicle_runtime::message;

use super::Method;
use super::method::{doubt, too_steep};
use super::plane::Job;
use crate::{Error, Report};

#[derive(Default)]
pub struct Totals {
    pub residues: usize,
    pub rounds: usize,
    pub iterations: usize,
    pub components: usize,
    pub unconverged: usize,
    pub saturated: u64,
    pub doubtful: Vec<usize>,
    /// The planes that are wholly masked.
    pub empty: usize,
    pub fill: usize,
    pub fill_value: Option<f32>,
    pub has_other_fill: bool,
    /// The fewest levels of `arm` that some plane allows, if that is fewer than were asked for.
    pub levels_that_fit: Option<usize>,
    /// The time that went neither into reading nor into writing.
    pub solving: Duration,
}

impl Totals {
    pub fn add(&mut self, other: Self) {
        self.residues += other.residues;
        self.rounds = self.rounds.max(other.rounds);
        self.iterations += other.iterations;
        self.components += other.components;
        self.unconverged += other.unconverged;
        self.saturated += other.saturated;
        self.doubtful.extend(other.doubtful);
        self.doubtful.dedup();
        self.empty += other.empty;
        self.fill += other.fill;
        let differs =
            self.fill_value.zip(other.fill_value).is_some_and(|(own, other)| own != other);
        self.has_other_fill |= other.has_other_fill || differs;
        self.fill_value = other.fill_value.or(self.fill_value);
        self.levels_that_fit = self.levels_that_fit.into_iter().chain(other.levels_that_fit).min();
        self.solving += other.solving;
    }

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
        job.image.note_scanner_units(report);
        if let Some(value) = self.fill_value {
            let others = if self.has_other_fill { " or another constant" } else { "" };
            report.note(message!(
                self.fill.to_string(),
                " pixels have the value ",
                value.to_string(),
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
            report.warn(too_steep(&job.options, fit));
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
