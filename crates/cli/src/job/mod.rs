//! The options that every computing command has.

mod cores;
mod raw;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args};
pub use cores::{ConvCoreArguments, CoreArguments, DprtCoreArguments, NoCore, RelaxCoreArguments};
use pellicle::{Backend, Execution, Instructions};
pub use raw::RawArguments;

use crate::console::Failure;
use crate::outputs::has_extension;

/// A parser for one of `names`, which `--help` lists.
pub fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = pellicle::Error> + Clone + Send + Sync + 'static,
{
    among(
        names
            .iter()
            .map(|&name| PossibleValue::new(name).aliases((name == "grey").then_some("gray"))),
    )
}

fn among<T, I: Iterator<Item = PossibleValue>>(
    values: I,
) -> impl TypedValueParser<Value = T> + use<T, I>
where
    T: FromStr<Err = pellicle::Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(values)
        .try_map(|name| name.to_lowercase().replace("gray", "grey").parse::<T>())
}

/// Keeps these backends, and their options, out of a job's help. The job itself refuses them.
pub fn lacking(backends: &'static [Backend]) -> impl Fn(Arg) -> Arg {
    let value = |&name: &&'static str| {
        PossibleValue::new(name).hide(backends.iter().any(|backend| backend.to_string() == name))
    };
    move |arg| match arg.get_id().as_str() {
        "backend" => arg.value_parser(among::<Backend, _>(Backend::NAMES.iter().map(value))),
        "device" => arg.hide(backends.contains(&Backend::Cuda)),
        "trace" => arg.hide(backends.contains(&Backend::Rtl)),
        _ => arg,
    }
}

#[derive(Args)]
pub struct JobArguments {
    /// The result; its extension gives its format, such as .tif or .npy
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Also write a picture of the result
    #[arg(long, value_name = "F.png")]
    pub preview: Option<PathBuf>,
    /// What does the work
    #[arg(long, default_value_t, value_parser = one_of::<Backend>(Backend::NAMES))]
    backend: Backend,
    /// Threads [default: all]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Vector instructions for the cpu backend [default: the widest]
    #[arg(long, value_name = "SET", value_parser = one_of::<Instructions>(Instructions::NAMES))]
    instructions: Option<Instructions>,
    /// The GPU for the cuda backend, as `pellicle doctor` numbers them [default: 0]
    #[arg(long, value_name = "N")]
    device: Option<usize>,
    /// With the rtl backend, also write a waveform of every signal of the core
    #[arg(long, value_name = "F.vcd")]
    trace: Option<PathBuf>,
}

impl JobArguments {
    pub fn execution<C: CoreArguments>(&self, core: &C) -> Result<Execution<'_>, Failure> {
        if self.instructions.is_some() && !matches!(self.backend, Backend::Auto | Backend::Cpu) {
            let why = "--instructions is for the processor: use --backend cpu";
            return Err(Failure::Usage(why.into()));
        }
        if self.device.is_some() && self.backend != Backend::Cuda {
            return Err(Failure::Usage("--device is for a GPU: add --backend cuda".into()));
        }
        if self.backend != Backend::Rtl && *core != C::default() {
            return Err(Failure::Usage(format!("{} are for a core: add --backend rtl", C::FLAGS)));
        }
        if self.trace.is_some() && self.backend != Backend::Rtl {
            return Err(Failure::Usage("--trace is for a core: add --backend rtl".into()));
        }
        if self.trace.as_ref().is_some_and(|path| !has_extension(path, &["vcd"])) {
            let why = "--trace writes a VCD: give it a name that ends in .vcd";
            return Err(Failure::Usage(why.into()));
        }
        let mut execution = Execution::default();
        (execution.backend, execution.threads) = (self.backend, self.threads);
        (execution.instructions, execution.rtl) = (self.instructions, core.options());
        execution.device = self.device.unwrap_or_default();
        execution.trace = self.trace.as_deref();
        Ok(execution)
    }

    /// Pairs of an option and its path: the result, and then its picture.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, &Path)> {
        let preview = self.preview.as_deref().map(|path| ("--preview", path));
        [("-o", self.output.as_path())].into_iter().chain(preview)
    }

    pub fn trace(&self) -> Option<(&str, &Path)> {
        Some(("--trace", self.trace.as_deref()?))
    }
}
