use pellicle_deconv::tiles::MIN_TILE;
use pellicle_runtime::options::{Kind, Options, option};
use pellicle_runtime::{choice, options, within};

use crate::Error;
use crate::psf::{MAX_DEPTH, MAX_PINHOLE, Model};

const PSF: &str = "The PSF";
const OPTICS: &str = "Computing the PSF";
const LARGE: &str = "Large jobs";

choice! {
    /// What is assumed to lie beyond the edges of the image.
    #[derive(Default)]
    Edges {
        /// The object continues beyond the edges, and is estimated there too.
        #[default]
        Masked = "masked",
        /// Everything beyond the edges is zero, as in the textbook algorithm and in scikit-image.
        Zero = "zero",
        /// The image repeats periodically.
        Periodic = "periodic",
    }
}

options! {
    /// How to deconvolve. Start from the default and set what you need.
    #[derive(Clone, Debug)]
    pub struct DeconvolveOptions: Default {
        /// The number of iterations. More give a sharper and noisier result. It is from 1 to 100,000, or auto, which
        /// stops each channel before it fits the noise.
        pub iterations: usize = 20 => option().kind(Kind::IntegerOrAuto).shown_as("K"),
        /// What lies beyond the image: more of the object, darkness, or the image repeated.
        pub edges: Edges = Edges::Masked => option(),
        /// Extrapolates each step, so that 30 iterations do the work of over 100 plain ones.
        pub accelerate: bool = false => option(),
        /// Starts from a uniform grey image, as scikit-image does. That costs about one iteration.
        pub flat_start: bool = false => option(),
        /// The camera's dark level, which is subtracted first.
        pub offset: f64 = 0.0 => option().shown_as("LEVEL").range(-1e12, 1e12),
        /// A value that marks unmeasured samples, in addition to NaN and the one that the file names.
        pub nodata: Option<f64> = None => option().shown_as("V"),
        /// A letter for each axis of the image, such as ZYX or TZCYX. By default they come from its metadata,
        /// and the last unnamed axis before the rows is Z.
        pub axes: Option<String> = None => option().shown_as("LETTERS"),
        /// The rows and columns of a grid of PSFs, which are given row by row. Each applies to the centre of its
        /// part of the image.
        pub psf_grid: (usize, usize) = (1, 1) => option().range(1.0, 256.0).under(PSF),
        /// Uses the PSF as it is: its background is not removed, and it is not centred or resampled.
        pub psf_as_is: bool = false => option().under(PSF),
        /// The size of the image's voxels along z, y and x, in nanometres. A z that is left out or is 0 is unknown.
        /// By default it comes from the metadata.
        pub voxel: Option<[f64; 3]> = None => option().kind(Kind::Voxel).under(PSF),
        /// The size of the PSF's voxels, in the same form. If both sizes are known, the PSF is resampled to the
        /// image's.
        pub psf_voxel: Option<[f64; 3]> = None => option().kind(Kind::Voxel).under(PSF),
        /// The model of the PSF, where none is given. By default it is confocal if the metadata says so, and otherwise
        /// born-wolf.
        pub model: Option<Model> = None => option().under(OPTICS),
        /// The numerical aperture of the objective. By default it comes from the metadata.
        pub na: Option<f64> = None => option().under(OPTICS),
        /// The emitted wavelength in nanometres, for all channels or for each. By default it comes from the metadata.
        pub wavelength: Option<Vec<f64>> = None => option().shown_as("NM,..").under(OPTICS),
        /// The refractive index of the immersion medium. By default it comes from the metadata.
        pub index: Option<f64> = None => option().shown_as("N").under(OPTICS),
        /// The refractive index of the specimen, such as 1.33 for water, if it differs from the immersion's.
        pub sample_index: Option<f64> = None => option().shown_as("N").range(1.0, 4.0).under(OPTICS),
        /// How far the middle of the stack lies from the coverslip, in micrometres. Give it as negative if the planes run
        /// towards the coverslip. By default the stack starts at the coverslip.
        pub depth: Option<f64> = None
            => option().shown_as("UM").range(-MAX_DEPTH, MAX_DEPTH).needs("sample_index").under(OPTICS),
        /// The wavelength that excites a confocal image, in nanometres, for all channels or for each. By default it
        /// comes from the metadata.
        pub excitation: Option<Vec<f64>> = None => option().shown_as("NM,..").under(OPTICS),
        /// The diameter of the confocal pinhole, in Airy units. By default it is 1.
        pub pinhole: Option<f64> = None => option().shown_as("AU").range(0.01, MAX_PINHOLE).under(OPTICS),
        /// The longest side of a tile across the image. By default the tiles are the fastest that fit the memory.
        pub tile: Option<usize> = None
            => option().shown_as("PX").range(MIN_TILE as f64, u32::MAX.into()).under(LARGE),
        /// The width of the guard band that is deconvolved with each tile and then discarded. By default it is
        /// wide enough to hide the seams.
        pub guard: Option<usize> = None => option().shown_as("PX").range(0.0, 1_048_576.0).under(LARGE),
        /// The iterations after which the tiles exchange their overlaps, or 0 for none. By default it is what takes the
        /// least work, and 0 if the tile or the guard band is given.
        pub exchange: Option<usize> = None => option().shown_as("K").range(0.0, 1e5).under(LARGE),
        /// The memory that each process may use, such as 500M or 8G. An image that is already in memory does not
        /// count. By default it is half of the machine's, divided among the ranks on it.
        pub memory: Option<u64> = None => option().kind(Kind::Bytes).under(LARGE),
        /// Discards the tiles that an earlier run finished, and starts again.
        pub restart: bool = false => option().for_files().under(LARGE),
    }
}

impl DeconvolveOptions {
    /// The value of [`iterations`](Self::iterations) that front ends call `auto`.
    pub const AUTO_ITERATIONS: usize = usize::MAX;

    pub(super) fn check(&self) -> Result<(), Error> {
        self.validate()?;
        if self.iterations != Self::AUTO_ITERATIONS {
            within("iterations", self.iterations as f64, 1.0..=1e5)?;
        }
        for (name, voxel) in [("voxel", self.voxel), ("psf_voxel", self.psf_voxel)] {
            let given = voxel.iter().flat_map(|voxel| &voxel[usize::from(voxel[0] == 0.0)..]);
            given.copied().try_for_each(|size| within(name, size, 1e-3..=1e9))?;
        }
        Ok(())
    }
}
