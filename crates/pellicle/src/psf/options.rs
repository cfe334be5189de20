use pellicle_deconv::psf::MAX_SAMPLES;
use pellicle_deconv::psf::model::Optics;
use pellicle_runtime::options::{Kind, option};
use pellicle_runtime::{choice, message, options, within};

use crate::Error;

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

options! {
    /// The optics of a microscope, and the grid to sample its PSF on.
    #[derive(Clone, Debug)]
    pub struct PsfOptions {
        /// The model: diffraction by a circular pupil, or the Gaussian that matches it at the focus.
        pub model: Model = Model::BornWolf => option(),
        /// The numerical aperture of the objective.
        pub na: f64 = 0.0 => option().required(),
        /// The wavelength of the emitted light, in nanometres.
        pub wavelength: f64 = 0.0 => option().shown_as("NM").required(),
        /// The refractive index of the immersion medium: 1 for air, 1.33 for water, 1.515 for oil.
        pub index: f64 = 0.0 => option().shown_as("N").required(),
        /// The size of a voxel along z, y and x, in nanometres. If z is left out or is 0, the PSF is 2-D.
        pub voxel: [f64; 3] = [0.0; 3] => option().kind(Kind::Voxel).required(),
        /// The planes, rows and columns of the PSF. By default there are enough to hold the model.
        pub size: Option<[usize; 3]> = None => option().kind(Kind::Volume),
    }
}

impl PsfOptions {
    /// Creates options for these optics, with the default model and size.
    pub fn new(na: f64, wavelength: f64, index: f64, voxel: [f64; 3]) -> Self {
        Self { model: Model::default(), na, wavelength, index, voxel, size: None }
    }

    pub(super) fn optics(&self) -> Result<Optics, Error> {
        let Self { na, wavelength, index, .. } = *self;
        let in_nanometres = |why: Error| Error::input(message!(why, "; it is in nanometres"));
        within("index", index, 1.0..=4.0)?;
        within("na", na, 0.001..=index)
            .map_err(|why| Error::input(message!(why, "; it cannot exceed ", [index])))?;
        within("wavelength", wavelength, 50.0..=50e3).map_err(in_nanometres)?;
        let optics = Optics { aperture: na, wavelength, index };
        for &size in &self.voxel[usize::from(self.voxel[0] == 0.0)..] {
            within("voxel", size, 2.0..=(100.0 * optics.depth_of_focus()).round())
                .map_err(in_nanometres)?;
        }
        Ok(optics)
    }

    pub(super) fn shape(&self, optics: Optics) -> Result<[usize; 3], Error> {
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
            return Err(Error::input(message!(
                [size],
                " has planes, and ",
                [voxel],
                " has no depth: give it as ZxYxX"
            )));
        }
        if !(1.0..=MAX_SAMPLES as f64).contains(&samples) || (0..3).any(is_too_far) {
            return Err(Error::input(message!(
                "a PSF must have 1 to {MAX_SAMPLES} samples within {FARTHEST} Airy radii and \
                 depths of focus, and one of shape {shape:?} does not: check ",
                [voxel],
                ", or give another ",
                [size]
            )));
        }
        Ok(shape)
    }
}
