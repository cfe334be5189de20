//! OME-XML. It may list several images, and an image's planes may lie in several files.

mod images;
mod microscope;
mod read;
mod write;

pub use images::{Image, Run, Xml};
pub use read::{has_other_uuid, is_ome, read};
pub use write::{pixel_type, write};
