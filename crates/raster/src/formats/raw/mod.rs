//! Samples with no header of their own, as radar software keeps them.
//!
//! Their shape comes from a sidecar (ENVI, ISCE or ROI_PAC), or else from [`RawOptions`].

mod bare;
mod description;
mod envi;
mod extension;
mod isce;
mod map_info;
mod read;
mod roi_pac;
mod sidecar;
mod write;

pub use read::open;
pub use write::{check_output, companions, fit, plan};

/// What a raw file with no sidecar cannot say about itself. Other formats ignore it.
///
/// ```
/// let mut options = pellicle_raster::RawOptions::default();
/// options.width = Some(1420);
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct RawOptions {
    /// The samples in a row.
    pub width: Option<usize>,
    /// The rows that the caller expects, which tell one band of `float32` from two.
    pub rows: Option<usize>,
    /// The most significant byte comes first, as GAMMA has it. This also applies to writing.
    pub big_endian: bool,
}

impl RawOptions {
    /// For a mask, a coherence or a height that goes with an image of so many rows and columns.
    #[must_use]
    pub fn for_layer(&self, (rows, columns): (usize, usize)) -> Self {
        Self { width: Some(columns), rows: Some(rows), ..*self }
    }
}
