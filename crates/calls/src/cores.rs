//! Verilog for a core.

use std::path::Path;

use pellicle::hdl::{ConvCore, DprtCore, Generated, RelaxCore, Target, UnwrapCore};
use pellicle::{Error, Execution};
use pellicle_runtime::options::{Given, Options};

use crate::{Answer, Request};

/// A core of any kind.
pub enum Core {
    /// The transform or its inverse.
    Transform(DprtCore),
    /// Convolution.
    Conv(ConvCore),
    /// Relaxation.
    Relax(RelaxCore),
    /// Real-time unwrapping.
    Unwrap(UnwrapCore),
}

impl Core {
    /// `kind` is dprt, idprt, conv, relax or unwrap.
    ///
    /// # Errors
    /// An option has the wrong form.
    pub fn new(kind: &str, given: &Given) -> Result<Self, Error> {
        Ok(match kind {
            "dprt" => Self::Transform(DprtCore::defaults().with(given)?),
            "idprt" => Self::Transform(DprtCore::inverse(DprtCore::defaults().n).with(given)?),
            "conv" => Self::Conv(ConvCore::defaults().with(given)?),
            "unwrap" => Self::Unwrap(UnwrapCore::defaults().with(given)?),
            _ => Self::Relax(RelaxCore::defaults().with(given)?),
        })
    }

    /// What it is generated for.
    pub fn target(&self) -> Target {
        match self {
            Self::Transform(core) => core.target,
            Self::Conv(core) => core.target,
            Self::Relax(core) => core.target,
            Self::Unwrap(core) => core.target,
        }
    }

    /// Writes it into `folder`.
    ///
    /// # Errors
    /// Those of [`DprtCore::generate`].
    pub fn generate(&self, folder: &Path) -> Result<Generated, Error> {
        match self {
            Self::Transform(core) => core.generate(folder),
            Self::Conv(core) => core.generate(folder),
            Self::Relax(core) => core.generate(folder),
            Self::Unwrap(core) => core.generate(folder),
        }
    }
}

pub fn generate(request: Request, _: &Execution) -> Result<Answer, Error> {
    let folder = request.given.path("folder").ok_or_else(|| Error::input("give a folder"))?;
    let made = Core::new(request.job.variant(), &request.given)?.generate(folder)?;
    Ok(Answer { arrays: Vec::new(), report: made.to_json() })
}
