//! What fits a core of the DPRT's family into a system: video in tiles, an input that never stalls,
//! and padded `tdata`.
//!
//! ```text
//! s_axis -> InputBuffer -> Framer -> Tiler -> core -> Stitcher -> m_axis
//! ```
//!
//! Every part but the core is optional. `dprt` has a tiler, `idprt` a stitcher, and `conv` both.

mod design;
mod framer;
mod front;
mod header;
mod input_buffer;
mod rate;
mod stitcher;
mod tiler;
mod tiling;

pub use design::{Interface, System};
pub use tiling::{MAX_SIDE, Tile, Tiling};
