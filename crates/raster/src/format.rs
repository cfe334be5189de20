//! What the name of a file says about its format.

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
