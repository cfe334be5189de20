//! The parameters of a core, and their limits.

use pellicle_fixed::realtime::Demodulation;
use pellicle_runtime::{Message, message, within};
use serde::{Deserialize, Serialize};

use super::axi::{ADDRESS, BURST_BYTES};
use super::raster::Raster;
use super::words::{OUTPUT, QUALITY, Words};
use super::{Core, Region};
use crate::Error;
use crate::inventory::Inventory;
use crate::kernel::Format;
use crate::stream::Layout;

/// The family of these cores in the area model.
pub const FAMILY: &str = "unwrap";
/// The longest side of a frame.
pub const MAX_SIDE: usize = 8192;
/// The block RAMs of the largest supported part, an XC7A200T, in halves of 18 Kb.
const MAX_BLOCKS: usize = 730;
/// No frame of more pixels than this fits them.
const MAX_PIXELS: usize = 1 << 22;

/// What an input pixel holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    /// A phase.
    Phase,
    /// The signed real and imaginary parts.
    Iq,
    /// Four intensities: A + B cos(phase + k pi / 2), for k from 0 to 3.
    FourStep,
}

impl Input {
    /// As the options spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Phase => "phase",
            Self::Iq => "iq",
            Self::FourStep => "four-step",
        }
    }

    /// The samples in a pixel.
    pub fn samples(self) -> usize {
        match self {
            Self::Phase => 1,
            Self::Iq => 2,
            Self::FourStep => 4,
        }
    }
}

/// Where a frame waits between the two passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "frame_store", rename_all = "lowercase")]
pub enum FrameStore {
    /// In block RAM.
    Internal,
    /// In external memory.
    Axi {
        /// The width of the data bus. By default a beat holds two pixels.
        axi_bits: Option<usize>,
        /// The address of the first byte that the core uses.
        #[serde(default)]
        axi_base: usize,
    },
}

impl FrameStore {
    /// External memory from address 0.
    pub const AXI: Self = Self::Axi { axi_bits: None, axi_base: 0 };

    /// As the options spell it.
    pub fn name(self) -> &'static str {
        if self == Self::Internal { "internal" } else { "axi" }
    }
}

/// What the user asks for, under the keys of `core.json`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameters {
    /// The columns of a frame.
    pub width: usize,
    /// Its rows.
    pub height: usize,
    /// The width of each sample, and of the phase.
    pub bits: usize,
    /// A pixel has a byte of quality above its samples.
    pub quality: bool,
    /// What the samples are.
    pub input: Input,
    /// Where the frame is kept.
    #[serde(flatten)]
    pub frame_store: FrameStore,
    /// Video framing, and an offset that follows from frame to frame.
    pub video: bool,
    /// `tdata` is padded to a power of two.
    #[serde(default)]
    pub pad_tdata: bool,
}

impl Parameters {
    /// For phases of 8 bits, with the frame in block RAM.
    pub const fn new(width: usize, height: usize) -> Self {
        let (input, frame_store) = (Input::Phase, FrameStore::Internal);
        Self {
            width,
            height,
            bits: 8,
            quality: false,
            input,
            frame_store,
            video: false,
            pad_tdata: false,
        }
    }

    /// Names the largest frame of these proportions whose core `fits`, and can be generated.
    pub fn largest(self, fits: &dyn Fn(&Inventory) -> bool) -> String {
        let longer = self.width.max(self.height);
        let scaled = |side: usize| {
            let [width, height] = [self.width, self.height].map(|it| (it * side / longer).max(1));
            Self { width, height, ..self }
        };
        // The estimate does not rise strictly, so every size of frame must bisect the same range.
        let sides: Vec<usize> = (1..MAX_SIDE).collect();
        match sides.partition_point(|&side| side < longer && scaled(side).fits(fits)) {
            0 => "no frame is small enough".into(),
            side => {
                let Self { width, height, .. } = scaled(side);
                format!("the largest frame of these proportions that fits is {width} x {height}")
            }
        }
    }

    /// That, and external memory if it helps.
    pub fn remedy(self, fits: &dyn Fn(&Inventory) -> bool) -> Message {
        let external = Self { frame_store: FrameStore::AXI, ..self };
        if self.frame_store == FrameStore::Internal && external.fits(fits) {
            return message!(
                self.largest(fits),
                "; with ",
                [frame_store = "axi"],
                " this one fits"
            );
        }
        self.largest(fits).into()
    }

    fn fits(self, fits: &dyn Fn(&Inventory) -> bool) -> bool {
        self.width * self.height <= MAX_PIXELS && {
            let inventory = Config(self).inventory();
            inventory.min_blocks() <= MAX_BLOCKS && fits(&inventory)
        }
    }

    /// Checks all but whether a part can hold the core.
    pub fn check_ranges(self) -> Result<(), Error> {
        within("width", self.width, 1..=MAX_SIDE)?;
        within("height", self.height, 1..=MAX_SIDE)?;
        within("bits", self.bits, 4..=16)?;
        Config(self).check_memory()
    }
}

/// Parameters that make a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Config(Parameters);

impl std::ops::Deref for Config {
    type Target = Parameters;

    fn deref(&self) -> &Parameters {
        &self.0
    }
}

impl Config {
    /// Checks the parameters.
    pub fn new(parameters: Parameters) -> Result<Self, Error> {
        let Parameters { width, height, .. } = parameters;
        parameters.check_ranges()?;
        if !parameters.fits(&|_| true) {
            return Err(Error::input(message!(
                "a frame of {width} x {height} needs more block RAM than any supported FPGA has: ",
                parameters.remedy(&|_| true)
            )));
        }
        Ok(Self(parameters))
    }

    fn check_memory(&self) -> Result<(), Error> {
        let Some(region @ Region { data_bits, base, .. }) = self.region() else { return Ok(()) };
        if ![16, 32, 64].contains(&data_bits) || data_bits < region.pixel_bits {
            let widths = if region.pixel_bits > 16 {
                "32 or 64, since a pixel of over 8 bits is stored in 32"
            } else {
                "16, 32 or 64"
            };
            let why = message!([axi_bits = data_bits], " is out of range: use {widths}");
            return Err(Error::input(why));
        }
        let highest = (1usize << ADDRESS.bits).saturating_sub(region.bytes());
        if !base.is_multiple_of(BURST_BYTES) || base > highest {
            return Err(Error::input(message!(
                [axi_base = format!("{base:#x}")],
                " is out of range: use a multiple of {BURST_BYTES}, up to {highest:#x}"
            )));
        }
        Ok(())
    }

    pub(super) fn raster(&self) -> Raster {
        Raster::new(self.width, self.height)
    }

    pub(super) fn words(&self) -> Words {
        Words::new(self.bits, self.quality || self.input != Input::Phase, self.raster().anchors())
    }

    pub(super) fn demodulation(&self) -> Option<Demodulation> {
        let sample_bits = self.bits + usize::from(self.input == Input::FourStep);
        (self.input != Input::Phase).then_some(Demodulation { sample_bits, phase_bits: self.bits })
    }

    /// What it uses of an external memory.
    pub fn region(&self) -> Option<Region> {
        let FrameStore::Axi { axi_bits, axi_base } = self.frame_store else { return None };
        Some(Region::new(axi_bits, axi_base, self.words().guided(), self.raster().slots()))
    }

    /// The frames on `s_axis`. A sample of this layout is a whole pixel.
    pub fn input(&self) -> Layout {
        let samples = self.input.samples() * self.bits.next_multiple_of(8);
        let bits = match (self.quality, self.input) {
            (true, _) => samples + QUALITY.bits,
            (false, Input::Phase) => self.bits,
            (false, _) => samples,
        };
        Layout { sample: Format::unsigned(bits), ..self.output() }
    }

    /// The frames on `m_axis`.
    pub fn output(&self) -> Layout {
        let Parameters { width, height, video, pad_tdata, .. } = self.0;
        Layout {
            rows: height,
            columns: width,
            lanes: 1,
            sample: OUTPUT,
            video,
            kinds: 1,
            is_padded: pad_tdata,
        }
    }

    /// The phase and the quality that the core finds in an input pixel.
    pub fn phase_and_quality(&self, pixel: i128) -> (u32, u8) {
        let sample = Format { bits: self.bits, signed: self.input == Input::Iq };
        let byte_at = |index: usize| pixel >> (index * sample.padded().bits);
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| sample.wrap(byte_at(index)) as i32);
        let (phase, strength) = match self.demodulation() {
            None => (a.cast_unsigned(), u8::MAX),
            Some(demodulation) if self.input == Input::Iq => demodulation.apply(a, b),
            Some(demodulation) => demodulation.apply(a - c, d - b),
        };
        let given = if self.quality { byte_at(self.input.samples()) as u8 } else { u8::MAX };
        (phase, strength.min(given))
    }

    /// Its resources.
    pub fn inventory(&self) -> Inventory {
        Inventory::of(FAMILY, &self.build())
    }

    /// Its kernels.
    pub fn build(&self) -> Core {
        Core::new(self)
    }
}
