//! The method `realtime` against known truths.

use std::f64::consts::{PI, TAU};
use std::ops::ControlFlow;

use ndarray::{Array2, Axis, stack};
use pellicle::unwrap::{Arithmetic, Method, UnwrapOptions, unwrap};
use pellicle::{Backend, ErrorKind, Execution, Raster, RtlOptions};
use pellicle_runtime::with;
use proptest::prelude::*;

use super::{hills, noise, plane, rough, run, wrap, wrong};
use crate::support::{on, reference_and_optimised, seeded};

fn realtime() -> UnwrapOptions<'static> {
    with!(UnwrapOptions::default(), method: Method::Realtime)
}

fn backends() -> Vec<Execution<'static>> {
    reference_and_optimised().into_iter().filter(|on| on.backend != Backend::Cuda).collect()
}

/// Overlapping half ellipsoids. The first pixel inside a rim is up to `rim` radians above the last outside.
fn cells(side: usize, rim: f64, seed: u64) -> Array2<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut truth = noise((side, side), 0.2, seed);
    for _ in 0..side * side / 10_000 {
        let [y, x] = [0, 1].map(|_| side as f64 * random.f64());
        let radius = 20.0 + 30.0 * random.f64();
        for ((row, column), phase) in truth.indexed_iter_mut() {
            let distance = (row as f64 - y).hypot(column as f64 - x) / radius;
            *phase += rim * (radius / 2.0 * (1.0 - distance * distance).max(0.0)).sqrt();
        }
    }
    truth
}

/// A fault from the centre to the right edge, across which the phase jumps by up to four cycles.
fn torn(side: usize, seed: u64) -> Array2<f64> {
    let mut truth = noise((side, side), 0.7, seed);
    for ((row, column), phase) in truth.indexed_iter_mut() {
        let [y, x] = [row, column].map(|at| (2 * at + 1) as f64 / side as f64 - 1.0);
        *phase += 2.0 * TAU * y.signum() * x.max(0.0) * (-y.abs()).exp();
    }
    truth
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_frame_with_no_residues_is_exact(rows in 1..70usize, columns in 1..70usize, seed: u64) {
        let truth = rough((rows, columns), seed);
        for execution in backends() {
            let result = run(&truth, &with!(realtime(), period: Some(TAU)), &execution);
            prop_assert_eq!((wrong(&result, &truth), result.residues), (0.0, 0));
            prop_assert!(result.doubtful.is_empty());
        }
    }

    #[test]
    fn noise_under_any_mask_gives_the_same_congruent_result_on_every_backend(
        rows in 2..90usize,
        columns in 2..90usize,
        masked in 0.0..0.7,
        seed: u64,
    ) {
        let mut truth = hills((rows, columns), 20.0) + noise((rows, columns), 2.5, seed);
        let draws = noise((rows, columns), 1.0, !seed);
        truth.zip_mut_with(&draws, |phase, draw| if draw.abs() < masked { *phase = f64::NAN });
        truth[[0, 0]] = 0.0;
        let coherence = Raster::new(noise((rows, columns), 1.0, seed ^ 1).mapv(f64::abs));
        let options = with!(realtime(), coherence: Some(&coherence), period: Some(TAU));
        let results: Vec<_> = backends().iter().map(|on| run(&truth, &options, on)).collect();
        // This checks that it is congruent.
        wrong(&results[0], &truth);
        for result in &results {
            let bits = |raster| plane(raster).mapv(f64::to_bits);
            prop_assert_eq!(bits(&result.raster), bits(&results[0].raster));
            prop_assert_eq!(&result.doubtful, &results[0].doubtful);
        }
    }
}

#[test]
fn dense_fringes_under_noise() {
    let shape = (200, 230);
    let ramp = Array2::from_shape_fn(shape, |(row, column)| 1.2 * row as f64 - 2.0 * column as f64);
    let truth = ramp + hills(shape, 12.0) + noise(shape, 1.9, 3);
    let result = run(&truth, &realtime(), &Execution::default());
    assert!(result.residues > 5000 && wrong(&result, &truth) < 1e-3);
    assert!(result.doubtful.is_empty() && result.report.warnings.is_empty());
}

#[test]
fn cells_whose_rims_alias() {
    for seed in 0..5 {
        let truth = cells(256, 1.4 * PI, seed);
        let result = run(&truth, &realtime(), &Execution::default());
        assert!(result.residues > 100, "seed {seed} has {} residues", result.residues);
        assert!(wrong(&result, &truth) < 0.005, "seed {seed}: {}", wrong(&result, &truth));
    }
}

#[test]
fn a_steep_surface_in_an_aperture_with_dead_pixels_is_exact() {
    let draws = noise((150, 150), 1.0, 4);
    let truth = Array2::from_shape_fn((150, 150), |(row, column)| {
        let radius = (row as f64 - 75.0).hypot(column as f64 - 70.0);
        let is_lit = (12.0..65.0).contains(&radius) && draws[[row, column]] < 0.8;
        if is_lit { radius * radius / 60.0 } else { f64::NAN }
    });
    let result = run(&truth, &realtime(), &Execution::default());
    assert_eq!((wrong(&result, &truth), result.doubtful), (0.0, vec![]));
}

#[test]
fn the_planes_that_may_be_wrong_are_named() {
    let shape = (256, 256);
    let smooth = hills(shape, 20.0) + noise(shape, 1.0, 5);
    let planes = [smooth.clone(), torn(256, 6), smooth, noise(shape, PI, 7)];
    let wrapped = stack(Axis(0), &planes.each_ref().map(|plane| plane.view())).unwrap().mapv(wrap);
    let result = unwrap(&Raster::new(wrapped), &realtime(), &Execution::default()).unwrap();
    assert_eq!(result.doubtful, [1, 3]);
    assert!(result.report.warnings[0].contains("in 2 of 4 planes"));
}

#[test]
fn bytes_get_the_same_cycles_whether_or_not_they_are_signed() {
    let truth = hills((90, 110), 25.0) + noise((90, 110), 1.8, 8);
    let bytes = truth.mapv(|phase| (phase / TAU * 256.0).round() as i64 as u8);
    let options = with!(realtime(), period: Some(256.0));
    let [unsigned, signed] = [Raster::new(bytes.clone()), Raster::new(bytes.mapv(u8::cast_signed))]
        .map(|image| plane(&unwrap(&image, &options, &Execution::default()).unwrap().raster));
    assert!((unsigned - signed).iter().all(|difference| difference.abs() < 1e-4));
}

#[test]
fn it_refuses_what_it_lacks_and_can_be_cancelled() {
    let wrapped = Raster::new(noise((40, 40), PI, 9));
    let refusal = |options, execution| unwrap(&wrapped, &options, &execution).unwrap_err();
    assert!(refusal(realtime(), on(Backend::Cuda)).to_string().contains("no path for a GPU"));
    let staged = with!(on(Backend::Rtl), rtl: with!(RtlOptions::default(), stages: Some(2)));
    assert!(refusal(realtime(), staged).to_string().contains("has no options"));
    let float = with!(realtime(), arithmetic: Some(Arithmetic::Float));
    assert!(refusal(float, Execution::default()).to_string().contains("in fixed point"));
    for execution in backends() {
        let stopped = with!(execution, progress: Some(&|_| ControlFlow::Break(())));
        assert_eq!(refusal(realtime(), stopped).kind(), ErrorKind::Cancelled);
    }
}
