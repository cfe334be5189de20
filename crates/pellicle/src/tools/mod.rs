//! What the `pellicle` command needs beyond the jobs. Not part of the stable interface.

mod amplitude;
pub mod bench;
pub mod doctor;
pub mod explore;
pub mod fringes;
pub mod microscope;
pub mod preview;
mod projection;
pub mod satellite;
pub mod synth;
pub mod verify;
pub mod view;

pub use amplitude::with_amplitude;
pub use pellicle_raster::{
    Source, Staged, check_fits, check_output, companions, real_path, split_band, stage,
};
pub use projection::projection;

pub use crate::spectral::preview::preview as spectral_preview;
pub use crate::spectral::staged::stage as stage_spectral;
