//! What every computing command has: an output, a preview, and the library's options.

use std::path::{Path, PathBuf};

use clap::Args;
use pellicle::{ErrorKind, Execution};
use pellicle_runtime::options::{Given, Options};

use crate::console::Failure;
use crate::flags::spell;

#[derive(Args)]
pub struct JobArguments {
    /// The file for the result. Its extension gives its format, such as .tif or .npy
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// Also writes a picture of the result
    #[arg(long, value_name = "F.png")]
    pub preview: Option<PathBuf>,
}

impl JobArguments {
    /// Pairs of a flag and its path: the result, and then its picture.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, &Path)> {
        let preview = self.preview.as_deref().map(|path| ("--preview", path));
        [("-o", self.output.as_path())].into_iter().chain(preview)
    }
}

/// A struct of options, with those that were `given`.
pub fn options<O: Options>(given: &Given) -> Result<O, Failure> {
    O::defaults().with(given).map_err(usage)
}

/// Options that do not go together are bad usage. A file that one of them names is not.
pub fn usage(error: pellicle::Error) -> Failure {
    match error.kind() {
        ErrorKind::Input => Failure::Usage(error.message().spell(spell)),
        _ => error.into(),
    }
}

pub fn execution(given: &Given) -> Result<Execution<'_>, Failure> {
    let mut execution: Execution = options(given)?;
    execution.trace = given.path("trace");
    Ok(execution)
}

/// The flag and the path of the waveform, which is an output too.
pub fn trace(given: &Given) -> Option<(&str, &Path)> {
    Some(("--trace", given.path("trace")?))
}
