//! The labels of `pellicle unwrap --components`: ruptures and fill.

use std::f32::consts::{PI, TAU};

use fastrand::Rng;
use pellicle::ndarray::{Array2, ArrayD, Zip, s};
use pellicle::num_complex::Complex32;

use crate::Sandbox;

type Pixel = (usize, usize);

pub fn gaussian(random: &mut Rng) -> Complex32 {
    Complex32::from_polar((-(1.0 - random.f32()).ln()).sqrt(), TAU * random.f32())
}

fn wrap(phase: f32) -> f32 {
    phase - TAU * (phase / TAU).round()
}

/// The phase noise of 8 looks at a true `coherence`, and its estimate over 3 x 3 pixels.
fn speckle(coherence: &Array2<f32>, seed: u64) -> (Array2<f32>, Array2<f32>) {
    let mut random = Rng::with_seed(seed);
    let sums = coherence.mapv(|gamma| {
        (0..8).fold((Complex32::ZERO, 0.0, 0.0), |(product, first, second), _| {
            let a = gaussian(&mut random);
            let b = a * gamma + gaussian(&mut random) * (1.0 - gamma * gamma).sqrt();
            (product + a * b.conj(), first + a.norm_sqr(), second + b.norm_sqr())
        })
    });
    let (rows, columns) = sums.dim();
    let estimate = Array2::from_shape_fn(sums.dim(), |(i, j)| {
        let near = sums.slice(s![i.max(1) - 1..rows.min(i + 2), j.max(1) - 1..columns.min(j + 2)]);
        let (product, first, second) = near.fold((Complex32::ZERO, 0.0f32, 0.0), |sum, term| {
            (sum.0 + term.0, sum.1 + term.1, sum.2 + term.2)
        });
        product.norm() / (first * second).sqrt()
    });
    (sums.mapv(|sums| sums.0.arg()), estimate)
}

/// Unwraps `in.npy`, and gives the phase and the labels.
fn unwrap(sandbox: &Sandbox, options: &str) -> (Array2<f32>, Array2<u32>) {
    sandbox.succeeds(&format!("unwrap in.npy -o out.npy --components labels.npy{options}"));
    let phase = ArrayD::try_from(sandbox.load("out.npy")).unwrap();
    let labels = ArrayD::try_from(sandbox.load("labels.npy")).unwrap();
    (phase.into_dimensionality().unwrap(), labels.into_dimensionality().unwrap())
}

fn unwrap_speckled(
    truth: &Array2<f32>,
    coherence: &Array2<f32>,
    seed: u64,
) -> (Array2<f32>, Array2<u32>) {
    let (sandbox, (noise, estimate)) = (Sandbox::new(), speckle(coherence, seed));
    sandbox.save("in.npy", (truth + noise).mapv(wrap));
    sandbox.save("coherence.npy", estimate);
    unwrap(&sandbox, " --coherence coherence.npy --looks 8")
}

/// Of all pixels: the share that has this label, and the share that has it and is on a wrong cycle.
fn shares(label: u32, labels: &Array2<u32>, errors: &Array2<f32>) -> (f32, f32) {
    let mut own: Vec<f32> =
        errors.iter().zip(labels).filter(|at| *at.1 == label).map(|at| *at.0).collect();
    own.sort_by(f32::total_cmp);
    let wrong = own.iter().filter(|&error| (error - own[own.len() / 2]).abs() > PI).count();
    (own.len() as f32 / labels.len() as f32, wrong as f32 / labels.len() as f32)
}

#[test]
fn no_label_crosses_a_rupture_even_where_its_step_is_whole_cycles() {
    let shape = (191, 230);
    for (seed, (width, direction)) in
        (1..).zip([(1.5, 0.0), (2.0, 0.4), (2.0, 1.6), (3.0, 2.4), (4.0, 0.8f32)])
    {
        let across = Array2::from_shape_fn(shape, |(i, j)| {
            let (y, x) = (i as f32 - 95.0, j as f32 - 115.0);
            let (sin, cos) = direction.sin_cos();
            y * cos - x * sin - 12.0 * ((x * cos + y * sin) / 40.0).sin()
        });
        let truth = across.mapv(|across| 0.05 * across + 1.5 * TAU * across.signum());
        let coherence = across.mapv(|across| if 2.0 * across.abs() < width { 0.05 } else { 0.7 });
        let (phase, labels) = unwrap_speckled(&truth, &coherence, seed);
        let errors = phase - truth;
        let [first, second] = [1, 2].map(|label| shares(label, &labels, &errors));
        assert!(first.0 + second.0 > 0.93 && second.0 > 0.35, "{width}: {first:?} {second:?}");
        assert!(first.1 + second.1 < 0.002, "{width}: {first:?} {second:?}");
    }
}

#[test]
fn no_label_crosses_a_rupture_of_two_strands() {
    let shape = (160, 230);
    for (seed, (gap, rejoins)) in
        (1..).zip([(6.0, false), (10.0, false), (15.0, false), (13.0, true)])
    {
        let across = Array2::from_shape_fn(shape, |(i, j)| {
            let (y, x) = (i as f32 - 75.0, j as f32 - 115.0);
            let first = y - 0.2 * x - 8.0 * (x / 60.0).sin();
            let opening = if rejoins { (1.0 - (x / 60.0).powi(2)).max(0.0) } else { 1.0 };
            [first, first - gap * opening]
        });
        let truth = across.mapv(|[a, b]| 0.05 * a + TAU * (a.signum() + 0.5 * b.signum()));
        let coherence = across.mapv(|[a, b]| if a.abs().min(b.abs()) < 1.5 { 0.05 } else { 0.7 });
        let (phase, labels) = unwrap_speckled(&truth, &coherence, seed);
        let errors = phase - truth;
        let [first, second] = [1, 2].map(|label| shares(label, &labels, &errors));
        assert!(first.0 + second.0 > 0.85 && second.0 > 0.35, "{gap}: {first:?} {second:?}");
        assert!(first.1 + second.1 < 0.005, "{gap}: {first:?} {second:?}");
    }
}

#[test]
fn one_label_goes_round_the_tip_of_a_rupture() {
    let shape = (160, 200);
    let truth = Array2::from_shape_fn(shape, |(i, j)| {
        0.08 * j.saturating_sub(70) as f32 * (i as f32 - 79.5).signum()
    });
    let coherence =
        Array2::from_shape_fn(
            shape,
            |(i, j)| if (79..81).contains(&i) && j > 70 { 0.05 } else { 0.7 },
        );
    let (phase, labels) = unwrap_speckled(&truth, &coherence, 1);
    let (labelled, wrong) = shares(1, &labels, &(phase - truth));
    assert!(labelled > 0.97 && wrong < 0.002, "{labelled} {wrong}");
}

#[test]
fn a_bridge_over_an_incoherent_river_keeps_one_label() {
    let shape = (160, 200);
    let truth = Array2::from_shape_fn(shape, |(i, j)| 0.2 * i as f32 + 0.1 * j as f32);
    let is_river = |(i, j): Pixel| (90..110).contains(&j) && !(72..88).contains(&i);
    let coherence = Array2::from_shape_fn(shape, |at| if is_river(at) { 0.0 } else { 0.8 });
    let (phase, labels) = unwrap_speckled(&truth, &coherence, 1);
    let (labelled, wrong) = shares(1, &labels, &(phase - truth));
    assert!(labelled > 0.88 && wrong < 0.002, "{labelled} {wrong}");
}

fn is_within(radius: f32, centre: (f32, f32), (i, j): Pixel) -> bool {
    (i as f32 - centre.0).hypot(j as f32 - centre.1) < radius
}

#[test]
fn fill_and_lakes_of_any_value_come_out_as_they_went_in_with_no_label() {
    let fill = Array2::from_shape_fn((150, 180), |at| match at {
        (i, j) if 3 * j + 30 < i => Some(0.0),
        (_, 179) => Some(0.0),
        _ if is_within(25.0, (50.0, 70.0), at) => Some(-2.5),
        _ if is_within(12.0, (110.0, 130.0), at) => Some(1.25),
        _ if is_within(3.5, (20.0, 150.0), at) => Some(-2.5),
        _ => None,
    });
    // The gentlest has no residues, and its shores are level.
    for (slope, sigma, is_complex) in [(0.002, 0.05, false), (0.15, 0.2, true), (0.4, 0.7, false)] {
        let (sandbox, mut random) = (Sandbox::new(), Rng::with_seed(1));
        let truth = Array2::from_shape_fn(fill.dim(), |(i, _)| {
            0.1 + slope * i as f32 + 1.41 * sigma * gaussian(&mut random).re
        });
        let input =
            Zip::from(&fill).and(&truth).map_collect(|fill, &truth| fill.unwrap_or(wrap(truth)));
        if is_complex {
            sandbox.save("in.npy", input.mapv(|phase| Complex32::from_polar(3.0, phase)));
        } else {
            sandbox.save("in.npy", input);
        }
        let (phase, labels) = unwrap(&sandbox, "");
        Zip::from(&fill).and(&phase).and(&labels).for_each(|fill, phase, &label| {
            assert!(fill.is_none_or(|fill| (phase - fill).abs() < 1e-6 && label == 0), "{slope}");
        });
        let (labelled, wrong) = shares(1, &labels, &(phase - truth));
        assert!(labelled > 0.7 && wrong < 0.001, "{slope}: {labelled} {wrong}");
    }
}

/// Two steep cells on a background of 0.
fn cells() -> Array2<f32> {
    Array2::from_shape_fn((96, 192), |(i, j)| {
        let radius = (i as f32 - 47.7).hypot((j % 96) as f32 - 45.3) / 30.0;
        [20.0, 12.0][j / 96] * (1.0 - radius * radius).max(0.0).sqrt()
    })
}

#[test]
fn the_level_background_of_clean_cells_keeps_its_label() {
    for counts in [1e6, 256.0] {
        let sandbox = Sandbox::new();
        sandbox.save(
            "in.npy",
            cells().mapv(|phase| wrap((phase / TAU * counts).round() * TAU / counts)),
        );
        let (phase, labels) = unwrap(&sandbox, "");
        assert_eq!([labels[[0, 0]], labels[[48, 96]]], [1, 1]);
        assert!((phase[[48, 45]] - phase[[0, 0]] - 20.0).abs() < 0.05);
    }
}

#[test]
fn a_blanked_background_has_no_label_but_ties_noisy_cells_together() {
    let (sandbox, mut random) = (Sandbox::new(), Rng::with_seed(1));
    let noisy =
        |phase: f32| if phase > 0.0 { wrap(phase + 0.1 * gaussian(&mut random).re) } else { 0.0 };
    sandbox.save("in.npy", cells().mapv(noisy));
    let (phase, labels) = unwrap(&sandbox, "");
    assert_eq!((phase[[0, 0]], labels[[0, 0]]), (0.0, 0));
    assert!((phase[[48, 45]] - 20.0).abs() < 0.5 && (phase[[48, 141]] - 12.0).abs() < 0.5);
}

#[test]
fn the_terraces_of_gentle_phase_in_bytes_are_ground() {
    let (sandbox, mut random) = (Sandbox::new(), Rng::with_seed(1));
    let truth = Array2::from_shape_fn((60, 2000), |(i, j)| 0.002 * i as f32 + 0.005 * j as f32);
    let mut counts = truth.mapv(|phase| (phase / TAU * 256.0).round() as i32 as u8);
    counts.slice_mut(s![20..30, 100..110]).map_inplace(|count| *count = random.u8(..));
    sandbox.save("in.npy", counts);
    let (phase, labels) = unwrap(&sandbox, " --period 256");
    let (labelled, wrong) = shares(1, &labels, &(phase - truth));
    assert!(labelled > 0.995 && wrong < 1e-4, "{labelled} {wrong}");
}

#[test]
fn arm_takes_the_levels_that_fit_unless_it_is_given_some() {
    let sandbox = Sandbox::new();
    let truth = Array2::from_shape_fn((40, 50), |(i, j)| 0.1 * i as f32 + 0.6 * j as f32);
    sandbox.save("in.npy", truth.mapv(wrap));
    let arm = " --method arm --sweeps 300";
    for options in ["", " --arithmetic fixed", " --mu 100"] {
        let (phase, labels) = unwrap(&sandbox, &format!("{arm}{options}"));
        assert_eq!(shares(1, &labels, &(phase - &truth)), (1.0, 0.0), "{options}");
    }
    for (options, rounds, is_warned) in
        [("", 2, false), (" --levels 1", 1, false), (" --levels 5", 5, true)]
    {
        let report = sandbox.json(&format!("unwrap in.npy -o out.npy{arm}{options}"));
        assert_eq!(report["rounds"], rounds);
        assert_eq!(report["warnings"].to_string().contains("too steep"), is_warned);
    }
}

#[test]
fn arm_at_its_defaults_is_right_or_refuses() {
    let sandbox = Sandbox::new();
    let truth = Array2::from_shape_fn((12, 200), |(i, j)| 0.1 * i as f32 + 1.8 * j as f32);
    let mut phase = truth.mapv(wrap);
    sandbox.save("in.npy", phase.clone());
    let (result, labels) = unwrap(&sandbox, " --method arm");
    assert_eq!(shares(1, &labels, &(result - &truth)), (1.0, 0.0));
    let given = sandbox.json("unwrap in.npy -o out.npy --method arm --sweeps 100");
    assert_eq!(given["converged"], false);

    // A pair of residues.
    phase[[5, 100]] += 0.9;
    phase[[5, 99]] -= 0.9;
    sandbox.save("in.npy", phase.mapv(wrap));
    let line = "unwrap in.npy -o other.npy --method arm";
    crate::bad_input::is_refused(&sandbox, line, 1, "use --method relax");
}

#[test]
fn an_image_whose_bands_come_last_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", ArrayD::<f32>::zeros(vec![20, 30, 5]));
    crate::bad_input::is_refused(
        &sandbox,
        "unwrap in.npy -o out.npy",
        1,
        "move that axis to the front",
    );
}
