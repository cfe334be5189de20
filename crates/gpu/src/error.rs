use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult;

/// Why the GPU gave no result. Each message is one line, with the way out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is none to use.
    #[error("{cause}: {remedy}, or use --backend cpu")]
    Missing {
        /// What was found.
        cause: String,
        /// How to get one.
        remedy: String,
    },
    /// The job is too large for it.
    #[error(
        "this job needs {} MiB on the GPU, and {} MiB are free: crop the image, free the GPU, or use \
         --backend cpu",
        needed.div_ceil(1 << 20),
        free >> 20
    )]
    Memory {
        /// Bytes.
        needed: usize,
        /// Bytes.
        free: usize,
    },
    /// The driver refused a call, or a kernel faulted.
    #[error("the GPU failed ({0}): use --backend cpu")]
    Failed(String),
}

impl Error {
    pub(crate) fn missing(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Missing { cause: cause.into(), remedy: remedy.into() }
    }
}

impl From<DriverError> for Error {
    fn from(error: DriverError) -> Self {
        match error.0 {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Self::Failed("it is out of memory".into()),
            _ => Self::Failed(in_words(error)),
        }
    }
}

pub(crate) fn in_words(error: DriverError) -> String {
    // By number: a newer driver has codes that cudarc has no name for.
    let code = error.0 as u32;
    match error.error_string() {
        Ok(words) => format!("CUDA error {code}, {}", words.to_string_lossy()),
        Err(_) => format!("CUDA error {code}"),
    }
}
