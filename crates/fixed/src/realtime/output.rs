//! The core's output pixel.

/// The width of the signed unwrapped phase, which is in the low bits.
pub const UNWRAPPED_BITS: usize = 24;
/// Is set throughout a frame in which a whole region may be on a wrong cycle.
pub const DOUBTFUL_FRAME: u32 = 1 << 30;
/// Is set in a pixel that is masked or not to be trusted.
pub const DOUBTFUL_PIXEL: u32 = 1 << 31;

/// The unwrapped phase in an output pixel.
pub fn unwrapped_of(pixel: u32) -> i32 {
    pixel.cast_signed() << (32 - UNWRAPPED_BITS) >> (32 - UNWRAPPED_BITS)
}

/// An output with a phase of `bits` holds the whole cycles from minus this up to one less than this.
pub fn cycle_limit(bits: usize) -> i32 {
    1 << (UNWRAPPED_BITS - 1 - bits)
}

/// In video, a frame whose mean has drifted by so many cycles is centred again, before it overflows.
pub fn drift_limit(bits: usize) -> i32 {
    cycle_limit(bits) / 2
}
