//! The command, as a user runs it.

mod bad_input;
mod cluster;
mod cuda;
mod deconvolve;
mod dprt;
mod estimate;
mod example;
mod explore;
mod fixed_point;
mod front_ends;
mod generate_and_checks;
mod inputs;
mod insar;
mod labels;
mod large;
mod network;
mod oqm;
mod radar_files;
mod shared_behaviour;
mod snaphu;
mod spectral;
mod stress;
mod synth;
mod trace;
mod unwrap;
mod view;
mod volume;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use pellicle::ndarray::Array2;
use pellicle::{Raster, Samples};
use serde_json::Value;

/// An empty folder to run the command in.
struct Sandbox {
    folder: tempfile::TempDir,
    /// Whether the command finds no other program.
    bare: bool,
    environment: Vec<(&'static str, OsString)>,
}

struct Run {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Sandbox {
    fn new() -> Self {
        // The same on a machine that has a GPU.
        let environment = vec![("CUDA_VISIBLE_DEVICES", OsString::new())];
        Self { folder: tempfile::tempdir().unwrap(), bare: false, environment }
    }

    fn bare() -> Self {
        Self { bare: true, ..Self::new() }
    }

    fn with(mut self, variable: &'static str, value: impl Into<OsString>) -> Self {
        self.environment.push((variable, value.into()));
        self
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn save(&self, name: &str, samples: impl Into<Samples<'static>>) {
        pellicle::write(self.path(name), &Raster::new(samples.into())).unwrap();
    }

    fn load(&self, name: &str) -> Samples<'static> {
        pellicle::read(self.path(name)).unwrap().samples
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_pellicle"));
        command.args(line.split(' ')).current_dir(&self.folder).envs(self.environment.clone());
        // With a space, which Verilator's own makefile would refuse.
        command.env("PELLICLE_CACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/command cache"));
        if self.bare {
            command.env("PATH", self.folder.path());
        }
        command
    }

    fn run(&self, line: &str) -> Run {
        let output = self.command(line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    fn succeeds(&self, line: &str) -> Run {
        let run = self.run(line);
        assert_eq!(run.status, Some(0), "{line}: {}", run.stderr);
        run
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.succeeds(&format!("{line} --json")).stdout).unwrap()
    }
}

fn picture(rows: usize, columns: usize) -> Array2<u8> {
    Array2::from_shape_fn((rows, columns), |(row, column)| (row * row * 31 + column * 57) as u8)
}
