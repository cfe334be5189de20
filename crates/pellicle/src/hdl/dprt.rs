//! The DPRT's two cores.

use std::path::Path;

use ndarray::Array2;
use pellicle_hdl::dprt::{Config, Direction, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::{Vector, package};
use pellicle_runtime::options::{Options, option};
use pellicle_runtime::{Isa, Progress, options};

use super::{Generated, folder, noise};
use crate::Error;

options! {
    /// A DPRT core, forward or inverse.
    #[derive(Clone, Debug)]
    pub struct DprtCore {
        direction: Direction = Direction::Forward => { skip },
        /// The side of an image, which is a prime from 3 to 1031.
        pub n: usize = 31 => option(),
        /// The width of a pixel in bits, from 1 to 32.
        pub bits: usize = 8 => option().shown_as("B"),
        /// Pixels are two's complement.
        pub signed: bool = false => option(),
        /// The strip height, which is the number of rows that are summed at once, from 1 to N. More rows are faster
        /// and larger. By default it is 16, or N if that is less.
        pub rows: Option<usize> = None => option().shown_as("H"),
        /// The samples in each beat of the streams; 1 suits a camera or a DMA engine. By default it is a whole row.
        pub lanes: Option<usize> = None => option().shown_as("L"),
        /// Uses the video convention: tuser marks the first beat of a frame, and tlast the last beat of each row.
        pub video: bool = false => option(),
        /// The name of the top module, which is also the prefix of all others. By default it is the kind of core.
        pub name: Option<String> = None => option(),
    }
}

impl DprtCore {
    /// Describes a core that transforms images of `n` x `n` pixels.
    pub fn forward(n: usize) -> Self {
        Self { n, ..Self::defaults() }
    }

    /// Describes a core that recovers images of `n` x `n` pixels from their transforms.
    pub fn inverse(n: usize) -> Self {
        Self { direction: Direction::Inverse, ..Self::forward(n) }
    }

    /// Writes the core into `folder`, which is created if necessary. Modules left there by an earlier core of the same
    /// name are removed.
    ///
    /// # Errors
    /// The parameters are invalid, the folder cannot be written, or it holds a `core.json` that does not describe a
    /// core.
    pub fn generate(&self, folder: impl AsRef<Path>) -> Result<Generated, Error> {
        let parameters = Parameters::from(self);
        let config = Config::new(parameters)?;
        let name = self.name.as_deref().unwrap_or(self.direction.name());
        folder::write(&package(&config, name, &self.vectors(parameters.pixel)?)?, folder.as_ref())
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

impl From<&DprtCore> for Parameters {
    fn from(core: &DprtCore) -> Self {
        let DprtCore { direction, n, bits, signed, rows, lanes, video, .. } = *core;
        Parameters { direction, n, pixel: Format { bits, signed }, rows, lanes, video }
    }
}
