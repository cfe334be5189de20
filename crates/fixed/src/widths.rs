//! Every width, in bits.

/// An estimate, signed. It saturates.
pub const ESTIMATE_BITS: u32 = 30;
/// A misfit, signed: one operand of a multiplier. It saturates.
pub const MISFIT_BITS: u32 = 18;
/// A source, signed. A residual that is put there saturates.
pub const SOURCE_BITS: u32 = 32;
/// A right-hand side or a residual is a weight times a misfit, less this many low bits.
pub const SOURCE_SHIFT: u32 = 3;
/// A gain, unsigned.
pub const GAIN_BITS: u32 = 14;
/// The fractional bits of a gain.
pub const GAIN_FRACTION: u32 = 8;
/// A gain times a misfit or a target, signed. At its limit of 16 the weight is at its floor already.
pub const TERM_BITS: u32 = 16;
/// The fractional bits of such a term.
pub const TERM_FRACTION: u32 = 11;
/// A divisor, unsigned: the sum of four weights, or the denominator of (10).
pub const DIVISOR_BITS: u32 = 18;
/// The fractional bits of the denominator of (10).
pub const DIVISOR_FRACTION: u32 = 8;
/// An entry of the reciprocal table: an unsigned fraction.
pub const RECIPROCAL_BITS: u32 = 12;

/// The widths that decide how well fixed point agrees with floating point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Widths {
    /// The bits of a phase, and the fractional bits of an estimate or a misfit; at most 16.
    pub phase: u32,
    /// The bits of a weight, which is an unsigned fraction; 10 to 16.
    pub weight: u32,
    /// The bits of an index into the reciprocal table; at most 8.
    pub table: u32,
    /// The extra fractional bits of an estimate that a sweep on a phase keeps for the next sweep;
    /// at most 8. Without them, the small changes that add up over thousands of sweeps would all
    /// round to 0.
    pub carry: u32,
}

impl Widths {
    /// Those of the core, and of `--arithmetic fixed`. Others serve only to measure what they cost.
    pub const CORE: Self = Self { phase: 14, weight: 16, table: 8, carry: 8 };

    /// One turn, as an estimate.
    pub fn turn(self) -> f64 {
        (1 << self.phase).into()
    }

    /// The greatest weight, which stands for 1.
    pub fn full_weight(self) -> u16 {
        u16::MAX >> (u16::BITS - self.weight)
    }
}
