//! A product as it is delivered: a folder or an archive, with a file that lists its bands.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use pellicle_raster::text::{self, fault};
use pellicle_raster::{Archive, Source};
use pellicle_runtime::Error;

use super::file::File;
use crate::SceneOptions;

/// An old MTL file is padded to 64 KiB, and Sentinel-2's angles take about 600.
const MAX_BYTES: u64 = 4 << 20;
/// How the names of listings end, in the order of preference.
const LISTINGS: [&str; 5] = ["mtl.txt", "mtl.xml", "mtl.json", "mtd_msil1c.xml", "mtd_msil2a.xml"];

pub(super) struct Package {
    /// What is on the disk: the listing, or else the archive.
    pub path: PathBuf,
    archive: Option<Arc<Archive>>,
    /// On the disk, or within the archive.
    listing: PathBuf,
}

fn lower_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn files_in(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    Ok(folder.read_dir()?.flatten().map(|entry| entry.path()).collect())
}

/// Those of the most preferred kind.
fn listings(files: &[PathBuf]) -> Vec<PathBuf> {
    // A Mac leaves a hidden twin of each file on other disks.
    let ending = |end| {
        let is_one = |name: String| name.ends_with(end) && !name.starts_with("._");
        Vec::from_iter(files.iter().filter(|file| is_one(lower_name(file))).cloned())
    };
    LISTINGS.map(ending).into_iter().find(|found| !found.is_empty()).unwrap_or_default()
}

impl Package {
    fn on_disk(listing: PathBuf) -> Self {
        Self { path: listing.clone(), archive: None, listing }
    }

    /// `None` if `path` is an image.
    pub fn locate(path: &Path) -> Result<Option<Self>, Error> {
        let name = lower_name(path);
        if name == "manifest.safe" {
            return Self::locate(&path.with_file_name("."));
        }
        if path.is_dir() {
            let mut files = files_in(path).map_err(|why| fault(path, why.to_string()))?;
            let inner = files.iter().filter(|file| lower_name(file).ends_with(".safe"));
            files.extend(Vec::from_iter(inner.flat_map(|own| files_in(own).unwrap_or_default())));
            return match <[_; 1]>::try_from(listings(&files)) {
                Ok([one]) => Ok(Some(Self::on_disk(one))),
                Err(all) => {
                    let why = "MTL files or Sentinel-2 products: name the file of the scene";
                    Err(fault(path, format!("this folder has {} {why}", all.len())))
                }
            };
        }
        if !Archive::is_named(path) {
            let is_text = [".txt", ".xml", ".json", "mtl"].iter().any(|end| name.ends_with(end));
            return Ok(is_text.then(|| Self::on_disk(path.into())));
        }
        let archive = Archive::open(path)?;
        match <[_; 1]>::try_from(listings(&Vec::from_iter(archive.names().map(PathBuf::from)))) {
            Ok([listing]) => {
                Ok(Some(Self { path: path.into(), archive: Some(archive.into()), listing }))
            }
            Err(all) => {
                let why =
                    "MTL files or Sentinel-2 products: unpack it, and name the scene or its bands";
                Err(fault(path, format!("this archive has {} {why}", all.len())))
            }
        }
    }

    /// The products that a band's file may belong to: those beside it, or the `.SAFE` above it.
    pub fn around(band: &Path) -> Vec<Self> {
        let band = pellicle_raster::real_path(band);
        let is_in_granule = |folder: &&Path| band.starts_with(folder.join("GRANULE"));
        let folder = band.ancestors().find(is_in_granule).or(band.parent());
        let files = folder.and_then(|folder| files_in(folder).ok()).unwrap_or_default();
        listings(&files).into_iter().map(Self::on_disk).collect()
    }

    pub fn is_sentinel_2(&self) -> bool {
        lower_name(&self.listing).starts_with("mtd_msil")
    }

    /// The name of the listing.
    pub fn name(&self) -> String {
        self.listing.file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// What messages call a file, whose `name` starts in the listing's folder.
    pub fn path_of(&self, name: &str) -> PathBuf {
        let own = self.find(name);
        if self.archive.is_some() { self.path.join(own) } else { own }
    }

    /// Never outside the listing's folder. Copying between systems can change the case of a name.
    fn find(&self, name: &str) -> PathBuf {
        let parts =
            Path::new(name).components().filter(|part| matches!(part, Component::Normal(_)));
        let named = self.listing.with_file_name(PathBuf::from_iter(parts));
        let others = match &self.archive {
            Some(archive) => archive.names().map(PathBuf::from).collect(),
            None if named.exists() => Vec::new(),
            None => {
                let files = files_in(&named.with_file_name(".")).unwrap_or_default();
                files
                    .iter()
                    .filter_map(|file| Some(named.with_file_name(file.file_name()?)))
                    .collect()
            }
        };
        others
            .into_iter()
            .find(|file| file.as_os_str().eq_ignore_ascii_case(&named))
            .unwrap_or(named)
    }

    /// `other` says what to do if it is too large to be metadata.
    pub fn text(&self, name: &str, other: &str) -> Result<String, Error> {
        match &self.archive {
            Some(archive) => Ok(archive.text(&self.find(name).to_string_lossy(), MAX_BYTES)?),
            None => text::read(&self.find(name), MAX_BYTES, other),
        }
    }

    /// It is opened when it is first needed, since an archive may have to expand it.
    pub fn file(&self, name: &str, options: &SceneOptions) -> File<'static> {
        let (path, own, options) = (self.path_of(name), self.find(name), options.clone());
        let (Some(archive), shown) = (self.archive.clone(), path.clone()) else {
            let open = move || Ok(Source::open(&own, &options.raw)?);
            return File::later(path.exists(), path, options.nodata, open);
        };
        let name = own.to_string_lossy().into_owned();
        let is_there = archive.names().any(|other| other == name);
        File::later(is_there, path, options.nodata, move || {
            Ok(Source::of_member(&shown, archive.member(&name)?)?)
        })
    }
}
