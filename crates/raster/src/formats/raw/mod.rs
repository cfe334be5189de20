//! Samples with no header of their own, as radar software keeps them.
//!
//! Their shape comes from a sidecar (ENVI, ISCE, GAMMA, ROI_PAC or a VRT) and from [`RawOptions`],
//! and their byte order is checked against the samples. A result gets its input's kind of sidecar.

mod acquisition;
mod bare;
mod description;
mod envi;
mod evidence;
mod extension;
mod fields;
mod folder;
mod gamma;
mod isce;
mod map_info;
mod options;
mod read;
mod resolve;
mod roi_pac;
mod sidecar;
mod snap;
mod stale;
mod vrt;
mod write;

pub use options::RawOptions;
pub use read::open;
pub use stale::companions;
pub use write::{check_output, fit, plan};
