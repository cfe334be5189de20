//! A pixel, and the three words that hold it in memory and on a stream.

/// All zeros is a masked pixel, which is also what lies beyond a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pixel {
    /// An edge counts only if both its pixels are valid.
    pub valid: bool,
    /// Set when a value of this pixel saturates. No step clears it.
    pub saturated: bool,
    /// d, in [`ESTIMATE_BITS`](crate::ESTIMATE_BITS).
    pub estimate: i32,
    /// A right-hand side, or a residual; or a phase in its low bits, and a carry from
    /// [`Self::CARRY_AT`].
    pub source: i32,
    /// The weights of the edges to the pixels above and to the left.
    pub weights: [u16; 2],
}

impl Pixel {
    /// The words of a pixel: its state, its source and its weights.
    pub const WORDS: usize = 3;
    /// The bit of the state that is [`Self::valid`].
    pub const VALID_AT: u32 = 0;
    /// The bit of the state that is [`Self::saturated`].
    pub const SATURATED_AT: u32 = 1;
    /// The lowest bit of the state that is [`Self::estimate`].
    pub const ESTIMATE_AT: u32 = 2;

    /// The lowest bit of the source that is a [carry](crate::Widths::carry).
    pub const CARRY_AT: u32 = 16;

    /// The first word is the lowest on a stream.
    #[inline(always)]
    pub fn words(self) -> [i32; Self::WORDS] {
        let state = i32::from(self.valid) << Self::VALID_AT
            | i32::from(self.saturated) << Self::SATURATED_AT
            | self.estimate << Self::ESTIMATE_AT;
        [state, self.source, i32::from(self.weights[0]) | i32::from(self.weights[1]) << u16::BITS]
    }

    /// The inverse of [`Self::words`].
    #[inline(always)]
    pub fn from_words([state, source, weights]: [i32; Self::WORDS]) -> Self {
        Self {
            valid: state >> Self::VALID_AT & 1 == 1,
            saturated: state >> Self::SATURATED_AT & 1 == 1,
            estimate: state >> Self::ESTIMATE_AT,
            source,
            weights: [weights as u16, (weights >> u16::BITS) as u16],
        }
    }
}
