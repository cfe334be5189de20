//! The files that a command writes: none may land on another or on an input, and they fail as one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use pellicle::{Dtype, Raster, RawOptions};
use pellicle_raster::{Staged, check_output, companions, real_path, split_band, stage};
use pellicle_runtime::options::Given;

use crate::console::{Console, Failure};

const INPUT: &str = "an input";

/// `outputs` are pairs of an option and its path.
pub fn check_overlap<'a>(
    inputs: impl IntoIterator<Item = &'a Path>,
    outputs: impl IntoIterator<Item = (&'a str, &'a Path)>,
    remedy: &str,
) -> Result<(), Failure> {
    let files = inputs.into_iter().flat_map(|input| {
        let (file, _) = split_band(input);
        RawOptions::data_files(file).into_iter().chain([file.to_owned()])
    });
    let mut taken: HashMap<_, _> = files.map(|file| (real_path(&file), INPUT)).collect();
    for (option, path) in outputs {
        if let Some(other) = taken.insert(real_path(path), "another output") {
            return Err(Failure::Usage(format!(
                "{option} {path:?} would overwrite {other}: {remedy}"
            )));
        }
        // Replacing an output removes what described the old one, such as its mask.
        let is_input = |file: &PathBuf| taken.get(&real_path(file)) == Some(&INPUT);
        if let Some(input) = companions(path).into_iter().find(is_input) {
            return Err(Failure::Usage(format!(
                "{option} {path:?} would remove the input {input:?}: {remedy}"
            )));
        }
    }
    Ok(())
}

/// Finds a mistake in the names before a long job does.
pub fn check_names<'a>(
    outputs: impl IntoIterator<Item = (&'a str, &'a Path)>,
) -> Result<(), Failure> {
    for (option, path) in outputs {
        if option == "--preview" && !has_extension(path, &["png"]) {
            let why = "--preview writes a PNG: give it a name that ends in .png";
            return Err(Failure::Usage(why.into()));
        }
        check_output(path)?;
    }
    Ok(())
}

/// Refuses the options of a TIFF if no file that is named as an output is one.
pub fn check_compression(mut matches: &ArgMatches, given: &Given) -> Result<(), Failure> {
    while let Some((_, below)) = matches.subcommand() {
        matches = below;
    }
    let Some(flag) = ["cog", "compress"].into_iter().find(|name| given.get(name).is_some()) else {
        return Ok(());
    };
    let output = matches.try_get_one::<PathBuf>("output").ok().flatten();
    let is_file = |path: &&PathBuf| {
        path.extension().is_some() && !path.is_dir() && check_output(path).is_ok()
    };
    let is_tiff = |path: &Path| has_extension(path, &["tif", "tiff", "gtiff", "btf", "tf8", "tf2"]);
    let others = ["components", "field_map"].into_iter().filter_map(|name| given.path(name));
    match output.filter(is_file) {
        Some(path) if !others.chain([path.as_path()]).any(is_tiff) => Err(Failure::Usage(format!(
            "--{flag} is for a TIFF, and {path:?} is not one: name it .tif, or leave out --{flag}"
        ))),
        _ => Ok(()),
    }
}

/// Checks that the format can hold floats. `what` names them in the error.
pub fn check_holds_floats(path: &Path, what: &str) -> Result<(), Failure> {
    if has_extension(path, &["png", "pgm", "u8", "byt", "msk", "conncomp", "int", "c64"]) {
        return Err(Failure::Job(format!(
            "{path:?} cannot hold {what}: use .tif, .npy, .f32 or .unw, and --preview for a picture"
        )));
    }
    Ok(())
}

pub fn make_folder(folder: &Path) -> Result<(), Failure> {
    std::fs::create_dir_all(folder).map_err(|fault| {
        Failure::Job(format!("cannot make the folder {folder:?}: {fault}; check the path"))
    })
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|found| extensions.iter().any(|one| found.eq_ignore_ascii_case(one)))
}

/// Writes all or none, and gives the type that the first file holds.
pub fn write(
    files: &[(&Path, &Raster)],
    raw: &RawOptions,
    console: &Console,
) -> Result<Dtype, Failure> {
    write_and_remove(files, &[], raw, console)
}

/// In the same step, it removes the `obsolete` results of an earlier job, with their companions.
pub fn write_and_remove(
    files: &[(&Path, &Raster)],
    obsolete: &[&Path],
    raw: &RawOptions,
    console: &Console,
) -> Result<Dtype, Failure> {
    let _writing = console.hold_exit();
    let mut staged = Vec::new();
    for (path, raster) in files {
        console.check_interrupt()?;
        staged.push(stage(path, raster, raw)?);
    }
    console.check_interrupt()?;
    let dtype = staged[0].dtype;
    for path in obsolete {
        staged[0].also_remove(path);
    }
    Staged::commit_all(staged)?;
    Ok(dtype)
}
