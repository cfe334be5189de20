//! The DPRT's two cores.

use std::path::Path;

use ndarray::{Array2, s};
use pellicle_hdl::dprt::{Config, Direction, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::{Vector, package};
use pellicle_hdl::system::{self, System};
use pellicle_runtime::options::{Options, option};
use pellicle_runtime::{Isa, Progress, options};

use super::{Generated, Interface, MAX_SMALL_PIXELS, Target, folder, noise};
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
        /// The samples in each beat of the streams; 1 suits a camera or a DMA engine. By default it is a whole row,
        /// or 1 for video in tiles or at a pixel rate.
        pub lanes: Option<usize> = None => option().shown_as("L"),
        /// Uses the video convention: tuser marks the first beat of a frame, and tlast the last beat of each row.
        pub video: bool = false => option(),
        /// Video in tiles, the pixel rate, and padding.
        pub interface: Interface = Interface::default() => { group },
        /// The FPGA and the clock.
        pub target: Target = Target::default() => { group },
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
        self.validate()?;
        let parameters = Parameters::from(self);
        let system = System::new(Config::new(parameters)?, self.into())?;
        let name = self.name.as_deref().unwrap_or(self.direction.name());
        let vectors = self.vectors(parameters.pixel)?;
        folder::write(&package(&system, name, self.target.into(), &vectors)?, folder.as_ref())
    }

    /// Noise, then the two images that fill the widest sums. Large video has only the noise.
    fn vectors(&self, pixel: Format) -> Result<Vec<Vector>, Error> {
        let (n, Interface { width, height, .. }) = (self.n, self.interface);
        let (rows, columns) = (height.unwrap_or(n), width.unwrap_or(n));
        let mut draw = noise();
        let vector = |fill: Option<i128>| {
            let mut padded = Array2::zeros([rows, columns].map(|side| side.next_multiple_of(n)));
            let mut image = padded.slice_mut(s![..rows, ..columns]);
            image.map_inplace(|it| *it = fill.unwrap_or_else(|| pixel.wrap(draw().into())) as i64);
            let (image, mut transforms) = (image.iter().copied().collect(), Vec::new());
            for tile in padded.exact_chunks((n, n)) {
                let cpu = pellicle_dprt::Backend::Cpu(Isa::best());
                transforms.extend::<Array2<i64>>(pellicle_dprt::forward(
                    tile.to_owned().view(),
                    cpu,
                    Progress::none(),
                )?);
            }
            Ok(match self.direction {
                Direction::Forward => Vector { input: image, dest: 0, output: transforms },
                Direction::Inverse => Vector { input: transforms, dest: 0, output: image },
            })
        };
        let is_large = width.is_some() && rows * columns > MAX_SMALL_PIXELS;
        let fills = [None, Some(pixel.max()), Some(pixel.min())];
        fills.into_iter().take(if is_large { 1 } else { 3 }).map(vector).collect()
    }
}

impl From<&DprtCore> for Parameters {
    fn from(core: &DprtCore) -> Self {
        let DprtCore { direction, n, bits, signed, rows, video, .. } = *core;
        let lanes = core.interface.lanes(core.lanes);
        Parameters { direction, n, pixel: Format { bits, signed }, rows, lanes, video }
    }
}

impl From<&DprtCore> for system::Interface {
    fn from(core: &DprtCore) -> Self {
        core.interface.on(core.target)
    }
}
