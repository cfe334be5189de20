//! Multispectral scenes: what their files say of the bands, which bands a product takes, and how those are read.
//! The arithmetic on pixels is in `pellicle-spectral`.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

pub mod colouring;
mod geometry;
pub mod image;
mod mask;
pub mod metadata;
pub mod mosaic;
mod options;
pub mod packed;
mod parallel;
pub mod plan;
pub mod reader;
pub mod selection;
pub mod sensor;

pub use metadata::Scene;
pub use options::{Angle, ColourMap, Index, Product, SceneOptions, SpectralOptions};
pub use parallel::in_parallel;
