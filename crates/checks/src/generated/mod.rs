//! Generated inputs whose true answer is known. Each is the same on every run.

pub mod examples;
mod fringes;
mod microscope;
mod satellite;

pub use fringes::Fringes;
pub use microscope::Recording;
pub use satellite::scene;
