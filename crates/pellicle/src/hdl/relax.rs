//! The relaxation core.

use std::path::Path;

use pellicle_fixed::{Action, Pixel, Program, Step, Widths};
use pellicle_hdl::relax::map::Settings;
use pellicle_hdl::relax::{Config, Parameters, Pass, package};
use pellicle_runtime::{Isa, Progress};
use pellicle_unwrap::{Fixed, Frame, Sweeper};

use super::{Generated, folder, noise};
use crate::Error;
use crate::unwrap::published_gains;

/// Red-black relaxation, for both methods of [unwrapping](crate::unwrap). The frame's size and the
/// work of each stage are set at run time.
///
/// ```
/// let mut core = pellicle::hdl::RelaxCore::default();
/// (core.stages, core.max_width) = (2, 640);
/// # let folder = tempfile::tempdir().unwrap();
/// core.generate(folder.path())?;
/// assert!(folder.path().join("relax.h").exists());
/// # Ok::<(), pellicle::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RelaxCore {
    /// Sweeps in one pass, 1 to 16; 4 by default.
    pub stages: usize,
    /// Pixels a clock, 1 to 16; 1 by default.
    pub lanes: usize,
    /// The widest frame, 1 to 16,384; 1024 by default.
    pub max_width: usize,
    /// `tuser` marks a frame's first beat, and `tlast` every row's last.
    pub video: bool,
    /// The top module, and the prefix of all others; by default `relax`.
    pub name: Option<String>,
}

impl Default for RelaxCore {
    fn default() -> Self {
        let Parameters { stages, lanes, max_width, video } = Parameters::default();
        Self { stages, lanes, max_width, video, name: None }
    }
}

impl RelaxCore {
    /// Writes the core into `folder`, as [`DprtCore::generate`](super::DprtCore::generate) does,
    /// with a C header.
    ///
    /// # Errors
    /// The parameters cannot work, the folder cannot be written, or it has a `core.json` that is
    /// not a core's.
    pub fn generate(&self, folder: impl AsRef<Path>) -> Result<Generated, Error> {
        let config = Config::new(self.parameters())?;
        let name = self.name.as_deref().unwrap_or("relax");
        folder::deliver(&package(&config, name, &self.passes()?)?, folder.as_ref())
    }

    pub(crate) fn parameters(&self) -> Parameters {
        let Self { stages, lanes, max_width, video, .. } = *self;
        Parameters { stages, lanes, max_width, video }
    }

    /// Sweeps on a phase; sweeps on a right-hand side; a residual; and extreme values.
    fn passes(&self) -> Result<Vec<Pass>, Error> {
        let gains = published_gains();
        let linear = Step { action: Action::SweepLinear, reversed: true, frozen: true };
        let [phase, residual] =
            [Action::SweepPhase, Action::Residual].map(|action| Step { action, ..Step::default() });
        // The last of each is the bits that an estimate and a right-hand side lose.
        let kinds = [
            ((6, 2 * self.lanes + 19), [phase, phase], 16, 0),
            ((5, 7), [linear, linear], 16, 4),
            ((3, 4), [residual, Step::default()], 16, 4),
            ((2, 9), [phase, Step { frozen: false, ..linear }], 0, 0),
        ];
        let model = Fixed { sweeper: Sweeper::Reference, widths: Widths::CORE, isa: Isa::best() };
        let mut draw = noise();
        let pass =
            |((rows, columns), steps, estimate_shift, source_shift): ((_, usize), [_; 2], _, _)| {
                let shape = (rows, columns.min(self.max_width));
                let input = Vec::from_iter((0..shape.0 * shape.1).map(|_| {
                    let [state, source, weights] = [(); 3].map(|()| draw().cast_signed());
                    let pixel = Pixel::from_words([
                        state >> estimate_shift,
                        source >> source_shift,
                        weights,
                    ]);
                    Pixel { valid: state % 8 != 0, saturated: false, ..pixel }
                }));
                let steps = Vec::from_iter(steps.into_iter().cycle().take(self.stages));
                let program =
                    Program { gains, runs: steps.iter().map(|&step| (step, 1)).collect() };
                let mut frame = Frame::new(shape, |(row, column)| input[row * shape.1 + column]);
                model.run(&mut frame, &program, Progress::none())?;
                let output = frame.pixels().into_iter().collect();
                Ok(Pass { settings: Settings { shape, gains, steps }, input, output })
            };
        kinds.into_iter().map(pass).collect()
    }
}
