//! A node of the flow's network, in 8 bytes.

use bytemuck::Zeroable;

/// The charge of a node that absorbs any amount of either sign.
pub const SINK: i8 = i8::MAX;
pub const MAX_CHARGE: i64 = SINK as i64 - 1;

const BY: u32 = 0b11;
const SETTLED: u32 = 0b100;
const CHARGE_SHIFT: u32 = 3;
const POTENTIAL_SHIFT: u32 = 11;

#[derive(Clone, Copy, Zeroable)]
pub struct Node {
    /// The cycles added to the steps into this node's pixel.
    pub added: [i16; 2],
    /// From the high bits: the potential, the charge, whether a search has settled it, and by which move.
    /// The potential wraps. Those of neighbours differ by at most one cost, so their difference is still right.
    state: u32,
}

impl Node {
    #[inline(always)]
    pub fn charge(self) -> i8 {
        (self.state >> CHARGE_SHIFT) as i8
    }

    #[inline(always)]
    pub fn set_charge(&mut self, charge: i8) {
        self.state ^= u32::from((self.charge() ^ charge).cast_unsigned()) << CHARGE_SHIFT;
    }

    /// Whether it takes a charge of this sign.
    #[inline(always)]
    pub fn absorbs(self, sign: i32) -> bool {
        self.charge() == SINK || i32::from(self.charge()) * sign < 0
    }

    /// Its potential minus that of a neighbour.
    #[inline(always)]
    pub fn drop_to(self, other: Self) -> i32 {
        let [own, other] =
            [self, other].map(|node| node.state >> POTENTIAL_SHIFT << POTENTIAL_SHIFT);
        own.wrapping_sub(other).cast_signed() >> POTENTIAL_SHIFT
    }

    #[inline(always)]
    pub fn raise(&mut self, by: i32) {
        self.state = self.state.wrapping_add(by.cast_unsigned() << POTENTIAL_SHIFT);
    }

    #[inline(always)]
    pub fn is_settled(self) -> bool {
        self.state & SETTLED != 0
    }

    #[inline(always)]
    pub fn settled_by(self) -> usize {
        (self.state & BY) as usize
    }

    #[inline(always)]
    pub fn settle(&mut self, by: u8) {
        self.state |= SETTLED | u32::from(by);
    }

    #[inline(always)]
    pub fn unsettle(&mut self) {
        self.state &= !(SETTLED | BY);
    }
}
