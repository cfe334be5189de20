//! The workers of this process, and the GPUs and cores that it has claimed for them.

use pellicle_deconv::cluster::{Ranks, Worker};
use pellicle_deconv::richardson_lucy::{Backend as Device, Footprint};
use pellicle_deconv::tiles::{Job, Storage};
use pellicle_gpu::Gpu;
use pellicle_runtime::{Claim, Isa, cores};

use super::plan::Room;
use crate::{Backend, Error, ErrorKind, Execution};

/// With fewer tiles for each worker, the last ones would leave cores idle. Threads then share a tile.
const LEAST_ROUNDS: usize = 4;
/// Voxels times iterations that take one thread some seconds. Starting a GPU can take one.
const LONG_FOR_A_THREAD: f64 = 1e9;
/// With cuFFT's own, a tile takes at most this many times as much memory on a GPU.
const GPU_BYTES_A_BYTE: f64 = 2.0;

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
}

impl Crew {
    /// For a job that this process does alone.
    pub fn alone(job: &Job, room: Room, execution: &Execution) -> Result<Self, Error> {
        let mut crew = Self::empty(execution)?;
        let threads = execution.threads.unwrap_or_else(rayon::current_num_threads);
        let fit = largest(job.tiles().min(1024), |workers| {
            room.holds(job, workers, Footprint::Threads(1))
        });
        let work =
            (0..job.tiles()).map(|tile| job.cost(tile)).sum::<f64>() * job.iterations.count as f64;
        let pays = work >= LONG_FOR_A_THREAD * threads as f64 && execution.instructions.is_none();
        match execution.backend {
            Backend::Cuda => crew.gpus.push(execution.gpu()?),
            Backend::Auto if pays && execution.has_real_gpu() => crew.claim_gpus(job, fit, 0)?,
            _ => {}
        }
        let most = (job.tiles() / LEAST_ROUNDS).clamp(1, threads).min(fit - crew.gpus.len());
        Ok(crew.with_cores(
            if execution.backend == Backend::Cuda { 0 } else { most },
            threads,
            job,
            room,
        ))
    }

    /// For a rank: one worker, on a free GPU of its host, or else on its share of the free cores.
    pub fn of_rank(
        job: &Job,
        room: Room,
        execution: &Execution,
        ranks: &Ranks,
    ) -> Result<Self, Error> {
        let mut crew = Self::empty(execution)?;
        let is_auto = execution.backend == Backend::Auto && execution.instructions.is_none();
        if is_auto || execution.backend == Backend::Cuda {
            crew.claim_gpus(job, 1, execution.device)?;
        }
        if execution.backend == Backend::Cuda && crew.gpus.is_empty() {
            crew.gpus.push(Gpu::open(ranks.own() % pellicle_gpu::devices()?.len())?);
        }
        if !crew.gpus.is_empty() {
            return Ok(crew.with_cores(0, 0, job, room));
        }
        let free = cores().into_iter().filter_map(|core| Claim::core(core).transpose());
        let wanted = execution.threads.unwrap_or(ranks.share_of_cores());
        crew.claims = free.take(wanted).collect::<Result<_, _>>().map_err(unclaimable)?;
        let threads = execution.threads.unwrap_or(crew.claims.len().max(1));
        Ok(crew.with_cores(1, threads, job, room))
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
        })
    }

    /// Up to `most` that are free and can hold a tile, starting at number `first`.
    fn claim_gpus(&mut self, job: &Job, most: usize, first: usize) -> Result<(), Error> {
        let count =
            pellicle_gpu::fft_version().and(pellicle_gpu::devices()).map_or(0, |all| all.len());
        let needed = (GPU_BYTES_A_BYTE * job.tile_bytes(Footprint::Threads(1))) as usize;
        for number in (0..count).map(|step| (first % count + step) % count) {
            if self.gpus.len() == most {
                break;
            }
            let Some(claim) = Claim::gpu(number).map_err(unclaimable)? else { continue };
            if let Some(gpu) = Gpu::open(number).ok().filter(|gpu| gpu.check_room(needed).is_ok()) {
                self.gpus.push(gpu);
                self.claims.push(claim);
            }
        }
        Ok(())
    }

    /// Shares out as many of the threads as the memory allows.
    fn with_cores(mut self, workers: usize, threads: usize, job: &Job, room: Room) -> Self {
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
        self
    }

    pub fn workers<'a>(&'a self, storage: Option<&'a dyn Storage>) -> Vec<Worker<'a>> {
        let on_gpus = self.gpus.iter().map(|gpu| (Device::Cuda(gpu), 1));
        let on_cores = self
            .threads
            .iter()
            .map(|&threads| (self.isa.map_or(Device::Reference, Device::Cpu), threads));
        on_gpus
            .chain(on_cores)
            .map(|(backend, threads)| Worker { backend, threads, storage })
            .collect()
    }
}

/// The largest count up to `most` that is allowed, or 1.
fn largest(most: usize, is_allowed: impl Fn(usize) -> bool) -> usize {
    Vec::from_iter(1..=most).partition_point(|&count| is_allowed(count)).max(1)
}

fn unclaimable(fault: std::io::Error) -> Error {
    let why = format!(
        "cannot claim a core or a GPU in {:?} ({fault}): set TMPDIR to a folder of this host",
        Claim::folder()
    );
    Error::new(ErrorKind::Backend, why)
}
