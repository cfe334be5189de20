use crate::Error;
use crate::choice::choice;
use crate::error::within;

const MAX_ITERATIONS: usize = 100_000;
const MAX_NODES: usize = 256;
const WIDEST_GUARD: usize = 1 << 20;

choice! {
    /// What is taken to lie beyond the image.
    #[derive(Default)]
    Edges {
        /// More of the object, which is estimated too.
        #[default]
        Masked = "masked",
        /// Darkness, as in the textbook and in scikit-image.
        Zero = "zero",
        /// The image again.
        Periodic = "periodic",
    }
}

/// Start from the default and set what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeconvolveOptions {
    /// 20 by default.
    pub iterations: usize,
    /// What lies beyond the image.
    pub edges: Edges,
    /// Extrapolates each step, so that 30 iterations do what over 100 plain ones do.
    pub accelerate: bool,
    /// Starts from an even grey as scikit-image does, which costs about one iteration.
    #[doc(hidden)]
    pub flat_start: bool,
    /// The camera's level in the dark, which is subtracted.
    pub offset: f64,
    /// Samples that are stored as this are unmeasured, as are NaN and the file's own nodata.
    pub nodata: Option<f64>,
    /// A letter for each axis of the image, such as `TZCYX`; by default what its metadata says, with
    /// the last unnamed axis before the rows as depth.
    pub axes: Option<String>,
    /// The rows and columns of a grid of PSFs, each for the middle of its part of the image.
    pub psf_grid: (usize, usize),
    /// Leaves each PSF's background, centre and voxel size as they are.
    pub psf_as_is: bool,
    /// The image's voxel along z, y and x, in nanometres, with a z of 0 for unknown; by default its
    /// metadata's.
    pub voxel: Option<[f64; 3]>,
    /// The same of the PSFs, which are resampled to the image's if both are known.
    pub psf_voxel: Option<[f64; 3]>,
    /// The longest side of a tile; by default the longest that fits the memory.
    pub tile: Option<usize>,
    /// The pixels round a tile that are deconvolved with it; by default enough to hide the seams.
    pub guard: Option<usize>,
    /// The bytes that a process may use, beside the rasters of a job in memory. By default, tiles are
    /// chosen for 4 GiB.
    pub memory: Option<u64>,
    /// A [`FileJob`](super::FileJob) discards the tiles that an earlier run finished, and does not go on
    /// from them.
    pub restart: bool,
}

impl Default for DeconvolveOptions {
    fn default() -> Self {
        Self {
            iterations: 20,
            edges: Edges::default(),
            accelerate: false,
            flat_start: false,
            offset: 0.0,
            nodata: None,
            axes: None,
            psf_grid: (1, 1),
            psf_as_is: false,
            voxel: None,
            psf_voxel: None,
            tile: None,
            guard: None,
            memory: None,
            restart: false,
        }
    }
}

impl DeconvolveOptions {
    pub(super) fn check(&self) -> Result<(), Error> {
        within("iterations", self.iterations, 1..=MAX_ITERATIONS)?;
        within("offset", self.offset, -1e12..=1e12)?;
        within("psf-grid", self.psf_grid.0, 1..=MAX_NODES)?;
        within("psf-grid", self.psf_grid.1, 1..=MAX_NODES)?;
        within("guard", self.guard.unwrap_or(0), 0..=WIDEST_GUARD)?;
        if let Some(tile) = self.tile {
            within("tile", tile, pellicle_deconv::tiles::MIN_TILE..=u32::MAX as usize)?;
        }
        for (name, voxel) in [("voxel", self.voxel), ("psf-voxel", self.psf_voxel)] {
            let given = voxel.iter().flat_map(|voxel| &voxel[usize::from(voxel[0] == 0.0)..]);
            given.copied().try_for_each(|size| within(name, size, 1e-3..=1e9))?;
        }
        Ok(())
    }
}
