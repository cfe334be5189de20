//! Cores for FPGAs, as Verilog with a testbench.
//!
//! ```
//! let mut core = pellicle::hdl::DprtCore::forward(7);
//! core.rows = Some(2);
//! # let folder = tempfile::tempdir().unwrap();
//! let made = core.generate(folder.path())?;
//! assert!(folder.path().join(&made.files[0]).ends_with("dprt.v"));
//! # Ok::<(), pellicle::Error>(())
//! ```

mod folder;

use std::path::Path;

use ndarray::Array2;
use pellicle_hdl::dprt::{Config, Direction, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::Vector;
use pellicle_runtime::{Isa, Progress};

use crate::Error;

/// A FastScaleDPRT core, forward or inverse.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DprtCore {
    direction: Direction,
    /// The image's side: a prime from 3 to 1031.
    pub n: usize,
    /// The width of a pixel, 1 to 32; 8 by default.
    pub bits: usize,
    /// Whether pixels are two's complement.
    pub signed: bool,
    /// The strip height, 1 to N; by default 16, or N if that is less.
    pub rows: Option<usize>,
    /// Samples a beat; by default a whole row.
    pub lanes: Option<usize>,
    /// `tuser` marks a frame's first beat, and `tlast` every row's last.
    pub video: bool,
    /// The top module, and the prefix of all others; by default `dprt` or `idprt`.
    pub name: Option<String>,
}

/// What was written; `core.json` says this and more.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// The top module.
    pub top: String,
    /// The design's files, from the folder, the top first.
    pub files: Vec<String>,
    /// Clocks from a frame's first beat in to its last beat out, with no stalls.
    pub cycles_per_frame: u64,
    /// Clocks between frames sent back to back.
    pub frame_interval: u64,
    /// Another core in the folder: its files are still there, but its `core.json` was replaced.
    pub displaced: Option<String>,
}

impl DprtCore {
    /// Images of `n` x `n` in, transforms out.
    pub fn forward(n: usize) -> Self {
        Self {
            direction: Direction::Forward,
            n,
            bits: 8,
            signed: false,
            rows: None,
            lanes: None,
            video: false,
            name: None,
        }
    }

    /// Transforms in, images of `n` x `n` out.
    pub fn inverse(n: usize) -> Self {
        Self { direction: Direction::Inverse, ..Self::forward(n) }
    }

    /// Writes the core into `folder`, which is made if need be. Modules left there by an earlier
    /// core of the same name are removed.
    ///
    /// # Errors
    /// The parameters cannot work, the folder cannot be written, or it has a `core.json` that is
    /// not a core's.
    pub fn generate(&self, folder: impl AsRef<Path>) -> Result<Generated, Error> {
        let Self { direction, n, bits, signed, rows, lanes, video, .. } = *self;
        let pixel = Format { bits, signed };
        let config = Config::new(Parameters { direction, n, pixel, rows, lanes, video })?;
        let name = self.name.as_deref().unwrap_or(direction.name());
        folder::deliver(&config, name, &self.vectors(pixel)?, folder.as_ref())
    }

    /// Noise, then the two images that fill the widest sums.
    fn vectors(&self, pixel: Format) -> Result<Vec<Vector>, Error> {
        let (size, min, max) = ((self.n, self.n), pixel.min() as i64, pixel.max() as i64);
        // Our own generator, since the same command must give the same bytes in every build.
        let mut state = 1u64;
        let noise = Array2::from_shape_simple_fn(size, || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            pixel.wrap((state >> 32).into()) as i64
        });
        let vector = |image: Array2<i64>| {
            let cpu = pellicle_dprt::Backend::Cpu(Isa::best());
            let transform = pellicle_dprt::forward(image.view(), cpu, Progress::none())?;
            let (image, transform) = (image.into_iter().collect(), transform.into_iter().collect());
            Ok(match self.direction {
                Direction::Forward => Vector { input: image, output: transform },
                Direction::Inverse => Vector { input: transform, output: image },
            })
        };
        [noise, Array2::from_elem(size, max), Array2::from_elem(size, min)]
            .into_iter()
            .map(vector)
            .collect()
    }
}
