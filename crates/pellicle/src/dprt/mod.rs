//! The discrete periodic Radon transform, its inverse, and exact convolution.
//!
//! For an N x N image f, with N prime and indices modulo N:
//!
//! ```text
//! R(m, d) = sum_i f(i, d + m i)    for m < N
//! R(N, d) = sum_j f(d, j)
//! ```
//!
//! A stack or a colour image is transformed plane by plane.

mod convolve;
mod forward;
mod input;
mod inverse;
mod options;

use std::time::{Duration, Instant};

pub use convolve::convolve;
pub use forward::forward;
pub use inverse::inverse;
pub use options::{ConvolveOptions, InverseOptions, Mode};
use pellicle_job::{Reporting, Resources, Trace};
use pellicle_runtime::{Isa, with};
use pellicle_sim::{CoreOptions, SimulatedDprt};

use crate::{Backend, Dtype, Error, Execution, Instructions, Outcome, Raster, Report, RtlOptions};

/// From about this side on, bytes too go through the FFT, which takes more memory.
const FOURIER_SIDE: usize = 2200;

/// Runs `job` on the backend and threads of `execution`, and fills in the report.
fn execute(
    execution: &Execution,
    job: impl FnOnce(pellicle_dprt::Backend, &mut Report) -> Result<Raster<'static>, Error> + Send,
) -> Result<Outcome, Error> {
    let simulator =
        (execution.backend == Backend::Rtl).then(|| execution.simulator()).transpose()?;
    let trace = Trace::begin(execution)?;
    let started = Instant::now();
    let gpu = (execution.backend == Backend::Cuda).then(|| execution.gpu()).transpose()?;
    execution.install(|| {
        let RtlOptions { rows, lanes, bits, n, convolvers, .. } = execution.rtl;
        let options = CoreOptions { rows, lanes, bits, n, convolvers };
        let waveform = trace.as_ref().map(|trace| trace.waveform.clone());
        let core = simulator.map(|simulator| SimulatedDprt::new(simulator, options, waveform));
        let mut report = with!(Report::default(), backend: execution.backend);
        let backend = match (&core, &gpu, execution.backend) {
            (Some(core), ..) => {
                report.simulator = Some(execution.rtl.simulator);
                pellicle_dprt::Backend::Rtl(core)
            }
            (_, Some(gpu), _) => pellicle_dprt::Backend::Cuda(gpu),
            (.., Backend::Reference) => pellicle_dprt::Backend::Reference,
            _ => {
                let isa = execution.isa()?;
                (report.backend, report.instructions) =
                    (Backend::Cpu, Some(Instructions::from(isa)));
                pellicle_dprt::Backend::Cpu(isa)
            }
        };
        let raster = job(backend, &mut report)?;
        if let Some(gpu) = &gpu {
            report.add_gpu(gpu)?;
        }
        report.cycles = core.as_ref().map(SimulatedDprt::cycles);
        if report.cycles == Some(0) {
            // No plane was an exact transform, so the CPU did them all.
            let instructions = Some(Instructions::from(Isa::best()));
            report = with!(report,
                backend: Backend::Cpu,
                instructions,
                simulator: None,
                cycles: None);
        }
        let building = core.as_ref().map_or(Duration::ZERO, SimulatedDprt::build_time);
        report.compute_seconds = (started.elapsed() - building).as_secs_f64();
        trace.map_or(Ok(()), |trace| trace.finish(&mut report))?;
        Ok(Outcome::new(raster, report))
    })
}

fn not_real(dtype: Dtype) -> Error {
    Error::input(format!(
        "the DPRT takes real samples, not {dtype}: give the real and imaginary parts separately"
    ))
}

/// `match`es [`Samples`](crate::Samples) with one arm for integers and one for floats.
macro_rules! by_kind {
    ($samples:expr, $integers:ident => $exact:expr, $floats:ident => $rounded:expr $(,)?) => {{
        use $crate::Samples::*;
        match $samples {
            U8($integers) => $exact,
            I8($integers) => $exact,
            U16($integers) => $exact,
            I16($integers) => $exact,
            U32($integers) => $exact,
            I32($integers) => $exact,
            U64($integers) => $exact,
            I64($integers) => $exact,
            F32($floats) => $rounded,
            F64($floats) => $rounded,
            other => Err($crate::dprt::not_real(other.dtype())),
        }
    }};
}
use by_kind;
