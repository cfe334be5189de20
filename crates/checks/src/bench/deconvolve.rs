//! Deconvolution: tiles that are timed here, and a cluster that is simulated with those times.

use std::time::Instant;

use ndarray::{Array, IxDyn};
use pellicle::deconvolve::{DeconvolveOptions, deconvolve};
use pellicle::{Backend, Error, Execution, Raster};
use pellicle_cluster::simulation::{Load, Network, simulate};
use pellicle_job::Resources;
use pellicle_runtime::with;
use serde::Serialize;

/// The side of a tile with its guard bands.
pub const SIDE: usize = 512;
const PLANES: usize = 16;
const PSF: [usize; 3] = [15, 31, 31];
/// The share of a tile that is kept.
const CORE: f64 = 0.5;
const TIMED_TILES: usize = 5;
const TILES: usize = 20_000;
const WORKERS: [usize; 4] = [16, 64, 256, 1024];
/// Of every sixteen workers: their count, and their speed in measured threads. These are assumed.
const MIX: [(usize, f64); 3] = [(1, 20.0), (11, 1.0), (4, 0.2)];
/// Ten-gigabit Ethernet, the master's polling, and a parallel file system.
const NETWORK: Network =
    Network { latency: 1e-3, handling: 50e-6, link: 1.25e9, storage: Some(20e9) };

/// What was measured, and what was simulated.
#[derive(Debug, Serialize)]
pub struct Benchmark {
    /// The shape of a tile.
    pub shape: [usize; 3],
    /// The measured time of each tile, on one thread.
    pub tile_seconds: Vec<f64>,
    /// The number of tiles in the simulated job.
    pub tiles: usize,
    /// A row for each size of cluster.
    pub simulation: Vec<Scaling>,
}

/// One simulated cluster. An efficiency is the time with perfect load balancing, divided by the job's time.
#[derive(Debug, Serialize)]
pub struct Scaling {
    /// The number of workers of all kinds.
    pub workers: usize,
    /// The time of the job.
    pub seconds: f64,
    /// The efficiency with shared storage.
    pub efficiency: f64,
    /// The efficiency with all pixels passing through the master, as in the paper.
    pub efficiency_through_master: f64,
    /// The time of the job, with the slowest kind of worker left out.
    pub seconds_without_slowest: f64,
}

/// With tiles of this `side`, up to twice [`SIDE`].
pub fn measure(side: usize, execution: &Execution) -> Result<Benchmark, Error> {
    // Other jobs share the option, and take far larger sides.
    let side = side.clamp(1, 2 * SIDE);
    let shape = [PLANES, side, side];
    let mut random = fastrand::Rng::with_seed(1);
    let image = Raster::new(Array::from_shape_simple_fn(shape, || random.u16(100..1000)));
    let psf = Array::from_shape_fn(IxDyn(&PSF), |at| {
        let [z, y, x] =
            [0, 1, 2].map(|axis| 6.0 * (at[axis] as f32 / (PSF[axis] - 1) as f32 - 0.5));
        (-(z * z + y * y + x * x + 0.6 * z * x) / 2.0).exp()
    });
    let (psfs, options) = ([Raster::new(psf)], DeconvolveOptions::default());
    let time = |round| {
        let callback = execution.reporter().part(round, TIMED_TILES).callback();
        let alone = with!(*execution,
            backend: Backend::Cpu,
            threads: Some(1),
            progress: Some(&callback));
        let started = Instant::now();
        deconvolve(&image, &psfs, &options, &alone).map(|_| started.elapsed().as_secs_f64())
    };
    let tile_seconds: Vec<_> = (0..TIMED_TILES).map(time).collect::<Result<_, _>>()?;

    let voxels = (PLANES * side * side) as f64;
    let load =
        Load { tiles: TILES, seconds: &tile_seconds, bytes: [2.0 * voxels, 4.0 * CORE * voxels] };
    let scaling = |workers: usize| {
        let speeds = |mix: &[(usize, f64)]| {
            Vec::from_iter(mix.iter().flat_map(|&(count, speed)| vec![speed; count * workers / 16]))
        };
        let (all, ideal) = (speeds(&MIX), load.ideal_seconds(&speeds(&MIX)));
        let seconds = simulate(load, &all, NETWORK);
        Scaling {
            workers,
            seconds,
            efficiency: ideal / seconds,
            efficiency_through_master: ideal
                / simulate(load, &all, Network { storage: None, ..NETWORK }),
            seconds_without_slowest: simulate(load, &speeds(&MIX[..2]), NETWORK),
        }
    };
    let simulation = WORKERS.map(scaling).into();
    Ok(Benchmark { shape, tile_seconds, tiles: TILES, simulation })
}
