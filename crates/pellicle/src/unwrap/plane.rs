//! One plane from samples to radians, and what there is to say of all planes.

use ndarray::{Array2, ArrayView2};
use pellicle_runtime::{Isa, Progress};
use pellicle_unwrap::{ArmSettings, Backend, Fill, Scene, Solution};

use super::phase::any;
use super::{ArmOptions, Layer, Method, Reading, Sample, UnwrapOptions};
use crate::{Error, Report};

pub struct Job<'a> {
    pub image: Layer<'a>,
    pub mask: Option<Layer<'a>>,
    pub coherence: Option<Layer<'a>>,
    pub reading: Reading,
    pub options: &'a UnwrapOptions<'a>,
    pub backend: Backend,
    pub isa: Isa,
}

/// What the planes so far add up to.
#[derive(Default)]
pub struct Tally {
    pub residues: usize,
    pub rounds: usize,
    pub components: usize,
    pub unconverged: usize,
    empty: usize,
    fill: usize,
    looks_like_cycles: bool,
    /// The fewest levels of `arm` that some plane bears, if that is fewer than were asked for.
    levels_that_fit: Option<usize>,
}

type Labels = Option<Array2<u32>>;

impl Job<'_> {
    pub fn run<T: Sample>(
        &self,
        samples: ArrayView2<T>,
        index: usize,
        tally: &mut Tally,
        progress: Progress,
    ) -> Result<(Array2<T::Radians>, Labels), Error> {
        let samples = samples.as_standard_layout();
        let (shape, samples) = (samples.dim(), samples.as_slice().expect("standard layout"));
        let mut turns = self.reading.turns(samples, self.isa);
        let (cycles, labels) = self.cycles(&mut turns, index, tally, progress)?;
        let radians = self.reading.radians(samples, &turns, &cycles, self.isa);
        Ok((Array2::from_shape_vec(shape, radians).expect("a value for each pixel"), labels))
    }

    /// Masks `turns`, and finds the cycles of what is left.
    fn cycles(
        &self,
        turns: &mut [f32],
        index: usize,
        tally: &mut Tally,
        progress: Progress,
    ) -> Result<(Vec<i32>, Labels), Error> {
        let (shape, labelled) = (self.image.stack.size, self.options.components);
        self.image.mask_by_amplitude(turns);
        if let Some(mask) = &self.mask {
            mask.mask(index, turns);
        }
        if !any(turns, |turns| !turns.is_nan()) {
            tally.empty += 1;
            return Ok((vec![0; turns.len()], labelled.then(|| Array2::zeros(shape))));
        }
        self.reading.check(turns)?;
        tally.looks_like_cycles |= self.reading.looks_like_cycles(turns);
        let fill = Fill::take_out(turns, shape, self.isa);

        let coherence =
            self.coherence.as_ref().map(|layer| layer.coherence(index, turns)).transpose()?;
        let looks = self.options.looks as f32;
        let scene = Scene { shape, phase: turns, coherence: coherence.as_deref(), looks };
        let solved = if labelled && self.options.method == Method::Relax { 0.85 } else { 1.0 };
        let solution = self.solve(&scene, tally, progress.between(0.0, solved))?;
        let label = || {
            pellicle_unwrap::components(&scene, &solution, self.isa, progress.between(solved, 1.0))
        };
        let components = labelled.then(label).transpose()?;

        tally.residues += fill.as_ref().map_or(solution.residues, |fill| fill.residues);
        tally.rounds = tally.rounds.max(solution.rounds);
        tally.unconverged += usize::from(!solution.converged);
        tally.components += components.as_ref().map_or(0, |components| components.count);
        let (mut cycles, _) = solution.cycles.into_raw_vec_and_offset();
        if let Some(fill) = fill {
            fill.put_back(turns, &mut cycles);
            tally.fill += fill.pixels;
        }
        Ok((cycles, components.map(|components| components.labels)))
    }

    fn solve(
        &self,
        scene: &Scene,
        tally: &mut Tally,
        progress: Progress,
    ) -> Result<Solution, Error> {
        Ok(match self.options.method {
            Method::Relax => pellicle_unwrap::relax(scene, self.backend, progress)?,
            Method::Arm => {
                let ArmOptions { levels, sweeps, lambda, mu, .. } = self.options.arm;
                let fit = pellicle_unwrap::levels_that_fit(scene);
                if fit < tally.levels_that_fit.unwrap_or(levels) {
                    tally.levels_that_fit = Some(fit);
                }
                let settings = ArmSettings { levels, sweeps, lambda, mu };
                pellicle_unwrap::arm(scene, &settings, self.backend, progress)?
            }
        })
    }
}

impl Tally {
    /// Fails if there was nothing to unwrap, and else adds the notes and warnings.
    pub fn conclude(&self, job: &Job, report: &mut Report) -> Result<(), Error> {
        let planes = job.image.stack.planes();
        if self.empty == planes {
            return Err(Error::input(match job.mask {
                Some(_) => {
                    "every pixel is masked, NaN or nodata: check the mask, where 0 means left out"
                }
                None => {
                    "every pixel is NaN, nodata or of zero amplitude, so all are masked: check the input"
                }
            }));
        }
        if self.fill > 0 {
            report.notes.push(format!(
                "{} pixels at the border have one value and were taken for fill: they are as they \
                 came, and in no component; --mask or --nodata makes them NaN",
                self.fill
            ));
        }
        if job.options.method == Method::Arm && job.coherence.is_some() && !job.options.components {
            report.notes.push("arm takes no coherence, so it was not used".into());
        }

        let mut warn = |warning: String| report.warnings.push(warning);
        if self.empty > 0 {
            warn(format!(
                "{} of {planes} planes are wholly masked, and came out as NaN",
                self.empty
            ));
        }
        if self.looks_like_cycles {
            warn("the values span just 1, and were read as radians: if they are cycles, give --period 1".into());
        }
        if let Some(fit) = self.levels_that_fit {
            warn(format!(
                "the phase is too steep to be halved {} times, and will alias: use --levels {fit}, or --method relax",
                job.options.arm.levels
            ));
        }
        if self.unconverged > 0 {
            warn("the solve did not converge: --components shows what can be trusted".into());
        }
        Ok(())
    }
}
