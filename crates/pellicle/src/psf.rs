//! The point spread function of a wide-field microscope, from its optics.
//!
//! ```
//! use pellicle::psf::{PsfOptions, psf};
//!
//! let mut options = PsfOptions::new(1.4, 520.0, 1.515, [200.0, 65.0, 65.0]);
//! options.size = Some([11, 21, 21]);
//! let made = psf(&options, &pellicle::Execution::default())?;
//! assert_eq!(made.raster.samples.shape(), [11, 21, 21]);
//! # Ok::<(), pellicle::Error>(())
//! ```

use std::time::Instant;

use ndarray::Axis;
use pellicle_deconv::psf::MAX_SAMPLES;
use pellicle_deconv::psf::model::{Optics, born_wolf, gaussian};

use crate::choice::choice;
use crate::error::within;
use crate::{Backend, Error, Execution, Metadata, Outcome, Raster, Report};

/// The default reach of a Gaussian, in standard deviations.
const DEVIATIONS: f64 = 4.0;
/// The default reach of Born and Wolf's model, in depths of focus. Its cone of light has no end.
const DEPTHS_OF_FOCUS: f64 = 4.0;
/// Its reach beyond that cone, in Airy radii.
const RINGS: f64 = 6.0;
/// In Airy radii and depths of focus. The time to integrate grows with its square.
const FARTHEST: f64 = 1000.0;

choice! {
    /// How a PSF is computed.
    #[derive(Default)]
    Model {
        /// Scalar diffraction by a round pupil with no aberration.
        #[default]
        BornWolf = "born-wolf",
        /// The Gaussian that has the same curvature at the focus.
        Gaussian = "gaussian",
    }
}

/// A microscope. Lengths are in nanometres.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PsfOptions {
    /// How the PSF is computed.
    pub model: Model,
    /// The objective's numerical aperture.
    pub na: f64,
    /// Of the emitted light.
    pub wavelength: f64,
    /// The refractive index of the immersion medium.
    pub index: f64,
    /// Along z, y and x. A z of 0 gives the 2-D PSF of the plane of focus.
    pub voxel: [f64; 3],
    /// Planes, rows and columns; by default enough for the model.
    pub size: Option<[usize; 3]>,
}

impl PsfOptions {
    /// With the default model and size.
    pub fn new(na: f64, wavelength: f64, index: f64, voxel: [f64; 3]) -> Self {
        Self { model: Model::default(), na, wavelength, index, voxel, size: None }
    }

    fn optics(&self) -> Result<Optics, Error> {
        let Self { na, wavelength, index, .. } = *self;
        let in_nanometres = |why| Error::input(format!("{why}; it is in nanometres"));
        within("index", index, 1.0..=4.0)?;
        within("na", na, 0.001..=index)
            .map_err(|why| Error::input(format!("{why}; it cannot exceed --index")))?;
        within("wavelength", wavelength, 50.0..=50e3).map_err(in_nanometres)?;
        let optics = Optics { aperture: na, wavelength, index };
        for &size in &self.voxel[usize::from(self.voxel[0] == 0.0)..] {
            within("voxel", size, 2.0..=(100.0 * optics.depth_of_focus()).round())
                .map_err(in_nanometres)?;
        }
        Ok(optics)
    }

    fn shape(&self, optics: Optics) -> Result<[usize; 3], Error> {
        let is_stack = self.voxel[0] > 0.0;
        let depth = if is_stack { DEPTHS_OF_FOCUS * optics.depth_of_focus() } else { 0.0 };
        let across = depth * self.na / self.index + RINGS * optics.airy_radius();
        let reach = match self.model {
            Model::BornWolf => [depth, across, across],
            Model::Gaussian => optics.deviations().map(|deviation| DEVIATIONS * deviation),
        };
        let odd = |along: usize| {
            if along > 0 || is_stack {
                2 * (reach[along] / self.voxel[along]).ceil() as usize + 1
            } else {
                1
            }
        };
        let shape = self.size.unwrap_or_else(|| [0, 1, 2].map(odd));
        let units = [optics.depth_of_focus(), optics.airy_radius(), optics.airy_radius()];
        let is_too_far =
            |along: usize| shape[along] as f64 * self.voxel[along] > 2.0 * FARTHEST * units[along];
        let samples: f64 = shape.iter().map(|&length| length as f64).product();
        if !is_stack && shape[0] > 1 {
            return Err(Error::input(
                "--size has planes, and --voxel has no depth: give it as ZxYxX",
            ));
        }
        if !(1.0..=MAX_SAMPLES as f64).contains(&samples) || (0..3).any(is_too_far) {
            return Err(Error::input(format!(
                "a PSF has 1 to {MAX_SAMPLES} samples within {FARTHEST} Airy radii and depths of focus, \
                 and one of shape {shape:?} has not: check --voxel, or give another --size"
            )));
        }
        Ok(shape)
    }
}

/// A PSF of `float32` that adds up to 1, with its voxel size. It is computed in `f64`, on the processor.
///
/// # Errors
/// An option is out of range.
pub fn psf(options: &PsfOptions, execution: &Execution) -> Result<Outcome, Error> {
    let (started, optics, voxel) = (Instant::now(), options.optics()?, options.voxel);
    let shape = options.shape(optics)?;
    execution.refuse("psf", &[Backend::Cuda, Backend::Rtl])?;
    execution.isa()?;
    // In `f64`, and then in `f32`.
    pellicle_runtime::require_memory(12 * shape.iter().product::<usize>())?;
    let taps = match options.model {
        Model::Gaussian => gaussian(optics, voxel, shape),
        Model::BornWolf => {
            execution.install(|| Ok(born_wolf(optics, voxel, shape, execution.reporter())?))?
        }
    };
    let is_stack = shape[0] > 1;
    let raster = if is_stack { Raster::new(taps) } else { Raster::new(taps.remove_axis(Axis(0))) };
    let backend =
        if execution.backend == Backend::Reference { Backend::Reference } else { Backend::Cpu };
    let report =
        Report { backend, compute_seconds: started.elapsed().as_secs_f64(), ..Report::default() };
    Ok(Outcome { raster: raster.with_metadata(Metadata::of_volume(voxel, is_stack)), report })
}
