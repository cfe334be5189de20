//! Runs every backend of this machine on one image, and compares.

mod comparison;
mod deconvolve;
mod dprt;
mod oqm;
mod spectral;
mod sweeps;
mod unwrap;

pub use deconvolve::{deconvolve, test_stack};
pub use dprt::{dprt, test_image};
use ndarray::ArrayD;
pub use oqm::oqm;
use pellicle::{Backend, Dtype, Error, Execution, Instructions, Report, Samples, Simulator};
use pellicle_gpu::Gpu;
use pellicle_runtime::{Isa, Message, message, with};
use pellicle_sim::Verilator;
pub use spectral::spectral;
pub use unwrap::unwrap;

/// One job on one backend.
#[derive(Debug)]
pub struct Check {
    /// Such as `forward` or `relax`.
    pub job: &'static str,
    /// What holds if it does not differ; `None` for the result that the others are compared with.
    pub verdict: Option<&'static str>,
    /// Which backend, and how long it took.
    pub report: Report,
    /// Where it differs, if it does.
    pub difference: Option<String>,
}

/// All checks of one image.
#[derive(Debug, Default)]
pub struct Verification {
    /// In the order in which they ran.
    pub checks: Vec<Check>,
    /// What was left out or done another way, and why.
    pub notes: Vec<Message>,
}

/// The reference, each instruction set, and the GPU or else a note of why not. Unless the backend of `execution` is
/// cuda, a GPU that is missing, busy or too small for planes of `pixels` is left out.
fn in_software<'a>(
    execution: &Execution<'a>,
    pixels: usize,
) -> Result<(Vec<Execution<'a>>, Option<Message>), Error> {
    /// More than any of the checks takes.
    const BYTES_PER_PIXEL: usize = 160;
    let on = |backend, instructions| with!(*execution, backend, instructions);
    let mut backends = vec![on(Backend::Reference, None)];
    backends.extend(
        Isa::available().into_iter().map(|isa| on(Backend::Cpu, Some(Instructions::from(isa)))),
    );
    let gpu = Gpu::open(execution.device);
    if execution.backend == Backend::Cuda {
        gpu?;
    } else if let Err(error) = gpu.and_then(|gpu| gpu.check_free_memory(BYTES_PER_PIXEL * pixels)) {
        return Ok((backends, Some(message!("cuda was left out: ", error.cause()))));
    }
    backends.push(on(Backend::Cuda, None));
    Ok((backends, None))
}

/// `simulator` is by default Verilator, or the native one if that is not installed.
fn on_a_core<'a>(
    simulator: Option<Simulator>,
    execution: &Execution<'a>,
    notes: &mut Vec<Message>,
) -> Execution<'a> {
    let mut rtl = with!(*execution, backend: Backend::Rtl);
    rtl.rtl.simulator = simulator.unwrap_or_else(|| match Verilator::find() {
        Ok(_) => Simulator::Verilator,
        Err(_) => {
            notes.push(message!(
                "Verilator 5 is not installed, so the cores ran in rust_hdl's native simulator \
                 and their Verilog was not checked; to get it: ",
                Verilator::INSTALL
            ));
            Simulator::Native
        }
    });
    rtl
}

fn as_floats(samples: &Samples) -> Result<ArrayD<f64>, Error> {
    Ok(samples.convert(Dtype::F64)?.try_into()?)
}
