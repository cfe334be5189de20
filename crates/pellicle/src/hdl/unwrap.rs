//! The core that unwraps whole frames.

use std::path::Path;

use ndarray::Array2;
use pellicle_hdl::unwrap::{self, Config, Frame, Input, Parameters, package};
use pellicle_runtime::options::{Options, option};
use pellicle_runtime::{Progress, choice, options};
use pellicle_unwrap::CoreModel;

use super::{Generated, MAX_SMALL_PIXELS, Target, folder, noise};
use crate::Error;

choice! {
    /// What an input pixel of an [`UnwrapCore`] holds.
    PixelInput {
        /// A wrapped phase.
        Phase = "phase",
        /// The signed real and imaginary parts of a complex sample.
        Iq = "iq",
        /// Four intensities, with the reference a quarter of a cycle further in each.
        FourStep = "four-step",
    }
}

choice! {
    /// Where an [`UnwrapCore`] keeps a frame between its two passes.
    FrameStore {
        /// In block RAM.
        Internal = "internal",
        /// In external memory, through an AXI4 master.
        Axi = "axi",
    }
}

options! {
    /// The whole of [real-time unwrapping](crate::unwrap::Method::Realtime), for frames of one size.
    ///
    /// ```
    /// let mut core = pellicle::hdl::UnwrapCore::new(64, 48);
    /// core.quality = true;
    /// # let folder = tempfile::tempdir().unwrap();
    /// let made = core.generate(folder.path())?;
    /// assert!(made.cycles_per_frame <= 2 * made.frame_interval);
    /// # Ok::<(), pellicle::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    pub struct UnwrapCore {
        /// The columns of a frame.
        pub width: usize = 256 => option().shown_as("W"),
        /// The rows of a frame.
        pub height: usize = 256 => option().shown_as("H"),
        /// The width in bits of each input sample and of the phase, from 4 to 16. 2^bits is one cycle.
        pub bits: usize = 8 => option().shown_as("B"),
        /// Each input pixel has a byte of quality above its samples, in which 0 means masked.
        pub quality: bool = false => option(),
        /// What an input pixel holds: a phase, I and Q, or four phase-shifted intensities.
        pub input: PixelInput = PixelInput::Phase => option(),
        /// Where a frame waits between the two passes: in block RAM, or in external memory behind an AXI4 master.
        pub frame_store: FrameStore = FrameStore::Internal => option(),
        /// The width of the AXI4 master's data: 16, 32 or 64. By default a beat holds two pixels.
        pub axi_bits: Option<usize> = None => option().shown_as("B").only_if("frame_store", &["axi"]),
        /// The address from which the core uses the external memory, which is a multiple of 256.
        pub axi_base: usize = 0 => option().shown_as("ADDRESS").only_if("frame_store", &["axi"]),
        /// Uses the video convention: tuser marks the first beat of a frame, and tlast the last beat of each row.
        /// Each frame is also put on the cycles that are nearest to the frame before it.
        pub video: bool = false => option(),
        /// Pads tdata to a power of two, as AMD's DMA requires.
        pub pad_tdata: bool = false => option(),
        /// The FPGA and the clock.
        pub target: Target = Target::default() => { group },
        /// The name of the top module, which is also the prefix of all others. By default it is the kind of core.
        pub name: Option<String> = None => option(),
    }
}

impl UnwrapCore {
    /// Describes a core for phases of 8 bits, with the frame in block RAM.
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, ..Self::defaults() }
    }

    /// Writes the core into `folder`, as [`DprtCore::generate`](super::DprtCore::generate) does,
    /// with a LiteX wrapper.
    ///
    /// # Errors
    /// The parameters are invalid, no supported FPGA has the block RAM for them, the folder cannot be written, or it
    /// holds a `core.json` that does not describe a core.
    pub fn generate(&self, folder: impl AsRef<Path>) -> Result<Generated, Error> {
        let config = Config::new(Parameters::from(self))?;
        let name = self.name.as_deref().unwrap_or("unwrap");
        folder::write(
            &package(&config, name, self.target.into(), &test_frames(&config)?)?,
            folder.as_ref(),
        )
    }
}

/// A bowl that drifts from frame to frame, under noise that grows towards the right. The last of four
/// frames is random bits.
fn test_frames(config: &Config) -> Result<Vec<Frame>, Error> {
    let Parameters { width, height, bits, video, .. } = **config;
    let (mut model, mut draw) = (CoreModel::new(bits, video), noise());
    let count = if width * height > MAX_SMALL_PIXELS { 2 } else { 4 };
    let frame = |index: usize| {
        let pixels = Array2::from_shape_fn((height, width), |(row, column)| {
            let random = [(); 3].iter().fold(0, |bits, ()| bits << 32 | i128::from(draw()));
            if index == 3 {
                return config.input().sample.wrap(random);
            }
            let bowl = 8192 * (row * row / height + column * column / width) + 25_000 * index;
            let noise = usize::from(random as u16) * column / (width + width / 2);
            let quality = if (random >> 16) % 16 == 0 { 0 } else { (random >> 24) as u8 };
            pixel(config, (bowl + noise) as i16, quality)
        });
        let output =
            model.frame(&pixels.mapv(|it| config.phase_and_quality(it)), Progress::none())?;
        Ok(Frame { input: pixels.into_iter().collect(), output: output.into_iter().collect() })
    };
    (0..count).map(frame).collect()
}

/// An input pixel for a phase in which 2^16 is one cycle.
fn pixel(config: &Config, phase: i16, quality: u8) -> i128 {
    use pellicle_fixed::realtime::{cos, sin};
    // These sines are integers, so every build gives the same bytes.
    let [re, im] = [cos, sin].map(|part| i128::from(part(phase)) * 500);
    let samples = match config.input {
        Input::Phase => vec![phase.into()],
        Input::Iq => vec![re, im],
        Input::FourStep => [re, -im, -re, im].map(|part| part + (1 << 15)).into(),
    };
    let (bits, above) = (config.bits, if config.quality { quality.into() } else { 0 });
    let append = |word: i128, sample: &i128| {
        word << bits.next_multiple_of(8) | (sample & 0xffff) >> (16 - bits)
    };
    samples.iter().rev().fold(above, append)
}

impl From<&UnwrapCore> for Parameters {
    fn from(core: &UnwrapCore) -> Self {
        let UnwrapCore {
            width, height, bits, quality, axi_bits, axi_base, video, pad_tdata, ..
        } = *core;
        let input = match core.input {
            PixelInput::Phase => Input::Phase,
            PixelInput::Iq => Input::Iq,
            PixelInput::FourStep => Input::FourStep,
        };
        let frame_store = match core.frame_store {
            FrameStore::Internal => unwrap::FrameStore::Internal,
            FrameStore::Axi => unwrap::FrameStore::Axi { axi_bits, axi_base },
        };
        Parameters { width, height, bits, quality, input, frame_store, video, pad_tdata }
    }
}
