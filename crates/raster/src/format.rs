//! What the name of a file says about its format, and which band it asks for.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Npy,
    Tiff,
    Png,
    Jpeg,
    Pgm,
    /// Any other extension, or none.
    Raw,
}

impl Format {
    pub fn of(path: &Path) -> Self {
        match extension_of(path).as_str() {
            "npy" => Self::Npy,
            "tif" | "tiff" | "gtiff" | "btf" | "tf2" | "tf8" | "stk" | "lsm" => Self::Tiff,
            "png" => Self::Png,
            "jpg" | "jpeg" => Self::Jpeg,
            "pgm" => Self::Pgm,
            _ => Self::Raw,
        }
    }
}

/// In lower case.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Parts `FILE:BAND`, unless a file has that very name.
pub fn split_band(path: &Path) -> (&Path, Option<&str>) {
    let parts = path.to_str().and_then(|text| text.rsplit_once(':'));
    match parts.filter(|(file, _)| !path.exists() && Path::new(file).is_file()) {
        Some((file, band)) => (Path::new(file), Some(band)),
        None => (path, None),
    }
}
