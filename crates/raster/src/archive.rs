//! The files of a `.tar`, a `.tar.gz` or a `.zip`.
//!
//! What is stored as it is, is read in place. What is compressed is first expanded into a temporary file with no name.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use flate2::bufread::MultiGzDecoder;
use zip::{CompressionMethod, ZipArchive};

use crate::Member;
use crate::error::{Error, Problem};
use crate::format::extension_of;

/// The most that is expanded into one temporary file. A Landsat scene has 2 GB, and a Sentinel-2 band 0.2 GB.
const MAX_EXPANDED: u64 = 16 << 30;

/// An open archive.
pub struct Archive {
    path: PathBuf,
    entries: BTreeMap<String, Entry>,
    zip: Option<Mutex<ZipArchive<BufReader<File>>>>,
}

enum Entry {
    Stored(Member),
    /// Its index in the zip.
    Compressed(usize),
}

fn expanded(from: impl Read) -> Result<File, Problem> {
    let mut file = tempfile::tempfile()?;
    let len = io::copy(&mut from.take(MAX_EXPANDED + 1), &mut file).map_err(|fault| match fault
        .kind()
    {
        io::ErrorKind::StorageFull => {
            Problem::unsupported("archives that TMPDIR has no room for", "unpack it yourself")
        }
        _ => Problem::damaged(fault),
    })?;
    if len > MAX_EXPANDED {
        return Err(Problem::unsupported(
            "archives that expand to over 16 GiB",
            "unpack it yourself",
        ));
    }
    file.rewind()?;
    Ok(file)
}

impl Archive {
    /// Whether a name is that of an archive.
    pub fn is_named(path: &Path) -> bool {
        match &*extension_of(path) {
            "gz" => extension_of(&path.with_extension("")) == "tar",
            own => matches!(own, "tar" | "tgz" | "zip"),
        }
    }

    /// # Errors
    /// It is missing, damaged or cut short.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut archive = Self { path: path.into(), entries: BTreeMap::new(), zip: None };
        let mut list = || {
            crate::source::check_input(path)?;
            match (&*extension_of(path), File::open(path)?) {
                ("zip", file) => archive.list_zip(file),
                ("tar", file) => archive.list_tar(file),
                (_, file) => archive.list_tar(expanded(MultiGzDecoder::new(BufReader::new(file)))?),
            }
        };
        list().map_err(|problem| problem.reading(path))?;
        Ok(archive)
    }

    fn list_tar(&mut self, file: File) -> Result<(), Problem> {
        let whole = Member::whole(file.try_clone()?)?;
        for entry in tar::Archive::new(file).entries_with_seek().map_err(Problem::damaged)? {
            let entry = entry.map_err(Problem::damaged)?;
            if entry.header().entry_type().is_file() {
                let member = whole.part(entry.raw_file_position(), entry.size())?;
                self.entries.insert(
                    String::from_utf8_lossy(&entry.path_bytes()).into(),
                    Entry::Stored(member),
                );
            }
        }
        Ok(())
    }

    fn list_zip(&mut self, file: File) -> Result<(), Problem> {
        let whole = Member::whole(file.try_clone()?)?;
        let mut zip = ZipArchive::new(BufReader::new(file)).map_err(Problem::damaged)?;
        for index in 0..zip.len() {
            let own = zip.by_index_raw(index).map_err(Problem::damaged)?;
            let is_stored = own.compression() == CompressionMethod::Stored && !own.encrypted();
            let entry = match own.data_start().filter(|_| is_stored) {
                Some(start) => Entry::Stored(whole.part(start, own.size())?),
                None => Entry::Compressed(index),
            };
            self.entries.insert(own.name().map_err(Problem::damaged)?.replace('\\', "/"), entry);
        }
        self.zip = Some(zip.into());
        Ok(())
    }

    /// The paths of its files.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    /// # Errors
    /// It has no such file, or that is damaged.
    pub fn member(&self, name: &str) -> Result<Member, Error> {
        let open = || match (self.entries.get(name), &self.zip) {
            (Some(Entry::Stored(member)), _) => Ok(member.clone()),
            (Some(&Entry::Compressed(index)), Some(zip)) => {
                let mut zip = zip.lock().unwrap_or_else(PoisonError::into_inner);
                Ok(Member::whole(expanded(zip.by_index(index).map_err(Problem::damaged)?)?)?)
            }
            _ => Err(Problem::Missing),
        };
        open().map_err(|problem| problem.reading(&self.path.join(name)))
    }

    /// # Errors
    /// Those of [`Self::member`], or it has over `max_bytes`.
    pub fn text(&self, name: &str, max_bytes: u64) -> Result<String, Error> {
        let member = self.member(name)?;
        let bytes = match member.len() {
            len if len > max_bytes => Err(Problem::damaged("it is too large for metadata")),
            len => member.read(0, len),
        };
        let bytes = bytes.map_err(|problem| problem.reading(&self.path.join(name)))?;
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }
}
