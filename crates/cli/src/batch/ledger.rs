//! Remembers which results of a batch are finished, so that running it again skips them.
//!
//! Each entry is a file in the user's cache folder. Losing one only repeats its work.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use pellicle_job::stamp::{Stamp, hash};
use pellicle_raster::{Replacement, real_path};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Deserialize, Serialize)]
struct Entry<R> {
    causes: Stamp,
    results: Stamp,
    report: R,
}

fn entry_of(output: &Path) -> io::Result<PathBuf> {
    let cache =
        pellicle_runtime::cache_folder().ok_or_else(|| io::Error::other("there is none"))?;
    Ok(cache.join("finished").join(format!("{:016x}.json", hash(real_path(output)))))
}

/// The report of the run that wrote `output`, if neither its causes nor its results have changed since.
pub fn finished<R: DeserializeOwned>(
    output: &Path,
    causes: impl FnOnce() -> Option<Stamp>,
    results: Stamp,
) -> Option<R> {
    let entry: Entry<R> = serde_json::from_slice(&fs::read(entry_of(output).ok()?).ok()?).ok()?;
    (entry.results == results && Some(entry.causes) == causes()).then_some(entry.report)
}

pub fn record(
    output: &Path,
    causes: Stamp,
    results: Stamp,
    report: &impl Serialize,
) -> io::Result<()> {
    let path = entry_of(output)?;
    fs::create_dir_all(path.parent().expect("it is in a folder"))?;
    let (replacement, mut file) = Replacement::create(&path)?;
    file.write_all(&serde_json::to_vec(&Entry { causes, results, report })?)?;
    drop(file);
    replacement.commit()
}
