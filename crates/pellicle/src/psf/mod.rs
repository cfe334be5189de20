//! The point spread function of a wide-field or a confocal microscope, from its optics.
//!
//! ```
//! use pellicle::psf::{PsfOptions, psf};
//!
//! let mut options = PsfOptions::new(1.4, 520.0, 1.515, [200.0, 65.0, 65.0]);
//! options.size = Some([11, 21, 21]);
//! let made = psf(&options, &pellicle::Execution::default())?;
//! assert_eq!(made.raster.samples.shape(), [11, 21, 21]);
//! # Ok::<(), pellicle::Error>(())
//! ```

mod options;
mod run;

pub(crate) use options::{MAX_DEPTH, MAX_PINHOLE};
pub use options::{Model, PsfOptions};
pub use run::psf;
