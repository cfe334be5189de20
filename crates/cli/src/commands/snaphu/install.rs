//! Puts the name `snaphu` in a folder, as a script that starts this command.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clap::Parser;
use pellicle_raster::Replacement;

use crate::console::{Console, Failure};
use crate::outputs::make_folder;

/// A file that starts with this is one that we wrote.
const HEADER: &[u8] =
    b"#!/bin/sh\n# Pellicle's stand-in for SNAPHU, from `pellicle snaphu --install`.\n";

#[derive(Parser)]
#[command(name = "pellicle snaphu", no_binary_name = true)]
struct Arguments {
    /// Put a program named snaphu in this folder
    #[arg(long, value_name = "DIR")]
    install: PathBuf,
    /// If another snaphu is there, rename it to snaphu.original
    #[arg(long)]
    force: bool,
}

pub fn run(words: &[OsString], launcher: &[OsString], console: &Console) -> Result<(), Failure> {
    let Arguments { install: folder, force } = Arguments::parse_from(words);
    let (path, kept) = (folder.join("snaphu"), folder.join("snaphu.original"));
    let failed = |why: io::Error| {
        Failure::Job(format!("cannot write {path:?}: {why}; choose another folder"))
    };
    let executable = std::env::current_exe().map_err(failed)?;
    let is_ours = starts_with_header(&path) || path.is_symlink() && is_same(&path, &executable);
    let is_taken = |path: &Path| path.symlink_metadata().is_ok();
    let must_keep = is_taken(&path) && !is_ours;
    if must_keep && !force {
        return Err(Failure::Job(format!(
            "{path:?} is another program: choose another folder, or give --force to rename it to {kept:?}"
        )));
    }
    if must_keep && is_taken(&kept) {
        return Err(Failure::Job(format!(
            "{path:?} and {kept:?} are both taken: move one of them away"
        )));
    }

    make_folder(&folder)?;
    let own = [executable.into_os_string()];
    let draft =
        write_script(&folder, if launcher.is_empty() { &own } else { launcher }).map_err(failed)?;
    if must_keep {
        fs::rename(&path, &kept).map_err(failed)?;
        console.line(&format!("renamed the snaphu that was there to {kept:?}"));
    }
    // A rename replaces a link, and not the program that it leads to.
    fs::rename(draft.as_ref().join("snaphu"), &path).map_err(failed)?;
    console.line(&format!("wrote {path:?}, which runs Pellicle"));

    let folders = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&folders)
        .map(|folder| folder.join("snaphu"))
        .find(|one| one.is_file());
    match found {
        Some(found) if is_same(&found, &path) => {}
        Some(found) => {
            console.tell("note", [format!("PATH finds {found:?} first: put {folder:?} before it")])
        }
        None => console.tell("note", [format!("add {folder:?} to PATH, for clients to find it")]),
    }
    Ok(())
}

/// Gives a temporary folder inside `folder`, which holds the script.
fn write_script(folder: &Path, launcher: &[OsString]) -> io::Result<impl AsRef<Path> + use<>> {
    let words: Vec<_> = launcher.iter().map(|word| quoted(word)).collect();
    let draft = Replacement::scratch_folder_in(folder)?;
    let script = draft.path().join("snaphu");
    fs::write(&script, [HEADER, b"exec ", &words.join(&b' '), b" snaphu \"$@\"\n"].concat())?;
    #[cfg(unix)]
    fs::set_permissions(&script, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(draft)
}

/// Between single quotes, the shell gives a meaning to no other character.
fn quoted(word: &OsStr) -> Vec<u8> {
    let parts: Vec<_> = word.as_encoded_bytes().split(|&byte| byte == b'\'').collect();
    [b"'", &parts.join(&br"'\''"[..])[..], b"'"].concat()
}

fn starts_with_header(path: &Path) -> bool {
    let mut start = [0; HEADER.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == HEADER
}

fn is_same(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}
