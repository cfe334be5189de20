//! The words that travel through the core, in the widths of `pellicle_fixed`.
//!
//! Between the input framer and the output framer, every clock carries either a bubble or a slot. A
//! slot is a beat of pixels and its sideband bits. A row is its beats followed by at least one slot
//! of padding. Everything outside a frame is all zeros, which is a masked pixel, so no stage needs
//! a special case for borders.

pub use pellicle_fixed::*;

use crate::kernel::{Format, Shape};

pub const WIDTHS: Widths = Widths::CORE;

pub const fn signed(bits: u32) -> Format {
    Format::signed(bits as usize)
}

pub const fn unsigned(bits: u32) -> Format {
    Format::unsigned(bits as usize)
}

const fn field(at: u32, bits: u32) -> i128 {
    ((1 << bits) - 1) << at
}

/// A pixel on the streams.
pub const SAMPLE: Format = unsigned(Pixel::WORDS as u32 * i32::BITS);
/// A pixel in the core has one bit more, [`IN_FRAME`].
pub const PIXEL: Format = Format::unsigned(SAMPLE.bits + 1);

pub const VALID: i128 = 1 << Pixel::VALID_AT;
pub const SATURATED_AT: u32 = Pixel::SATURATED_AT;
pub const ESTIMATE_AT: u32 = Pixel::ESTIMATE_AT;
pub const SOURCE_AT: u32 = i32::BITS;
pub const CARRY_AT: u32 = SOURCE_AT + Pixel::CARRY_AT;
pub const CARRY_BITS: u32 = WIDTHS.carry;
pub const WEIGHTS_AT: [u32; 2] = [2 * i32::BITS, 2 * i32::BITS + u16::BITS];
pub const IN_FRAME: i128 = 1 << SAMPLE.bits;

pub const CLEAR_ESTIMATE: i128 = !field(ESTIMATE_AT, ESTIMATE_BITS);
pub const CLEAR_SOURCE: i128 = !field(SOURCE_AT, SOURCE_BITS);
pub const CLEAR_CARRY: i128 = !field(CARRY_AT, CARRY_BITS);
pub const CLEAR_WEIGHTS: i128 = !field(WEIGHTS_AT[0], 2 * u16::BITS);

pub const PHASE: Format = signed(WIDTHS.phase);
pub const ESTIMATE: Format = signed(ESTIMATE_BITS);
pub const CARRY: Format = unsigned(CARRY_BITS);
pub const SOURCE: Format = signed(SOURCE_BITS);
pub const WEIGHT: Format = unsigned(WIDTHS.weight);
pub const MISFIT: Format = signed(MISFIT_BITS);
pub const GAIN: Format = unsigned(GAIN_BITS);
pub const DIVISOR: Format = unsigned(DIVISOR_BITS);
pub const MANTISSA: Format = unsigned(RECIPROCAL_BITS);
pub const EXPONENT: Format = unsigned(DIVISOR_BITS.next_power_of_two().ilog2());

/// A beat of `lanes` pixels.
pub fn beat(lanes: usize) -> Shape {
    Shape::row(PIXEL, lanes)
}

/// A slot's sideband bits; 0 for a bubble.
pub const SIDEBAND: Format = unsigned(5);
/// The slot is one of its row's beats.
pub const BEAT: i128 = 1;
/// The slot is past the row's end.
pub const PADDING: i128 = 2;
/// The slot is the last beat of its row.
pub const ROW_END: i128 = 4;
/// The pixel in the first lane is black.
pub const BLACK: i128 = 8;
/// The row is the first since the core was empty, so the line buffers hold nothing of use.
pub const FRESH: i128 = 16;

/// A stage's register: the action, then these two bits.
pub const STEP: Format = unsigned(4);
pub const ACTION: i128 = 3;
pub const REVERSED: i128 = 4;
pub const FROZEN: i128 = 8;
