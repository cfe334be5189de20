//! Image files as arrays with their metadata.
//!
//! The format of a file follows from its extension. In memory the last two axes are always rows
//! and columns; planes (colour, bands, depth, time) come before them. Every job reads through
//! a [`Source`] and writes through a [`Sink`]; [`read()`] and [`write()`] do that for a whole file.
//!
//! ```
//! use pellicle_raster::{Dtype, Raster, read, write};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("ramp.npy");
//! write(&path, &Raster::new(ndarray::array![[0_u16, 1, 2], [3, 4, 5]]))?;
//! let ramp = read(&path)?;
//! assert_eq!(ramp.samples.shape(), [2, 3]);
//! assert_eq!(ramp.samples.dtype(), Dtype::U16);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod atomic;
mod convert;
mod dtype;
mod error;
mod file;
mod fitted;
mod format;
mod formats;
mod layout;
mod member;
mod metadata;
mod percentiles;
mod raster;
mod samples;
mod scratch;
mod sink;
mod source;
mod staged;
mod strided;
pub mod text;
mod tiles;
mod window;

pub use archive::Archive;
pub use atomic::{Replacement, real_path};
pub use dtype::Dtype;
pub use error::Error;
pub use file::{read, read_with, write, write_with};
pub use fitted::FittedSink;
pub use format::{nifti_stem, split_band};
pub use formats::composed::band_files;
pub use formats::container::mintpy::{IfgramStack, StackHeader};
pub use formats::raw::RawOptions;
pub use formats::{Compression, Header, Series, companions, series_in};
pub use layout::plane;
pub use member::Member;
pub use metadata::Metadata;
pub use num_complex;
pub use percentiles::percentiles;
pub use raster::Raster;
pub use samples::Samples;
pub use scratch::Scratch;
pub use sink::{Sink, check_fits, check_output, stage};
pub use source::{Source, Value};
pub use staged::Staged;
pub use window::Window;
