//! What the four cameras recorded.

use std::path::PathBuf;

use crate::Raster;

/// The images of a quadrature microscope. [`read`](Self::read) takes them from a TOML file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Acquisition<'a> {
    /// In order: each sees the field a quarter turn on from the one before.
    pub cameras: [Camera<'a>; 4],
    /// An empty field, whose phase is subtracted. If none of its cameras has an alignment or a
    /// target, they take those of this acquisition.
    pub background: Option<Box<Acquisition<'a>>>,
    /// Of the light, in the unit that the optical path difference is wanted in.
    pub wavelength: Option<f64>,
    /// The TOML file, for messages.
    pub(super) file: Option<PathBuf>,
}

/// One camera's images, all of one size. A stack is a time series; any but `mixed` may be one
/// frame that holds for all.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Camera<'a> {
    /// With both beams.
    pub mixed: Raster<'a>,
    /// With the signal beam alone.
    pub signal: Raster<'a>,
    /// With the reference beam alone.
    pub reference: Raster<'a>,
    /// With neither.
    pub dark: Raster<'a>,
    /// Where it lies. By default it is estimated from `target`, or else is on the common frame.
    pub alignment: Option<Alignment>,
    /// An image of a target that the first camera has one of too.
    pub target: Option<Raster<'a>>,
    /// Those of the images, as [`KINDS`] orders them, for messages.
    pub(super) files: [Option<PathBuf>; 5],
}

/// Common (x, y) = matrix x camera (x, y) + offset, where x is the column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alignment {
    /// By rows.
    pub matrix: [[f64; 2]; 2],
    /// In pixels.
    pub offset: [f64; 2],
}

pub(super) const KINDS: [&str; 5] = ["mixed", "signal", "reference", "dark", "target"];

impl<'a> Acquisition<'a> {
    /// With no background and no wavelength.
    pub fn new(cameras: [Camera<'a>; 4]) -> Self {
        Self { cameras, background: None, wavelength: None, file: None }
    }

    /// Every file that it was read from.
    pub fn files(&self) -> Vec<&PathBuf> {
        let images = self.cameras.iter().flat_map(|camera| camera.files.iter().flatten());
        let background = self.background.iter().flat_map(|background| background.files());
        self.file.iter().chain(images).chain(background).collect()
    }

    /// Such as `"a.toml": camera 2`.
    pub(super) fn name_camera(&self, camera: usize) -> String {
        let file = self.file.as_ref().map(|file| format!("{file:?}: ")).unwrap_or_default();
        format!("{file}camera {camera}")
    }

    /// Such as `camera 2's dark image "d2.tif"`.
    pub(super) fn name_image(&self, camera: usize, kind: usize) -> String {
        let file = self.cameras[camera].files[kind].as_ref().map(|file| format!(" {file:?}"));
        format!("camera {camera}'s {} image{}", KINDS[kind], file.unwrap_or_default())
    }
}

impl<'a> Camera<'a> {
    /// With no alignment and no target.
    pub fn new(
        mixed: Raster<'a>,
        signal: Raster<'a>,
        reference: Raster<'a>,
        dark: Raster<'a>,
    ) -> Self {
        Self {
            mixed,
            signal,
            reference,
            dark,
            alignment: None,
            target: None,
            files: Default::default(),
        }
    }

    pub(super) fn images(&self) -> [&Raster<'a>; 4] {
        [&self.mixed, &self.signal, &self.reference, &self.dark]
    }
}
