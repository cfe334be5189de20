//! The report that every job returns, and that every front end shows.

use pellicle_gpu::{Gpu, Usage};
use pellicle_raster::Raster;
use pellicle_runtime::{Error, Message, Spelling};
use serde_json::{Map, Value, json};

use crate::{Backend, Instructions, Simulator};

/// A job's result, with its report.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The result.
    pub raster: Raster<'static>,
    /// The backend, the time, notes and warnings.
    pub report: Report,
}

impl Outcome {
    /// Joins a result and its report.
    pub fn new(raster: Raster<'static>, report: Report) -> Self {
        Self { raster, report }
    }
}

/// How a result was computed: the backend, the time, notes and warnings.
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
    /// The core's clock cycles from the first input beat to the last output beat, summed over its frames.
    pub cycles: Option<u64>,
    /// For unwrapping on a core, the number of pixel updates: one for each pixel in each whole sweep.
    pub pixel_updates: Option<u64>,
    /// The duration of the call, excluding the time to read files and to build the simulator.
    pub compute_seconds: f64,
    /// What was done to the input that the caller did not ask for, such as padding.
    pub notes: Vec<String>,
    /// Why the result may not be what the caller expects.
    pub warnings: Vec<String>,
    /// The keys that this job adds to [`Self::to_json`], such as `residues`.
    pub details: Map<String, Value>,
    /// The notes and the warnings again, with their options as values.
    messages: [Vec<Message>; 2],
}

/// The GPU that a job used, and its timings.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct GpuReport {
    /// The name that the driver reports.
    pub name: String,
    /// Whether it was the emulator that the tests use. The emulator gives no timings, and [`Report::compute_seconds`]
    /// then does not reflect any real GPU.
    pub emulated: bool,
    /// The time spent in kernels, by the GPU's clock. It is `None` on the emulator, or if no kernel ran.
    pub kernel_seconds: Option<f64>,
    /// The time spent copying to and from the GPU. It is `None` on the emulator, or if nothing was copied.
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
    /// Returns the notes and the warnings, with the options that they name written by `spelling`.
    pub fn remarks(&self, spelling: Spelling) -> [Vec<String>; 2] {
        self.messages.each_ref().map(|all| all.iter().map(|one| one.spell(spelling)).collect())
    }

    /// The object that the command prints as JSON, and that Python, C and MATLAB get.
    pub fn to_json(&self, spelling: Spelling) -> Value {
        let gpu = self.gpu.as_ref();
        let launches = |gpu: &GpuReport| -> Value {
            gpu.usage.kernels.iter().map(|(&name, kernel)| (name, kernel.launches)).collect()
        };
        let [notes, warnings] = self.remarks(spelling);
        let common = [
            ("backend", json!(self.backend.to_string())),
            ("compute_seconds", json!(self.compute_seconds)),
            ("instructions", json!(self.instructions.map(|set| set.to_string()))),
            ("device", json!(gpu.map(|gpu| &gpu.name))),
            ("emulated", json!(gpu.map(|gpu| gpu.emulated))),
            ("kernel_seconds", json!(gpu.and_then(|gpu| gpu.kernel_seconds))),
            ("transfer_seconds", json!(gpu.and_then(|gpu| gpu.transfer_seconds))),
            ("launches", json!(gpu.map(launches))),
            ("simulator", json!(self.simulator.map(|simulator| simulator.to_string()))),
            ("cycles", json!(self.cycles)),
            ("pixel_updates", json!(self.pixel_updates)),
            ("notes", json!(notes)),
            ("warnings", json!(warnings)),
        ];
        let present = common.into_iter().filter(|(_, value)| !value.is_null());
        present.map(|(key, value)| (key.to_owned(), value)).chain(self.details.clone()).collect()
    }
}

/// How jobs fill in a [`Report`]. It is a trait so that it stays out of the public library.
pub trait Reporting {
    /// Records the `backend`, once it has done the work.
    fn set_backend(&mut self, backend: pellicle_gpu::Backend) -> Result<(), Error>;

    /// Records what a GPU did, with a note if that was nothing.
    fn add_gpu(&mut self, gpu: &Gpu) -> Result<(), Error>;

    /// Adds a note, unless it repeats the last one.
    fn note(&mut self, note: impl Into<Message>);

    /// Adds a warning.
    fn warn(&mut self, warning: impl Into<Message>);

    /// Adds the notes and the warnings of one of the job's steps.
    fn add_remarks(&mut self, step: Report);

    /// Adds one of the job's own keys.
    fn detail(&mut self, key: &str, value: impl Into<Value>);
}

impl Reporting for Report {
    fn set_backend(&mut self, backend: pellicle_gpu::Backend) -> Result<(), Error> {
        (self.backend, self.instructions, self.gpu) = match backend {
            pellicle_gpu::Backend::Reference => (Backend::Reference, None, None),
            pellicle_gpu::Backend::Cpu(isa) => (Backend::Cpu, Some(isa.into()), None),
            pellicle_gpu::Backend::Cuda(gpu) => (Backend::Cuda, None, Some(GpuReport::of(gpu)?)),
        };
        Ok(())
    }

    fn add_gpu(&mut self, gpu: &Gpu) -> Result<(), Error> {
        if self.gpu.insert(GpuReport::of(gpu)?).usage.kernels.is_empty() {
            self.note("the GPU had no work: direct sums on the CPU were all that this needed");
        }
        Ok(())
    }

    fn note(&mut self, note: impl Into<Message>) {
        let note = note.into();
        if self.messages[0].last() != Some(&note) {
            self.notes.push(note.plain());
            self.messages[0].push(note);
        }
    }

    fn warn(&mut self, warning: impl Into<Message>) {
        let warning = warning.into();
        self.warnings.push(warning.plain());
        self.messages[1].push(warning);
    }

    fn add_remarks(&mut self, step: Report) {
        let [notes, warnings] = step.messages;
        notes.into_iter().for_each(|note| self.note(note));
        warnings.into_iter().for_each(|warning| self.warn(warning));
    }

    fn detail(&mut self, key: &str, value: impl Into<Value>) {
        self.details.insert(key.into(), value.into());
    }
}
