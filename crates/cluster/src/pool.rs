//! The workers of this process, and the GPUs and cores that it has claimed for them.

use pellicle_deconv::richardson_lucy::{Backend as Device, Footprint};
use pellicle_deconv::tiles::{Job, Storage};
use pellicle_gpu::Gpu;
use pellicle_job::{Backend, Execution, Report, Reporting, Resources};
use pellicle_runtime::{Claim, Error, Isa, Message, available_memory, cores, message, with};

use crate::{Fallback, MemoryBudget, Ranks, Worker, WorkerStats};

/// With fewer tiles for each worker, the last ones would leave cores idle. Threads then share a tile.
const MIN_ROUNDS: usize = 4;
/// The voxels times iterations that take one thread a few seconds. Starting a GPU can take a second.
const MIN_GPU_WORK_PER_THREAD: f64 = 1e9;
/// Including cuFFT's workspace, a tile takes at most this many times as much memory on a GPU.
const GPU_BYTES_PER_BYTE: f64 = 2.0;

/// Runs a small job like this one on the execution's GPU, and fails if the result is wrong.
pub type GpuTrial = fn(&Job, &Execution) -> Result<(), Error>;

/// The workers of this process.
pub struct WorkerPool {
    /// The GPUs, which have one worker each.
    pub gpus: Vec<Gpu>,
    /// The threads of each worker on the CPU.
    threads: Vec<usize>,
    /// `None` for the reference.
    pub isa: Option<Isa>,
    /// The memory that the process needs when all workers are busy.
    pub bytes: f64,
    claims: Vec<Claim>,
    /// Under `auto`, what takes over from a GPU that fails.
    fallback: Option<Fallback>,
    /// Why a free GPU is not used.
    gpu_failure: Option<Message>,
}

impl WorkerPool {
    /// Creates the pool for a job that this process runs alone.
    pub fn alone(
        job: &Job,
        budget: MemoryBudget,
        execution: &Execution,
        trial: GpuTrial,
    ) -> Result<Self, Error> {
        let mut pool = Self::empty(execution)?;
        let threads = execution.thread_count()?;
        let budget = limited_to_available(budget);
        let at_once = if job.exchange > 0 { job.tiles_of_stack() } else { job.tiles() };
        let fit =
            largest(at_once.min(1024), |workers| budget.holds(job, workers, Footprint::Threads(1)));
        let work =
            (0..job.tiles()).map(|tile| job.cost(tile)).sum::<f64>() * job.iterations.count as f64;
        let pays =
            work >= MIN_GPU_WORK_PER_THREAD * threads as f64 && execution.instructions.is_none();
        match execution.backend {
            Backend::Cuda => pool.gpus.push(execution.gpu()?),
            Backend::Auto if pays && execution.has_real_gpu() => {
                pool.claim_gpus(job, fit, execution, trial)
            }
            _ => {}
        }
        let max = (at_once / MIN_ROUNDS).clamp(1, threads).min(fit - pool.gpus.len());
        let workers = if execution.backend == Backend::Cuda { 0 } else { max };
        Ok(pool.with_cores(workers, threads, job, budget, execution))
    }

    /// For a rank: one worker, on a free GPU of its host, or else on its share of the free cores.
    pub fn of_rank(
        job: &Job,
        budget: MemoryBudget,
        execution: &Execution,
        ranks: &Ranks,
        trial: GpuTrial,
    ) -> Result<Self, Error> {
        let mut pool = Self::empty(execution)?;
        let budget = limited_to_available(budget);
        let is_auto = execution.backend == Backend::Auto && execution.instructions.is_none();
        if is_auto || execution.backend == Backend::Cuda {
            pool.claim_gpus(job, 1, execution, trial);
        }
        if execution.backend == Backend::Cuda && pool.gpus.is_empty() {
            pool.gpus.push(Gpu::open(ranks.own() % pellicle_gpu::devices()?.len())?);
        }
        let wanted = execution.threads.unwrap_or(ranks.share_of_cores());
        if !pool.gpus.is_empty() {
            return Ok(pool.with_cores(0, wanted, job, budget, execution));
        }
        let mut threads = 0;
        for claim in
            cores().into_iter().filter_map(|core| Claim::core(core).transpose()).take(wanted)
        {
            // Where no claim can be made, the rank still works on its share.
            pool.claims.extend(claim.ok());
            threads += 1;
        }
        Ok(pool.with_cores(1, execution.threads.unwrap_or(threads.max(1)), job, budget, execution))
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

    /// Claims up to `max` GPUs that are free and can hold a tile. Under `auto`, each must pass a trial.
    fn claim_gpus(&mut self, job: &Job, max: usize, execution: &Execution, trial: GpuTrial) {
        let all = pellicle_gpu::devices().unwrap_or_default();
        let is_auto = execution.backend == Backend::Auto;
        let needed = (GPU_BYTES_PER_BYTE * job.tile_bytes(Footprint::Threads(1))) as usize;
        let open = |number| {
            let gpu = Gpu::open(number)?;
            gpu.check_free_memory(needed)?;
            if is_auto {
                trial(job, &with!(*execution, device: number))?;
            }
            Ok::<_, Error>(gpu)
        };
        for step in 0..all.len() {
            if self.gpus.len() == max {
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
                Err(why) if is_auto => self.gpu_failure = Some(why.into()),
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
        budget: MemoryBudget,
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
        let max = if self.isa.is_some() { threads } else { 1 };
        let threads =
            largest(max, |threads| budget.holds(job, all, footprint(threads))).max(workers);
        self.bytes = budget.needed(job, all, footprint(threads));
        self.threads = (0..workers).map(|worker| (threads + worker) / workers).collect();
        let threads = threads.div_ceil(workers.max(1));
        self.fallback = self.isa.filter(|_| takes_over).map(|isa| Fallback { isa, threads });
        self
    }

    /// Each works on `storage`, if it can reach the files.
    pub fn workers<'a>(&'a self, storage: Option<&'a dyn Storage>) -> Vec<Worker<'a>> {
        let on_gpus = self.gpus.iter().map(|gpu| (Device::Cuda(gpu), 1, self.fallback));
        let cpu = self.isa.map_or(Device::Reference, Device::Cpu);
        let on_cores = self.threads.iter().map(|&threads| (cpu, threads, None));
        let gpu_failure = self.gpu_failure.as_ref();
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

    /// Records the backend of the first worker that kept its device, and a note for each failure of a GPU.
    pub fn report(&self, worker_stats: &[WorkerStats], report: &mut Report) -> Result<(), Error> {
        report.set_backend(self.isa.map_or(Device::Reference, Device::Cpu))?;
        let kept =
            self.gpus.iter().zip(worker_stats).find(|(_, share)| share.profile.gpu.is_some());
        if let Some((gpu, _)) = kept
            && let Err(why) = report.set_backend(Device::Cuda(gpu))
            // Every tile has been written by now, so under `auto` a GPU that fails here has cost nothing.
            && self.fallback.is_none()
        {
            return Err(why);
        }
        for WorkerStats { rank, profile, .. } in worker_stats {
            let Some(why) = &profile.gpu_failure else { continue };
            let place = if *rank == 0 { String::new() } else { format!(" on rank {rank}") };
            report.note(message!("the CPU took over from a GPU{place} (", why, ")"));
        }
        Ok(())
    }
}

/// Lowers the limit to what the system can provide. Fewer workers then run, and the tiles stay the same.
fn limited_to_available(budget: MemoryBudget) -> MemoryBudget {
    let available = available_memory().map_or(f64::INFINITY, |bytes| bytes as f64);
    MemoryBudget { limit: budget.limit.min(budget.fixed + available), ..budget }
}

/// The largest count up to `max` that is allowed, or 1.
fn largest(max: usize, is_allowed: impl Fn(usize) -> bool) -> usize {
    Vec::from_iter(1..=max).partition_point(|&count| is_allowed(count)).max(1)
}
