//! The relaxation core.

use std::path::Path;

use pellicle_fixed::{Action, Gains, Pixel, Program, Step, Widths};
use pellicle_hdl::relax::map::Settings;
use pellicle_hdl::relax::{Config, Parameters, Pass, package};
use pellicle_runtime::options::option;
use pellicle_runtime::{Isa, Progress, options};
use pellicle_unwrap::{Fixed, Frame, Sweeper};

use super::{Generated, Target, folder, noise};
use crate::Error;
use crate::unwrap::ArmOptions;

options! {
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
    pub struct RelaxCore: Default {
        /// The sweeps in one pass through the core, from 1 to 16.
        pub stages: usize = Parameters::default().stages => option().shown_as("K"),
        /// The pixels per clock cycle, from 1 to 16.
        pub lanes: usize = Parameters::default().lanes => option().shown_as("L"),
        /// The widest frame that the core takes, from 1 to 16384. The size of a frame is set at run time.
        pub max_width: usize = Parameters::default().max_width => option().shown_as("W"),
        /// Uses the video convention: tuser marks the first beat of a frame, and tlast the last beat of each row.
        pub video: bool = false => option(),
        /// Pads tdata to a power of two, as AMD's DMA requires.
        pub pad_tdata: bool = false => option(),
        /// The FPGA and the clock.
        pub target: Target = Target::default() => { group },
        /// The name of the top module, which is also the prefix of all others. By default it is the kind of core.
        pub name: Option<String> = None => option(),
    }
}

impl RelaxCore {
    /// Writes the core into `folder`, as [`DprtCore::generate`](super::DprtCore::generate) does,
    /// with a C header.
    ///
    /// # Errors
    /// The parameters are invalid, the folder cannot be written, or it holds a `core.json` that does not describe a
    /// core.
    pub fn generate(&self, folder: impl AsRef<Path>) -> Result<Generated, Error> {
        let config = Config::new(Parameters::from(self))?;
        let name = self.name.as_deref().unwrap_or("relax");
        folder::write(
            &package(&config, name, self.target.into(), &self.passes()?)?,
            folder.as_ref(),
        )
    }

    /// Sweeps on a phase; sweeps on a right-hand side; a residual; and extreme values.
    fn passes(&self) -> Result<Vec<Pass>, Error> {
        let ArmOptions { lambda, mu, .. } = ArmOptions::default();
        let gains = Gains::new(lambda, mu).expect("the published settings fit");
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

impl From<&RelaxCore> for Parameters {
    fn from(core: &RelaxCore) -> Self {
        let RelaxCore { stages, lanes, max_width, video, pad_tdata, .. } = *core;
        Parameters { stages, lanes, max_width, video, pad_tdata }
    }
}
