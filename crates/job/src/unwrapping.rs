//! The backend of every job that unwraps.

use std::time::{Duration, Instant};

use pellicle_fixed::Widths;
use pellicle_gpu::Gpu;
use pellicle_hdl::relax::{Config, MAX_HEIGHT, MAX_WIDTH, Parameters};
use pellicle_hdl::unwrap::{self, FrameStore};
use pellicle_runtime::{Error, Isa, Progress, message};
use pellicle_sim::{SimulatedRelax, SimulatedUnwrap, Waveform};
use pellicle_unwrap::{Fixed, Order, RealtimeBackend, Sweeper};

use crate::{
    Backend, Execution, Instructions, Report, Reporting, Resources, RtlOptions, Simulator,
};

/// A backend that has been found and can take the image.
pub struct UnwrapBackend {
    /// Whether it computes in fixed point.
    pub is_fixed: bool,
    /// The vector instructions for the steps that run on the CPU.
    pub isa: Isa,
    worker: Worker,
}

/// What a job computes with.
#[derive(Clone, Copy)]
pub enum Engine<'a> {
    /// For the methods that relax or iterate.
    Sweeps(pellicle_unwrap::Backend<'a>),
    /// For the real-time method.
    Realtime(RealtimeBackend<'a>),
}

enum Worker {
    Reference(Order),
    Cpu,
    Cuda(Gpu),
    Rtl {
        name: Simulator,
        simulator: pellicle_sim::Simulator,
        config: Config,
    },
    /// The real-time method on the reference, or with vector instructions.
    Realtime {
        is_reference: bool,
    },
    RealtimeRtl {
        name: Simulator,
        simulator: pellicle_sim::Simulator,
        config: unwrap::Config,
    },
}

impl UnwrapBackend {
    /// Chooses the backend for planes of `size`. The natural `order` always runs on the reference.
    pub fn new(
        execution: &Execution,
        is_fixed: bool,
        order: Order,
        size: (usize, usize),
    ) -> Result<Self, Error> {
        let worker = match execution.backend {
            _ if matches!(order, Order::Natural) => Worker::Reference(order),
            Backend::Reference => Worker::Reference(order),
            Backend::Auto | Backend::Cpu => Worker::Cpu,
            Backend::Cuda => Worker::Cuda(execution.gpu()?),
            Backend::Rtl => Worker::Rtl {
                config: core_for(size, execution.rtl)?,
                name: execution.rtl.simulator,
                simulator: execution.simulator()?,
            },
        };
        Ok(Self { is_fixed, isa: execution.isa()?, worker })
    }

    /// The same for the real-time method, which has no path for a GPU.
    pub fn realtime(execution: &Execution, size: (usize, usize)) -> Result<Self, Error> {
        let worker = match execution.backend {
            Backend::Rtl => Worker::RealtimeRtl {
                config: realtime_core_for(size, execution.rtl)?,
                name: execution.rtl.simulator,
                simulator: execution.simulator()?,
            },
            Backend::Cuda => {
                return Err(Error::input(message!(
                    "realtime has no path for a GPU: use ",
                    [backend = "cpu"],
                    ", or ",
                    [method = "relax"]
                )));
            }
            backend => Worker::Realtime { is_reference: backend == Backend::Reference },
        };
        Ok(Self { is_fixed: true, isa: execution.isa()?, worker })
    }

    /// The part of the report that is known before the work.
    pub fn report(&self) -> Report {
        let (backend, instructions, simulator) = match self.worker {
            Worker::Reference(_) | Worker::Realtime { is_reference: true } => {
                (Backend::Reference, None, None)
            }
            Worker::Cpu | Worker::Realtime { .. } => {
                (Backend::Cpu, Some(Instructions::from(self.isa)), None)
            }
            Worker::Cuda(_) => (Backend::Cuda, None, None),
            Worker::Rtl { name, .. } | Worker::RealtimeRtl { name, .. } => {
                (Backend::Rtl, None, Some(name))
            }
        };
        let mut report = Report::default();
        (report.backend, report.instructions, report.simulator) =
            (backend, instructions, simulator);
        report
    }

    /// The threads to use: the reference runs on one.
    pub fn threads(&self, execution: &Execution) -> Option<usize> {
        if self.report().backend == Backend::Reference { Some(1) } else { execution.threads }
    }

    /// Runs `job` on the backend. Gives its result, and the time that went into building a core.
    pub fn run<T>(
        &self,
        report: &mut Report,
        waveform: Option<&Waveform>,
        progress: Progress,
        job: impl FnOnce(Engine, &mut Report) -> Result<T, Error>,
    ) -> Result<(T, Duration), Error> {
        let fixed = |sweeper| {
            pellicle_unwrap::Backend::Fixed(Fixed { sweeper, widths: Widths::CORE, isa: self.isa })
        };
        let backend = match (&self.worker, self.is_fixed) {
            (Worker::Reference(order), false) => pellicle_unwrap::Backend::Reference(*order),
            (Worker::Cpu, false) => pellicle_unwrap::Backend::Cpu(self.isa),
            (Worker::Cuda(gpu), false) => pellicle_unwrap::Backend::Cuda(gpu),
            (Worker::Reference(_), true) => fixed(Sweeper::Reference),
            (Worker::Cpu, true) => fixed(Sweeper::Cpu),
            (Worker::Cuda(gpu), true) => fixed(Sweeper::Cuda(gpu)),
            (Worker::Rtl { simulator, config, .. }, _) => {
                let started = Instant::now();
                let core = SimulatedRelax::start(simulator, *config, waveform, progress)?;
                let building = started.elapsed();
                let result = job(Engine::Sweeps(fixed(Sweeper::Rtl(&core))), report)?;
                report.cycles = Some(core.work().cycles);
                report.pixel_updates = Some(core.work().pixel_updates);
                return Ok((result, building));
            }
            (&Worker::Realtime { is_reference }, _) => {
                let backend = if is_reference {
                    RealtimeBackend::Reference
                } else {
                    RealtimeBackend::Cpu(self.isa)
                };
                return Ok((job(Engine::Realtime(backend), report)?, Duration::ZERO));
            }
            (Worker::RealtimeRtl { simulator, config, .. }, _) => {
                let started = Instant::now();
                let core = SimulatedUnwrap::start(simulator, *config, waveform, progress)?;
                let building = started.elapsed();
                let result = job(Engine::Realtime(RealtimeBackend::Rtl(&core)), report)?;
                report.cycles = Some(core.cycles());
                return Ok((result, building));
            }
        };
        let result = job(Engine::Sweeps(backend), report)?;
        if let Worker::Cuda(gpu) = &self.worker {
            report.add_gpu(gpu)?;
        }
        Ok((result, Duration::ZERO))
    }
}

fn core_for((rows, columns): (usize, usize), options: RtlOptions) -> Result<Config, Error> {
    if rows > MAX_HEIGHT || columns > MAX_WIDTH {
        return Err(Error::input(message!(
            "the image is {rows} x {columns}, and cores take at most {MAX_HEIGHT} x {MAX_WIDTH}: ",
            [backend = "cpu"],
            " ",
            [arithmetic = "fixed"],
            " gives the same bits"
        )));
    }
    let usual = Parameters::default();
    // Few distinct widths mean few builds.
    let max_width = options.max_width.unwrap_or(columns.next_power_of_two().max(usual.max_width));
    let config = Config::new(Parameters {
        stages: options.stages.unwrap_or(usual.stages),
        lanes: options.lanes.unwrap_or(usual.lanes),
        max_width,
        ..usual
    })?;
    if columns > max_width {
        return Err(Error::input(message!(
            "the image is {columns} wide, and the core {max_width}: raise ",
            [max_width]
        )));
    }
    Ok(config)
}

/// The core takes every bit that the CPU does, and its frame store limits it least.
fn realtime_core_for(
    (rows, columns): (usize, usize),
    options: RtlOptions,
) -> Result<unwrap::Config, Error> {
    if options.stages.or(options.lanes).or(options.max_width).is_some() {
        return Err(Error::input(message!(
            "the core of realtime has no options: leave out ",
            [stages],
            ", ",
            [lanes],
            " and ",
            [max_width]
        )));
    }
    let usual = unwrap::Parameters::new(columns, rows);
    let parameters =
        unwrap::Parameters { bits: 16, quality: true, frame_store: FrameStore::AXI, ..usual };
    unwrap::Config::new(parameters).map_err(|_| {
        Error::input(message!(
            "the image is {rows} x {columns}, which is more than a core holds: crop it, or use ",
            [backend = "cpu"],
            ", which gives the same bits"
        ))
    })
}
