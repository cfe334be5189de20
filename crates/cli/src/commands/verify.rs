use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::{Args, Subcommand};
use pellicle::oqm::Acquisition;
use pellicle::spectral::{Scene, SceneOptions};
use pellicle::{Backend, Execution, RawOptions, RtlOptions, read_with};
use pellicle_checks::generated::{self, Fringes, Recording};
use pellicle_checks::verify::{self, Check, Verification};
use pellicle_runtime::options::{Given, Options};
use serde_json::{Value, json};

use crate::console::{Console, Failure};
use crate::flags::spell;
use crate::job::{self};
use crate::report::{describe_backend, describe_cost};

/// The side of the simulated cameras' images.
const OQM_SIDE: usize = 150;
/// The side of the generated scene, which is a little over one tile.
const SCENE_SIDE: usize = 270;

#[derive(Subcommand)]
pub enum Command {
    /// Check the transform, its inverse and convolution on the reference, each instruction set, the GPU and the cores
    Dprt {
        /// The image [default: a generated one]
        #[arg(value_name = "IN")]
        input: Option<PathBuf>,
        /// The side of the generated image
        #[arg(long, default_value_t = 61, conflicts_with = "input")]
        n: usize,
        #[command(flatten)]
        machine: Machine,
    },
    /// Check relax and arm (floating and fixed point), lp and realtime on the reference, each instruction set, the GPU and the
    /// core
    Unwrap {
        /// Wrapped radians or a complex interferogram [default: generated fringes]
        #[arg(value_name = "IN")]
        input: Option<PathBuf>,
        /// The side of the generated image
        #[arg(long, default_value_t = 301, conflicts_with = "input")]
        n: usize,
        #[command(flatten)]
        machine: Machine,
    },
    /// Check quadrature microscopy on the reference, each instruction set and the GPU
    Oqm {
        /// The file that lists the cameras' images [default: simulated cameras]
        #[arg(value_name = "ACQUISITION.toml")]
        input: Option<PathBuf>,
        #[command(flatten)]
        machine: Machine,
    },
    /// Check Richardson-Lucy deconvolution on the reference, each instruction set and the GPU
    Deconvolve {
        /// An image or a stack [default: a generated one]
        #[arg(value_name = "IN", requires = "psf")]
        input: Option<PathBuf>,
        /// Its point spread function
        #[arg(long, requires = "input")]
        psf: Option<PathBuf>,
        #[command(flatten)]
        machine: Machine,
    },
    /// Check the multispectral products on the reference, each instruction set and the GPU
    Spectral {
        /// A Landsat MTL file, or a multiband image [default: a generated one]
        #[arg(value_name = "SCENE")]
        input: Option<PathBuf>,
        #[command(flatten)]
        machine: Machine,
    },
}

#[derive(Args)]
pub struct Machine {
    /// The number of threads [default: all cores]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The number of the GPU to check, which must then be available [default: 0, if there is a GPU]
    #[arg(long, value_name = "N")]
    device: Option<usize>,
}

impl Machine {
    fn execution<'a>(
        &self,
        rtl: RtlOptions,
        progress: &'a (dyn Fn(f64) -> ControlFlow<()> + Sync),
    ) -> Execution<'a> {
        let mut execution = Execution::default();
        (execution.threads, execution.rtl, execution.progress) =
            (self.threads, rtl, Some(progress));
        if let Some(device) = self.device {
            (execution.backend, execution.device) = (Backend::Cuda, device);
        }
        execution
    }
}

pub fn run(command: Command, given: &Given, console: &Console) -> Result<(), Failure> {
    let progress = console.progress();
    let source = |input: &Option<PathBuf>, n: usize| match input {
        Some(path) => path.display().to_string(),
        None => format!("a generated {n} x {n} image"),
    };
    let raw: RawOptions = job::options(given)?;
    let core: RtlOptions = job::options(given)?;
    let simulator = given.get("simulator").map(|_| core.simulator);
    match command {
        Command::Dprt { input, n, machine } => {
            let execution = machine.execution(core, &progress);
            let image = match &input {
                Some(path) => read_with(path, &raw)?,
                None => verify::test_image(n)?,
            };
            let verification = verify::dprt(&image, simulator, &execution)?;
            report(&format!("DPRT of {}", source(&input, n)), &verification, console)
        }
        Command::Unwrap { input, n, machine } => {
            let execution = machine.execution(core, &progress);
            let (wrapped, truth) = match &input {
                Some(path) => (read_with(path, &raw)?, None),
                None => Fringes::noisy(n).map(|fringes| (fringes.wrapped, Some(fringes.truth)))?,
            };
            let truth = truth.as_ref().map(|truth| truth.view().into_dyn());
            let verification = verify::unwrap(&wrapped, truth, simulator, &execution)?;
            report(&format!("Unwrapping of {}", source(&input, n)), &verification, console)
        }
        Command::Oqm { input, machine } => {
            let execution = machine.execution(RtlOptions::default(), &progress);
            let (acquisition, truth) = match &input {
                Some(path) => (Acquisition::read(path, &raw)?, None),
                None => {
                    let Recording { acquisition, truth } =
                        Recording::simulated(3, (OQM_SIDE, OQM_SIDE));
                    (acquisition, Some(truth.into_dyn()))
                }
            };
            let verification =
                verify::oqm(&acquisition, truth.as_ref().map(|truth| truth.view()), &execution)?;
            report(&format!("The field of {}", source(&input, OQM_SIDE)), &verification, console)
        }
        Command::Deconvolve { input, psf, machine } => {
            let execution = machine.execution(RtlOptions::default(), &progress);
            let (image, psf) = match input.as_ref().zip(psf) {
                Some((input, psf)) => {
                    let raw = raw.among([input, &psf]);
                    (read_with(input, &raw)?, read_with(psf, &raw)?)
                }
                None => verify::test_stack(),
            };
            let name = input.map_or("a generated stack".into(), |path| path.display().to_string());
            let verification = verify::deconvolve(&image, &psf, &execution)?;
            report(&format!("Deconvolution of {name}"), &verification, console)
        }
        Command::Spectral { input, machine } => {
            let execution = machine.execution(RtlOptions::default(), &progress);
            let about_input =
                SceneOptions::specs().into_iter().find(|spec| given.get(spec.name).is_some());
            if let (Some(spec), None) = (about_input, &input) {
                let flag = spec.mention().spell(spell);
                return Err(Failure::Usage(format!("{flag} describes a file: give the SCENE too")));
            }
            let scene = match &input {
                Some(path) => Scene::open(path, &job::options(given)?)?,
                None => generated::scene(SCENE_SIDE, SCENE_SIDE)?,
            };
            let verification = verify::spectral(&scene, &execution)?;
            report(&format!("Products of {}", source(&input, SCENE_SIDE)), &verification, console)
        }
    }
}

fn report(title: &str, verification: &Verification, console: &Console) -> Result<(), Failure> {
    let checks = &verification.checks;
    let failed = checks.iter().filter(|check| check.difference.is_some()).count();
    let lines: String = checks.iter().map(line).collect();
    let verdict = if failed == 0 { "All backends agree." } else { "" };
    let json = json!({
        "agree": failed == 0,
        "backend": "all",
        "compute_seconds": checks.iter().map(|check| check.report.compute_seconds).sum::<f64>(),
        "checks": Vec::from_iter(checks.iter().map(check_json)),
    });
    console
        .remark(&verification.notes.iter().map(|note| note.spell(spell)).collect::<Vec<_>>(), &[]);
    console.report(&format!("{title}\n{lines}{verdict}"), &json)?;
    match failed {
        0 => Ok(()),
        _ => Err(Failure::Job(format!(
            "{failed} of {} results are wrong; please report this",
            checks.len()
        ))),
    }
}

fn line(check: &Check) -> String {
    let verdict = match (&check.difference, check.verdict) {
        (Some(difference), _) => format!("DIFFERS: {difference}"),
        (None, verdict) => verdict.unwrap_or_default().into(),
    };
    let (backend, cost) = (describe_backend(&check.report), describe_cost(&check.report));
    format!("  {:<11} {backend:<16} {verdict:<22} {cost}\n", check.job)
}

fn check_json(check: &Check) -> Value {
    let mut json = check.report.to_json(spell);
    json["job"] = check.job.into();
    json["difference"] = check.difference.clone().into();
    json
}
