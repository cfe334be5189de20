use pellicle_gpu::{Gpu, Usage};

use crate::{Backend, Error, Instructions, Raster, Simulator};

/// A job's result, and how it came about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The result.
    pub raster: Raster<'static>,
    /// How it came about.
    pub report: Report,
}

/// How a result came about.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The backend that did the work; never [`Backend::Auto`].
    pub backend: Backend,
    /// The vector instructions, on [`Backend::Cpu`].
    pub instructions: Option<Instructions>,
    /// The GPU, on [`Backend::Cuda`].
    pub gpu: Option<GpuReport>,
    /// The simulator, on [`Backend::Rtl`].
    pub simulator: Option<Simulator>,
    /// The core's clocks, first beat in to last beat out, added up over its frames.
    pub cycles: Option<u64>,
    /// For unwrapping on a core: how often a pixel went through a whole sweep in it.
    pub pixel_updates: Option<u64>,
    /// The whole call, less the simulator's build.
    pub compute_seconds: f64,
    /// What was done to the input that the caller did not ask for, such as padding.
    pub notes: Vec<String>,
    /// Why the result may not be what the caller expects.
    pub warnings: Vec<String>,
}

/// The GPU's part in a job.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuReport {
    /// As its driver gives it.
    pub name: String,
    /// Whether it was the emulator of the tests. That gives no times, and
    /// [`Report::compute_seconds`] then says nothing of any GPU.
    pub emulated: bool,
    /// The kernels alone, by the GPU's clock; `None` also if none ran.
    pub kernel_seconds: Option<f64>,
    /// The copies to and from it; `None` also if there were none.
    pub transfer_seconds: Option<f64>,
    #[doc(hidden)]
    pub usage: Usage,
}

impl GpuReport {
    fn of(gpu: &Gpu) -> Result<Self, Error> {
        let (description, usage) = (gpu.description(), gpu.usage()?);
        Ok(Self {
            name: description.name.clone(),
            emulated: description.is_emulated,
            kernel_seconds: usage.kernel_seconds(),
            transfer_seconds: usage.transfer_seconds,
            usage,
        })
    }
}

impl Report {
    /// Once `backend` has done the work.
    pub(crate) fn of(backend: pellicle_gpu::Backend) -> Result<Self, Error> {
        let (backend, instructions, gpu) = match backend {
            pellicle_gpu::Backend::Reference => (Backend::Reference, None, None),
            pellicle_gpu::Backend::Cpu(isa) => (Backend::Cpu, Some(Instructions::of(isa)), None),
            pellicle_gpu::Backend::Cuda(gpu) => (Backend::Cuda, None, Some(GpuReport::of(gpu)?)),
        };
        Ok(Self { backend, instructions, gpu, ..Self::default() })
    }

    pub(crate) fn add_gpu(&mut self, gpu: &Gpu) -> Result<(), Error> {
        if self.gpu.insert(GpuReport::of(gpu)?).usage.kernels.is_empty() {
            let note =
                "the GPU had no work: direct sums on the processor were all that this needed";
            self.notes.push(note.into());
        }
        Ok(())
    }
}
