//! What the four cameras recorded.

use std::path::PathBuf;

use crate::Raster;

/// The images of a quadrature microscope. [`read`](Self::read) takes them from a TOML file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Acquisition<'a> {
    /// The cameras in order. Each sees the field with a phase shift of a quarter turn from the previous one.
    pub cameras: [Camera<'a>; 4],
    /// An acquisition with no specimen, whose phase is subtracted. If none of its cameras has an alignment or a target,
    /// they use those of this acquisition.
    pub background: Option<Box<Acquisition<'a>>>,
    /// The wavelength of the light. The optical path difference is given in the same unit.
    pub wavelength: Option<f64>,
    /// The TOML file, for messages.
    pub(super) file: Option<PathBuf>,
}

/// One camera's images, all of the same size. A stack is a time series. Any image except `mixed` may be a single frame,
/// which then applies to the whole series.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Camera<'a> {
    /// The image with both beams open.
    pub mixed: Raster<'a>,
    /// The image with the signal beam alone.
    pub signal: Raster<'a>,
    /// The image with the reference beam alone.
    pub reference: Raster<'a>,
    /// The image with both beams blocked.
    pub dark: Raster<'a>,
    /// The map from this camera to the common frame. By default it is estimated from `target`; with no target, the
    /// camera is assumed to be aligned.
    pub alignment: Option<Alignment>,
    /// An image of a calibration target, which the first camera has also recorded.
    pub target: Option<Raster<'a>>,
    /// The paths of the images, in the order of [`KINDS`], for messages.
    pub(super) files: [Option<PathBuf>; 5],
}

/// An affine map: common (x, y) = matrix x camera (x, y) + offset, where x is the column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alignment {
    /// The linear part, in row-major order.
    pub matrix: [[f64; 2]; 2],
    /// The translation, in pixels.
    pub offset: [f64; 2],
}

pub(super) const KINDS: [&str; 5] = ["mixed", "signal", "reference", "dark", "target"];

impl<'a> Acquisition<'a> {
    /// Creates an acquisition with no background and no wavelength.
    pub fn new(cameras: [Camera<'a>; 4]) -> Self {
        Self { cameras, background: None, wavelength: None, file: None }
    }

    /// The paths of all files that the acquisition was read from.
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
    /// Creates a camera with no alignment and no target.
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
