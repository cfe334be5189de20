//! Measures a generated core on a part, and keeps what the tools wrote.

use std::fs;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use pellicle_hdl::package::{self, MANIFEST};
use pellicle_runtime::{ErrorKind, Progress, message};

use crate::{Datasheet, Error, Flow, Manifest, SOURCES, Watcher};

/// The datasheet for people; `datasheet.json` is beside it.
const DATASHEET: &str = "datasheet.md";
const RESULTS: &str = "synth";

/// Gives the datasheet, and its file. That and the tools' files replace `folder/synth/PART`; after
/// a tool has failed, its files are in `PART-failed` instead.
pub fn measure(
    folder: &Path,
    flow: &Flow,
    progress: &(dyn Fn(f64) -> ControlFlow<()> + Sync),
    stage: &dyn Fn(&str),
) -> Result<(Datasheet, PathBuf), Error> {
    let manifest = read_manifest(folder)?;
    let results = folder.join(RESULTS);
    let [done, failed] = ["", "-failed"].map(|end| results.join(format!("{}{end}", flow.part)));
    let writing = Error::writing(&results);
    let aside = pellicle_raster::Replacement::scratch_folder_in(folder).map_err(&writing)?;
    let work = aside.path().join("new");
    fs::create_dir(&work).map_err(&writing)?;
    let put_in_place = |place: &Path| {
        fs::create_dir_all(&results).map_err(&writing)?;
        // What was there goes when `aside` does.
        let _ = fs::rename(&failed, aside.path().join("failed"));
        let _ = fs::rename(place, aside.path().join("old"));
        fs::rename(&work, place).map_err(&writing)
    };

    let watcher = Watcher { progress: Progress::new(progress), stage };
    match flow.run((&manifest, folder), &work, watcher) {
        Ok(sheet) => {
            let json = serde_json::to_string_pretty(&sheet).expect("its keys are strings") + "\n";
            fs::write(work.join("datasheet.json"), json).map_err(&writing)?;
            fs::write(work.join(DATASHEET), sheet.to_string()).map_err(&writing)?;
            put_in_place(&done)?;
            Ok((sheet, done.join(DATASHEET)))
        }
        Err(why) if why.kind() == ErrorKind::Backend && has_log(&work) => {
            put_in_place(&failed)?;
            Err(Error::backend(message!(why, "; the log is in {failed:?}")))
        }
        Err(other) => Err(other),
    }
}

fn has_log(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.path().extension().is_some_and(|extension| extension == "log"))
}

/// The datasheets in `folder` that are from other Verilog than it now holds.
pub fn outdated(folder: &Path) -> Vec<PathBuf> {
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let differs = |copy: fs::DirEntry| {
        fs::read(copy.path()).ok() != fs::read(folder.join(copy.file_name())).ok()
    };
    let results = entries(folder.join(RESULTS)).map(|results| results.path());
    let stale = results.filter(|results| entries(results.join(SOURCES)).any(differs));
    stale.map(|results| results.join(DATASHEET)).filter(|sheet| sheet.exists()).collect()
}

/// The `core.json` in `folder`.
pub fn read_manifest(folder: &Path) -> Result<Manifest, Error> {
    let path = folder.join(MANIFEST);
    let read = package::read_manifest(folder).map_err(|fault| fault.to_string());
    read.and_then(|json| Manifest::parse(&json)).map_err(|why| {
        let why =
            format!("cannot use {path:?}: {why}; give a folder that `pellicle hdl generate` wrote");
        Error::file(why)
    })
}
