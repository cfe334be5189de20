//! The files of a scan, one for each echo, with its magnitude beside it. BIDS names them `..._echo-1_part-phase_...`, and
//! dcm2niix `..._e1_ph`.

use std::path::{Path, PathBuf};

use pellicle_raster::nifti_stem;

use crate::console::Failure;

/// The number of an echo, and the rest of its path.
fn split(path: &Path) -> Option<(u32, PathBuf)> {
    let stem = nifti_stem(path)?;
    let of_dcm2niix = || stem.strip_suffix("_ph")?.rsplit_once("_e");
    let (before, after) = stem.split_once("_echo-").or_else(of_dcm2niix)?;
    let rest = after.trim_start_matches(|letter: char| letter.is_ascii_digit());
    Some((
        after[..after.len() - rest.len()].parse().ok()?,
        path.with_file_name(format!("{before}{rest}")),
    ))
}

/// The inputs in the order of their echoes, if there are several and each is named as an echo.
pub fn in_order(inputs: &[PathBuf]) -> Result<Option<Vec<PathBuf>>, Failure> {
    let named = inputs.iter().map(|path| Some((split(path)?, path))).collect::<Option<Vec<_>>>();
    let Some(mut named) = named.filter(|named| named.len() > 1) else { return Ok(None) };
    named.sort();
    match named.windows(2).find(|two| two[0].0.0 == two[1].0.0 || two[0].0.1 != two[1].0.1) {
        Some(two) => Err(Failure::Usage(format!(
            "{:?} and {:?} are not two echoes of one scan: give the phase of each echo once, or give -o a folder",
            two[0].1, two[1].1
        ))),
        None => Ok(Some(named.into_iter().map(|(_, path)| path.clone()).collect())),
    }
}

/// The magnitude beside a phase, if it exists.
pub fn magnitude_beside(phase: &Path) -> Option<PathBuf> {
    let stem = nifti_stem(phase)?;
    let ending = &phase.file_name()?.to_str()?[stem.len()..];
    let stem = match stem.split_once("_part-phase") {
        Some((before, after)) => format!("{before}_part-mag{after}"),
        None => stem.strip_suffix("_ph")?.into(),
    };
    Some(phase.with_file_name(stem + ending)).filter(|path| path.is_file())
}
