//! Sizes a core to a part.

use std::io::Write;
use std::path::Path;

use pellicle_raster::Replacement;
pub use pellicle_synth::{Candidate, Cells, Front, MAX_LOGIC, Point, Search};

use crate::Error;
use crate::hdl::{ConvCore, DprtCore, RelaxCore};

/// A core whose size a [`Search`] can choose.
pub enum Core {
    /// Either transform.
    Transform(DprtCore),
    /// Convolution.
    Conv(ConvCore),
    /// Relaxation.
    Relax(RelaxCore),
}

impl Core {
    /// For [`Search::core`].
    pub fn candidate(&self) -> Candidate {
        match self {
            Self::Transform(core) => Candidate::Transform(core.parameters()),
            Self::Conv(core) => Candidate::Conv(core.parameters()),
            Self::Relax(core) => Candidate::Relax(core.parameters()),
        }
    }
}

/// Answers the search.
pub fn front(search: &Search) -> Result<Front, Error> {
    Ok(search.run()?)
}

/// Replaces `path` with `svg` in one step.
pub fn save_plot(path: &Path, svg: &str) -> Result<(), Error> {
    let save = || {
        let (replacement, mut file) = Replacement::create(path)?;
        file.write_all(svg.as_bytes())?;
        replacement.commit()
    };
    save().map_err(Error::writing(path))
}
