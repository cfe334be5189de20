//! The workers of this process, and the GPUs and cores that it has claimed for them.

use ndarray::{Array3, ArrayD};
use pellicle_deconv::cluster::{Fallback, Ranks, Share, Worker};
use pellicle_deconv::richardson_lucy::{Backend as Device, Footprint};
use pellicle_deconv::tiles::{Job, Storage};
use pellicle_gpu::Gpu;
use pellicle_runtime::{Claim, Isa, available_memory, cores};

use super::DeconvolveOptions;
use super::plan::Room;
use crate::{Backend, Error, ErrorKind, Execution, Raster, Report};

/// With fewer tiles for each worker, the last ones would leave cores idle. Threads then share a tile.
const MIN_ROUNDS: usize = 4;
/// Voxels times iterations that take one thread some seconds. Starting a GPU can take one.
const LONG_FOR_A_THREAD: f64 = 1e9;
/// With cuFFT's own, a tile takes at most this many times as much memory on a GPU.
const GPU_BYTES_A_BYTE: f64 = 2.0;
/// The share of the peak by which a GPU's rounding may differ from the CPU's.
const TRIAL_TOLERANCE: f32 = 1e-3;

pub struct Crew {
    /// A worker each.
    pub gpus: Vec<Gpu>,
    /// The threads of each worker on the processor.
    threads: Vec<usize>,
    /// `None` for the reference.
    pub isa: Option<Isa>,
    /// What the process takes with them all at work.
    pub bytes: f64,
    claims: Vec<Claim>,
    /// Under `auto`, what takes over from a GPU that fails.
    fallback: Option<Fallback>,
    /// Why a free GPU is not used.
    gpu_failure: Option<String>,
}

impl Crew {
    /// For a job that this process does alone.
    pub fn alone(job: &Job, room: Room, execution: &Execution) -> Result<Self, Error> {
        let mut crew = Self::empty(execution)?;
        let threads = execution.thread_count()?;
        let room = within_reach(room);
        let fit = largest(job.tiles().min(1024), |workers| {
            room.holds(job, workers, Footprint::Threads(1))
        });
        let work =
            (0..job.tiles()).map(|tile| job.cost(tile)).sum::<f64>() * job.iterations.count as f64;
        let pays = work >= LONG_FOR_A_THREAD * threads as f64 && execution.instructions.is_none();
        match execution.backend {
            Backend::Cuda => crew.gpus.push(execution.gpu()?),
            Backend::Auto if pays && execution.has_real_gpu() => {
                crew.claim_gpus(job, fit, execution)
            }
            _ => {}
        }
        let most = (job.tiles() / MIN_ROUNDS).clamp(1, threads).min(fit - crew.gpus.len());
        let workers = if execution.backend == Backend::Cuda { 0 } else { most };
        Ok(crew.with_cores(workers, threads, job, room, execution))
    }

    /// For a rank: one worker, on a free GPU of its host, or else on its share of the free cores.
    pub fn of_rank(
        job: &Job,
        room: Room,
        execution: &Execution,
        ranks: &Ranks,
    ) -> Result<Self, Error> {
        let mut crew = Self::empty(execution)?;
        let room = within_reach(room);
        let is_auto = execution.backend == Backend::Auto && execution.instructions.is_none();
        if is_auto || execution.backend == Backend::Cuda {
            crew.claim_gpus(job, 1, execution);
        }
        if execution.backend == Backend::Cuda && crew.gpus.is_empty() {
            crew.gpus.push(Gpu::open(ranks.own() % pellicle_gpu::devices()?.len())?);
        }
        let wanted = execution.threads.unwrap_or(ranks.share_of_cores());
        if !crew.gpus.is_empty() {
            return Ok(crew.with_cores(0, wanted, job, room, execution));
        }
        let mut threads = 0;
        for claim in
            cores().into_iter().filter_map(|core| Claim::core(core).transpose()).take(wanted)
        {
            // Where no claim can be made, the rank still works on its share.
            crew.claims.extend(claim.ok());
            threads += 1;
        }
        Ok(crew.with_cores(1, execution.threads.unwrap_or(threads.max(1)), job, room, execution))
    }

    fn empty(execution: &Execution) -> Result<Self, Error> {
        execution.refuse("deconvolve", &[Backend::Rtl])?;
        execution.check_threads()?;
        let isa = match execution.backend {
            Backend::Cuda => {
                pellicle_gpu::fft_version().map(|_| Some(execution.isa())).or_else(|why| {
                    // With no driver either, that is the first thing to get.
                    pellicle_gpu::devices().and(Err(why))
                })?
            }
            Backend::Reference => None,
            _ => Some(execution.isa()),
        };
        Ok(Self {
            gpus: Vec::new(),
            threads: Vec::new(),
            isa: isa.transpose()?,
            bytes: 0.0,
            claims: Vec::new(),
            fallback: None,
            gpu_failure: None,
        })
    }

    /// Up to `most` that are free and can hold a tile. Under `auto`, each must pass a trial.
    fn claim_gpus(&mut self, job: &Job, most: usize, execution: &Execution) {
        let all = pellicle_gpu::devices().unwrap_or_default();
        let is_auto = execution.backend == Backend::Auto;
        let needed = (GPU_BYTES_A_BYTE * job.tile_bytes(Footprint::Threads(1))) as usize;
        let open = |number| {
            let gpu = Gpu::open(number)?;
            gpu.check_room(needed)?;
            if is_auto {
                try_gpu(job, &Execution { device: number, ..*execution })?;
            }
            Ok::<_, Error>(gpu)
        };
        for step in 0..all.len() {
            if self.gpus.len() == most {
                break;
            }
            let number = (execution.device % all.len() + step) % all.len();
            // Where no claim can be made, the GPU counts as free.
            let Some(claim) = Claim::gpu(all[number].uuid).transpose() else { continue };
            match open(number) {
                Ok(gpu) => {
                    self.gpus.push(gpu);
                    self.claims.extend(claim.ok());
                }
                Err(why) if is_auto => self.gpu_failure = Some(why.to_string()),
                Err(_) => {}
            }
        }
    }

    /// Shares out as many of the threads as the memory allows.
    fn with_cores(
        mut self,
        workers: usize,
        threads: usize,
        job: &Job,
        room: Room,
        execution: &Execution,
    ) -> Self {
        let takes_over = execution.backend == Backend::Auto;
        // A named GPU needs no threads of the CPU.
        let threads = if workers == 0 && !takes_over { 1 } else { threads };
        let (workers, all) = match self.isa {
            Some(_) => (workers, workers + self.gpus.len()),
            None => (1, 1),
        };
        let footprint = |threads: usize| match self.isa {
            Some(_) => Footprint::Threads(threads.div_ceil(workers.max(1))),
            None => Footprint::Reference,
        };
        let most = if self.isa.is_some() { threads } else { 1 };
        let threads =
            largest(most, |threads| room.holds(job, all, footprint(threads))).max(workers);
        self.bytes = room.needed(job, all, footprint(threads));
        self.threads = (0..workers).map(|worker| (threads + worker) / workers).collect();
        let threads = threads.div_ceil(workers.max(1));
        self.fallback = self.isa.filter(|_| takes_over).map(|isa| Fallback { isa, threads });
        self
    }

    pub fn workers<'a>(&'a self, storage: Option<&'a dyn Storage>) -> Vec<Worker<'a>> {
        let on_gpus = self.gpus.iter().map(|gpu| (Device::Cuda(gpu), 1, self.fallback));
        let cpu = self.isa.map_or(Device::Reference, Device::Cpu);
        let on_cores = self.threads.iter().map(|&threads| (cpu, threads, None));
        let gpu_failure = self.gpu_failure.as_deref();
        on_gpus
            .chain(on_cores)
            .map(|(backend, threads, fallback)| Worker {
                backend,
                threads,
                storage,
                fallback,
                gpu_failure,
            })
            .collect()
    }

    /// The backend of the first worker that kept its device, and a note for each failure of a GPU.
    pub fn report(&self, shares: &[Share]) -> Result<Report, Error> {
        let on_cpu = || Report::of(self.isa.map_or(Device::Reference, Device::Cpu));
        let kept = self.gpus.iter().zip(shares).find(|(_, share)| share.profile.gpu.is_some());
        let mut report = match kept.map(|(gpu, _)| Report::of(Device::Cuda(gpu))) {
            // Every tile has been written by now.
            Some(Err(_)) if self.fallback.is_some() => on_cpu()?,
            Some(report) => report?,
            None => on_cpu()?,
        };
        for Share { rank, profile, .. } in shares {
            let Some(why) = &profile.gpu_failure else { continue };
            let place = if *rank == 0 { String::new() } else { format!(" on rank {rank}") };
            report.notes.push(format!("the CPU took over from a GPU{place} ({why})"));
        }
        report.notes.dedup();
        Ok(report)
    }
}

/// With a limit that the system can meet. Fewer workers then run; the tiles stay as they are.
fn within_reach(room: Room) -> Room {
    let available = available_memory().map_or(f64::INFINITY, |bytes| bytes as f64);
    Room { limit: room.limit.min(room.fixed + available), ..room }
}

/// Deconvolves a small image of the job's dimension on the GPU and on the CPU, and compares them.
fn try_gpu(job: &Job, execution: &Execution) -> Result<(), Error> {
    let depth = if job.psfs.iter().any(|psf| psf.taps().dim().0 > 1) { 3 } else { 1 };
    let mut random = fastrand::Rng::with_seed(1);
    let image = Raster::new(Array3::from_shape_simple_fn((depth, 24, 28), || 1.0 + random.f32()));
    let psf = [Raster::new(Array3::from_shape_fn((depth, 3, 3), |(z, y, x)| {
        0.5_f32.powi((z.abs_diff(depth / 2) + y.abs_diff(1) + x.abs_diff(1)) as i32)
    }))];
    let options = DeconvolveOptions {
        iterations: 3,
        accelerate: job.iterations.accelerate,
        ..DeconvolveOptions::default()
    };
    let result_on = |backend| {
        let on = Execution { backend, threads: Some(1), progress: None, ..*execution };
        let samples = super::deconvolve(&image, &psf, &options, &on)?.raster.samples;
        Ok::<_, Error>(ArrayD::<f32>::try_from(samples)?)
    };
    let (found, expected) = (result_on(Backend::Cuda)?, result_on(Backend::Cpu)?);
    let tolerance = TRIAL_TOLERANCE * expected.fold(0.0, |peak: f32, &value| peak.max(value));
    if !found.iter().zip(&expected).all(|(found, expected)| (found - expected).abs() <= tolerance) {
        let why =
            "its result for a small trial differs from the CPU's: run `pellicle verify deconvolve`";
        return Err(Error::new(ErrorKind::Backend, why));
    }
    Ok(())
}

/// The largest count up to `most` that is allowed, or 1.
fn largest(most: usize, is_allowed: impl Fn(usize) -> bool) -> usize {
    Vec::from_iter(1..=most).partition_point(|&count| is_allowed(count)).max(1)
}
