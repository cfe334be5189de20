//! What a flow reads from `core.json`.

use std::num::NonZeroU64;

use pellicle_hdl::unwrap;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Part;

/// The keys that say which core it is, in the order in which a datasheet lists them.
const PARAMETERS: [&str; 23] = [
    "core",
    "n",
    "width",
    "height",
    "bits",
    "signed",
    "kernel_bits",
    "kernel_signed",
    "kernel_size",
    "quality",
    "input",
    "frame_store",
    "axi_bits",
    "rows",
    "convolvers",
    "stages",
    "max_width",
    "lanes",
    "output_sample_bits",
    "video",
    "pixel_rate",
    "pad_tdata",
    "part",
];

/// A core in a folder.
#[derive(Debug, Deserialize)]
pub struct Manifest {
    pub(crate) top: String,
    pub(crate) files: Vec<String>,
    pub(crate) cycles_per_frame: NonZeroU64,
    pub(crate) frame_interval: NonZeroU64,
    pub(crate) timed_frame: Option<[u32; 2]>,
    /// The clock of its constraints.
    pub target_mhz: Option<f64>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Manifest {
    /// The error says what is wrong with `json`.
    pub fn parse(json: &str) -> Result<Self, String> {
        let manifest: Self = serde_json::from_str(json).map_err(|fault| fault.to_string())?;
        // The names go into a script, and the file is the user's.
        let is_plain = |name: &str| {
            !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        let is_module = |file: &&String| file.strip_suffix(".v").is_some_and(is_plain);
        match manifest.files.iter().find(|file| !is_module(file)) {
            Some(file) => Err(format!("{file:?} is not the plain name of a .v file")),
            None if manifest.files.is_empty() => Err("it lists no files".into()),
            None if is_plain(&manifest.top) => Ok(manifest),
            None => Err(format!("{:?} is not the name of a module", manifest.top)),
        }
    }

    /// The part that it was generated for.
    pub fn part(&self) -> Option<Part> {
        Part::named(self.rest.get("part")?.as_str()?)
    }

    pub(crate) fn parameters(&self) -> Map<String, Value> {
        let known = PARAMETERS.iter().filter_map(|&key| self.rest.get_key_value(key));
        known
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key.clone(), value.clone()))
            .collect()
    }

    /// The parameters of an unwrapping core.
    pub(crate) fn unwrapping(&self) -> Option<unwrap::Config> {
        unwrap::Config::new(serde_json::from_value(self.rest.clone().into()).ok()?).ok()
    }

    /// For relaxation: pixels times sweeps, in one pass of the timed frame.
    pub(crate) fn pixel_updates(&self) -> Option<f64> {
        let [rows, columns] = self.timed_frame?.map(f64::from);
        Some(rows * columns * self.rest.get("stages")?.as_f64()?)
    }
}
