//! The convolution core.

use std::path::Path;

use ndarray::Array2;
use pellicle_dprt::{Backend, Convolution, Mode};
use pellicle_hdl::dprt::conv::{Config, Frame, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::{Vector, package};
use pellicle_runtime::{Isa, Progress};

use super::{Generated, folder, noise};
use crate::Error;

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
#[non_exhaustive]
pub struct ConvCore {
    /// The side of images and kernels: a prime from 3 to 1031.
    pub n: usize,
    /// The width of a pixel, 1 to 32; 8 by default.
    pub bits: usize,
    /// Whether pixels are two's complement.
    pub signed: bool,
    /// The width of a weight, 1 to 32; 8 by default.
    pub kernel_bits: usize,
    /// Whether weights are two's complement, as they are by default.
    pub kernel_signed: bool,
    /// The width of a result, 1 to 64, past which it wraps; by default one that none can pass.
    pub sum_bits: Option<usize>,
    /// The strip height of both transforms, 1 to N; by default 16, or N if that is less.
    pub rows: Option<usize>,
    /// Directions that are convolved at once, each by N multipliers: 1 to N; 1 by default.
    pub convolvers: usize,
    /// Samples a beat; by default a whole row.
    pub lanes: Option<usize>,
    /// `tuser` marks a frame's first beat, and `tlast` every row's last.
    pub video: bool,
    /// The top module, and the prefix of all others; by default `conv`.
    pub name: Option<String>,
}

impl ConvCore {
    /// For images and kernels of `n` x `n`.
    pub fn new(n: usize) -> Self {
        Self {
            n,
            bits: 8,
            signed: false,
            kernel_bits: 8,
            kernel_signed: true,
            sum_bits: None,
            rows: None,
            convolvers: 1,
            lanes: None,
            video: false,
            name: None,
        }
    }

    /// Writes the core into `folder`, as [`DprtCore::generate`](super::DprtCore::generate) does.
    ///
    /// # Errors
    /// The parameters cannot work, the folder cannot be written, or it has a `core.json` that is
    /// not a core's.
    pub fn generate(&self, folder: impl AsRef<Path>) -> Result<Generated, Error> {
        let config = Config::new(self.parameters())?;
        let name = self.name.as_deref().unwrap_or("conv");
        folder::deliver(&package(&config, name, &self.vectors()?)?, folder.as_ref())
    }

    pub(crate) fn parameters(&self) -> Parameters {
        let Self { n, sum_bits, rows, convolvers, lanes, video, .. } = *self;
        let pixel = Format { bits: self.bits, signed: self.signed };
        let weight = Format { bits: self.kernel_bits, signed: self.kernel_signed };
        Parameters { n, pixel, weight, sum_bits, rows, convolvers, lanes, video }
    }

    /// Noise before any kernel, convolved, and correlated; then the pair that fills the widest sums.
    fn vectors(&self) -> Result<Vec<Vector>, Error> {
        let (parameters, size) = (self.parameters(), (self.n, self.n));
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
