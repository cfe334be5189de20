//! The convolution core.

use std::path::Path;

use ndarray::Array2;
use pellicle_dprt::{Backend, Convolution, Mode};
use pellicle_hdl::dprt::conv::{Config, Frame, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::{Vector, package};
use pellicle_hdl::system::{self, System};
use pellicle_runtime::options::{Kind, Options, Spec, option};
use pellicle_runtime::{Isa, Progress, options};

use super::{Generated, Interface, MAX_SMALL_PIXELS, Target, folder, noise};
use crate::Error;

/// A frame that is cut into tiles needs a size of kernel too.
fn with_kernel(spec: Spec) -> Spec {
    if spec.name == "height" { spec.needs("kernel_size") } else { spec }
}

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
        /// For video in tiles: the side of a kernel, from 1 to N.
        pub kernel_size: Option<usize> = None => option().shown_as("K").needs("width"),
        /// The width of a result in bits, from 1 to 64. By default it is wide enough for any.
        pub sum_bits: Option<usize> = None => option().shown_as("B"),
        /// Allows a width of the result that not every result fits. One that does not fit wraps, and the port
        /// overflow reports each image whose kernel makes that possible.
        pub wrap: bool = false => option().needs("sum_bits"),
        /// The directions that are convolved at once, from 1 to N. Each takes N multipliers.
        pub convolvers: usize = 1 => option().shown_as("J"),
        /// The strip height, which is the number of rows that are summed at once, from 1 to N. More rows are faster
        /// and larger. By default it is 16, or N if that is less.
        pub rows: Option<usize> = None => option().shown_as("H"),
        /// The samples in each beat of the streams; 1 suits a camera or a DMA engine. By default it is a whole row,
        /// or 1 for video in tiles or at a pixel rate.
        pub lanes: Option<usize> = None => option().shown_as("L"),
        /// Uses the video convention: tuser marks the first beat of a frame, and tlast the last beat of each row.
        pub video: bool = false => option(),
        /// Video in tiles, the pixel rate, and padding.
        pub interface: Interface = Interface::default() => { group with_kernel },
        /// The FPGA and the clock.
        pub target: Target = Target::default() => { group },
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
        self.validate()?;
        let system = System::new(Config::new(Parameters::from(self))?, self.into())?;
        let name = self.name.as_deref().unwrap_or("conv");
        folder::write(
            &package(&system, name, self.target.into(), &self.vectors()?)?,
            folder.as_ref(),
        )
    }

    /// Noise before any kernel, convolved, and correlated; then the pair that fills the widest sums.
    /// Large video has only the first two.
    fn vectors(&self) -> Result<Vec<Vector>, Error> {
        let (parameters, Interface { width, height, .. }) =
            (Parameters::from(self), self.interface);
        let (size, side) =
            (height.zip(width).unwrap_or((self.n, self.n)), self.kernel_size.unwrap_or(self.n));
        let (Parameters { pixel, weight, .. }, exact) = (parameters, parameters.exact_sum());
        let sum = Format { bits: self.sum_bits.unwrap_or(exact.bits), ..exact };
        let (pixels, weights) = ((pixel, size), (weight, (side, side)));
        let mut draw = noise();
        let mut noise = |(format, size): (Format, (usize, usize))| {
            Array2::from_shape_simple_fn(size, || format.wrap(draw().into()) as i64)
        };
        let extreme = |(format, size): (Format, (usize, usize))| {
            Array2::from_elem(size, if format.signed { format.min() } else { format.max() } as i64)
        };
        let pairs = [
            (Frame::Convolve, noise(weights), noise(pixels)),
            (Frame::Correlate, noise(weights), noise(pixels)),
            (Frame::Convolve, extreme(weights), extreme(pixels)),
        ];
        let vector = |frame: Frame, input: Array2<i64>, output| Vector {
            input: input.into_iter().collect(),
            dest: frame as u8,
            output,
        };
        let is_large = width.is_some() && size.0 * size.1 > MAX_SMALL_PIXELS;
        let mode = if width.is_some() { Mode::Same } else { Mode::Circular };
        let mut vectors = vec![vector(Frame::Image, noise(pixels), vec![0; size.0 * size.1])];
        for (frame, kernel, image) in pairs.into_iter().take(if is_large { 1 } else { 3 }) {
            let correlate = frame == Frame::Correlate;
            let pixels = image.view();
            let job = Convolution::new(&pixels, kernel.view(), mode, correlate)?;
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
        let ConvCore { n, sum_bits, wrap, rows, convolvers, kernel_size, video, .. } = *core;
        let lanes = core.interface.lanes(core.lanes);
        let pixel = Format { bits: core.bits, signed: core.signed };
        let weight = Format { bits: core.kernel_bits, signed: core.kernel_signed };
        Parameters { n, pixel, weight, kernel_size, sum_bits, wrap, rows, convolvers, lanes, video }
    }
}

impl From<&ConvCore> for system::Interface {
    fn from(core: &ConvCore) -> Self {
        core.interface.on(core.target)
    }
}
