//! The chosen method, with what it keeps from one plane to the next.

use pellicle_job::Engine;
use pellicle_runtime::{Message, Progress, message};
use pellicle_unwrap::{ArmSettings, Backend, Lp, Norm, RealtimeBackend, Scene, Solution};

use super::{ArmOptions, Method, UnwrapOptions};
use crate::Error;

pub enum Unwrapper<'a> {
    Relax(Backend<'a>),
    Arm(Backend<'a>, ArmSettings),
    /// `arm` with the levels fitted to each plane. The flag says that lambda and mu are the defaults too.
    FittedArm(Backend<'a>, ArmSettings, bool),
    /// `arm` with all settings at their defaults.
    DefaultArm(Backend<'a>, ArmSettings),
    Lp(Lp<'a>),
    Realtime(RealtimeBackend<'a>),
}

impl<'a> Unwrapper<'a> {
    /// Creates the solver for planes of one shape.
    pub fn new(options: &UnwrapOptions, engine: Engine<'a>) -> Self {
        let backend = match engine {
            Engine::Sweeps(backend) => backend,
            Engine::Realtime(backend) => return Self::Realtime(backend),
        };
        let ArmOptions { sweeps, lambda, mu, .. } = options.arm;
        let settings = ArmSettings { levels: options.arm.max_levels(), sweeps, lambda, mu };
        let defaults = ArmOptions::default();
        match options.method {
            Method::Relax => Self::Relax(backend),
            Method::Arm if options.arm == defaults => Self::DefaultArm(backend, settings),
            Method::Arm if options.arm.levels == ArmOptions::AUTO_LEVELS => {
                Self::FittedArm(backend, settings, (lambda, mu) == (defaults.lambda, defaults.mu))
            }
            Method::Arm => Self::Arm(backend, settings),
            Method::Lp => Self::Lp(Lp::new(Norm::Power(options.p), backend)),
            Method::Ls => Self::Lp(Lp::new(Norm::LeastSquares, backend)),
            Method::Realtime => unreachable!("it has an engine of its own"),
        }
    }

    pub fn unwrap(&mut self, scene: &Scene, progress: Progress) -> Result<Solution, Error> {
        Ok(match self {
            Self::Relax(backend) => pellicle_unwrap::relax(scene, *backend, progress)?,
            Self::Arm(backend, settings) => {
                pellicle_unwrap::arm(scene, settings, *backend, progress)?
            }
            Self::FittedArm(backend, settings, may_reweight) => {
                pellicle_unwrap::fitted_arm(scene, settings, *may_reweight, *backend, progress)?
            }
            Self::DefaultArm(backend, settings) => {
                let (solving, checking) =
                    (progress.between(0.0, 0.99), progress.between(0.99, 1.0));
                let solution =
                    pellicle_unwrap::fitted_arm(scene, settings, true, *backend, solving)?;
                let solution = pellicle_unwrap::checked_arm(scene, solution, *backend, checking)?;
                progress.report(1, 1).map_err(pellicle_unwrap::Error::from)?;
                solution.ok_or_else(|| {
                    Error::input(message!(
                        "arm's default settings do not solve this image, which is too steep or \
                         too noisy for them: use ",
                        [method = "relax"],
                        ", or give more ",
                        [sweeps],
                        ", such as 20000"
                    ))
                })?
            }
            Self::Lp(lp) => lp.unwrap(scene, progress)?,
            Self::Realtime(backend) => pellicle_unwrap::realtime(scene, *backend, progress)?,
        })
    }

    /// The number of levels of `arm` that `scene` allows without aliasing, if that is fewer than were requested.
    pub fn levels_that_fit(&self, scene: &Scene) -> Option<usize> {
        let Self::Arm(_, settings) = self else { return None };
        Some(pellicle_unwrap::levels_that_fit(scene)).filter(|&fit| fit < settings.levels)
    }
}

/// The warning for a scene that allows only `fit` levels.
pub fn too_steep(options: &UnwrapOptions, fit: usize) -> Message {
    message!(
        "the phase is too steep for the image to be halved ",
        options.arm.max_levels().to_string(),
        " times, and will alias: use ",
        [levels = fit],
        ", or leave out ",
        [levels]
    )
}

/// The warning for `some` doubtful results among so many planes or frames.
pub fn doubt(some: usize, all: usize, what: &str) -> Message {
    let place = if all > 1 { format!(" in {some} of {all} {what}") } else { String::new() };
    message!("a whole region may be on a wrong cycle{place}: compare with ", [method = "relax"])
}
