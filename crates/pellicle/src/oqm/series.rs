//! Frame after frame from the field to the outputs.

use std::f32::consts::TAU;
use std::time::Instant;

use pellicle_runtime::turns::wrap;
use pellicle_runtime::{Isa, Message, Progress, each, message, update, zeroed};
use pellicle_unwrap::{Scene, Series};

use super::OqmOptions;
use super::fields::Fields;
use crate::Error;
use crate::unwrap::{UnwrapOptions, Unwrapper, doubt, too_steep};

/// All frames of each output, with their statistics.
#[derive(Default)]
pub struct Outputs {
    pub phase: Vec<f32>,
    pub wrapped: Option<Vec<f32>>,
    pub amplitude: Option<Vec<f32>>,
    pub frame_seconds: Vec<f64>,
    pub residues: usize,
    pub empty: usize,
    pub unconverged: usize,
    pub doubtful: Vec<usize>,
    levels_that_fit: Option<usize>,
}

impl Outputs {
    pub fn of(
        mut fields: Fields,
        background: Option<&[f32]>,
        mut unwrapper: Unwrapper,
        options: &OqmOptions,
        isa: Isa,
        progress: Progress,
    ) -> Result<Self, Error> {
        let (shape, count) = (fields.frames.stack.size, fields.frames.stack.planes());
        let (pixels, mut series) = (shape.0 * shape.1, Series::new(shape));
        let stack = || zeroed(count * pixels);
        let (wrapped, amplitude) = (options.wrapped.then(stack), options.amplitude.then(stack));
        let mut outputs = Self { phase: stack(), wrapped, amplitude, ..Self::default() };
        pellicle_runtime::keep_freed_memory();
        for frame in 0..count {
            let (started, place) = (Instant::now(), frame * pixels..(frame + 1) * pixels);
            fields.take(frame)?;
            let turns = &mut fields.field.turns;
            if let Some(background) = background {
                update!(isa, own = turns, [background = background], wrap(own - background));
            }
            let scene = Scene {
                shape,
                phase: turns,
                coherence: None,
                looks: UnwrapOptions::default().looks as f32,
            };
            let mut cycles = outputs.cycles(&scene, &mut unwrapper, progress.part(frame, count))?;
            series.follow(turns, &mut cycles);

            each!(
                isa,
                &mut outputs.phase[place.clone()],
                [turns = turns, cycles = cycles],
                TAU * (turns + cycles as f32)
            );
            if let Some(wrapped) = &mut outputs.wrapped {
                each!(isa, &mut wrapped[place.clone()], [turns = turns], TAU * turns);
            }
            if let Some(amplitude) = &mut outputs.amplitude {
                amplitude[place].copy_from_slice(&fields.field.amplitude);
            }
            outputs.frame_seconds.push(started.elapsed().as_secs_f64());
            progress.report(frame + 1, count)?;
        }
        Ok(outputs)
    }

    fn cycles(
        &mut self,
        scene: &Scene,
        unwrapper: &mut Unwrapper,
        progress: Progress,
    ) -> Result<Vec<i32>, Error> {
        if scene.phase.iter().all(|turns| turns.is_nan()) {
            self.empty += 1;
            return Ok(vec![0; scene.phase.len()]);
        }
        self.levels_that_fit =
            [self.levels_that_fit, unwrapper.levels_that_fit(scene)].into_iter().flatten().min();
        let solution = unwrapper.unwrap(scene, progress)?;
        self.residues += solution.residues;
        self.unconverged += usize::from(!solution.converged);
        self.doubtful.extend(solution.is_doubtful.then_some(self.frame_seconds.len()));
        Ok(solution.cycles.into_raw_vec_and_offset().0)
    }

    pub fn warnings(&self, options: &UnwrapOptions) -> impl Iterator<Item = Message> {
        let count = self.frame_seconds.len();
        let of_frames = |some: usize, what: Message| {
            (some > 0).then(|| message!("{some} of {count} frames ", what))
        };
        let warnings = [
            of_frames(self.empty, "are wholly masked, and came out as NaN".into()),
            of_frames(
                self.unconverged,
                message!("did not converge: check them, or try another ", [method]),
            ),
            (!self.doubtful.is_empty()).then(|| doubt(self.doubtful.len(), count, "frames")),
            self.levels_that_fit.map(|fit| too_steep(options, fit)),
        ];
        warnings.into_iter().flatten()
    }
}
