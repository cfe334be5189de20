//! The DPRT's two cores.

use std::path::Path;

use ndarray::Array2;
use pellicle_hdl::dprt::{Config, Direction, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::{Vector, package};
use pellicle_runtime::{Isa, Progress};

use super::{Generated, folder, noise};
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
        let parameters = self.parameters();
        let config = Config::new(parameters)?;
        let name = self.name.as_deref().unwrap_or(self.direction.name());
        folder::deliver(&package(&config, name, &self.vectors(parameters.pixel)?)?, folder.as_ref())
    }

    pub(crate) fn parameters(&self) -> Parameters {
        let Self { direction, n, bits, signed, rows, lanes, video, .. } = *self;
        Parameters { direction, n, pixel: Format { bits, signed }, rows, lanes, video }
    }

    /// Noise, then the two images that fill the widest sums.
    fn vectors(&self, pixel: Format) -> Result<Vec<Vector>, Error> {
        let (size, min, max) = ((self.n, self.n), pixel.min() as i64, pixel.max() as i64);
        let mut draw = noise();
        let noise = Array2::from_shape_simple_fn(size, || pixel.wrap(draw().into()) as i64);
        let vector = |image: Array2<i64>| {
            let cpu = pellicle_dprt::Backend::Cpu(Isa::best());
            let transform = pellicle_dprt::forward(image.view(), cpu, Progress::none())?;
            let (image, transform) = (image.into_iter().collect(), transform.into_iter().collect());
            Ok(match self.direction {
                Direction::Forward => Vector { input: image, dest: 0, output: transform },
                Direction::Inverse => Vector { input: transform, dest: 0, output: image },
            })
        };
        [noise, Array2::from_elem(size, max), Array2::from_elem(size, min)]
            .into_iter()
            .map(vector)
            .collect()
    }
}
