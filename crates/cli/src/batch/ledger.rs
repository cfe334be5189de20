//! Remembers which results of a batch are finished, so that running it again skips them.
//!
//! Each entry is a file in the user's cache folder. Losing one only repeats its work.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use pellicle::RawOptions;
use pellicle_raster::{Replacement, companions, real_path, split_band};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A hash of all that a result depends on, or of all that it consists of.
pub type Stamp = u64;

#[derive(Deserialize, Serialize)]
struct Entry<R> {
    causes: Stamp,
    results: Stamp,
    report: R,
}

pub fn hash(value: impl Hash) -> Stamp {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// It changes whenever one of these files does, or a file that describes one or holds its samples.
pub fn stamp<'a>(paths: impl Iterator<Item = &'a Path>) -> Stamp {
    let with_companions = |path: &Path| {
        let (file, _) = split_band(path);
        [vec![file.to_owned()], RawOptions::data_files(file), companions(file)].concat()
    };
    let of_file = |path: PathBuf| {
        let about = path.metadata().ok();
        // A copy may keep the time of modification, but not this one.
        #[cfg(unix)]
        let changed = about.as_ref().map(|about| {
            use std::os::unix::fs::MetadataExt;
            (about.ctime(), about.ctime_nsec())
        });
        #[cfg(not(unix))]
        let changed = ();
        (real_path(&path), about.map(|about| (about.len(), about.modified().ok())), changed)
    };
    hash(Vec::from_iter(paths.flat_map(with_companions).map(of_file)))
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
