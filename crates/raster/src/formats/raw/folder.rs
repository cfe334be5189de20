//! The files around a raw file, in a time that does not grow with their number.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::atomic::folder_of;

/// A folder of fewer files is listed every time.
const MIN_REMEMBERED: usize = 64;
const MAX_FOLDERS: usize = 16;
/// A listing is used for this long. It only finds names that cannot be spelled in advance: the
/// usual ones are always looked up afresh.
const MAX_AGE: Duration = Duration::from_secs(2);

static RECENT: Mutex<Vec<Arc<Listing>>> = Mutex::new(Vec::new());

struct Listing {
    folder: PathBuf,
    made: Instant,
    /// Each name in lower case and as it is, in order.
    names: Vec<(String, OsString)>,
    /// Those of GAMMA's DEM parameter files, which describe whole folders.
    maps: Vec<OsString>,
}

impl Listing {
    fn of(folder: &Path) -> Arc<Self> {
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.into());
        let mut recent = RECENT.lock().unwrap_or_else(PoisonError::into_inner);
        recent.retain(|listing| listing.made.elapsed() < MAX_AGE);
        if let Some(listing) = recent.iter().find(|listing| listing.folder == folder) {
            return listing.clone();
        }
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| (name_of(entry.file_name().as_ref()), entry.file_name())).collect();
        names.sort();
        let maps = (names.iter())
            .filter(|(name, _)| name.ends_with("dem.par") || name.ends_with("dem_par"))
            .map(|(_, name)| name.clone())
            .collect();
        let listing = Arc::new(Self { folder, made: Instant::now(), names, maps });
        if listing.names.len() >= MIN_REMEMBERED {
            if recent.len() == MAX_FOLDERS {
                recent.remove(0);
            }
            recent.push(listing.clone());
        }
        listing
    }

    fn starting_with<'a>(&'a self, start: &'a str) -> impl Iterator<Item = &'a (String, OsString)> {
        let first = self.names.partition_point(|(name, _)| name.as_str() < start);
        self.names[first..].iter().take_while(move |(name, _)| name.starts_with(start))
    }
}

/// The folder of a file.
pub struct Folder<'a> {
    pub path: &'a Path,
    listing: Arc<Listing>,
}

impl<'a> Folder<'a> {
    pub fn of(path: &'a Path) -> Self {
        Self { path, listing: Listing::of(folder_of(path)) }
    }

    /// `base` with `suffix` added, in any letter case.
    pub fn find(&self, base: &Path, suffix: &str) -> Option<PathBuf> {
        let mut exact = base.as_os_str().to_owned();
        exact.push(suffix);
        let exact = PathBuf::from(exact);
        if exact.is_file() {
            return (exact != self.path).then_some(exact);
        }
        // Where `A.f32` and `a.f32` are two files, `A.f32.hdr` is the first one's alone.
        let is_taken = |file: &Path| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let owner = file.with_file_name(&name[..name.len() - suffix.len()]);
            owner != base && owner != self.path && owner.is_file()
        };
        let name = name_of(&exact);
        let alike = self.listing.starting_with(&name).take_while(|(found, _)| *found == name);
        (alike.map(|(_, found)| self.path.with_file_name(found)))
            .find(|file| file != self.path && file.is_file() && !is_taken(file))
    }

    /// The other files that are `base` with one extension added.
    pub fn extensions_of(&self, base: &Path) -> Vec<PathBuf> {
        let start = name_of(base) + ".";
        let listed = self.listing.starting_with(&start).map(|(_, name)| base.with_file_name(name));
        let usual = ["img", "dat"].map(|extension| base.with_added_extension(extension));
        let mut files: Vec<_> = listed
            .chain(usual)
            .filter(|file| file.file_stem() == base.file_name() && file != self.path)
            .filter(|file| file.is_file())
            .collect();
        files.sort();
        files.dedup();
        files
    }

    /// GAMMA's DEM parameter files.
    pub fn maps(&self) -> impl ExactSizeIterator<Item = PathBuf> {
        self.listing.maps.iter().map(|name| self.path.with_file_name(name))
    }
}

/// In lower case.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}
