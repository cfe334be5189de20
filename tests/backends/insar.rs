//! The radar chain against known warps and phases, and the optimised path against the reference.

use std::f64::consts::{PI, TAU};

use ndarray::{Array2, ArrayD, Zip, s};
use pellicle::insar::{Image, InsarOptions, Products, Step, Warp, insar};
use pellicle::num_complex::{Complex32, Complex64};
use pellicle::{Backend, Error, Execution, Raster};
use proptest::prelude::*;

use crate::support::{on, optimised, seeded};

type Slc = Array2<Complex32>;

fn gaussians(shape: (usize, usize), seed: u64) -> Array2<Complex64> {
    let mut random = fastrand::Rng::with_seed(seed);
    Array2::from_shape_simple_fn(shape, || {
        Complex64::from_polar((-(1.0 - random.f64()).ln()).sqrt(), TAU * random.f64())
    })
}

/// Speckle in four fifths of the band, about 0.3 in azimuth; and the same at `coherence`, with each
/// axis shifted and stretched. Both are sums of waves, so no interpolation comes into it.
fn pair(shape: (usize, usize), coherence: f64, warps: [[f64; 2]; 2], seed: u64) -> [Slc; 2] {
    let own = gaussians(shape, seed);
    let mixed = &own * coherence + gaussians(shape, !seed) * (1.0 - coherence * coherence).sqrt();
    let waves = |side: usize, centre: f64, [shift, stretch]: [f64; 2]| {
        Array2::from_shape_fn((side, side), |(at, k)| {
            let frequency = centre + 0.8 * (k as f64 / side as f64 - 0.5);
            Complex64::cis(TAU * frequency * (at as f64 - shift) / (1.0 + stretch))
                / (side as f64).sqrt()
        })
    };
    [(own, [[0.0; 2]; 2]), (mixed, warps)].map(|(spectrum, warps)| {
        let image =
            waves(shape.0, 0.3, warps[0]).dot(&spectrum).dot(&waves(shape.1, 0.0, warps[1]).t());
        image.mapv(|z| Complex32::new(z.re as f32, z.im as f32))
    })
}

fn with_phase(image: &Slc, phase: impl Fn(f64, f64) -> f64) -> Slc {
    Array2::from_shape_fn(image.dim(), |(i, j)| {
        image[[i, j]] * Complex32::cis((phase(i as f64, j as f64) % TAU) as f32)
    })
}

fn run(
    images: &[Slc; 2],
    options: &InsarOptions,
    execution: &Execution,
) -> Result<Products, Error> {
    let [reference, secondary] =
        images.each_ref().map(|image| Image::new(Raster::new(image.view())).unwrap());
    insar(&reference, &secondary, options, execution)
}

fn as_they_are<'a>(looks: (usize, usize)) -> InsarOptions<'a> {
    let mut options = InsarOptions::default();
    (options.looks, options.warp, options.ramp) = (looks, Step::Skip, Step::Skip);
    options
}

fn complex(raster: &Raster) -> Slc {
    ArrayD::<Complex32>::try_from(raster.samples.clone()).unwrap().into_dimensionality().unwrap()
}

fn real(raster: &Raster) -> Array2<f64> {
    crate::unwrap::plane(raster)
}

/// The norm of the difference over that of `expected`.
fn miss(found: &Slc, expected: &Slc) -> f32 {
    let norm = |image: &Slc| image.iter().map(Complex32::norm_sqr).sum::<f32>().sqrt();
    norm(&(found - expected)) / norm(expected)
}

#[test]
fn a_shift_and_a_stretch_are_found_and_undone() {
    for (seed, warps) in (1..).zip([[[3.37, 2e-3], [-5.62, -3e-3]], [[-40.5, 0.0], [61.2, 0.0]]]) {
        let [reference, secondary] = pair((256, 320), 0.8, warps, seed);
        let images = [
            with_phase(&reference, |i, j| 0.01 * i + 0.03 * j),
            secondary.slice(s![..250, ..]).to_owned(),
        ];
        let mut options = as_they_are((8, 8));
        options.warp = Step::Estimate;
        let result = run(&images, &options, &Execution::default()).unwrap();
        let Warp { rows, columns } = result.warp.unwrap();
        for (r, c) in [(0.0, 0.0), (255.0, 0.0), (0.0, 319.0), (255.0, 319.0)] {
            let at = |k: [f64; 6]| {
                k[0] + k[1] * r + k[2] * c + k[3] * r * r + k[4] * r * c + k[5] * c * c
            };
            assert!((at(rows) - warps[0][0] - warps[0][1] * r).abs() < 0.05, "{rows:?}");
            assert!((at(columns) - warps[1][0] - warps[1][1] * c).abs() < 0.05, "{columns:?}");
        }
        let inside = s![7..28, 2..30];
        assert!((real(&result.coherence).slice(inside).mean().unwrap() - 0.8).abs() < 0.015);
        // At this centre, 0.05 pixels in azimuth are 0.1 radians.
        let looked = with_phase(&complex(&result.interferogram), |i, j| {
            -0.01 * (8.0 * i + 3.5) - 0.03 * (8.0 * j + 3.5)
        });
        assert!(looked.slice(inside).sum().arg().abs() < 0.1);
    }
}

#[test]
fn other_ground_is_refused() {
    let [[a, _], [b, _]] = [1, 2].map(|seed| pair((128, 160), 1.0, [[0.0; 2]; 2], seed));
    let (mut left, mut right) = (a.clone(), a.clone());
    left.slice_mut(s![.., 80..]).fill(Complex32::ZERO);
    right.slice_mut(s![.., ..80]).fill(Complex32::ZERO);
    for (images, options) in
        [([a, b], InsarOptions::default()), ([left, right], as_they_are((1, 1)))]
    {
        let refused = run(&images, &options, &Execution::default()).unwrap_err().to_string();
        assert!(refused.contains("do not overlap"), "{refused}");
    }
}

#[test]
fn dense_fringes_and_hills_come_out_before_the_looks_and_leave_the_displacement() {
    let shape = (1040, 120);
    let height = |i: f64, j: f64| 300.0 * (i / 40.0).sin() * (j / 25.0).cos();
    let bowl =
        |i: f64, j: f64| 14.0 * (-((i - 500.0) / 60.0).powi(2) - ((j - 60.0) / 25.0).powi(2)).exp();
    let flat = |i: f64, j: f64| TAU * (0.31 * i - 0.2345 * j + height(i, j) / -80.0);
    let [reference, secondary] = pair(shape, 0.9, [[0.0; 2]; 2], 3);
    let images = [with_phase(&reference, |i, j| flat(i, j) + bowl(i, j)), secondary];
    let heights =
        Image::new(Raster::new(Array2::from_shape_fn(shape, |(i, j)| height(i as f64, j as f64))))
            .unwrap();
    let mut options = as_they_are((4, 3));
    (options.ramp, options.height) = (Step::Estimate, Some((&heights, -80.0)));
    options.estimate_ramp = true;
    (options.reference_point, options.wavelength) = (Some((10, 20)), Some(0.056));
    let result = run(&images, &options, &Execution::default()).unwrap();

    let [down, across] = result.ramp.unwrap();
    assert!((down - 0.31).abs() < 1e-5 && (across + 0.2345).abs() < 1e-4, "{down} {across}");
    assert!(result.report.notes[0].contains("was estimated from the data"));
    let looked = |phase: &dyn Fn(f64, f64) -> f64| {
        Array2::from_shape_fn((260, 40), |(i, j)| phase(4.0 * i as f64 + 1.5, 3.0 * j as f64 + 1.0))
    };
    assert!((real(&result.removed.unwrap()) - looked(&flat)).std(0.0) < 0.05);
    // A larger phase means a longer path at the second date.
    let moved = real(&result.displacement.unwrap()) * (-4.0 * PI / 0.056);
    assert!(
        (&moved - looked(&bowl)).std(0.0) < 0.15
            && moved[[10, 20]] == 0.0
            && moved[[125, 20]] > 13.0
    );
}

#[test]
fn the_filter_takes_out_noise_and_at_no_strength_nothing() {
    let [reference, secondary] = pair((90, 101), 0.7, [[0.0; 2]; 2], 4);
    let fringes = |i: f64, j: f64| 0.5 * i + 0.002 * j * j;
    let images = [with_phase(&reference, fringes), secondary];
    let filtered = |alpha| {
        let mut options = as_they_are((1, 1));
        (options.alpha, options.method) = (Some(alpha), None);
        complex(&run(&images, &options, &Execution::default()).unwrap().filtered.unwrap())
    };
    let scatter =
        |alpha| with_phase(&filtered(alpha), |i, j| -fringes(i, j)).mapv(Complex32::arg).std(0.0);
    assert!(miss(&filtered(0.0), &(&images[0] * images[1].mapv(|z| z.conj()))) < 1e-5);
    assert!(scatter(0.5) < 0.6 * scatter(0.0) && scatter(1.0) < 0.6 * scatter(0.5));
}

#[test]
fn blocks_of_rows_leave_no_seam() {
    let wave =
        |shift: f64| with_phase(&Slc::ones((70, 65_536)), |i, j| 0.9 * (i - shift) + 1e-3 * j);
    let mut options = as_they_are((3, 4096));
    options.warp = Step::Given(Warp { rows: [2.5, 0.0, 0.0, 0.0, 0.0, 0.0], ..Warp::default() });
    (options.alpha, options.method) = (None, None);
    let result = run(&[wave(0.0), wave(2.5)], &options, &Execution::default()).unwrap();
    assert!(
        complex(&result.interferogram).slice(s![2..19, ..]).iter().all(|z| (z - 1.0).norm() < 0.01)
    );
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn every_step_is_the_reference_s(
        shape in (9..70usize, 9..90usize),
        looks in (1..4usize, 1..6usize),
        shifts in prop::option::of(prop::array::uniform2(-3.0..3.0)),
        alpha in prop_oneof![Just(0.5), 0.0..=1.0],
        seed: u64,
    ) {
        let [down, across] = shifts.unwrap_or_default();
        let mut images = pair(shape, 0.9, [[down, 0.0], [across, 0.0]], seed);
        images[0][[4, 4]] = Complex32::new(f32::NAN, 0.0);
        images[1].column_mut(6).fill(Complex32::ZERO);
        let mut radians = gaussians(shape, seed).mapv(|z| 40.0 * z.re);
        radians[[2, 7]] = f64::NAN;
        let phase = Image::new(Raster::new(radians)).unwrap();
        let mut options = as_they_are(looks);
        (options.phase, options.ramp) = (Some(&phase), Step::Given([0.123, -0.4]));
        (options.alpha, options.method) = (Some(alpha), None);
        if shifts.is_some() {
            // Away from a half, where rounding would decide which pixel is the nearest.
            let away = |shift: f64| shift.round() + 0.6 * (shift - shift.round());
            let (rows, columns) = ([away(down), 1e-3, 2e-4, 0.0, 0.0, 0.0], [away(across), 3e-4, -1e-3, 0.0, 0.0, 1e-6]);
            options.warp = Step::Given(Warp { rows, columns });
        }
        let expected = run(&images, &options, &on(Backend::Reference)).unwrap();
        let (tolerance, mut earlier) = (if shifts.is_some() { 0.02 } else { 1e-4 }, None);
        for (threads, mut execution) in (1..).zip(optimised().into_iter().filter(|on| on.backend == Backend::Cpu)) {
            execution.threads = Some(threads);
            let found = run(&images, &options, &execution).unwrap();
            let filtered = [&found, &expected].map(|result| complex(result.filtered.as_ref().unwrap()));
            prop_assert!(miss(&complex(&found.interferogram), &complex(&expected.interferogram)) < tolerance);
            prop_assert!(miss(&filtered[0], &filtered[1]) < tolerance);
            let coherences = [&found, &expected].map(|result| real(&result.coherence));
            prop_assert!(Zip::from(&coherences[0]).and(&coherences[1]).all(|a, b| (a - b).abs() < tolerance.into()));
            prop_assert_eq!(&filtered[0], earlier.get_or_insert(filtered[0].clone()));
        }
    }
}
