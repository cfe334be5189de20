//! The echo times in the JSON file that BIDS keeps beside each image.

use std::path::{Path, PathBuf};

use pellicle_raster::text;
use serde_json::Value;

use crate::Error;

const MAX_BYTES: u64 = 16 << 20;

/// In milliseconds; none if there is no such file, or it names none.
pub fn echo_times(image: &Path) -> Result<Vec<f64>, Error> {
    let Some(path) = sidecar(image) else { return Ok(Vec::new()) };
    let json: Value = serde_json::from_str(&text::read(
        &path,
        MAX_BYTES,
        "it is too large to describe an image",
    )?)
    .map_err(|why| text::fault(&path, format!("{why}; correct it, or move it away")))?;
    let seconds =
        json["EchoTime"].as_array().map_or(std::slice::from_ref(&json["EchoTime"]), Vec::as_slice);
    // A `phasediff` image may also have the `EchoTime` of one of its two echoes.
    let times = match ["EchoTime1", "EchoTime2"].map(|key| json[key].as_f64()) {
        [Some(first), Some(second)] => vec![1e3 * (second - first)],
        _ => Vec::from_iter(seconds.iter().filter_map(Value::as_f64).map(|seconds| 1e3 * seconds)),
    };
    match times.iter().find(|&&time| time >= 1e3 || time <= 0.0) {
        Some(time) => Err(text::fault(
            &path,
            format!(
                "its echo time is {}, and BIDS has seconds, above 0 and below 1; correct it",
                time / 1e3
            ),
        )),
        None => Ok(times),
    }
}

/// The JSON file of a NIfTI image, if it exists.
fn sidecar(image: &Path) -> Option<PathBuf> {
    let stem = pellicle_raster::nifti_stem(image)?;
    Some(image.with_file_name(format!("{stem}.json"))).filter(|path| path.is_file())
}
