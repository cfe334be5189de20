//! Times each job on a GPU and on the CPU. CuPy is in `tests/gpu`.

use pellicle::unwrap::{Arithmetic, Method, UnwrapOptions, unwrap};
use pellicle::{Backend, Error, Execution, Report, dprt};
use pellicle_job::Resources;
use pellicle_runtime::{Progress, with};

use crate::bench::arm_for;
use crate::generated::Fringes;
use crate::verify::test_image;

/// The DPRT's N and the side for unwrapping: those of the published figures.
const SIZES: (usize, usize) = (1471, 4096);
/// The emulator would take days for those.
const EMULATED_SIZES: (usize, usize) = (61, 32);
/// The side of the kernel that the DPRT's image is convolved with.
const KERNEL_SIDE: usize = 31;
const JOBS: usize = 7;
/// A job is run again, up to this often, until it has had a second.
const MAX_ROUNDS: usize = 10;

/// What was measured.
#[derive(Debug, serde::Serialize)]
pub struct Benchmark {
    /// The GPU's name.
    pub device: String,
    /// If so, there are no times.
    pub emulated: bool,
    /// A row for each job and size.
    pub jobs: Vec<Times>,
}

/// The best round of one job, in seconds.
#[derive(Debug, serde::Serialize)]
pub struct Times {
    /// Such as `forward` or `arm-fixed`, at its default settings.
    pub job: &'static str,
    /// The image's side.
    pub n: usize,
    /// The time on the CPU.
    pub cpu_seconds: Option<f64>,
    /// The time on the GPU, including transfers and the host's work.
    pub cuda_seconds: Option<f64>,
    /// The part of that time spent in kernels.
    pub kernel_seconds: Option<f64>,
    /// The part of that time spent in transfers.
    pub transfer_seconds: Option<f64>,
    /// The bytes that were transferred.
    pub transfer_bytes: usize,
    /// The kernels, in order of name.
    pub kernels: Vec<KernelTimes>,
}

/// All launches of one kernel in one job.
#[derive(Debug, serde::Serialize)]
pub struct KernelTimes {
    /// As in `kernels/`.
    pub name: &'static str,
    /// The number of launches.
    pub launches: usize,
    /// The arrays that they were given, each counted once a launch.
    pub bytes: usize,
    /// Their time.
    pub seconds: Option<f64>,
    /// The throughput, as a fraction of the device's peak memory bandwidth.
    pub bandwidth_share: Option<f64>,
}

/// Whether there is a GPU whose times would mean something.
pub fn can_measure(execution: &Execution) -> bool {
    execution.has_real_gpu()
}

/// Times each job at each of `sizes`, or if there are none at its published size on a real GPU.
pub fn measure(sizes: &[usize], execution: &Execution) -> Result<Benchmark, Error> {
    let gpu = execution.gpu()?.description().clone();
    let usual = if gpu.is_emulated { EMULATED_SIZES } else { SIZES };
    let sizes =
        if sizes.is_empty() { vec![usual] } else { sizes.iter().map(|&n| (n, n)).collect() };
    let mut jobs = Vec::new();
    for &(n, side) in &sizes {
        let mut time = |job, n, run: &dyn Fn(&Execution) -> Result<Report, Error>| {
            let progress = execution.reporter().part(jobs.len(), JOBS * sizes.len());
            jobs.push(time(job, n, run, &gpu, execution, progress)?);
            Ok::<_, Error>(())
        };
        let (image, kernel) = (test_image(n)?, test_image(KERNEL_SIDE)?);
        let transform = dprt::forward(&image, &Execution::default())?.raster;
        time("forward", n, &|on| Ok(dprt::forward(&image, on)?.report))?;
        time("inverse", n, &|on| Ok(dprt::inverse(&transform, &Default::default(), on)?.report))?;
        time("convolve", n, &|on| {
            Ok(dprt::convolve(&image, &kernel, &Default::default(), on)?.report)
        })?;
        for (job, method, arithmetic, side) in [
            ("relax", Method::Relax, Arithmetic::Float, side),
            ("relax-fixed", Method::Relax, Arithmetic::Fixed, side),
            ("arm", Method::Arm, Arithmetic::Float, side),
            // At full size it would take the CPU many minutes.
            ("arm-fixed", Method::Arm, Arithmetic::Fixed, side.div_ceil(4)),
        ] {
            let wrapped = Fringes::noisy(side)?.wrapped;
            let options = with!(UnwrapOptions::default(),
                method,
                arithmetic: Some(arithmetic),
                arm: arm_for(method));
            time(job, side, &|on| Ok(unwrap(&wrapped, &options, on)?.report))?;
        }
    }
    Ok(Benchmark { device: gpu.name, emulated: gpu.is_emulated, jobs })
}

fn time(
    job: &'static str,
    n: usize,
    run: &dyn Fn(&Execution) -> Result<Report, Error>,
    gpu: &pellicle_gpu::Description,
    execution: &Execution,
    progress: Progress,
) -> Result<Times, Error> {
    let once = |backend, step| {
        let callback = progress.part(step, 3).callback();
        run(&with!(*execution, backend, progress: Some(&callback)))
    };
    let best = |backend, step| {
        let mut reports = vec![once(backend, step)?];
        while reports.len() < MAX_ROUNDS
            && reports.iter().map(|one| one.compute_seconds).sum::<f64>() < 1.0
        {
            reports.push(once(backend, step)?);
        }
        reports.sort_by(|a, b| a.compute_seconds.total_cmp(&b.compute_seconds));
        Ok::<_, Error>(reports.swap_remove(0))
    };
    // The driver compiles the kernels in the first round.
    let (mut cuda, mut cpu_seconds) = (once(Backend::Cuda, 0)?, None);
    if !gpu.is_emulated {
        (cuda, cpu_seconds) =
            (best(Backend::Cuda, 1)?, Some(best(Backend::Cpu, 2)?.compute_seconds));
    }
    let used = cuda.gpu.expect("it ran on the GPU");
    let kernels = used.usage.kernels.iter().map(|(&name, kernel)| KernelTimes {
        name,
        launches: kernel.launches,
        bytes: kernel.bytes,
        seconds: kernel.seconds,
        bandwidth_share: kernel
            .seconds
            .map(|seconds| kernel.bytes as f64 / seconds / gpu.bytes_per_second),
    });
    Ok(Times {
        job,
        n,
        cpu_seconds,
        cuda_seconds: (!gpu.is_emulated).then_some(cuda.compute_seconds),
        kernel_seconds: used.kernel_seconds,
        transfer_seconds: used.transfer_seconds,
        transfer_bytes: used.usage.transfer_bytes,
        kernels: kernels.collect(),
    })
}
