//! Puts a core's files into the user's folder.

use std::path::{Component, Path};
use std::{fs, io};

use pellicle_hdl::package::{MANIFEST, read_manifest};
use pellicle_hdl::verilog::File;

use super::Generated;
use crate::Error;

/// What is read back from `core.json`.
#[derive(serde::Deserialize)]
struct Manifest {
    top: String,
    files: Vec<String>,
    #[serde(default)]
    constraints: Vec<String>,
    cycles_per_frame: u64,
    frame_interval: u64,
}

pub(super) fn write(files: &[File], folder: &Path) -> Result<Generated, Error> {
    let manifest = files.last().map_or("", |manifest| &manifest.text);
    let made: Manifest = serde_json::from_str(manifest).expect("the manifest comes last");
    let earlier = read_manifest(folder).ok().map(|json| serde_json::from_str(&json));
    let earlier: Option<Manifest> = earlier.transpose().map_err(|_| {
        let why = format!(
            "{folder:?} has a {MANIFEST} that does not describe a core: move it, or use another \
             folder"
        );
        Error::file(why)
    })?;
    replace(folder, files).map_err(|fault| {
        let why = format!(
            "cannot write the core into {folder:?}: {fault}; check the path and its permissions"
        );
        Error::file(why)
    })?;
    let mut displaced = None;
    match earlier {
        Some(earlier) if earlier.top == made.top => remove_stale(folder, &earlier, &made),
        Some(earlier) => displaced = Some(earlier.top),
        None => {}
    }
    let Manifest { top, files, cycles_per_frame, frame_interval, .. } = made;
    Ok(Generated { top, files, cycles_per_frame, frame_interval, displaced })
}

/// Writes every file aside first, so that a full disk leaves an earlier core whole.
fn replace(folder: &Path, files: &[File]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let aside = pellicle_raster::Replacement::scratch_folder_in(folder)?;
    for (index, file) in files.iter().enumerate() {
        fs::write(aside.path().join(index.to_string()), &file.text)?;
        fs::create_dir_all(folder.join(&file.path).parent().unwrap_or(folder))?;
    }
    for (index, file) in files.iter().enumerate() {
        fs::rename(aside.path().join(index.to_string()), folder.join(&file.path))?;
    }

    Ok(())
}

/// A stale module would be a second top for `*.v`, and a stale constraint a second clock. The lists are
/// in a user's file, so trust little.
fn remove_stale(folder: &Path, earlier: &Manifest, made: &Manifest) {
    let is_our_module = |file: &&String| {
        let plain =
            matches!(Path::new(file).components().collect::<Vec<_>>()[..], [Component::Normal(_)]);
        plain && file.starts_with(&format!("{}_", made.top)) && file.ends_with(".v")
    };
    for stale in
        earlier.files.iter().filter(is_our_module).filter(|file| !made.files.contains(file))
    {
        let _ = fs::remove_file(folder.join(stale));
    }
    for extension in ["xdc", "lpf"] {
        let file = format!("constraints/{}.{extension}", made.top);
        if earlier.constraints.contains(&file) && !made.constraints.contains(&file) {
            let _ = fs::remove_file(folder.join(file));
        }
    }
}
