use pellicle_deconv::tiles::MIN_TILE;
use pellicle_runtime::options::{Kind, Options, option};
use pellicle_runtime::{choice, options, within};

use crate::Error;

const PSF: &str = "The PSF";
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
        /// The number of iterations. More give a sharper and noisier result.
        pub iterations: usize = 20 => option().shown_as("K").range(1.0, 1e5),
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
        /// The longest side of a tile. By default it is the longest that fits the memory.
        pub tile: Option<usize> = None
            => option().shown_as("PX").range(MIN_TILE as f64, u32::MAX.into()).under(LARGE),
        /// The width of the guard band that is deconvolved with each tile and then discarded. By default it is
        /// wide enough to hide the seams.
        pub guard: Option<usize> = None => option().shown_as("PX").range(0.0, 1_048_576.0).under(LARGE),
        /// The memory that each process may use, such as 500M or 8G. An image that is already in memory does not
        /// count. By default the tiles are chosen to fit 4 GiB.
        pub memory: Option<u64> = None => option().kind(Kind::Bytes).under(LARGE),
        /// Discards the tiles that an earlier run finished, and starts again.
        pub restart: bool = false => option().for_files().under(LARGE),
    }
}

impl DeconvolveOptions {
    pub(super) fn check(&self) -> Result<(), Error> {
        self.validate()?;
        for (name, voxel) in [("voxel", self.voxel), ("psf_voxel", self.psf_voxel)] {
            let given = voxel.iter().flat_map(|voxel| &voxel[usize::from(voxel[0] == 0.0)..]);
            given.copied().try_for_each(|size| within(name, size, 1e-3..=1e9))?;
        }
        Ok(())
    }
}
