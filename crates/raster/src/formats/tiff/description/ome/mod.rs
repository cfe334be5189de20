//! OME-XML. It may list several images, and an image's planes may lie in several files.

mod read;
mod write;

pub use read::read;
pub use write::{pixel_type, write};
