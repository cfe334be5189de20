//! Widths and signs.

use super::clog2;

/// An integer of a fixed width, unsigned or two's complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    /// Width. A net of no bits reads as 0 and is left out of the Verilog.
    pub bits: usize,
    /// Whether the top bit is a sign.
    pub signed: bool,
}

impl Format {
    /// An unsigned integer.
    pub const fn unsigned(bits: usize) -> Self {
        Self { bits, signed: false }
    }

    /// A two's-complement integer.
    pub const fn signed(bits: usize) -> Self {
        Self { bits, signed: true }
    }

    /// The narrowest format that holds every value from `min` to `max`.
    pub fn holding(min: i128, max: i128) -> Self {
        let signed = min < 0;
        let magnitude = max.max(!min).max(0);
        let bits = (i128::BITS - magnitude.leading_zeros()) as usize + usize::from(signed);
        Self { bits: bits.max(1), signed }
    }

    /// The format of a counter or an address that takes `count` values.
    pub fn index(count: usize) -> Self {
        Self::unsigned(clog2(count).max(1))
    }

    /// The format that holds the sum of `terms` values of this one.
    pub(crate) fn sum_of(self, terms: usize) -> Self {
        Self { bits: self.bits + clog2(terms), ..self }
    }

    /// This format, widened to whole bytes.
    pub fn padded(self) -> Self {
        Self { bits: self.bits.next_multiple_of(8), ..self }
    }

    /// The minimum value.
    pub fn min(self) -> i128 {
        if self.signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    /// The maximum value.
    pub fn max(self) -> i128 {
        self.min() + self.mask()
    }

    /// The value of this format that equals `value` modulo 2^bits.
    pub fn wrap(self, value: i128) -> i128 {
        (value.wrapping_sub(self.min()) & self.mask()) + self.min()
    }

    /// A lane of 128 bits is only ever padding at the top, so its last bit need not be kept.
    fn mask(self) -> i128 {
        i128::MAX >> (i128::BITS as usize - 1).saturating_sub(self.bits)
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let sign = if self.signed { "signed" } else { "unsigned" };
        write!(out, "{}-bit {sign}", self.bits)
    }
}

/// The size of a net: one or more lanes of one format, the first in the low bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The format of each lane.
    pub format: Format,
    /// How many lanes.
    pub lanes: usize,
}

impl Shape {
    /// The shape of a [`Flag`](super::Flag).
    pub(crate) const FLAG: Self = Self { format: Format { bits: 1, signed: false }, lanes: 1 };

    /// `lanes` values side by side.
    pub fn row(format: Format, lanes: usize) -> Self {
        Self { format, lanes }
    }

    /// One bit for each of `lanes`.
    pub fn flags(lanes: usize) -> Self {
        Self { lanes, ..Self::FLAG }
    }

    /// The width of all lanes together.
    pub fn bits(self) -> usize {
        self.format.bits * self.lanes
    }
}

impl From<Format> for Shape {
    fn from(format: Format) -> Self {
        Self::row(format, 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wraps_as_the_machine_integers_do() {
        for value in -600..600 {
            assert_eq!(Format::unsigned(8).wrap(value), i128::from(value as u8));
            assert_eq!(Format { bits: 8, signed: true }.wrap(value), i128::from(value as i8));
        }
    }

    #[test]
    fn holding_is_the_narrowest_that_fits() {
        assert_eq!(Format::holding(0, 0), Format::unsigned(1));
        assert_eq!(Format::holding(0, 255), Format::unsigned(8));
        assert_eq!(Format::holding(0, 256), Format::unsigned(9));
        assert_eq!(Format::holding(-1, 0), Format { bits: 1, signed: true });
        assert_eq!(Format::holding(-128, 127), Format { bits: 8, signed: true });
        assert_eq!(Format::holding(-129, -129), Format { bits: 9, signed: true });
        assert_eq!(Format::holding(-1, 128), Format { bits: 9, signed: true });
    }
}
