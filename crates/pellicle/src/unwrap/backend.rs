//! Which backend and which arithmetic do the sweeps.

use std::time::{Duration, Instant};

use ndarray::ArrayD;
use pellicle_fixed::Widths;
use pellicle_gpu::Gpu;
use pellicle_hdl::relax::{Config, MAX_HEIGHT, MAX_WIDTH, Parameters};
use pellicle_runtime::{Isa, Progress};
use pellicle_sim::{SimulatedRelax, Waveform};
use pellicle_unwrap::{Fixed, Sweeper};

use super::{Arithmetic, ArmOptions, Method, Order, UnwrapOptions};
use crate::tools::fringes::Fringes;
use crate::{Backend, Error, ErrorKind, Execution, Instructions, Report, RtlOptions, Simulator};

/// A choice that is known to work.
pub struct Plan {
    pub arithmetic: Arithmetic,
    pub isa: Isa,
    worker: Worker,
}

enum Worker {
    Reference(pellicle_unwrap::Order),
    Cpu,
    Cuda(Gpu),
    Rtl { name: Simulator, simulator: pellicle_sim::Simulator, config: Config },
}

impl Plan {
    /// For planes of `size`.
    pub fn of(
        options: &UnwrapOptions,
        execution: &Execution,
        size: (usize, usize),
    ) -> Result<Self, Error> {
        let on_a_core = execution.backend == Backend::Rtl;
        let usual = if on_a_core { Arithmetic::Fixed } else { Arithmetic::Float };
        let arithmetic = options.arithmetic.unwrap_or(usual);
        let natural = options.method == Method::Arm && options.arm.order == Order::Natural;
        let refuse = |why| Err(Error::input(why));
        let has_no_core = matches!(options.method, Method::Lp | Method::Ls);
        let worker = match execution.backend {
            _ if has_no_core && (on_a_core || arithmetic == Arithmetic::Fixed) => {
                return refuse(
                    "lp and ls have no core and no fixed point: use --method relax, or --backend cpu in floating point",
                );
            }
            Backend::Cpu | Backend::Cuda | Backend::Rtl if natural => {
                return refuse("the natural order is serial: use --backend reference");
            }
            _ if natural && arithmetic == Arithmetic::Fixed => {
                return refuse("fixed point has only the red-black order: use --arithmetic float");
            }
            _ if natural => Worker::Reference(pellicle_unwrap::Order::Natural),
            Backend::Reference => Worker::Reference(pellicle_unwrap::Order::RedBlack),
            Backend::Auto | Backend::Cpu => Worker::Cpu,
            Backend::Cuda => Worker::Cuda(execution.gpu()?),
            Backend::Rtl if arithmetic == Arithmetic::Float => {
                return refuse(
                    "the core is in fixed point: use --arithmetic fixed, or --backend cpu",
                );
            }
            Backend::Rtl => Worker::Rtl {
                config: core_for(size, execution.rtl)?,
                name: execution.rtl.simulator,
                simulator: execution.simulator()?,
            },
        };
        Ok(Self { arithmetic, isa: execution.isa()?, worker })
    }

    /// What can be said before the work.
    pub fn report(&self) -> Report {
        let (backend, instructions, simulator) = match self.worker {
            Worker::Reference(_) => (Backend::Reference, None, None),
            Worker::Cpu => (Backend::Cpu, Some(Instructions::of(self.isa)), None),
            Worker::Cuda(_) => (Backend::Cuda, None, None),
            Worker::Rtl { name, .. } => (Backend::Rtl, None, Some(name)),
        };
        Report { backend, instructions, simulator, ..Report::default() }
    }

    /// The reference runs on one.
    pub fn threads(&self, execution: &Execution) -> Option<usize> {
        if matches!(self.worker, Worker::Reference(_)) { Some(1) } else { execution.threads }
    }

    /// Runs `job` on the backend. Gives its result, and the time that went into building a core.
    pub fn run<T>(
        &self,
        report: &mut Report,
        waveform: Option<&Waveform>,
        progress: Progress,
        job: impl FnOnce(pellicle_unwrap::Backend, &mut Report) -> Result<T, Error>,
    ) -> Result<(T, Duration), Error> {
        let fixed = |sweeper| {
            pellicle_unwrap::Backend::Fixed(Fixed { sweeper, widths: Widths::CORE, isa: self.isa })
        };
        let backend = match (&self.worker, self.arithmetic) {
            (Worker::Reference(order), Arithmetic::Float) => {
                pellicle_unwrap::Backend::Reference(*order)
            }
            (Worker::Cpu, Arithmetic::Float) => pellicle_unwrap::Backend::Cpu(self.isa),
            (Worker::Cuda(gpu), Arithmetic::Float) => pellicle_unwrap::Backend::Cuda(gpu),
            (Worker::Reference(_), Arithmetic::Fixed) => fixed(Sweeper::Reference),
            (Worker::Cpu, Arithmetic::Fixed) => fixed(Sweeper::Cpu),
            (Worker::Cuda(gpu), Arithmetic::Fixed) => fixed(Sweeper::Cuda(gpu)),
            (Worker::Rtl { simulator, config, .. }, _) => {
                let started = Instant::now();
                let core = SimulatedRelax::start(simulator, *config, waveform, progress)
                    .map_err(pellicle_unwrap::Error::from)?;
                let building = started.elapsed();
                let result = job(fixed(Sweeper::Rtl(&core)), report)?;
                report.cycles = Some(core.work().cycles);
                report.pixel_updates = Some(core.work().pixel_updates);
                return Ok((result, building));
            }
        };
        let result = job(backend, report)?;
        if let Worker::Cuda(gpu) = &self.worker {
            report.add_gpu(gpu)?;
        }
        Ok((result, Duration::ZERO))
    }
}

/// Whether `auto` should try a GPU. Starting one can take a second, so it is for runs that would take
/// the processor several: those of `arm`, whose sweeps are nearly all of it.
pub fn suits_a_gpu(options: &UnwrapOptions, execution: &Execution, pixels: usize) -> bool {
    const UPDATES_A_THREAD: f64 = 2e9;
    let ArmOptions { sweeps, order, .. } = options.arm;
    let threads = execution.thread_count().unwrap_or(1);
    let updates = pixels as f64 * sweeps as f64 * options.arm.max_levels().max(1) as f64;
    (execution.backend, execution.instructions) == (Backend::Auto, None)
        && (options.method, order) == (Method::Arm, Order::RedBlack)
        && updates >= UPDATES_A_THREAD * threads as f64
        && execution.has_real_gpu()
}

/// Unwraps a small image on the GPU and on the CPU, which must give the same phase.
pub fn try_gpu(options: &UnwrapOptions, execution: &Execution) -> Result<(), Error> {
    let wrapped = Fringes::noisy(64)?.wrapped;
    let trial = UnwrapOptions {
        method: Method::Arm,
        arithmetic: options.arithmetic,
        arm: ArmOptions { sweeps: 20, ..ArmOptions::default() },
        ..UnwrapOptions::default()
    };
    let bits_on = |backend| {
        let on = Execution { backend, progress: None, trace: None, ..*execution };
        let phase = ArrayD::<f32>::try_from(super::unwrap(&wrapped, &trial, &on)?.raster.samples)?;
        Ok::<_, Error>(phase.mapv(f32::to_bits))
    };
    if bits_on(Backend::Cuda)? != bits_on(Backend::Cpu)? {
        let why =
            "its result for a small trial differs from the CPU's: run `pellicle verify unwrap`";
        return Err(Error::new(ErrorKind::Backend, why));
    }
    Ok(())
}

fn core_for((rows, columns): (usize, usize), options: RtlOptions) -> Result<Config, Error> {
    if rows > MAX_HEIGHT || columns > MAX_WIDTH {
        return Err(Error::input(format!(
            "the image is {rows} x {columns}, and cores take at most {MAX_HEIGHT} x {MAX_WIDTH}: \
             --backend cpu --arithmetic fixed gives the same bits"
        )));
    }
    let usual = Parameters::default();
    // Few distinct widths mean few builds.
    let max_width = options.max_width.unwrap_or(columns.next_power_of_two().max(usual.max_width));
    let config = Config::new(Parameters {
        stages: options.stages.unwrap_or(usual.stages),
        lanes: options.lanes.unwrap_or(usual.lanes),
        max_width,
        video: false,
    })?;
    if columns > max_width {
        return Err(Error::input(format!(
            "the image is {columns} wide, and the core {max_width}: raise --max-width"
        )));
    }
    Ok(config)
}
