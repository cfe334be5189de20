//! Generated Verilog under Verilator.

mod build;
mod model;
mod ports;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use model::Model;
use pellicle_hdl::package::Design;
use pellicle_hdl::verilog::File;
use pellicle_hdl::{relax, unwrap};
use pellicle_runtime::{Progress, message};
use ports::CorePorts;

use crate::{Error, Frames, Harness, Waveform};

const MIN_MAJOR_VERSION: u32 = 5;

/// An installed Verilator, and the folder that keeps its builds.
#[derive(Clone, Debug)]
pub struct Verilator {
    version: String,
    cache: PathBuf,
}

impl Verilator {
    /// How to get it.
    pub const INSTALL: &str = "apt install verilator g++ make, or brew install verilator";

    /// Finds `verilator` on the `PATH`. Builds go to `PELLICLE_CACHE`, or the user's cache folder.
    pub fn find() -> Result<Self, Error> {
        let missing = |what: String| {
            Error::backend(message!(
                "{what}: install Verilator {MIN_MAJOR_VERSION} or later (",
                Self::INSTALL,
                "), or use ",
                [simulator = "native"]
            ))
        };
        let answer = Command::new("verilator").arg("--version").output();
        let answer = answer.map_err(|_| missing("Verilator is not installed".into()))?;
        let answer = String::from_utf8_lossy(&answer.stdout);
        let version = answer.split_whitespace().nth(1).unwrap_or("of unknown version");
        let major = version.split('.').next().and_then(|major| major.parse().ok());
        if major < Some(MIN_MAJOR_VERSION) {
            return Err(missing(format!("Verilator {version} will not do")));
        }
        let cache = pellicle_runtime::cache_folder().ok_or_else(|| {
            Error::backend("there is no cache folder for Verilator's builds: set PELLICLE_CACHE")
        })?;
        Ok(Self { version: version.into(), cache })
    }

    /// Keeps builds in `cache` instead.
    pub fn with_cache(self, cache: impl Into<PathBuf>) -> Self {
        Self { cache: cache.into(), ..self }
    }

    /// Such as `5.006`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The folder that keeps the builds.
    pub fn cache(&self) -> &Path {
        &self.cache
    }

    /// Builds `files`, the top first, unless that has been done, and starts a model in a random
    /// state. [`Model::port`] takes indices into `ports`.
    pub fn load(
        &self,
        files: &[File],
        ports: &[&str],
        seed: u64,
        progress: Progress,
    ) -> Result<Model, Error> {
        Model::load(&build::library(self, files, ports, false, progress)?, ports.len(), seed)
    }

    /// Starts `files`, which have the ports of `design`.
    pub fn start(
        &self,
        design: &dyn Design,
        files: &[File],
        seed: u64,
        progress: Progress,
    ) -> Result<Harness, Error> {
        self.harness(Frames::of(design), files, seed, None, progress)
    }

    /// Starts `files`, which have the ports of a relaxation core.
    pub fn start_relax(
        &self,
        config: &relax::Config,
        files: &[File],
        seed: u64,
        progress: Progress,
    ) -> Result<Harness, Error> {
        self.harness(Frames::of_relax(config, (1, 1)), files, seed, None, progress)
    }

    /// Starts `files`, which have the ports of an unwrapping core.
    pub fn start_unwrap(
        &self,
        config: &unwrap::Config,
        files: &[File],
        seed: u64,
        progress: Progress,
    ) -> Result<Harness, Error> {
        self.harness(Frames::of_unwrap(config), files, seed, None, progress)
    }

    pub(crate) fn harness(
        &self,
        frames: Frames,
        files: &[File],
        seed: u64,
        waveform: Option<Waveform>,
        progress: Progress,
    ) -> Result<Harness, Error> {
        let ports = CorePorts::names(frames);
        let library = build::library(self, files, &ports, waveform.is_some(), progress)?;
        let model = Model::load(&library, ports.len(), seed)?;
        Ok(Harness::new(Box::new(CorePorts { model, frames, waveform }), frames, seed))
    }
}
