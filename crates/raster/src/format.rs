//! What the name of a file says about its format, and which band it asks for.

use std::path::Path;

use crate::formats::container;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Npy,
    Tiff,
    Png,
    Jpeg,
    Jpeg2000,
    Pgm,
    /// HDF5 or netCDF.
    Container,
    /// GMT's netCDF.
    Grid,
    Nifti {
        is_compressed: bool,
    },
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
            "jp2" | "j2k" => Self::Jpeg2000,
            "pgm" => Self::Pgm,
            "h5" | "hdf5" | "he5" | "nc" | "nc4" => Self::Container,
            "grd" => Self::Grid,
            own @ ("nii" | "gz") if nifti_stem(path).is_some() => {
                Self::Nifti { is_compressed: own == "gz" }
            }
            _ => Self::Raw,
        }
    }

    /// Of a file that exists. UAVSAR's raw files are named `.grd` too.
    pub fn of_input(path: &Path) -> Self {
        match Self::of(path) {
            Self::Grid if path.is_file() && !container::has_signature(path) => Self::Raw,
            format => format,
        }
    }

    pub fn has_datasets(self) -> bool {
        matches!(self, Self::Container | Self::Grid)
    }
}

/// The name of a NIfTI file, less `.nii` or `.nii.gz`.
pub fn nifti_stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    [".nii", ".nii.gz"].into_iter().find_map(|ending| {
        let (stem, own) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        own.eq_ignore_ascii_case(ending).then_some(stem)
    })
}

/// In lower case.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Parts `FILE:BAND`, unless a file has that very name. After a container's name, all the rest is one part, such as
/// `/group/dataset:2`.
pub fn split_band(path: &Path) -> (&Path, Option<&str>) {
    let Some(text) = path.to_str().filter(|_| !path.exists()) else { return (path, None) };
    let parts = text.rmatch_indices(':').map(|(at, _)| (Path::new(&text[..at]), &text[at + 1..]));
    let is_split = |(file, part): &(&Path, &str)| {
        Format::of(file).has_datasets() && !file.is_dir() || file.is_file() && !part.contains(':')
    };
    parts.into_iter().find(is_split).map_or((path, None), |(file, part)| (file, Some(part)))
}
