//! Finds another program, runs it, and follows its log.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Command;

use pellicle_runtime::{Cancelled, Progress, WaitError};

use crate::Error;

/// A program that Pellicle drives.
#[derive(Clone, Copy, Debug)]
pub struct Tool {
    /// What people call it.
    pub name: &'static str,
    /// How to get it.
    pub install: &'static str,
    /// Its native build, and its build for WebAssembly.
    pub(crate) programs: [&'static str; 2],
    pub(crate) log: &'static str,
    /// Words of the log that begin a stage, the stage's name, and the usual share done by then.
    pub(crate) stages: &'static [(&'static str, &'static str, f64)],
}

/// The callbacks that report a flow's progress.
#[derive(Clone, Copy)]
pub struct Watcher<'a> {
    /// Is told the share done, and may cancel.
    pub progress: Progress<'a>,
    /// Is told each stage as it begins.
    pub stage: &'a dyn Fn(&str),
}

/// A tool that is installed.
pub(crate) struct Installed {
    tool: Tool,
    program: &'static str,
    pub version: String,
}

impl Tool {
    /// Its version line, if it is installed.
    pub fn version(self) -> Option<String> {
        self.find().ok().map(|installed| installed.version)
    }

    /// The error says why there is none, and how to get one.
    pub(crate) fn find(self) -> Result<Installed, String> {
        let mut why = format!("{} is not installed", self.name);
        for program in self.programs {
            let Ok(answer) = Command::new(program).arg("-V").output() else { continue };
            let output_text = [answer.stderr, answer.stdout].concat();
            // A WebAssembly build first says that it is getting ready.
            let output_text =
                String::from_utf8_lossy(&output_text).lines().last().unwrap_or("").to_owned();
            if answer.status.success() {
                return Ok(Installed { tool: self, program, version: output_text });
            }
            why = format!("`{program} -V` fails with {output_text:?}");
        }
        Err(format!("{why}: {}", self.install))
    }
}

/// A run that ended badly.
pub(crate) struct Failed {
    /// The log's last error, or how the program ended.
    pub why: String,
}

impl Installed {
    /// Runs it in `folder`, with paths from there: a WebAssembly build has a `/tmp` of its own.
    pub fn run(
        &self,
        arguments: &[&str],
        folder: &Path,
        watcher: Watcher,
    ) -> Result<Result<(), Failed>, Error> {
        let Tool { name, log, stages, .. } = self.tool;
        let log = folder.join(log);
        let failed = Error::writing(folder);
        let written = File::create(&log).map_err(&failed)?;
        let mut followed = File::open(&log).map_err(&failed)?;
        let mut command = Command::new(self.program);
        command
            .args(arguments)
            .current_dir(folder)
            .stderr(written.try_clone().map_err(&failed)?)
            .stdout(written);

        let (mut unread, mut begun) = (Vec::new(), 0);
        let follow = || -> Result<(), Cancelled> {
            let _ = followed.read_to_end(&mut unread);
            let whole_lines = unread.iter().rposition(|&byte| byte == b'\n').unwrap_or(0);
            let news = String::from_utf8_lossy(&unread[..whole_lines]).into_owned();
            unread.drain(..whole_lines);
            let reached = stages.iter().rposition(|stage| news.contains(stage.0));
            for (_, stage, _) in stages.iter().take(reached.map_or(0, |at| at + 1)).skip(begun) {
                (watcher.stage)(&format!("{name}: {stage}"));
                begun += 1;
            }
            let share = stages[..begun].last().map_or(0.0, |stage| stage.2);
            watcher.progress.report((100.0 * share) as usize, 100)
        };
        let status = pellicle_runtime::run(&mut command, follow).map_err(|error| match error {
            WaitError::Cancelled(cancelled) => cancelled.into(),
            WaitError::Io(fault) => Error::backend(format!("cannot run {}: {fault}", self.program)),
        })?;
        if status.success() {
            return Ok(Ok(()));
        }
        let output_text = String::from_utf8_lossy(&fs::read(log).map_err(failed)?).into_owned();
        let error = output_text.lines().rfind(|line| line.contains("ERROR:")).map(str::to_owned);
        Ok(Err(Failed { why: error.unwrap_or(format!("it ended with {status}")) }))
    }

    pub fn failure(&self, Failed { why }: Failed) -> Error {
        Error::backend(format!("{} failed: {why}", self.tool.name))
    }
}
