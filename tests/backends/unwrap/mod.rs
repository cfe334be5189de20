//! Unwrapping against known truths, and the optimised path against the reference.

mod lp;
mod realtime;

use std::f64::consts::{PI, TAU};
use std::ops::ControlFlow;

use ndarray::{Array2, ArrayD, Axis, s, stack};
use pellicle::unwrap::{Arithmetic, Method, Order, UnwrapOptions, Unwrapped, unwrap};
use pellicle::{Backend, Dtype, ErrorKind, Execution, Raster};
use pellicle_checks::generated::Fringes;
use proptest::prelude::*;

use crate::support::{reference_and_optimised as backends, seeded};

pub fn wrap(phase: f64) -> f64 {
    phase - TAU * (phase / TAU).round()
}

pub fn run(truth: &Array2<f64>, options: &UnwrapOptions, execution: &Execution) -> Unwrapped {
    unwrap(&Raster::new(truth.mapv(wrap)), options, execution).unwrap()
}

fn labelled() -> UnwrapOptions<'static> {
    let mut options = UnwrapOptions::default();
    options.components = true;
    options
}

pub fn plane(raster: &Raster) -> Array2<f64> {
    let floats = ArrayD::try_from(raster.samples.convert(Dtype::F64).unwrap()).unwrap();
    floats.into_dimensionality().unwrap()
}

/// The fraction of pixels that are not on the commonest cycle. NaN must be where `truth` has it.
pub fn wrong(result: &Unwrapped, truth: &Array2<f64>) -> f64 {
    let found = plane(&result.raster);
    assert_eq!(found.mapv(f64::is_nan), truth.mapv(f64::is_nan));
    let mut cycles =
        Vec::from_iter((found - truth).iter().filter(|e| !e.is_nan()).map(|e| e / TAU));
    assert!(cycles.iter().all(|cycles| (cycles - cycles.round()).abs() < 1e-5), "not congruent");
    cycles.sort_by(f64::total_cmp);
    let commonest = cycles[cycles.len() / 2];
    cycles.iter().filter(|&cycles| (cycles - commonest).abs() > 0.5).count() as f64
        / cycles.len() as f64
}

pub fn noise(shape: (usize, usize), reach: f64, seed: u64) -> Array2<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    Array2::from_shape_simple_fn(shape, || reach * (2.0 * random.f64() - 1.0))
}

pub fn hills(shape: (usize, usize), height: f64) -> Array2<f64> {
    Array2::from_shape_fn(shape, |(row, column)| {
        height * (row as f64 / 23.0).sin() * (column as f64 / 31.0).cos()
    })
}

/// Every difference between neighbours is under pi, and many are close to it.
pub fn rough(shape: (usize, usize), seed: u64) -> Array2<f64> {
    let (mut truth, draws) = (Array2::<f64>::zeros(shape), noise(shape, 1.0, seed));
    for ((row, column), draw) in draws.indexed_iter() {
        let earlier = [
            (row > 0).then(|| truth[[row - 1, column]]),
            (column > 0).then(|| truth[[row, column - 1]]),
        ];
        let [low, high] = [f64::min, f64::max]
            .map(|pick| earlier.into_iter().flatten().reduce(pick).unwrap_or(0.0));
        truth[[row, column]] = (low + high) / 2.0 + draw * (PI - 1e-3 - (high - low) / 2.0);
    }
    truth
}

/// Holes on a lattice, so that what is left is connected.
pub fn punch(truth: &mut Array2<f64>, seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    for ((row, column), phase) in truth.indexed_iter_mut() {
        if row % 3 > 0 && column % 3 > 0 && random.u8(..4) == 0 && (row + column) % 2 == 0 {
            *phase = f64::NAN;
        }
    }
}

pub fn shapes() -> impl Strategy<Value = (usize, usize)> {
    prop_oneof![
        (1..5usize, 1..5usize),
        (1..80usize, 1..80usize),
        (1..4usize, 1..500usize),
        (1..300usize, 1..4usize)
    ]
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn exact_where_no_difference_passes_pi(shape in shapes(), seed: u64, has_holes: bool) {
        let mut truth = rough(shape, seed);
        if has_holes {
            punch(&mut truth, seed);
        }
        let coherence = Raster::new(noise(shape, 0.5, seed) + 0.5);
        let mut options = labelled();
        options.coherence = (seed % 2 == 0).then_some(&coherence);
        for execution in backends() {
            let result = run(&truth, &options, &execution);
            prop_assert_eq!((wrong(&result, &truth), result.residues, result.converged), (0.0, 0, true));
        }
    }

    #[test]
    fn noise_under_any_mask_gives_a_congruent_result_alike_on_every_optimised_path(
        shape in shapes(), seed: u64, masked in 0.0..0.7, is_arm: bool,
    ) {
        let mut phase = noise(shape, PI, seed);
        phase.zip_mut_with(&noise(shape, 1.0, !seed), |phase, draw| if draw.abs() < masked { *phase = f64::NAN });
        phase[[0, 0]] = 1.0;
        let mut options = labelled();
        (options.method, options.arm.sweeps) = (if is_arm { Method::Arm } else { Method::Relax }, 3);
        let results = Vec::from_iter(backends().iter().map(|on| run(&phase, &options, on)));
        for result in &results {
            wrong(result, &phase);
            prop_assert_eq!(result.residues, residues(&phase));
        }
        for result in &results[2..] {
            prop_assert_eq!(wrong(result, &plane(&results[1].raster)), 0.0);
            prop_assert_eq!(&result.components, &results[1].components);
        }
    }
}

fn residues(phase: &Array2<f64>) -> usize {
    let charge = |g: ndarray::ArrayView2<f64>| {
        let path = [g[[0, 0]], g[[0, 1]], g[[1, 1]], g[[1, 0]], g[[0, 0]]];
        path.windows(2).map(|step| wrap(step[1] - step[0])).sum::<f64>()
    };
    phase.windows((2, 2)).into_iter().filter(|&square| charge(square).abs() > PI).count()
}

#[test]
fn noisy_hills_come_out_alike_on_every_backend_and_any_threads() {
    let Fringes { mut truth, wrapped } = Fringes::noisy(397).unwrap();
    truth.zip_mut_with(&plane(&wrapped), |truth, wrapped| *truth += 0.0 * wrapped);
    let mut executions = backends();
    executions.extend([1, 3, 7].map(|threads| {
        let mut execution = Execution::default();
        execution.threads = Some(threads);
        execution
    }));
    let results =
        Vec::from_iter(executions.iter().map(|on| unwrap(&wrapped, &labelled(), on).unwrap()));
    let bits = |result: &Unwrapped| plane(&result.raster).mapv(f64::to_bits);
    for result in &results {
        assert!(result.residues > 1000 && result.converged && result.rounds > 0);
        assert!(wrong(result, &truth) < 1e-3);
        assert!(wrong(result, &plane(&results[0].raster)) < 1e-4);
    }
    for result in &results[2..] {
        assert!(bits(result) == bits(&results[1]) && result.components == results[1].components);
    }
}

#[test]
fn a_long_strip_of_many_thousand_cycles_settles_in_both_arithmetics() {
    let shape = (24, 100_000);
    let truth =
        Array2::from_shape_fn(shape, |(_, column)| 2.0 * column as f64) + noise(shape, 1.5, 1);
    for arithmetic in [Arithmetic::Float, Arithmetic::Fixed] {
        let mut options = UnwrapOptions::default();
        options.arithmetic = Some(arithmetic);
        let result = run(&truth, &options, &Execution::default());
        assert!(result.converged && result.saturated == 0 && wrong(&result, &truth) < 1e-3);
    }
}

#[test]
fn a_tear_is_cut_where_it_runs() {
    let truth = Array2::from_shape_fn((200, 200), |(row, column)| {
        let opening = 0.15 * column.saturating_sub(80) as f64;
        if row < 100 { opening } else { -opening }
    }) + noise((200, 200), 0.6, 1);
    for execution in backends() {
        assert!(wrong(&run(&truth, &Default::default(), &execution), &truth) < 0.005);
    }
}

#[test]
fn noise_in_one_corner_does_not_blur_sharp_detail_elsewhere() {
    let mut truth = rough((150, 150), 1);
    truth.slice_mut(s![..30, ..30]).assign(&noise((30, 30), PI, 2));
    let found = plane(&run(&truth, &Default::default(), &Execution::default()).raster) - &truth;
    let far = found.slice(s![60.., ..]);
    assert!(far.iter().all(|error| (error - far[[0, 0]]).abs() < 1e-6));
}

#[test]
fn pure_noise_has_no_label_and_islands_have_their_own() {
    let result = run(&noise((200, 200), PI, 1), &labelled(), &Execution::default());
    assert_eq!(result.component_count, Some(0));

    let mut truth = hills((120, 160), 12.0) + noise((120, 160), 0.3, 1);
    truth.slice_mut(s![.., 100..106]).fill(f64::NAN);
    truth.slice_mut(s![80..84, 106..]).fill(f64::NAN);
    let result = run(&truth, &labelled(), &Execution::default());
    let labels = plane(result.components.as_ref().unwrap());
    assert_eq!([[0, 0], [0, 159], [119, 159], [0, 100]].map(|at| labels[at]), [1.0, 2.0, 3.0, 0.0]);
    assert_eq!(wrong(&result, &truth), 0.0, "the slopes at the shores give the offsets");
}

#[test]
fn fill_does_not_tie_its_shores_together() {
    let shape = (200, 200);
    let slope =
        Array2::from_shape_fn(shape, |(row, column)| 0.5 * row as f64 + 0.2 * column as f64);
    let in_frame = |(row, column): (usize, usize)| row.abs_diff(100) + column.abs_diff(100) < 90;
    for reach in [0.0, 1.7] {
        let mut truth = &slope + noise(shape, reach, 1);
        truth
            .indexed_iter_mut()
            .filter(|(at, _)| !in_frame(*at))
            .for_each(|(_, phase)| *phase = 0.5);
        let result = run(&truth, &labelled(), &Execution::default());
        assert!(result.report.notes[0].contains("value 0.5 and were taken for fill"));
        assert_eq!(result.residues, residues(&truth));
        assert_eq!(
            (plane(&result.raster)[[0, 0]], plane(result.components.as_ref().unwrap())[[0, 0]]),
            (0.5, 0.0)
        );

        let errors = plane(&result.raster) - &truth;
        let inside = Vec::from_iter(errors.indexed_iter().filter(|(at, _)| in_frame(*at)));
        let slipped = inside.iter().filter(|(_, error)| (*error - errors[[100, 100]]).abs() > PI);
        assert!(slipped.count() * 1000 < inside.len());
    }
}

#[test]
fn a_wedge_meets_its_plain_at_its_foot() {
    let truth = Array2::from_shape_fn((120, 120), |(row, column)| {
        if (40..80).contains(&row) && column > 20 { 0.3 * (column - 20) as f64 } else { 0.0 }
    });
    assert_eq!(wrong(&run(&truth, &Default::default(), &Execution::default()), &truth), 0.0);
}

#[test]
fn the_plain_around_steep_cells_is_not_taken_for_fill() {
    let truth = Array2::from_shape_fn((96, 192), |(row, column)| {
        let radius = (row as f64 - 47.7).hypot((column % 96) as f64 - 45.3) / 30.0;
        20.0 * (1.0 - radius * radius).max(0.0).sqrt()
    });
    let result = run(&truth, &Default::default(), &Execution::default());
    assert!(result.residues > 0 && result.report.notes.is_empty());
    assert!(wrong(&result, &truth) < 0.005);
}

#[test]
fn a_speckled_mask_does_not_part_the_image() {
    let shape = (190, 190);
    for seed in 1..4 {
        let masked =
            noise(shape, 1.0, 10 + seed).mapv(|draw| if draw < 0.0 { f64::NAN } else { 0.0 });
        let truth = hills(shape, 12.0) + noise(shape, 1.7, seed) + masked;
        assert!(wrong(&run(&truth, &Default::default(), &Execution::default()), &truth) < 0.01);
    }
}

#[test]
fn arm_reports_that_it_tore_a_slope() {
    let (truth, mut options) = (hills((65, 90), 10.0), UnwrapOptions::default());
    (options.method, options.arm.levels, options.arm.sweeps) = (Method::Arm, 2, 600);
    let torn = run(&truth, &options, &Execution::default());
    assert!(wrong(&torn, &truth) > 0.1 && !torn.converged);
    options.arm.mu = 100.0;
    let whole = run(&truth, &options, &Execution::default());
    assert!(wrong(&whole, &truth) == 0.0 && whole.converged);
}

#[test]
fn arm_recovers_gentle_hills_in_both_orders_and_on_every_backend() {
    let mut truth = hills((65, 90), 4.0) + noise((65, 90), 0.3, 1);
    truth.slice_mut(s![20..30, 20..40]).fill(f64::NAN);
    let mut options = UnwrapOptions::default();
    (options.method, options.arm.levels, options.arm.sweeps) = (Method::Arm, 2, 600);
    let mut results = Vec::from_iter(backends().iter().map(|on| run(&truth, &options, on)));
    options.arm.order = Order::Natural;
    results.push(run(&truth, &options, &Execution::default()));
    assert_eq!(results.last().unwrap().report.backend, Backend::Reference);
    for result in results {
        assert_eq!(
            (wrong(&result, &truth), result.rounds, result.report.warnings.len()),
            (0.0, 2, 0)
        );
    }
}

#[test]
fn a_stack_of_any_layout_goes_plane_by_plane() {
    let planes = [hills((40, 50), 20.0), Array2::from_elem((40, 50), f64::NAN), rough((40, 50), 1)];
    let turned = stack(Axis(0), &planes.each_ref().map(|plane| plane.t())).unwrap().mapv(wrap);
    let wrapped = Raster::new(turned.view().permuted_axes([0, 2, 1]));
    let result = unwrap(&wrapped, &labelled(), &Execution::default()).unwrap();
    assert!(result.report.warnings[0].starts_with("1 of 3 planes"));
    let found = ArrayD::<f64>::try_from(result.raster.samples).unwrap();
    for index in [0, 2] {
        let alone = plane(&run(&planes[index], &labelled(), &Execution::default()).raster);
        assert_eq!(found.index_axis(Axis(0), index), alone.into_dyn());
    }
    assert!(found.index_axis(Axis(0), 1).iter().all(|phase| phase.is_nan()));
}

#[test]
fn both_methods_can_be_cancelled() {
    let wrapped = Fringes::noisy(100).unwrap().wrapped;
    let stop =
        |share: f64| if share > 0.2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    for (method, mut execution) in [Method::Relax, Method::Arm]
        .into_iter()
        .flat_map(|method| backends().into_iter().map(move |on| (method, on)))
    {
        let mut options = UnwrapOptions::default();
        (options.method, options.arm.sweeps) = (method, 10);
        execution.progress = Some(&stop);
        assert_eq!(
            unwrap(&wrapped, &options, &execution).unwrap_err().kind(),
            ErrorKind::Cancelled
        );
    }
}
