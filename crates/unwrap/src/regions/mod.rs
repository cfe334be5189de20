//! Connected regions of an image, and the integration of whole cycles over them.

mod forest;
mod integrate;
mod islands;
mod runs;
mod series;

pub use forest::Forest;
pub use integrate::{centre, integrate};
pub use runs::{Run, Runs, Touch, first_from};
pub use series::Series;
