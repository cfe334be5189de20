//! What the tasks have found, and the report that follows from it.

use pellicle_job::{Reporting, Resources};
use pellicle_runtime::message;
use serde_json::{Value, json};

use super::dates::compact;
use super::inputs::Inputs;
use super::series::Coverage;
use super::tasks::{Done, Task};
use crate::{Backend, Error, Execution, Report};

/// A message lists this many pairs.
const MAX_NAMED: usize = 6;

#[derive(Clone, Default)]
struct OfPair {
    coherence: Option<f64>,
    residues: usize,
    is_unwrapped: bool,
    moved: usize,
    components: usize,
}

#[derive(Default)]
pub struct Totals {
    pairs: Vec<OfPair>,
    pub are_all_wrapped: bool,
    pub reference: [usize; 2],
    pub unlabelled_at_reference: usize,
    coverage: Coverage,
    resumed: usize,
}

impl Totals {
    pub fn new(pairs: usize) -> Self {
        Self { pairs: vec![OfPair::default(); pairs], are_all_wrapped: true, ..Self::default() }
    }

    pub fn add(&mut self, task: Task, done: &Done, was_kept: bool) {
        self.resumed += usize::from(was_kept);
        match (task, done) {
            (
                Task::Unwrap(pair),
                &Done::Unwrapped { ref samples, residues, is_wrapped, is_unwrapped },
            ) => {
                self.pairs[pair] = OfPair {
                    coherence: samples.mean_coherence(),
                    residues,
                    is_unwrapped,
                    ..OfPair::default()
                };
                self.are_all_wrapped &= is_wrapped;
            }
            (Task::Correct(pair), &Done::Corrected { moved, components }) => {
                (self.pairs[pair].moved, self.pairs[pair].components) = (moved, components);
            }
            (_, Done::Inverted(band)) => self.coverage.add(band),
            _ => {}
        }
    }

    pub fn report(
        &self,
        inputs: &Inputs,
        execution: &Execution,
        seconds: f64,
    ) -> Result<Report, Error> {
        let (pairs, network, mut report) =
            (&inputs.pairs, &inputs.pairs.network, Report::default());
        report.set_backend(match execution.backend {
            Backend::Reference => pellicle_gpu::Backend::Reference,
            _ => pellicle_gpu::Backend::Cpu(execution.isa()?),
        })?;
        report.compute_seconds = seconds;
        let of_pair = |(pair, own): (usize, &OfPair)| {
            json!({
                "name": pairs.name(pair),
                "days": network.pairs[pair].map(|date| network.days[date] as u32),
                "coherence": own.coherence,
                "residues": own.residues,
                "corrected_pixels": own.moved,
                "components": own.components,
            })
        };
        let starts =
            Vec::from_iter((0..pairs.dates.len()).filter(|&date| network.parts[date] == date));
        let unchecked =
            Vec::from_iter(network.unchecked_pairs().into_iter().map(|pair| pairs.name(pair)));
        let triangles = network.triangles().len();
        report.detail("dates", Value::from_iter(pairs.dates.iter().map(|&date| compact(date))));
        report.detail("pairs", Value::from_iter(self.pairs.iter().enumerate().map(of_pair)));
        report.detail("parts", starts.len());
        report.detail("triangles", triangles);
        report.detail("unchecked_pairs", unchecked.clone());
        report.detail("reference_point", self.reference.to_vec());
        report.detail("unit", if inputs.wavelength.is_some() { "m" } else { "radian" });
        report.detail("wavelength", inputs.wavelength);
        report.detail("corrected_pixels", self.pairs.iter().map(|pair| pair.moved).sum::<usize>());
        report.detail("valid_pixels", self.coverage.valid);
        report.detail("open_pixels", self.coverage.open);
        report.detail("withheld_pixels", self.coverage.withheld);
        report.detail("resumed_tasks", self.resumed);

        self.add_notes(inputs, &mut report);
        if starts.len() > 1 {
            let starts =
                listed(&Vec::from_iter(starts.iter().map(|&date| compact(pairs.dates[date]))));
            report.warn(format!(
                "the network is in parts that no pair joins, which start on {starts}: the motion between them is not \
                 measured, and follows the velocity"
            ));
        }
        if unchecked.len() == pairs.len() {
            report.warn("the network has no triangles or other loops, so no pair could be checked against the others");
        } else if !unchecked.is_empty() {
            report.warn(format!(
                "these pairs lie on no loop, and could not be checked against the others: {}",
                listed(&unchecked)
            ));
        }
        if triangles == 0 && unchecked.len() < pairs.len() {
            report
                .warn("the network has no triangles, so the map of open triangles checks nothing");
        }
        if 2 * self.unlabelled_at_reference > pairs.len() {
            report.warn(message!(
                "the reference point is in no component in most pairs, and its noise is in every pixel: choose another with ",
                [reference_point]
            ));
        }
        self.warn_of_doubts(inputs, &mut report);
        Ok(report)
    }

    fn warn_of_doubts(&self, inputs: &Inputs, report: &mut Report) {
        let Coverage { withheld, ref lost_dates, .. } = self.coverage;
        if !lost_dates.is_empty() {
            let dates: Vec<String> =
                lost_dates.iter().map(|&date| compact(inputs.pairs.dates[date])).collect();
            let dates = listed(&dates);
            report.warn(message!(
                "the time series lacks {dates}, which no signal connects with the other dates at the reference point: choose another with ",
                [reference_point],
                ", or leave out the pairs of a date that is noise everywhere"
            ));
        }
        if withheld > 0 {
            report.warn(message!(
                "{withheld} pixels lack some or all dates, since they are noise on those dates, or lie beyond a gap across which the cycle is not certain; to measure a region beyond a gap, put ",
                [reference_point],
                " in it"
            ));
        }
    }

    fn add_notes(&self, inputs: &Inputs, report: &mut Report) {
        let ([row, column], options) = (self.reference, &inputs.options);
        if self.resumed > 0 {
            report.note(format!("{} tasks were finished by an earlier run", self.resumed));
        }
        let unwrapped = self.pairs.iter().filter(|pair| pair.is_unwrapped).count();
        if unwrapped > 0 && !options.unwrapped {
            report.note(format!(
                "{unwrapped} of {} pairs were unwrapped already, and were only corrected",
                self.pairs.len()
            ));
        }
        if options.reference_point.is_none() {
            report.note(message!(
                "the reference point is row {row}, column {column}; ",
                [reference_point],
                " sets another"
            ));
        }
        if inputs.wavelength.is_none() {
            report.note(message!(
                "the inputs name no wavelength, so the results are in radians; ",
                [wavelength],
                " gives metres, and MintPy needs it"
            ));
        }
    }
}

fn listed(names: &[String]) -> String {
    match names.split_at_checked(MAX_NAMED) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => names.join(", "),
    }
}
