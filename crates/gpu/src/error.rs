use pellicle_runtime::{Message, message};

/// Why the GPU gave no result, for callers that can go on without it. It converts to the error of the jobs.
#[derive(Debug)]
pub enum Error {
    /// There is none to use.
    Missing {
        /// What was found.
        cause: String,
        /// How to get one.
        remedy: Message,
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
    /// The message without its remedy.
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

    fn remedy(&self) -> Message {
        match self {
            Self::Missing { remedy, .. } => remedy.clone(),
            Self::Memory { .. } => "crop the image, free the GPU".into(),
            Self::Failed(_) => "see what nvidia-smi says".into(),
        }
    }

    pub(crate) fn missing(cause: impl Into<String>, remedy: impl Into<Message>) -> Self {
        Self::Missing { cause: cause.into(), remedy: remedy.into() }
    }
}

impl From<Error> for pellicle_runtime::Error {
    fn from(error: Error) -> Self {
        Self::backend(message!(error.cause(), ": ", error.remedy(), ", or use ", [backend = "cpu"]))
    }
}
