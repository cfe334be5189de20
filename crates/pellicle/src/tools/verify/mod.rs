//! Runs every backend of this machine on one image, and compares.

mod dprt;
mod sweeps;
mod unwrap;

pub use dprt::{dprt, test_image};
use ndarray::ArrayD;
use pellicle_runtime::Isa;
use pellicle_sim::Verilator;
pub use unwrap::unwrap;

use crate::{Backend, Dtype, Error, Execution, Instructions, Report, Samples, Simulator};

/// One job on one backend.
#[derive(Debug)]
pub struct Check {
    /// Such as `forward` or `relax`.
    pub job: &'static str,
    /// What holds if it does not differ; `None` for the result that the others are held to.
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
    pub notes: Vec<String>,
}

/// The reference, and then each set of instructions.
fn on_the_processor<'a>(execution: &Execution<'a>) -> Vec<Execution<'a>> {
    let on = |backend, instructions| Execution { backend, instructions, ..*execution };
    let tuned =
        Isa::available().into_iter().map(|isa| on(Backend::Cpu, Some(Instructions::of(isa))));
    [on(Backend::Reference, None)].into_iter().chain(tuned).collect()
}

/// `simulator` is by default Verilator, or the native one if that is not installed.
fn on_a_core<'a>(
    simulator: Option<Simulator>,
    execution: &Execution<'a>,
    notes: &mut Vec<String>,
) -> Execution<'a> {
    let mut rtl = Execution { backend: Backend::Rtl, ..*execution };
    rtl.rtl.simulator = simulator.unwrap_or_else(|| match Verilator::find() {
        Ok(_) => Simulator::Verilator,
        Err(_) => {
            notes.push(format!(
                "Verilator 5 is not installed, so the cores ran in rust_hdl's native simulator \
                 and their Verilog was not checked; to get it: {}",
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
