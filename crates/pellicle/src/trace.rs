//! The waveform of a run on a core.

use std::path::Path;

use pellicle_raster::Replacement;
use pellicle_sim::Waveform;

use crate::{Backend, Error, Execution, Report};

/// A waveform that is being written beside its place.
pub struct Trace<'a> {
    path: &'a Path,
    replacement: Replacement,
    pub waveform: Waveform,
}

impl<'a> Trace<'a> {
    /// The one that `execution` asks for, if any.
    pub fn begin(execution: &Execution<'a>) -> Result<Option<Self>, Error> {
        let Some(path) = execution.trace else { return Ok(None) };
        if execution.backend != Backend::Rtl {
            return Err(Error::input("--trace is for a core: add --backend rtl"));
        }
        let (replacement, file) = Replacement::create(path).map_err(Error::writing(path))?;
        Ok(Some(Self { path, replacement, waveform: Waveform::new(file) }))
    }

    pub fn finish(self, report: &mut Report) -> Result<(), Error> {
        report.warnings.extend(self.waveform.finish().map_err(Error::writing(self.path))?);
        self.replacement.commit().map_err(Error::writing(self.path))
    }
}
