//! The arithmetic against its formulas in `f64`, and the CPU against the model.

use std::f64::consts::TAU;

use pellicle_fixed::realtime::*;
use pellicle_runtime::{Isa, Progress};

use super::{RealtimeBackend, realtime};
use crate::Scene;
use crate::testing::{RandomScene, SHAPES};

fn radians(phase: i16) -> f64 {
    f64::from(phase) * TAU / 65536.0
}

fn apart(a: f64, b: f64) -> f64 {
    (a - b - TAU * ((a - b) / TAU).round()).abs()
}

#[test]
fn a_phasor_comes_back_with_its_phase() {
    for phase in i16::MIN..=i16::MAX {
        assert!((f64::from(sin(phase)) / 64.0 - radians(phase).sin()).abs() < 0.085, "{phase}");
        let (found, magnitude) = polar(phasor(cos(phase), 255), phasor(sin(phase), 255));
        assert!(apart(radians(found), radians(phase)) < 0.12, "{phase} gave {found}");
        assert!((13_000..14_800).contains(&magnitude), "{phase} gave {magnitude}");
    }
}

#[test]
fn a_step_makes_the_difference_the_wrapped_one() {
    let mut random = fastrand::Rng::with_seed(1);
    let ends = [i16::MIN, -1, 0, i16::MAX];
    let pairs = ends.into_iter().flat_map(|from| ends.map(|to| (from, to)));
    for (from, to) in pairs.chain((0..10_000).map(|_| (random.i16(..), random.i16(..)))) {
        let difference = i32::from(to) - i32::from(from) + 65536 * i32::from(step(from, to));
        assert_eq!(difference, i32::from(to.wrapping_sub(from)));
    }
}

#[test]
fn the_filter_is_the_weighted_mean_along_the_slope() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..10_000 {
        let slope = random.i16(..);
        let pixels: [_; 5] = std::array::from_fn(|_| (random.i16(..), random.i16(0..256)));
        let [re, im] =
            [cos, sin].map(|part| pixels.map(|(phase, quality)| phasor(part(phase), quality)));
        let reversed = std::array::from_fn(|k| re[4 - k]);
        let found = [(re, im), (im, reversed)]
            .map(|(own, other)| filtered(own, other, coefficients(slope)));

        for (found, part) in found.into_iter().zip([f64::cos, f64::sin]) {
            let terms =
                pixels.iter().zip([-2.0, -1.0, 0.0, 1.0, 2.0]).zip([1.0, 2.0, 2.0, 2.0, 1.0]);
            let term = |((&(phase, quality), place), weight): ((&(i16, i16), f64), f64)| {
                weight * f64::from(quality) * part(radians(phase) - place * radians(slope))
            };
            let expected = terms.map(term).sum::<f64>() / (8.0 * 255.0);
            assert!((f64::from(found) / 8160.0 - expected).abs() < 0.12, "{pixels:?}, {slope}");
        }
    }
}

fn assert_all_agree(scene: &Scene) {
    let model = realtime(scene, RealtimeBackend::Reference, Progress::none()).unwrap();
    for isa in Isa::available() {
        let found = realtime(scene, RealtimeBackend::Cpu(isa), Progress::none()).unwrap();
        assert!(found == model, "{:?} on {}", scene.shape, isa.name());
    }
}

#[test]
fn the_cpu_equals_the_model() {
    for (&shape, seed) in SHAPES.iter().zip(0..) {
        assert_all_agree(&RandomScene::new(shape, seed).scene());
    }
}

/// The model's sums are checked for overflow in a test build. Planes make them largest.
#[test]
fn no_sum_overflows_on_a_plane_of_any_slope() {
    for slope in (0..32).map(|k| k as f32 / 32.0) {
        let turns = |at: usize| slope * (at / 24 + at % 24) as f32;
        let mut phase: Vec<f32> = (0..24 * 24).map(turns).collect();
        // A pair of residues turns the filter on.
        phase[12 * 24 + 12] += 0.4;
        phase[12 * 24 + 13] -= 0.4;
        assert_all_agree(&Scene { shape: (24, 24), phase: &phase, coherence: None, looks: 1.0 });
    }
}
