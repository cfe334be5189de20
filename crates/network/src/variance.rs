//! The variance of the phase of a multilooked pair, from its coherence.
//!
//! The density of the phase is that of Lee and others (1994) and Tough and others (1995), which MintPy's default weights
//! also use. It is integrated once, for a table.

use std::f64::consts::PI;

/// The steps of coherence in the table, and of phase in the integral over half a cycle.
const STEPS: usize = 200;
const PHASES: usize = 256;
/// Lower estimates of a coherence say nothing.
const MIN_COHERENCE: f64 = 0.05;
/// More looks hardly change the weights' ratios.
const MAX_LOOKS: f64 = 80.0;

/// The weights of the time series.
pub struct InverseVariance([f32; STEPS]);

impl InverseVariance {
    pub fn new(looks: f64) -> Self {
        let looks = looks.round().clamp(1.0, MAX_LOOKS) as i32;
        Self(std::array::from_fn(|step| {
            let middle = (step as f64).max(MIN_COHERENCE * STEPS as f64) + 0.5;
            variance(middle / STEPS as f64, looks).recip() as f32
        }))
    }

    #[inline(always)]
    pub fn of(&self, coherence: f32) -> f32 {
        self.0[((coherence * STEPS as f32) as usize).min(STEPS - 1)]
    }
}

/// In square radians.
fn variance(coherence: f64, looks: i32) -> f64 {
    let (mut moment, mut total) = (0.0, 0.0);
    for step in 0..PHASES {
        // The steps are finest near 0, where the peak of a coherent pair is narrow.
        let root = (step as f64 + 0.5) / PHASES as f64;
        let phase = PI * root * root;
        let mass = root * density(coherence, phase, looks);
        moment += mass * phase * phase;
        total += mass;
    }
    moment / total
}

/// Up to a factor. With b = coherence x cos(phase), the density is (1 - coherence^2)^L f(L), where
/// f(L) = 2F1(L, 1; 1/2; b^2) + sqrt(pi) Gamma(L + 1/2) / Gamma(L) x b / (1 - b^2)^(L + 1/2).
fn density(coherence: f64, phase: f64, looks: i32) -> f64 {
    let b = coherence * phase.cos();
    let rest = 1.0 - b * b;
    // Gauss's contiguous relation gives each f from the one before, and f(0) is 1.
    let first = (1.0 + b * (-b).acos() / rest.sqrt()) / rest;
    let f = (1..looks).map(f64::from).fold(first, |f, l| ((l + 0.5) * f - 0.5) / (l * rest));
    f.max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_variance_is_that_of_simulated_speckle() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut gaussian = || {
            let (radius, angle) = ((-(1.0 - random.f64()).ln()).sqrt(), 2.0 * PI * random.f64());
            [radius * angle.cos(), radius * angle.sin()]
        };
        for (coherence, looks) in [(0.1, 1), (0.8, 1), (0.3, 4), (0.6, 8), (0.2, 80), (0.99, 80)] {
            let rest = f64::sqrt(1.0 - coherence * coherence);
            let mut square = || {
                let (mut re, mut im) = (0.0, 0.0);
                for _ in 0..looks {
                    let (a, noise) = (gaussian(), gaussian());
                    let b = [0, 1].map(|part| coherence * a[part] + rest * noise[part]);
                    re += a[0] * b[0] + a[1] * b[1];
                    im += a[1] * b[0] - a[0] * b[1];
                }
                f64::atan2(im, re).powi(2)
            };
            let simulated = (0..20_000).map(|_| square()).sum::<f64>() / 20_000.0;
            let ratio = variance(coherence, looks) / simulated;
            assert!((ratio - 1.0).abs() < 0.05, "{coherence}, {looks}: {ratio}");
        }
    }
}
