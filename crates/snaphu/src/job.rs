//! From the inputs to the outputs.

use std::f64::consts::TAU;
use std::time::Instant;

use pellicle::ndarray::ArrayD;
use pellicle::unwrap::{UnwrapOptions, Unwrapped, unwrap};
use pellicle::{Error, Execution, Raster};
use pellicle_job::Resources;
use pellicle_runtime::with;

use crate::files::{Layout, write_phase};
use crate::outputs::{Outputs, write};
use crate::phase::{Phase, keep_where};
use crate::request::Request;
use crate::{Failure, GREETING, Terminal};

pub fn run(request: &Request, terminal: &dyn Terminal) -> Result<(), Failure> {
    let started = Instant::now();
    let Outputs { phase: phase_file, layout, labels: labels_file, log } = &request.outputs;
    if let Some(log) = log {
        let header = GREETING.replace('\n', "\n# ");
        let text = format!(
            "# {header}\n# These are the settings that were given.\n\n{}",
            request.settings.to_config()
        );
        write(log, |output| output.write_all(text.as_bytes()))?.commit()?;
    }
    let (rows, columns) = request.frame.shape();
    terminal
        .say(&format!("Reading {rows} x {columns} pixels from {:?}", request.input.setting.value));

    let progress = |share| terminal.progress(share);
    let execution =
        with!(Execution::default(), threads: request.threads, progress: Some(&progress));
    let written = execution.install(|| {
        let job = Job::read(request, terminal)?;
        let (mut radians, mut labels) = job.solve(&execution)?;
        let mut written = Vec::new();
        if let Some(file) = labels_file {
            terminal.say(&format!("Connected components: {}", request.labels.apply(&mut labels)));
            written.push(write(file, |output| request.labels.write(output, &labels))?);
        }
        if let Some(file) = phase_file {
            job.finish(&mut radians);
            let magnitude =
                if *layout == Layout::Float { Vec::new() } else { job.phase.magnitude() };
            written.push(write(file, |output| {
                write_phase(output, *layout, columns, [&magnitude, &radians])
            })?);
        }
        Ok(written)
    })?;
    written.into_iter().try_for_each(|output| output.commit())?;
    for output in phase_file.iter().chain(labels_file) {
        terminal.say(&format!("Wrote {:?}", output.value));
    }
    terminal.say(&format!("Program snaphu done, in {:.3} s", started.elapsed().as_secs_f64()));
    Ok(())
}

struct Job<'a> {
    request: &'a Request<'a>,
    terminal: &'a dyn Terminal,
    phase: Phase,
    estimate: Option<Vec<f32>>,
    coherence: Option<Vec<f32>>,
}

impl<'a> Job<'a> {
    fn read(request: &'a Request, terminal: &'a dyn Terminal) -> Result<Self, Error> {
        let mut phase = Phase::read(request)?;
        let estimate = request.estimate.map(|file| file.band(&request.frame, 1)).transpose()?;
        if let Some(estimate) = &estimate {
            keep_where(&mut phase.mask, estimate, f32::is_finite);
        }
        let coherence =
            request.coherence.as_ref().map(|from| from.read(&request.frame, &phase, terminal));
        Ok(Self { request, terminal, estimate, coherence: coherence.transpose()?, phase })
    }

    /// The unwrapped phase, which may be NaN where it is masked, and the labels if they are wanted.
    fn solve(&self, execution: &Execution) -> Result<(Vec<f32>, Vec<u32>), Error> {
        let pixels = self.phase.mask.len();
        if !self.phase.mask.contains(&1) {
            self.terminal.complain("WARNING: every pixel is masked, so nothing is unwrapped");
            return Ok((vec![f32::NAN; pixels], vec![0; pixels]));
        }
        let Some(costs) = self.request.costs.as_ref().filter(|_| !self.request.only_labels) else {
            return self.unwrap(&self.phase.raster(), self.request.only_labels, execution);
        };

        let residual: Vec<f32> = (0..pixels).map(|pixel| self.residual(pixel)).collect();
        let (cycles, cost) = costs.minimise(
            &self.request.frame,
            &residual,
            &self.phase.mask,
            execution.reporter(),
        )?;
        self.terminal.say(&format!("Total solution cost: {cost}"));
        let unwrapped = |(pixel, (&residual, cycles))| {
            (self.estimate_at(pixel) + f64::from(residual) + TAU * f64::from(cycles)) as f32
        };
        let radians: Vec<f32> = residual.iter().zip(cycles).enumerate().map(unwrapped).collect();
        let label = |_| self.unwrap(&Raster::new(self.phase.image(&radians)), true, execution);
        let labelled = self.request.outputs.labels.as_ref().map(label).transpose()?;
        let labels = labelled.unwrap_or_default().1;
        Ok((radians, labels))
    }

    fn unwrap(
        &self,
        phase: &Raster,
        unwrapped: bool,
        execution: &Execution,
    ) -> Result<(Vec<f32>, Vec<u32>), Error> {
        let [coherence, estimate] = [&self.coherence, &self.estimate]
            .map(|values| values.as_ref().map(|values| Raster::new(self.phase.image(values))));
        let mask =
            self.phase.mask.contains(&0).then(|| Raster::new(self.phase.image(&self.phase.mask)));
        let options = with!(
            UnwrapOptions::default(),
            coherence: coherence.as_ref(),
            estimate: estimate.as_ref(),
            mask: mask.as_ref(),
            looks: self.request.looks,
            components: self.request.outputs.labels.is_some(),
            period: (!phase.samples.dtype().is_complex()).then_some(TAU),
            unwrapped
        );
        let done = unwrap(phase, &options, execution)?;
        for warning in &done.report.warnings {
            self.terminal.complain(&format!("WARNING: {warning}"));
        }
        into_vectors(done)
    }

    fn estimate_at(&self, pixel: usize) -> f64 {
        let value = self.estimate.as_ref().map(|estimate| estimate[pixel]);
        value.filter(|value| value.is_finite()).unwrap_or(0.0).into()
    }

    /// The phase less the estimate, from 0 to 2 pi. Costs refer to the differences of these, in single precision.
    fn residual(&self, pixel: usize) -> f32 {
        let wrapped = f64::from(self.phase.radians(pixel) as f32).rem_euclid(TAU) as f32;
        (f64::from(wrapped) - self.estimate_at(pixel)).rem_euclid(TAU) as f32
    }

    /// As in SNAPHU, the first pixel is within a cycle above the estimate, and masked pixels are finite. Here they all
    /// follow that rule. If the first pixel is masked, the phase is followed from it to the first that is not.
    fn finish(&self, radians: &mut [f32]) {
        let first_cycle = |pixel| self.estimate_at(pixel) + f64::from(self.residual(pixel));
        let anchor = radians.iter().position(|radians| !radians.is_nan()).unwrap_or(0);
        let columns = self.request.frame.shape().1;
        let path = (0..anchor % columns).chain((anchor % columns..=anchor).step_by(columns));
        let residuals: Vec<f64> = path.map(|pixel| self.residual(pixel).into()).collect();
        let wraps: f64 = residuals.windows(2).map(|pair| ((pair[0] - pair[1]) / TAU).round()).sum();
        let cycles = wraps + ((first_cycle(anchor) - f64::from(radians[anchor])) / TAU).round();
        if cycles.abs() > 0.0 {
            radians
                .iter_mut()
                .for_each(|radians| *radians = (f64::from(*radians) + TAU * cycles) as f32);
        }
        if self.phase.mask.contains(&0) {
            let masked = radians.iter_mut().enumerate().filter(|(_, radians)| radians.is_nan());
            masked.for_each(|(pixel, radians)| *radians = first_cycle(pixel) as f32);
        }
    }
}

/// The radians, and any labels.
fn into_vectors(done: Unwrapped) -> Result<(Vec<f32>, Vec<u32>), Error> {
    let labels =
        done.components.map(|labels| ArrayD::<u32>::try_from(labels.samples)).transpose()?;
    let labels = labels.map_or(Vec::new(), |labels| labels.into_raw_vec_and_offset().0);
    Ok((ArrayD::<f32>::try_from(done.raster.samples)?.into_raw_vec_and_offset().0, labels))
}
