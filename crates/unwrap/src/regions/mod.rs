//! Connected regions of an image, and the integration of whole cycles over them.

mod integrate;
mod islands;
mod runs;
mod series;
mod union_find;

pub use integrate::{centre, integrate};
pub use runs::{Connectivity, Run, Runs, first_from};
pub use series::Series;
pub use union_find::UnionFind;
