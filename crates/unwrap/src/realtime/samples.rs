//! Between samples in turns and the method's integers.

use pellicle_runtime::turns::{max, min, whole, wrap};

const CYCLE: f32 = 65536.0;

/// The phase of a sample in turns. A masked one has 0.
#[inline(always)]
pub fn phase_of(turns: f32) -> i16 {
    if turns.is_nan() { 0 } else { whole(wrap(turns) * CYCLE) as i16 }
}

/// The quality of a sample with this coherence.
#[inline(always)]
pub fn quality_of(turns: f32, coherence: f32) -> i16 {
    if turns.is_nan() { 0 } else { whole(min(max(255.0 * coherence, 1.0), 255.0)) as i16 }
}

/// Converts the cycles to add to a sample's phase into those to add to the sample.
#[inline(always)]
pub fn cycles_of(turns: f32, phase: i16, cycles: i32) -> i32 {
    // A mask, since a branch would keep the loop from vectorising.
    cycles.wrapping_sub(whole(turns - f32::from(phase) / CYCLE)) & -i32::from(!turns.is_nan())
}
