//! Puts a core's files into the user's folder.

use std::path::{Component, Path};
use std::{fs, io};

use pellicle_hdl::package::{self, Design, MANIFEST, Vector};
use pellicle_hdl::verilog::File;

use super::Generated;
use crate::{Error, ErrorKind};

pub(super) fn deliver(
    design: &dyn Design,
    name: &str,
    vectors: &[Vector],
    folder: &Path,
) -> Result<Generated, Error> {
    let files = package::package(design, name, vectors)?;
    let manifest = files.last().map_or("", |manifest| &manifest.text);
    let made: Generated = serde_json::from_str(manifest).expect("the manifest comes last");
    replace(folder, &files, &made).map_err(|fault| {
        let why = format!(
            "cannot write the core into {folder:?}: {fault}; check the path and its permissions"
        );
        Error::new(ErrorKind::File, why)
    })?;
    Ok(made)
}

/// Writes every file aside first, so that a full disk leaves an earlier core whole.
fn replace(folder: &Path, files: &[File], made: &Generated) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let earlier = fs::read(folder.join(MANIFEST)).ok();
    let earlier = earlier.and_then(|json| serde_json::from_slice::<Generated>(&json).ok());

    let aside = tempfile::Builder::new().prefix(".pellicle-").tempdir_in(folder)?;
    for (index, file) in files.iter().enumerate() {
        fs::write(aside.path().join(index.to_string()), &file.text)?;
        fs::create_dir_all(folder.join(&file.path).parent().unwrap_or(folder))?;
    }
    for (index, file) in files.iter().enumerate() {
        fs::rename(aside.path().join(index.to_string()), folder.join(&file.path))?;
    }

    // A stale module would be a second top for `*.v`. The list is a user's file, so trust little.
    let is_our_module = |file: &&String| {
        let plain =
            matches!(Path::new(file).components().collect::<Vec<_>>()[..], [Component::Normal(_)]);
        plain && file.starts_with(&format!("{}_", made.top)) && file.ends_with(".v")
    };
    let modules = earlier.filter(|earlier| earlier.top == made.top).map(|earlier| earlier.files);
    for stale in
        modules.iter().flatten().filter(is_our_module).filter(|file| !made.files.contains(file))
    {
        let _ = fs::remove_file(folder.join(stale));
    }
    Ok(())
}
