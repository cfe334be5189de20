//! The files that a run writes. None has a sidecar: SNAP writes the output's header beforehand.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use pellicle::Error;
use pellicle_raster::{Replacement, real_path};

use crate::Settings;
use crate::files::Layout;
use crate::settings::Setting;

const KEYWORDS: [&str; 3] = ["OUTFILE", "CONNCOMPFILE", "LOGFILE"];

pub struct Outputs {
    pub phase: Option<Setting>,
    pub layout: Layout,
    pub labels: Option<Setting>,
    pub log: Option<Setting>,
}

impl Outputs {
    /// Finds a mistake in the names before the work.
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let outputs = Self::named(settings);
        if let Some(regrow) = settings.get("REGROWCONNCOMPS")
            && outputs.phase.is_none()
            && outputs.labels.is_none()
        {
            return Err(regrow.fault("give CONNCOMPFILE too"));
        }
        let inputs = inputs(settings);
        let mut taken = Vec::new();
        for output in [&outputs.phase, &outputs.labels, &outputs.log].into_iter().flatten() {
            let path = real_path(output.value.as_ref());
            if is_stream(output) {
                continue;
            }
            // SNAPHU lets the result replace the input.
            let is_in_place = output.keyword == "OUTFILE"
                && settings
                    .get("INFILE")
                    .is_some_and(|input| real_path(input.value.as_ref()) == path);
            // A log that is read as the configuration names itself.
            let is_replayed = output.keyword == "LOGFILE"
                && output
                    .place
                    .rsplit_once(':')
                    .is_some_and(|(file, _)| real_path(file.as_ref()) == path);
            if taken.contains(&path) || inputs.contains(&path) && !is_in_place && !is_replayed {
                return Err(output.fault("it would overwrite another file of this run; rename it"));
            }
            if path.is_dir() {
                return Err(output.fault("it is a folder; name a file"));
            }
            Replacement::create(&path).map_err(unwritten(output))?;
            taken.push(path);
        }
        Ok(outputs)
    }

    fn named(settings: &Settings) -> Self {
        let [phase, labels, log] = KEYWORDS.map(|keyword| settings.get(keyword).cloned());
        let default = || Setting {
            keyword: "OUTFILE",
            value: "snaphu.out".into(),
            place: "by default".into(),
        };
        // Until the settings have been read whole, another name may have been meant.
        let is_default = settings.fault.is_none() && settings.get("INFILE").is_some();
        let phase = phase.or_else(|| is_default.then(default));
        Self {
            phase: phase.filter(|_| !settings.is_on("REGROWCONNCOMPS")),
            layout: Layout::named(settings, "OUTFILEFORMAT", Layout::AltLine),
            labels,
            log,
        }
    }
}

/// Every file that the run may read.
fn inputs(settings: &Settings) -> Vec<PathBuf> {
    let named = settings.files().filter(|setting| !KEYWORDS.contains(&setting.keyword));
    let files = named.map(|setting| &setting.value).chain(&settings.other_files);
    files.map(|file| real_path(file.as_ref())).collect()
}

/// Whether it is a pipe, a device or one of this process's streams, which is written and never replaced.
fn is_stream(output: &Setting) -> bool {
    let path = Path::new(&output.value);
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start))
        || path.metadata().is_ok_and(|about| !about.is_file() && !about.is_dir())
}

/// Removes the results of an earlier run, unless this one reads them.
pub fn remove_old(settings: &Settings) -> Result<(), Error> {
    let (Outputs { phase, labels, .. }, inputs) = (Outputs::named(settings), inputs(settings));
    for output in phase.iter().chain(&labels).filter(|output| !is_stream(output)) {
        let path = real_path(output.value.as_ref());
        if path.is_file() && !inputs.contains(&path) {
            fs::remove_file(&path).map_err(unwritten(output))?;
        }
    }
    Ok(())
}

fn unwritten(output: &Setting) -> impl Fn(io::Error) -> Error {
    move |why| output.fault(format!("cannot write it: {why}; check the path and the disk"))
}

/// A whole output, which has no name until it is committed.
pub struct Written<'a>(&'a Setting, Option<Replacement>);

pub fn write<'a>(
    output: &'a Setting,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<Written<'a>, Error> {
    let attempt = || {
        let (replacement, file) = if is_stream(output) {
            (None, File::options().append(true).open(&output.value)?)
        } else {
            let (replacement, file) = Replacement::create(output.value.as_ref())?;
            (Some(replacement), file)
        };
        let mut buffered = BufWriter::with_capacity(1 << 18, file);
        fill(&mut buffered)?;
        buffered.flush()?;
        Ok(Written(output, replacement))
    };
    attempt().map_err(unwritten(output))
}

impl Written<'_> {
    pub fn commit(self) -> Result<(), Error> {
        self.1.map_or(Ok(()), Replacement::commit).map_err(unwritten(self.0))
    }
}
