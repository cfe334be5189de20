//! The formats of the words that pass between the modules.

pub use pellicle_fixed::realtime::BLOCK;
use pellicle_fixed::realtime::{
    CORDIC_ANGLES, CORRECTION_BITS, FIRST_MASKED, FIRST_WEAK, LEVELS, PROBE_BITS, drift_limit,
};

use crate::cells::Cordic;
use crate::kernel::Format;

/// 0 means masked.
pub const QUALITY: Format = Format::unsigned(8);
/// The top bits of a phase, which address a sine.
pub const ANGLE: Format = Format::unsigned(8);
pub const SINE: Format = Format::signed(8);
/// What one pixel adds to a statistic.
pub const TERM: Format = Format::signed(12);
/// A statistic over a window of blocks.
pub const TOTAL: Format = Format::signed(16);
/// An angle with one more bit, so that it can be doubled.
pub const SLOPE: Format = Format::unsigned(ANGLE.bits + 1);
pub const STRENGTH: Format = Format::unsigned(13);
/// The real or the imaginary part of a weighted phasor.
pub const PHASOR: Format = Format::signed(15);
/// The index of a pixel's penalty.
pub const CLASS: Format = Format::unsigned(3);
pub const FIRST_WEAK_CLASS: i128 = FIRST_WEAK as i128;
pub const FIRST_MASKED_CLASS: i128 = FIRST_MASKED as i128;
/// A pixel's place in its block, along one axis.
pub const PLACE: Format = Format::unsigned(2);
/// The cycles across one edge, and across the four of a span.
pub const STEP: Format = Format::signed(2);
pub const TOTAL_STEP: Format = Format::signed(3);
/// The cost of an edge.
pub const COST: Format = Format::unsigned(10);
/// The cost of a span.
pub const LEVEL: Format = Format::unsigned(LEVELS.ilog2() as usize);
pub const MAX_LEVEL: i128 = LEVELS as i128 - 1;
/// A span has its level in the low bits, and its step above that.
pub const SPAN: Format = Format::unsigned(LEVEL.bits + TOTAL_STEP.bits);
pub const SPAN_STEP_AT: i128 = LEVEL.bits as i128;
/// No span has these bits for its step. They stand for one that would come from outside the frame.
pub const NO_SPAN: i128 = 0b100;
pub const PROBE_PHASE: Format = Format::signed(PROBE_BITS);
pub const OUTPUT: Format = Format::unsigned(32);

/// The formats that depend on a core's parameters.
#[derive(Clone, Copy, Debug)]
pub struct Words {
    /// The width of the input's phase.
    pub bits: usize,
    pub has_quality: bool,
    /// The cycles of an anchor, or of a guide phase.
    pub cycles: Format,
    /// The cycles of the first anchor. No path leads so far down from it, so cycles have no sign.
    pub first_cycles: usize,
}

impl Words {
    pub fn new(bits: usize, has_quality: bool, anchors: usize) -> Self {
        // A span has a step of at most 2, and so has each of the two fills.
        let first_cycles = 2 * anchors + 4;
        Self {
            bits,
            has_quality,
            cycles: Format::holding(0, 2 * first_cycles as i128),
            first_cycles,
        }
    }

    pub fn phase(self) -> Format {
        Format::signed(self.bits.max(ANGLE.bits))
    }

    /// Without a quality in the input, one bit tells pixels from padding. Its sign extends to 255.
    pub fn stored_quality(self) -> Format {
        Format::signed(if self.has_quality { QUALITY.bits } else { 1 })
    }

    /// The input's phase, and above it the quality if there is one.
    pub fn input(self) -> Format {
        Format::unsigned(self.bits + usize::from(self.has_quality) * QUALITY.bits)
    }

    /// A phase, and above it the stored quality.
    pub fn pixel(self) -> Format {
        Format::unsigned(self.phase().bits + self.stored_quality().bits)
    }

    /// From the low bits up: the guide phase, the class, and the residual, which takes the guide
    /// phase back to the pixel's own.
    pub fn guided(self) -> Format {
        Format::unsigned(self.residual_at() + CORRECTION_BITS)
    }

    pub fn residual_at(self) -> usize {
        self.phase().bits + CLASS.bits
    }

    /// What is taken from the cycles of a frame. In video it can drift from their mean.
    pub fn offset(self) -> Format {
        let drift = i128::from(drift_limit(self.bits));
        Format::holding(-drift, self.cycles.max() + drift)
    }
}

/// The CORDIC that turns sums of phasors into a phase and a magnitude.
pub fn polar() -> Cordic {
    Cordic::new(TOTAL, Format::unsigned(TOTAL.bits), &CORDIC_ANGLES.map(i32::from))
}
