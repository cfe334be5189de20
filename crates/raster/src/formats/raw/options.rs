//! What the caller says about raw files.

use std::path::{Path, PathBuf};

use pellicle_runtime::options;
use pellicle_runtime::options::option;

use super::description::Stored;
use super::{extension, resolve};
use crate::Metadata;
use crate::error::Error;
use crate::format::{Format, split_band};
use crate::formats::Compression;
use crate::metadata::Sidecar;

options! {
    /// Options that describe a raw file or override its sidecar, and that say how a TIFF is written. Other formats
    /// ignore them.
    #[derive(Clone, Copy, Debug)]
    pub struct RawOptions: Default {
        /// The number of samples in a row of a raw file.
        pub width: Option<usize> = None => option().shown_as("W"),
        /// The rows that the caller expects, which tell one band of `float32` from two, and coherence
        /// in bytes from floats.
        pub rows: Option<usize> = None => { skip },
        /// Raw files are read and written as big-endian, as GAMMA's are.
        pub big_endian: bool = false => option(),
        /// Raw files are read and written as little-endian, whatever their sidecars say.
        pub little_endian: bool = false => option().conflicts_with("big_endian"),
        /// The sample type of a raw image, whatever its extension: for example uint16, float32, complex64, or
        /// cint16 for GAMMA's SCOMPLEX.
        pub(super) stored: Option<Stored> = None => option().named("raw_type").shown_as("TYPE"),
        /// The sample type of a raw mask, coherence or height that has no sidecar.
        pub(super) layer_stored: Option<Stored> = None => option().named("layer_type").shown_as("TYPE"),
        /// How TIFF results are compressed. By default they are not, unless they are cloud-optimised.
        pub compress: Option<Compression> = None => option().for_files(),
        /// Writes TIFF results as cloud-optimised GeoTIFFs, with averaged overviews. It implies deflate.
        pub cog: bool = false => option().for_files(),
        pub(super) is_layer: bool = false => { skip },
        pub(super) reach: Reach = Reach::All => { skip },
    }
}

/// The files that the options apply to, from the narrowest scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    /// Those with no sidecar.
    Bare,
    /// Also those whose sidecars do not fit their length.
    Misfits,
    All,
}

impl RawOptions {
    /// Only how a TIFF is written.
    #[doc(hidden)]
    #[must_use]
    pub fn for_tiff(&self) -> Self {
        Self { compress: self.compress, cog: self.cog, ..Self::default() }
    }

    /// Sets the sample type, whatever the extension. It is a [`Dtype`](crate::Dtype) by name, or `cint16` (GAMMA's
    /// SCOMPLEX) or `cint32` for pairs of integers.
    ///
    /// # Errors
    /// There is no such type.
    pub fn with_type(self, name: &str) -> Result<Self, Error> {
        Ok(Self { stored: Some(name.parse()?), ..self })
    }

    /// Like [`with_type`](Self::with_type), for the files that are read with [`for_layer`](Self::for_layer).
    ///
    /// # Errors
    /// There is no such type.
    pub fn with_layer_type(self, name: &str) -> Result<Self, Error> {
        Ok(Self { layer_stored: Some(name.parse()?), ..self })
    }

    /// Returns the options for a mask, a coherence or a height that accompanies an image of this size.
    #[must_use]
    pub fn for_layer(&self, (rows, columns): (usize, usize)) -> Self {
        Self {
            width: Some(columns),
            rows: Some(rows),
            stored: self.layer_stored,
            is_layer: true,
            reach: Reach::Misfits,
            ..*self
        }
    }

    /// Returns the options for a job that reads all these `inputs` with one set of options. If one of them is a raw
    /// file with no matching sidecar, the options apply to it, and do not override the sidecars of the others.
    #[must_use]
    pub fn among(self, inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        if self.width.is_none() && self.stored.is_none() && self.byte_order().is_none() {
            return self;
        }
        let needs = inputs.into_iter().map(|path| resolve::reach_for(split_band(path.as_ref()).0));
        Self { reach: needs.fold(self.reach, Reach::min), ..self }
    }

    /// Whether an output of this name and metadata has two bands, the first of which is amplitude.
    #[doc(hidden)]
    pub fn writes_amplitude(&self, path: &Path, metadata: &Metadata) -> bool {
        let origin = &metadata.origin;
        let has_two =
            [Sidecar::Isce, Sidecar::RoiPac].map(|kind| origin.sidecars.contains_key(&kind));
        let is_for_gamma = origin.gamma.is_some() || self.big_endian && !has_two.contains(&true);
        Format::of(path) == Format::Raw
            && extension::usually_has_amplitude(&extension::of(path))
            && !is_for_gamma
    }

    /// The other files that hold an input's samples, such as those that a `.vrt` names.
    #[doc(hidden)]
    pub fn data_files(path: &Path) -> Vec<PathBuf> {
        resolve::data_files(split_band(path).0)
    }

    /// Whether it is big-endian, if the caller said.
    pub(super) fn byte_order(&self) -> Option<bool> {
        (self.big_endian || self.little_endian).then_some(self.big_endian)
    }
}
