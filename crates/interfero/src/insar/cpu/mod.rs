//! The optimised CPU versions of the steps in `reference.rs`, in `f32`.

mod filter;
mod product;
mod resample;

pub use filter::goldstein;
pub use product::multilooked_row;
pub use resample::Table;

/// Adding this to a value below 2^51 rounds it to an integer.
const ROUNDER: f64 = (3u64 << 51) as f64;
