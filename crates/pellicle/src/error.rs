use std::ops::RangeInclusive;
use std::path::Path;
use std::{fmt, io};

/// Why a job gave no result. It prints as one line, with the cause and the way out.
#[derive(Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What a caller may want to tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The data or the options are not fit for the job.
    Input,
    /// A file could not be read or written.
    File,
    /// The backend is missing, cannot do the job, or has failed.
    Backend,
    /// The progress callback asked to stop.
    Cancelled,
    /// There is too little memory for the job.
    Memory,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub(crate) fn input(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |fault| {
            let why = format!(
                "cannot write {path:?}: {fault}; check the path, its permissions and the disk"
            );
            Self::new(ErrorKind::File, why)
        }
    }

    /// What kind of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// Refuses a value of the option `--name` that is out of its range.
pub(crate) fn within<T: PartialOrd + fmt::Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let (least, most) = range.into_inner();
    Err(Error::input(format!("--{name} {value} is out of range: use {least} to {most}")))
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<pellicle_raster::Error> for Error {
    fn from(error: pellicle_raster::Error) -> Self {
        let kind = if error.is_out_of_memory() {
            ErrorKind::Memory
        } else if error.is_about_a_file() {
            ErrorKind::File
        } else {
            ErrorKind::Input
        };
        Self::new(kind, error)
    }
}

#[doc(hidden)]
impl From<pellicle_runtime::Error> for Error {
    fn from(error: pellicle_runtime::Error) -> Self {
        use pellicle_runtime::Error::*;
        let kind = match error {
            Input(_) => ErrorKind::Input,
            File(_) => ErrorKind::File,
            Backend(_) => ErrorKind::Backend,
            Memory(_) => ErrorKind::Memory,
            Cancelled => ErrorKind::Cancelled,
        };
        Self::new(kind, error)
    }
}

#[doc(hidden)]
impl From<pellicle_gpu::Error> for Error {
    fn from(error: pellicle_gpu::Error) -> Self {
        Self::new(ErrorKind::Backend, error)
    }
}

#[doc(hidden)]
impl From<pellicle_hdl::Error> for Error {
    fn from(error: pellicle_hdl::Error) -> Self {
        let kind = match error {
            pellicle_hdl::Error::Parameter(_) => ErrorKind::Input,
            pellicle_hdl::Error::Kernel { .. } => ErrorKind::Backend,
        };
        Self::new(kind, error)
    }
}

#[doc(hidden)]
impl From<pellicle_synth::Error> for Error {
    fn from(error: pellicle_synth::Error) -> Self {
        use pellicle_synth::Error::*;
        let kind = match error {
            Input(_) => ErrorKind::Input,
            Missing(_) | Failed(_) => ErrorKind::Backend,
            Io(_) => ErrorKind::File,
            Cancelled(_) => ErrorKind::Cancelled,
        };
        Self::new(kind, error)
    }
}

#[doc(hidden)]
impl From<pellicle_runtime::Cancelled> for Error {
    fn from(cancelled: pellicle_runtime::Cancelled) -> Self {
        Self::new(ErrorKind::Cancelled, cancelled)
    }
}
