use std::path::PathBuf;

use clap::Args;
use pellicle::Backend;
use pellicle::deconvolve::{DeconvolveOptions, Edges};

use crate::job::{JobArguments, RawArguments, lacking, one_of};
use crate::values::{bytes, pair, voxel};

#[derive(Args)]
#[command(mut_args(lacking(&[Backend::Rtl])))]
#[command(after_help = "On a cluster, with a build that has the feature mpi:

  mpirun -n 8 --bind-to none pellicle deconvolve IN --psf PSF -o OUT --tile 512 --mpi")]
pub struct Arguments {
    /// An image or a stack; each channel and time point is deconvolved alone
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// The point spread function; repeat it for each channel, or for each place in --psf-grid
    #[arg(long, required = true)]
    pub psf: Vec<PathBuf>,
    #[command(flatten)]
    pub job: JobArguments,
    /// More are sharper and noisier
    #[arg(long, value_name = "K", default_value_t = DeconvolveOptions::default().iterations)]
    iterations: usize,
    /// What lies beyond the image: more of the object, darkness, or the image again
    #[arg(long, default_value_t, value_parser = one_of::<Edges>(Edges::NAMES))]
    edges: Edges,
    /// Extrapolate each step: 30 iterations then do what over 100 plain ones do
    #[arg(long)]
    accelerate: bool,
    /// The camera's level in the dark, which is subtracted
    #[arg(long, value_name = "LEVEL", default_value_t = 0.0)]
    offset: f64,
    /// Take the samples that have this value as unmeasured
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    nodata: Option<f64>,
    /// The image's axes, such as ZYX or TZCYX [default: the file's; the last unnamed one is Z]
    #[arg(long, value_name = "LETTERS")]
    axes: Option<String>,
    #[command(flatten)]
    pub raw: RawArguments,

    /// The PSFs form this grid, row by row; each holds for the middle of its part of the image
    #[arg(long, value_name = "ROWSxCOLS", value_parser = pair, help_heading = "The PSF")]
    psf_grid: Option<(usize, usize)>,
    /// Do not remove its background, centre it, or resample it
    #[arg(long, help_heading = "The PSF")]
    psf_as_is: bool,
    /// The image's voxel in nanometres, for the PSF and the output [default: the file's]
    #[arg(long, value_name = "[Zx]YxX", value_parser = voxel, help_heading = "The PSF")]
    voxel: Option<[f64; 3]>,
    /// The PSF's voxel in nanometres [default: the file's]
    #[arg(long, value_name = "[Zx]YxX", value_parser = voxel, help_heading = "The PSF")]
    psf_voxel: Option<[f64; 3]>,

    /// The longest side of a tile [default: the longest that fits the memory]
    #[arg(long, value_name = "PX", help_heading = "Large jobs")]
    tile: Option<usize>,
    /// The pixels round a tile that are deconvolved with it [default: enough to hide the seams]
    #[arg(long, value_name = "PX", help_heading = "Large jobs")]
    guard: Option<usize>,
    /// The most memory for each process, such as 500M or 8G [default: tiles for 4G]
    #[arg(long, value_name = "SIZE", value_parser = bytes, help_heading = "Large jobs")]
    memory: Option<u64>,
    /// Give the tiles and the memory, and stop
    #[arg(long, help_heading = "Large jobs")]
    pub dry_run: bool,
    /// Share the tiles among the ranks of mpirun
    #[arg(long, help_heading = "Large jobs")]
    pub mpi: bool,
    /// Do only the tiles that an earlier run of this job did not finish, which is the default
    #[arg(long, help_heading = "Large jobs")]
    resume: bool,
    /// Discard the tiles that an earlier run finished, and start again
    #[arg(long, conflicts_with = "resume", help_heading = "Large jobs")]
    restart: bool,
}

impl Arguments {
    pub fn options(&self) -> DeconvolveOptions {
        let mut options = DeconvolveOptions::default();
        (options.iterations, options.edges) = (self.iterations, self.edges);
        (options.accelerate, options.offset) = (self.accelerate, self.offset);
        (options.axes, options.psf_as_is) = (self.axes.clone(), self.psf_as_is);
        options.psf_grid = self.psf_grid.unwrap_or(options.psf_grid);
        (options.voxel, options.psf_voxel) = (self.voxel, self.psf_voxel);
        (options.tile, options.guard, options.memory) = (self.tile, self.guard, self.memory);
        options.nodata = self.nodata;
        options.restart = self.restart;
        options
    }
}
