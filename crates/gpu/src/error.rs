/// Why the GPU gave no result. Each message is one line, with the way out.
#[derive(Debug, thiserror::Error)]
#[error("{}: {}, or use --backend cpu", self.cause(), self.remedy())]
pub enum Error {
    /// There is none to use.
    Missing {
        /// What was found.
        cause: String,
        /// How to get one.
        remedy: String,
    },
    /// The job is too large for it.
    Memory {
        /// Bytes.
        needed: usize,
        /// Bytes.
        free: usize,
    },
    /// The driver refused a call, or a kernel faulted.
    Failed(String),
}

impl Error {
    /// The message without its way out.
    pub fn cause(&self) -> String {
        match self {
            Self::Missing { cause, .. } => cause.clone(),
            Self::Memory { needed, free } => {
                let (needed, free) = (needed.div_ceil(1 << 20), free >> 20);
                format!("this job needs {needed} MiB on the GPU, and can get {free} MiB")
            }
            Self::Failed(words) => format!("the GPU failed ({words})"),
        }
    }

    fn remedy(&self) -> &str {
        match self {
            Self::Missing { remedy, .. } => remedy,
            Self::Memory { .. } => "crop the image, free the GPU",
            Self::Failed(_) => "see what nvidia-smi says",
        }
    }

    pub(crate) fn missing(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::Missing { cause: cause.into(), remedy: remedy.into() }
    }
}

impl From<Error> for pellicle_runtime::Error {
    fn from(error: Error) -> Self {
        Self::Backend(error.to_string())
    }
}
