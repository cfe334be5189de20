//! The steps of `reference.rs`, in `f32`.

mod filter;
mod product;
mod resample;

pub use filter::goldstein;
pub use product::looked_row;
pub use resample::Table;
