use pellicle_deconv::psf::MAX_SAMPLES;
use pellicle_deconv::psf::model::{Optics, Pinhole, Specimen};
use pellicle_runtime::options::{Kind, Options, option};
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
/// The PSF of a stack reaches at most this many depths of focus, and has at most so many samples.
const DEPTHS_IN_STACK: f64 = 24.0;
const SAMPLES_IN_STACK: usize = 1 << 22;
/// In micrometres, and in Airy units.
pub(crate) const MAX_DEPTH: f64 = 500.0;
pub(crate) const MAX_PINHOLE: f64 = 20.0;

choice! {
    /// How a PSF is computed.
    #[derive(Default)]
    Model {
        /// Scalar diffraction by a round pupil with no aberration.
        #[default]
        BornWolf = "born-wolf",
        /// The Gaussian that has the same curvature at the focus.
        Gaussian = "gaussian",
        /// Scalar diffraction from a source in a medium whose index may differ from the immersion's.
        GibsonLanni = "gibson-lanni",
        /// The excitation, times the emission that passes a pinhole.
        Confocal = "confocal",
    }
}

options! {
    /// The optics of a microscope, and the grid to sample its PSF on.
    #[derive(Clone, Debug)]
    pub struct PsfOptions {
        /// The model: diffraction by a circular pupil, the Gaussian that matches it at the focus, diffraction through a
        /// specimen of another index, or a confocal microscope.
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
        /// The refractive index of the specimen, such as 1.33 for water. It turns born-wolf into gibson-lanni. By
        /// default it is that of the immersion.
        pub sample_index: Option<f64> = None => option().shown_as("N").range(1.0, 4.0),
        /// How far the source lies from the coverslip, in micrometres. Give it as negative if the planes run towards the
        /// coverslip. By default it is 0.
        pub depth: Option<f64> = None
            => option().shown_as("UM").range(-MAX_DEPTH, MAX_DEPTH).needs("sample_index"),
        /// The wavelength that excites a confocal image, in nanometres.
        pub excitation: Option<f64> = None => option().shown_as("NM").range(50.0, 50e3),
        /// The diameter of the confocal pinhole, in Airy units. By default it is 1.
        pub pinhole: Option<f64> = None => option().shown_as("AU").range(0.01, MAX_PINHOLE),
    }
}

impl PsfOptions {
    /// Creates options for these optics, with the default model and size.
    pub fn new(na: f64, wavelength: f64, index: f64, voxel: [f64; 3]) -> Self {
        Self { na, wavelength, index, voxel, ..Self::defaults() }
    }

    /// The model that the options amount to.
    pub(crate) fn effective_model(&self) -> Model {
        match self.model {
            Model::BornWolf if self.sample_index.is_some() => Model::GibsonLanni,
            model => model,
        }
    }

    pub(super) fn specimen(&self) -> Option<Specimen> {
        let index =
            self.sample_index.or((self.model == Model::GibsonLanni).then_some(self.index))?;
        Some(Specimen { index, depth: 1e3 * self.depth.unwrap_or(0.0) })
    }

    pub(super) fn pinhole(&self) -> Option<Pinhole> {
        Some(Pinhole { excitation: self.excitation?, diameter: self.pinhole.unwrap_or(1.0) })
    }

    fn check_model(&self) -> Result<(), Error> {
        self.validate()?;
        let why = match (self.model, self.excitation) {
            (Model::Confocal, None) => message!("a confocal PSF needs ", [excitation]),
            (Model::Confocal, Some(excitation)) if excitation >= self.wavelength => message!(
                "the excitation of {excitation} nm is not shorter than the emission: check ",
                [excitation],
                " and ",
                [wavelength]
            ),
            (Model::Confocal, _) => return Ok(()),
            _ if self.excitation.or(self.pinhole).is_some() => {
                message!([excitation], " and ", [pinhole], " need ", [model = "confocal"])
            }
            (Model::Gaussian, _) if self.sample_index.is_some() => {
                message!("a Gaussian has no aberration: leave out ", [sample_index])
            }
            _ => return Ok(()),
        };
        Err(Error::input(why))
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
        self.check_model().map(|()| optics)
    }

    /// The odd shape that holds so many nanometres on each side of the source.
    fn holding(&self, [depth, across]: [f64; 2]) -> [usize; 3] {
        let odd = |reach: f64, voxel: f64| 2 * (reach / voxel).ceil() as usize + 1;
        let [z, y, x] = self.voxel;
        [if z > 0.0 { odd(depth, z) } else { 1 }, odd(across, y), odd(across, x)]
    }

    /// The default reach in depth and across.
    fn reach(&self, optics: Optics) -> [f64; 2] {
        // The rays of the rim come to their focus about this far from those of the axis.
        let spread = self.specimen().map_or(0.0, |Specimen { index, depth }| {
            (depth * (1.0 / index - 1.0 / self.index)).abs() * self.na.min(index).powi(2)
        });
        let depth = DEPTHS_OF_FOCUS * optics.depth_of_focus();
        let depth = spread + if self.voxel[0] > 0.0 { depth } else { 0.0 };
        let rings = RINGS * optics.airy_radius();
        match self.model {
            Model::Gaussian => [0, 1].map(|along| DEVIATIONS * optics.deviations()[along]),
            Model::Confocal => [depth, rings + self.pinhole.unwrap_or(1.0) * optics.airy_radius()],
            _ => [depth, depth * self.na / self.index + rings],
        }
    }

    /// The size for an image of this shape. Every plane of a wide-field PSF has the same light, so it spans the stack
    /// in both directions. It is wide enough for the cone of light halfway there.
    pub(crate) fn size_for(
        &self,
        [planes, rows, columns]: [usize; 3],
    ) -> Result<[usize; 3], Error> {
        let optics = self.optics()?;
        let [depth, across] = self.reach(optics);
        let is_hazy = planes > 1 && matches!(self.model, Model::BornWolf | Model::GibsonLanni);
        let deepest = if is_hazy { DEPTHS_IN_STACK * optics.depth_of_focus() } else { 0.0 };
        let mut depth = depth.max(deepest).min((planes as f64 - 1.001) * self.voxel[0]).max(0.0);
        let (rings, mut least) = (RINGS * optics.airy_radius(), across);
        loop {
            let cone = if is_hazy { depth / 2.0 * self.na / self.index + rings } else { 0.0 };
            let [z, y, x] = self.holding([depth, cone.max(least)]);
            let size = [z, y.min(2 * rows + 1), x.min(2 * columns + 1)];
            if size.iter().map(|&side| side as f64).product::<f64>() <= SAMPLES_IN_STACK as f64 {
                return Ok(size);
            }
            (depth, least) = (0.95 * depth, 0.95 * least);
        }
    }

    pub(super) fn shape(&self, optics: Optics) -> Result<[usize; 3], Error> {
        let is_stack = self.voxel[0] > 0.0;
        let shape = self.size.unwrap_or_else(|| self.holding(self.reach(optics)));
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
