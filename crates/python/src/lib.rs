//! `pellicle._native`: one call for all jobs, and the command. The package beside this has the functions.

mod arrays;

use std::ffi::OsString;

use arrays::{Borrowed, into_numpy};
use pellicle::{ErrorKind, Raster};
use pellicle_calls::{Answer, Failure, spelling};
use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// It acts only in the command.
#[global_allocator]
static ALLOCATOR: pellicle_cli::Allocator = pellicle_cli::Allocator;

type Named<'py, Name> = Vec<(Name, Bound<'py, PyAny>)>;

/// Gives the arrays by name, and the report as JSON.
#[pyfunction]
fn call<'py>(
    py: Python<'py>,
    job: &str,
    arrays: Named<'py, String>,
    options: &str,
) -> PyResult<(Named<'py, &'static str>, String)> {
    let borrowed =
        arrays.iter().map(|(_, array)| Borrowed::new(array)).collect::<PyResult<Vec<_>>>()?;
    let names = arrays.iter().map(|(name, _)| name.clone());
    let rasters = names.zip(borrowed.iter().map(|array| Raster::new(array.samples()))).collect();
    // Only Python's own thread can run a signal's handler.
    let mut signal = Ok(());
    let mut should_stop = || {
        signal = Python::attach(|py| py.check_signals());
        signal.is_err()
    };
    let outcome = py
        .detach(|| pellicle_calls::call(job, rasters, options, spelling::python, &mut should_stop));
    signal?;
    let Answer { arrays, report } = outcome.map_err(|Failure { kind, message }| match kind {
        ErrorKind::Input => PyValueError::new_err(message),
        ErrorKind::File => PyOSError::new_err(message),
        ErrorKind::Memory => PyMemoryError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    })?;
    let arrays = arrays.into_iter().map(|(name, raster)| (name, into_numpy(py, raster.samples)));
    Ok((arrays.collect(), report.to_string()))
}

/// Runs a command line, and gives its exit status. `launcher` is the words that start the command.
#[pyfunction]
fn command(py: Python, line: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
    py.detach(|| pellicle_cli::run(line, &launcher))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(call, module)?)?;
    module.add_function(wrap_pyfunction!(command, module)?)
}
