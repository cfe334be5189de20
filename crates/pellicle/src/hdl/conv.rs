//! The convolution core.

use std::path::Path;

use ndarray::Array2;
use pellicle_dprt::{Backend, Convolution, Mode};
use pellicle_hdl::dprt::conv::{Config, Frame, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::{Vector, package};
use pellicle_runtime::options::{Kind, Options, option};
use pellicle_runtime::{Isa, Progress, options};

use super::{Generated, folder, noise};
use crate::Error;

options! {
    /// Exact circular convolution and correlation through the DPRT, with a kernel loaded at run time.
    ///
    /// ```
    /// let mut core = pellicle::hdl::ConvCore::new(7);
    /// (core.kernel_bits, core.convolvers) = (4, 2);
    /// # let folder = tempfile::tempdir().unwrap();
    /// assert_eq!(core.generate(folder.path())?.top, "conv");
    /// # Ok::<(), pellicle::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    pub struct ConvCore {
        /// The side of an image, which is a prime from 3 to 1031.
        pub n: usize = 31 => option(),
        /// The width of a pixel in bits, from 1 to 32.
        pub bits: usize = 8 => option().shown_as("B"),
        /// Pixels are two's complement.
        pub signed: bool = false => option(),
        /// The width of a weight of the kernel in bits, from 1 to 32.
        pub kernel_bits: usize = 8 => option().shown_as("B"),
        /// Whether weights are two's complement, as they are by default.
        pub kernel_signed: bool = true
            => option().kind(Kind::Switch).help("Makes the weights unsigned. By default they are two's complement."),
        /// The width of a result in bits, from 1 to 64. By default it is wide enough for any.
        pub sum_bits: Option<usize> = None => option().shown_as("B"),
        /// Allows a width of the result that not every result fits. One that does not fit wraps.
        pub wrap: bool = false => option().needs("sum_bits"),
        /// The directions that are convolved at once, from 1 to N. Each takes N multipliers.
        pub convolvers: usize = 1 => option().shown_as("J"),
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

impl ConvCore {
    /// Describes a core for images and kernels of `n` x `n` samples.
    pub fn new(n: usize) -> Self {
        Self { n, ..Self::defaults() }
    }

    /// Writes the core into `folder`, as [`DprtCore::generate`](super::DprtCore::generate) does.
    ///
    /// # Errors
    /// The parameters are invalid, the folder cannot be written, or it holds a `core.json` that does not describe a
    /// core.
    pub fn generate(&self, folder: impl AsRef<Path>) -> Result<Generated, Error> {
        let config = Config::new(Parameters::from(self))?;
        let name = self.name.as_deref().unwrap_or("conv");
        folder::write(&package(&config, name, &self.vectors()?)?, folder.as_ref())
    }

    /// Noise before any kernel, convolved, and correlated; then the pair that fills the widest sums.
    fn vectors(&self) -> Result<Vec<Vector>, Error> {
        let (parameters, size) = (Parameters::from(self), (self.n, self.n));
        let (Parameters { pixel, weight, .. }, exact) = (parameters, parameters.exact_sum());
        let sum = Format { bits: self.sum_bits.unwrap_or(exact.bits), ..exact };
        let mut draw = noise();
        let mut noise = |format: Format| {
            Array2::from_shape_simple_fn(size, || format.wrap(draw().into()) as i64)
        };
        let extreme = |format: Format| {
            Array2::from_elem(size, if format.signed { format.min() } else { format.max() } as i64)
        };
        let pairs = [
            (Frame::Convolve, noise(weight), noise(pixel)),
            (Frame::Correlate, noise(weight), noise(pixel)),
            (Frame::Convolve, extreme(weight), extreme(pixel)),
        ];
        let vector = |frame: Frame, input: Array2<i64>, output| Vector {
            input: input.into_iter().collect(),
            dest: frame as u8,
            output,
        };
        let mut vectors = vec![vector(Frame::Image, noise(pixel), vec![0; self.n * self.n])];
        for (frame, kernel, image) in pairs {
            let correlate = frame == Frame::Correlate;
            let job = Convolution::new(image.view(), kernel.view(), Mode::Circular, correlate)?;
            let sums = job.run::<i64>(Backend::Cpu(Isa::best()), Progress::none())?;
            let output = sums.iter().map(|&value| sum.wrap(value.into()) as i64).collect();
            vectors
                .extend([vector(frame, kernel, Vec::new()), vector(Frame::Image, image, output)]);
        }
        Ok(vectors)
    }
}

impl From<&ConvCore> for Parameters {
    fn from(core: &ConvCore) -> Self {
        let ConvCore { n, sum_bits, wrap, rows, convolvers, lanes, video, .. } = *core;
        let pixel = Format { bits: core.bits, signed: core.signed };
        let weight = Format { bits: core.kernel_bits, signed: core.kernel_signed };
        Parameters { n, pixel, weight, sum_bits, wrap, rows, convolvers, lanes, video }
    }
}
