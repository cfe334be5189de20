//! The waveform of a run on a core.

use std::path::Path;

use pellicle_raster::Replacement;
use pellicle_runtime::{Error, message};
use pellicle_sim::Waveform;

use crate::{Backend, Execution, Report, Reporting};

/// A waveform that is being written to a temporary file.
pub struct Trace<'a> {
    path: &'a Path,
    replacement: Replacement,
    /// Where the simulator records.
    pub waveform: Waveform,
}

impl<'a> Trace<'a> {
    /// Starts the waveform that `execution` asks for, if any.
    pub fn begin(execution: &Execution<'a>) -> Result<Option<Self>, Error> {
        let Some(path) = execution.trace else { return Ok(None) };
        if execution.backend != Backend::Rtl {
            return Err(Error::input(message!(
                [trace],
                " needs a simulated core: add ",
                [backend = "rtl"]
            )));
        }
        if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vcd")) {
            return Err(Error::input(message!(
                [trace],
                " writes a VCD: give it a name that ends in .vcd"
            )));
        }
        let (replacement, file) = Replacement::create(path).map_err(Error::writing(path))?;
        Ok(Some(Self { path, replacement, waveform: Waveform::new(file) }))
    }

    /// Moves the file into place.
    pub fn finish(self, report: &mut Report) -> Result<(), Error> {
        if let Some(warning) = self.waveform.finish().map_err(Error::writing(self.path))? {
            report.warn(warning);
        }
        self.replacement.commit().map_err(Error::writing(self.path))
    }
}
