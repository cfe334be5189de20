//! Hashes that tell whether a result of an earlier run is still current.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use pellicle_raster::{RawOptions, companions, real_path, split_band};

/// A hash of all that a result depends on, or of all that it consists of.
pub type Stamp = u64;

/// It is the same in every process of one build.
pub fn hash(value: impl Hash) -> Stamp {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// It changes whenever one of these files does, or a file that describes one or holds its samples.
pub fn of_files<'a>(paths: impl Iterator<Item = &'a Path>) -> Stamp {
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

/// It changes whenever this program does.
pub fn of_program() -> Stamp {
    let program = std::env::current_exe().ok().and_then(|path| path.metadata().ok());
    hash((env!("CARGO_PKG_VERSION"), program.map(|about| (about.len(), about.modified().ok()))))
}
