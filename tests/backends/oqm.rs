//! Quadrature microscopy against known fields, on every backend.

use std::f64::consts::{FRAC_PI_2, TAU};

use ndarray::{Array2, Array3, ArrayD, Axis, s};
use pellicle::oqm::{Acquisition, Alignment, Camera, OqmOptions, oqm};
use pellicle::unwrap::Method;
use pellicle::{Backend, Execution, Raster};
use pellicle_checks::generated::Recording;
use proptest::prelude::*;

use crate::support::{on, optimised, reference_and_optimised, seeded};
use crate::unwrap::noise;

const ALIGNED: Alignment = Alignment { matrix: [[1.0, 0.0], [0.0, 1.0]], offset: [0.0; 2] };

fn values(raster: &Raster) -> ArrayD<f64> {
    ArrayD::<f32>::try_from(raster.samples.clone()).unwrap().mapv(f64::from)
}

fn everything() -> OqmOptions {
    let mut options = OqmOptions::default();
    (options.wrapped, options.amplitude) = (true, true);
    options
}

fn seen_by<T>(
    alignment: Alignment,
    shape: (usize, usize),
    value: impl Fn(f64, f64) -> T,
) -> Array2<T> {
    Array2::from_shape_fn(shape, |(i, j)| {
        let Alignment { matrix, offset } = alignment;
        let [x, y] = [0, 1].map(|k| matrix[k][0] * j as f64 + matrix[k][1] * i as f64 + offset[k]);
        value(x, y)
    })
}

/// With no noise, S = 4, R = 9 and a dark level of 2.
fn ideal(
    shape: (usize, usize),
    alignments: [Alignment; 4],
    phase: impl Fn(f64, f64) -> f64,
) -> Acquisition<'static> {
    let level = |value: f64| Raster::new(Array2::from_elem(shape, value + 2.0));
    Acquisition::new([0, 1, 2, 3].map(|n| {
        let mixed = seen_by(alignments[n], shape, |x, y| {
            15.0 + 12.0 * (phase(x, y) - n as f64 * FRAC_PI_2).cos()
        });
        let mut camera = Camera::new(Raster::new(mixed), level(4.0), level(9.0), level(0.0));
        camera.alignment = Some(alignments[n]);
        camera
    }))
}

/// The root mean square, less one whole number of cycles.
fn error(phase: &ArrayD<f64>, truth: &ArrayD<f64>) -> f64 {
    let errors =
        ndarray::Array1::from_iter((phase - truth).into_iter().filter(|error| !error.is_nan()));
    let offset = TAU * (errors.mean().unwrap() / TAU).round();
    (errors - offset).pow2().mean().unwrap().sqrt()
}

#[test]
fn imperfect_cameras_give_the_phase_of_a_series_with_no_jump() {
    let Recording { truth, acquisition } = Recording::simulated(8, (60, 83));
    let (truth, mut options) = (truth.into_dyn(), OqmOptions::default());
    (options.arm.levels, options.arm.sweeps, options.arm.mu) = (1, 300, 100.0);
    let others = [Method::Lp, Method::Ls, Method::Arm].map(|method| (method, on(Backend::Cpu)));
    for (method, execution) in
        reference_and_optimised().into_iter().map(|on| (Method::Relax, on)).chain(others)
    {
        options.method = method;
        let result = oqm(&acquisition, &options, &execution).unwrap();
        let phase = values(&result.phase);
        assert!(error(&phase, &truth) < 0.025, "{method} {execution:?}: {}", error(&phase, &truth));
        assert!(phase[[0, 8, 8]].abs() < 0.1 && result.frame_seconds.len() == 8);
    }
}

#[test]
fn just_the_pixels_with_no_reference_or_no_camera_are_masked() {
    let moved = Alignment { offset: [2.0, -1.0], ..ALIGNED };
    let mut acquisition =
        ideal((9, 12), [ALIGNED, moved, ALIGNED, ALIGNED], |x, y| 0.7 * x - 0.3 * y);
    let mut reference = Array2::from_elem((9, 12), 11.0);
    (reference[[3, 4]], reference[[5, 7]], reference[[6, 9]]) = (2.0, -1.0, f64::NAN);
    acquisition.cameras[2].reference = Raster::new(reference);
    let is_masked = |(i, j)| j < 2 || i == 8 || [(3, 4), (5, 7), (6, 9)].contains(&(i, j));
    for execution in reference_and_optimised() {
        let result = oqm(&acquisition, &everything(), &execution).unwrap();
        let (wrapped, amplitude) =
            (values(&result.wrapped.unwrap()), values(&result.amplitude.unwrap()));
        for (i, j) in ndarray::indices((9, 12)) {
            let miss = (wrapped[[i, j]] - 0.7 * j as f64 + 0.3 * i as f64) / 2.0;
            let is_right = miss.sin().abs() < 1e-5 && (amplitude[[i, j]] - 2.0).abs() < 1e-5;
            assert!(if is_masked((i, j)) {
                amplitude[[i, j]].is_nan() && miss.is_nan()
            } else {
                is_right
            });
        }
    }
}

#[test]
fn a_drifting_background_is_subtracted_through_the_same_alignments() {
    let alignments = [0.0, 1.0, -2.0, 3.0].map(|x| Alignment { offset: [x, 0.0], ..ALIGNED });
    let tilt = |x: f64, y: f64| 0.6 * x + 0.004 * y * y;
    let mut acquisition = ideal((30, 40), alignments, |x, y| tilt(x, y) + 0.2 * y);
    let mut blank = ideal((30, 40), alignments, tilt);
    let later = ideal((30, 40), alignments, |x, y| tilt(x, y) + 3.0);
    for (camera, later) in blank.cameras.iter_mut().zip(later.cameras) {
        let frames = [&camera.mixed, &later.mixed]
            .map(|frame| ArrayD::<f64>::try_from(frame.samples.clone()).unwrap());
        camera.mixed = Raster::new(ndarray::stack![Axis(0), frames[0], frames[1]]);
        camera.alignment = None;
    }
    (acquisition.background, acquisition.wavelength) = (Some(Box::new(blank)), Some(633.0));
    let mut options = OqmOptions::default();
    options.path_difference = true;
    let result = oqm(&acquisition, &options, &Execution::default()).unwrap();
    let (phase, truth) =
        (values(&result.phase), seen_by(ALIGNED, (30, 40), |_, y| 0.2 * y).into_dyn());
    assert!(error(&phase, &truth) < 1e-4);
    assert!(error(&(values(&result.path_difference.unwrap()) * TAU / 633.0), &truth) < 1e-4);
}

/// The largest error of any camera's estimated map, in pixels.
fn from_targets(
    alignments: [Alignment; 4],
    pattern: impl Fn(f64, f64) -> f64,
) -> Result<f64, pellicle::Error> {
    const SHAPE: (usize, usize) = (140, 200);
    let mut acquisition = ideal(SHAPE, alignments, |x, _| 0.3 * x);
    for (seed, camera) in (1..).zip(&mut acquisition.cameras) {
        let target =
            seen_by(camera.alignment.take().unwrap(), SHAPE, &pattern) + noise(SHAPE, 0.03, seed);
        camera.target = Some(Raster::new(target * (0.7 + 0.2 * seed as f64) + 20.0));
    }
    let found = oqm(&acquisition, &OqmOptions::default(), &Execution::default())?.alignments;
    let misses = found.into_iter().zip(alignments).flat_map(|pair| {
        let [found, truth] = [pair.0, pair.1].map(|one| seen_by(one, SHAPE, |x, y| [x, y]));
        found.into_iter().zip(truth).map(|(a, b)| (a[0] - b[0]).hypot(a[1] - b[1]))
    });
    Ok(misses.fold(0.0, f64::max))
}

#[test]
fn a_target_gives_the_alignments_unless_it_leaves_them_open() {
    let mut alignments = [
        ALIGNED,
        Alignment { matrix: [[1.0, 0.015], [-0.015, 1.0]], offset: [4.0, -4.5] },
        Alignment { matrix: [[1.01, -0.03], [0.03, 1.01]], offset: [6.2, -3.7] },
        Alignment { offset: [0.4, -0.3], ..ALIGNED },
    ];
    let line = |distance: f64| (-distance * distance / 8.0).exp();
    let dots = |x: f64, y: f64| line((x.rem_euclid(16.0) - 8.0).hypot(y.rem_euclid(16.0) - 8.0));
    let refused = from_targets(alignments, dots).unwrap_err().to_string();
    let offsets: Vec<_> = refused.split("offset = [").skip(1).collect();
    assert_eq!(offsets.len(), 3, "{refused}");
    for (text, truth) in offsets.into_iter().zip(&alignments[1..]) {
        let numbers = text.split([',', ']']).map(|number| number.trim().parse::<f64>().unwrap());
        assert!(truth.offset.iter().zip(numbers).all(|(a, b)| (a - b).abs() < 0.05), "{refused}");
    }

    let wave = |k: f64, x: f64, y: f64| {
        (0.02 * k * ((k * k).cos() * x + (k * k).sin() * y) + k * k * k).cos()
    };
    let stripes = |x: f64, y: f64| wave(9.0, x, y);
    let cross = |x: f64, y: f64| line(x - 95.0).max(line(y - 72.0));
    let ring = |x: f64, y: f64| line((x - 95.0).hypot(y - 72.0) - 40.0);
    for pattern in [&stripes as &dyn Fn(f64, f64) -> f64, &cross, &ring] {
        let refused = from_targets(alignments, pattern).unwrap_err().to_string();
        assert!(refused.contains("detail in both directions"), "{refused}");
    }

    alignments[1] = Alignment { matrix: [[-1.0, 0.01], [0.01, 1.0]], offset: [225.0, -14.5] };
    assert!(
        from_targets(alignments, |x, y| (2..25).map(|k| wave(k.into(), x, y)).sum()).unwrap()
            < 0.05
    );
}

#[test]
fn a_wrong_file_or_order_is_refused() {
    let refusal = |spoil: &dyn Fn(&mut [Camera; 4])| {
        let mut acquisition = Recording::simulated(1, (40, 50)).acquisition;
        spoil(&mut acquisition.cameras);
        let result = oqm(&acquisition, &OqmOptions::default(), &Execution::default());
        result.err().map(|error| error.to_string()).unwrap_or_default()
    };
    assert_eq!(refusal(&|_| ()), "");
    assert!(refusal(&|cameras| cameras.swap(1, 2)).contains("a quarter turn apart"));
    assert!(
        refusal(&|cameras| cameras[0].mixed = cameras[0].dark.clone())
            .contains("a quarter turn apart")
    );
    assert!(
        refusal(&|cameras| cameras[3].signal = cameras[3].dark.clone())
            .contains("camera 3's signal")
    );
}

#[test]
fn a_frame_with_no_light_is_nan_and_the_series_goes_on() {
    let Recording { truth, mut acquisition } = Recording::simulated(3, (40, 40));
    let mut frames = Array3::from_elem((3, 40, 40), 5000.0_f32);
    frames.assign(
        &ArrayD::<u16>::try_from(acquisition.cameras[0].reference.samples.clone())
            .unwrap()
            .mapv(f32::from),
    );
    frames.slice_mut(s![1, .., ..]).fill(0.0);
    acquisition.cameras[0].reference = Raster::new(frames);
    for execution in optimised() {
        let result = oqm(&acquisition, &OqmOptions::default(), &execution).unwrap();
        let phase = values(&result.phase);
        assert!(phase.index_axis(Axis(0), 1).iter().all(|phase| phase.is_nan()));
        assert!(
            error(&phase, &truth.clone().into_dyn()) < 0.03
                && result.report.warnings[0].contains("1 of 3")
        );
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_alignment_gives_the_reference_s_field(
        shape in (3..30usize, 3..70usize),
        turns in prop::array::uniform4(prop_oneof![-0.02..0.02, 0.0..TAU]),
        mirrored: [bool; 4],
    ) {
        let (x, y) = ((shape.1 / 2) as f64, (shape.0 / 2) as f64);
        let alignments = [0, 1, 2, 3].map(|n| {
            let ((sin, cos), sign) = (f64::sin_cos(turns[n]), if mirrored[n] { -1.0 } else { 1.0 });
            let matrix = [[sign * cos, -sin], [sign * sin, cos]];
            Alignment { matrix, offset: [0, 1].map(|k| [x, y][k] - matrix[k][0] * x - matrix[k][1] * y) }
        });
        let acquisition = ideal(shape, alignments, |x, y| 0.3 * x + 0.2 * y);
        let phase = |execution: &Execution| values(&oqm(&acquisition, &everything(), execution).unwrap().phase);
        let (reference, optimised) = (phase(&on(Backend::Reference)), Vec::from_iter(optimised().iter().map(phase)));
        prop_assert!(error(&reference, &seen_by(ALIGNED, shape, |x, y| 0.3 * x + 0.2 * y).into_dyn()) < 0.03);
        prop_assert!(error(&optimised[0], &reference) < 1e-4);
        prop_assert!(optimised[0].iter().zip(&reference).filter(|(a, b)| a.is_nan() != b.is_nan()).count() <= 1);
        prop_assert!(optimised.windows(2).all(|pair| pair[0].mapv(f64::to_bits) == pair[1].mapv(f64::to_bits)));
    }
}
