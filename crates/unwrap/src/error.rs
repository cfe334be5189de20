use pellicle_runtime::Cancelled;

/// Why an image was not unwrapped.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The settings do not suit the backend.
    #[error("{0}")]
    Input(String),
    /// The datapath failed.
    #[error("{0}")]
    Backend(String),
    /// The GPU is too small, or has failed.
    #[error(transparent)]
    Gpu(#[from] pellicle_gpu::Error),
    /// The progress callback asked to stop.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}
