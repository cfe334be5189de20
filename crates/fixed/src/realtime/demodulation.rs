//! The phase and the quality of a complex sample, by CORDIC.

use std::f64::consts::TAU;

/// The widths for one kind of input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Demodulation {
    /// The width of the signed real and imaginary parts.
    pub sample_bits: usize,
    /// The width of the phase.
    pub phase_bits: usize,
}

impl Demodulation {
    /// The fraction bits that the samples and the angles gain, which keep the rounding of the steps
    /// below that of the result.
    pub const GUARD_BITS: usize = 4;

    /// atan(2^-i) for each step, with [`Self::GUARD_BITS`] below the phase.
    pub fn angles(self) -> Vec<i32> {
        let cycle = f64::from(1 << (self.phase_bits + Self::GUARD_BITS));
        let angle = |step| (0.5f64.powi(step).atan() / TAU * cycle).round() as i32;
        (0..=self.phase_bits as i32).map(angle).collect()
    }

    /// The quality is the CORDIC's magnitude without so many low bits. Full scale then gives 210.
    pub fn quality_shift(self) -> usize {
        self.sample_bits + Self::GUARD_BITS - 8
    }

    /// The phase, from 0 to 2^bits - 1, and the quality. Only a sample of 0 is masked, with a phase of 0.
    pub fn apply(self, re: i32, im: i32) -> (u32, u8) {
        if (re, im) == (0, 0) {
            return (0, 0);
        }
        let half_cycle = 1 << (self.phase_bits + Self::GUARD_BITS - 1);
        let (re, im) = (re << Self::GUARD_BITS, im << Self::GUARD_BITS);
        let (mut x, mut y, mut angle) = if re < 0 { (-re, -im, half_cycle) } else { (re, im, 0) };
        for (shift, step) in self.angles().into_iter().enumerate() {
            let sign = if y < 0 { -1 } else { 1 };
            (x, y) = (x + sign * (y >> shift), y - sign * (x >> shift));
            angle += sign * step;
        }
        let rounded = (angle + (1 << (Self::GUARD_BITS - 1))) >> Self::GUARD_BITS;
        let phase = rounded.rem_euclid(1 << self.phase_bits) as u32;
        (phase, (x >> self.quality_shift()).clamp(1, 255) as u8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strong_sample_gives_its_phase_to_within_the_last_bit() {
        for (sample_bits, phase_bits) in [(4, 4), (8, 8), (9, 8), (12, 12), (16, 16), (17, 16)] {
            let (scale, cycle) = (f64::from(1 << (sample_bits - 1)), f64::from(1 << phase_bits));
            for turn in 0..2000 {
                let (sin, cos) = f64::from(turn).sin_cos();
                let amplitude = (0.3 + 0.69 * f64::from(turn % 7) / 6.0) * scale;
                let (re, im) = ((amplitude * cos).trunc(), (amplitude * sin).trunc());
                let demodulation = Demodulation { sample_bits, phase_bits };
                let (phase, quality) = demodulation.apply(re as i32, im as i32);
                let error = f64::from(phase) - im.atan2(re) / TAU * cycle;
                let error = error - cycle * (error / cycle).round();
                assert!(error.abs() < 1.0, "{demodulation:?}: {re}, {im} is off by {error}");
                assert!((f64::from(quality) - 210.8 * re.hypot(im) / scale).abs() < 4.0);
            }
        }
    }
}
