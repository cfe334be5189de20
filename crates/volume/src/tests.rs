use std::f32::consts::TAU;

use pellicle_runtime::turns::wrap;

use super::*;

const SHAPE: [usize; 3] = [22, 26, 31];

fn image(value: impl FnMut([f32; 3]) -> f32) -> Vec<f32> {
    let [_, rows, columns] = SHAPE;
    let place = |voxel: usize| {
        [voxel / (rows * columns), voxel / columns % rows, voxel % columns].map(|at| at as f32)
    };
    (0..SHAPE.iter().product()).map(place).map(value).collect()
}

/// Its slope is up to about `steepest` turns a voxel.
fn hill(steepest: f32) -> Vec<f32> {
    image(|[z, y, x]| {
        9.9 * steepest
            * (-((z - 11.0).powi(2) + (y - 13.0).powi(2) + (x - 14.0).powi(2)) / 72.0).exp()
    })
}

fn with_noise(truth: &[f32], radians: f32, seed: u64) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    truth
        .iter()
        .map(|turns| turns + radians / TAU * ((0..12).map(|_| rng.f32()).sum::<f32>() - 6.0))
        .collect()
}

fn wrapped(turns: &[f32]) -> Vec<f32> {
    turns.iter().map(|&turns| wrap(turns)).collect()
}

fn volume(phase: &[f32]) -> Volume<'_> {
    Volume { shape: SHAPE, phase, magnitude: None, wrap_around: [false; 3] }
}

fn solve(volume: &Volume, backend: Backend) -> Solution {
    unwrap(volume, backend, Progress::none()).unwrap()
}

/// The share of the valid voxels that are not on the commonest cycle.
fn wrong(phase: &[f32], solution: &Solution, truth: &[f32]) -> f32 {
    let errors = phase
        .iter()
        .zip(&solution.cycles)
        .zip(truth)
        .map(|((phase, &cycles), truth)| phase + cycles as f32 - truth);
    let mut errors =
        Vec::from_iter(errors.filter(|error| !error.is_nan()).map(|error| error.round() as i32));
    errors.sort_unstable();
    errors.iter().filter(|&&error| error != errors[errors.len() / 2]).count() as f32
        / errors.len() as f32
}

#[test]
fn a_rough_phase_with_no_residues_is_exact() {
    let mut rng = fastrand::Rng::with_seed(1);
    let truth = Vec::from_iter(hill(0.1).into_iter().map(|turns| turns + 0.38 * rng.f32()));
    let phase = wrapped(&truth);
    for backend in [Backend::Reference, Backend::Cpu(Isa::best())] {
        let solution = solve(&volume(&phase), backend);
        assert_eq!((solution.residues, wrong(&phase, &solution, &truth)), (0, 0.0));
    }
}

#[test]
fn slopes_of_over_half_a_cycle_are_followed() {
    let (truth, backend) = (hill(0.7), Backend::Cpu(Isa::best()));
    let phase = wrapped(&truth);
    let solution = solve(&volume(&phase), backend);
    assert!(solution.residues > 100);
    assert_eq!(wrong(&phase, &solution, &truth), 0.0);
}

#[test]
fn every_backend_unwraps_noise_around_a_mask() {
    let truth = with_noise(&hill(0.2), 0.8, 2);
    let mut phase = wrapped(&truth);
    phase
        .iter_mut()
        .zip(image(|[z, y, x]| (z - 5.0).hypot(y - 6.0).min(x)))
        .for_each(|(phase, far)| *phase += 0.0 / f32::from(far > 2.5));
    let magnitude = image(|[z, ..]| 5.0 + z);
    let volume = Volume { magnitude: Some(&magnitude), ..volume(&phase) };
    let (reference, best) =
        (solve(&volume, Backend::Reference), solve(&volume, Backend::Cpu(Isa::best())));
    assert!(wrong(&phase, &reference, &truth) < 0.002, "{}", wrong(&phase, &reference, &truth));
    assert_eq!(reference.residues, best.residues);
    assert!(reference.cycles.iter().zip(&best.cycles).filter(|(a, b)| a != b).count() <= 2);
    Isa::available()
        .into_iter()
        .for_each(|isa| assert_eq!(solve(&volume, Backend::Cpu(isa)), best));

    let padded = Padded::of(&volume).unwrap();
    let (exact, fast) = (
        reference::guide(&padded, true),
        cpu::guide(&padded, true, Isa::best(), Progress::none()).unwrap(),
    );
    for (exact, fast) in exact.turns.iter().zip(&fast.turns) {
        assert!(
            exact.is_nan() && fast.is_nan() || wrap(exact - fast).abs() < 1e-3,
            "{exact} {fast}"
        );
    }
    assert!(
        exact
            .costs
            .concat()
            .iter()
            .zip(fast.costs.concat())
            .all(|(exact, fast)| exact.abs_diff(fast) <= 1)
    );
}

#[test]
fn the_ends_of_an_axis_join_two_islands_only_if_it_wraps_around() {
    let truth = image(
        |[_, y, _]| if (10.0..16.0).contains(&y) { f32::NAN } else { 0.3 * ((y + 10.0) % 26.0) },
    );
    let phase = wrapped(&truth);
    let share = |wrap_around| {
        wrong(
            &phase,
            &solve(&Volume { wrap_around, ..volume(&phase) }, Backend::Cpu(Isa::best())),
            &truth,
        )
    };
    assert_eq!((share([false, true, false]), share([true, false, true])), (0.0, 0.5));
}

#[test]
fn echoes_follow_the_shortest_and_give_the_field() {
    let (field, offset) = (hill(0.05), image(|[z, y, _]| 0.03 * z - 0.02 * y));
    for times in [[4.0, 8.0, 30.0], [24.0, 27.0, 30.0], [3.0, 26.0, 30.0]] {
        let truths = times.map(|time| {
            Vec::from_iter(
                field.iter().zip(&offset).map(|(field, offset)| offset + field * time as f32),
            )
        });
        let mut phases = truths.each_ref().map(|truth| wrapped(truth));
        phases[0][..40].fill(f32::NAN);
        let echoes = Vec::from_iter(
            phases.iter().zip(times).map(|(phase, time)| Echo { volume: volume(phase), time }),
        );
        let solutions =
            unwrap_echoes(&echoes, Backend::Cpu(Isa::best()), Progress::none()).unwrap();
        (0..3).for_each(|echo| {
            assert_eq!(wrong(&phases[echo], &solutions[echo], &truths[echo]), 0.0, "{times:?}")
        });
        let found = field_map(&echoes, &solutions);
        assert!(
            found.iter().zip(&field).all(|(found, field)| (found - field).abs() < 1e-4),
            "{times:?}"
        );
    }
}

#[test]
fn unrelated_volumes_are_each_unwrapped() {
    let truths = [hill(0.4), image(|[z, _, x]| 0.3 * x - 0.2 * z), hill(-0.3), hill(0.01)];
    let phases = truths.each_ref().map(|truth| wrapped(truth));
    let echoes = Vec::from_iter(
        phases
            .iter()
            .zip(1..)
            .map(|(phase, time)| Echo { volume: volume(phase), time: f64::from(time) }),
    );
    let solutions = unwrap_echoes(&echoes, Backend::Cpu(Isa::best()), Progress::none()).unwrap();
    (0..4).for_each(|echo| {
        assert_eq!(wrong(&phases[echo], &solutions[echo], &truths[echo]), 0.0, "{echo}")
    });
}

#[test]
fn the_automatic_mask_keeps_the_object_and_its_holes() {
    let (radius, mut rng) = (
        image(|[z, y, x]| (z - 11.0).hypot(y - 13.0).hypot(x - 15.0)),
        fastrand::Rng::with_seed(3),
    );
    let is_object = |radius: f32| (3.5..9.0).contains(&radius);
    let phase = Vec::from_iter(
        radius
            .iter()
            .map(|&radius| if is_object(radius) { wrap(0.05 * radius) } else { rng.f32() - 0.5 }),
    );
    let magnitude =
        Vec::from_iter(radius.iter().map(|&radius| if is_object(radius) { 100.0 } else { 5.0 }));
    for magnitude in [None, Some(&magnitude[..])] {
        let mask = automatic_mask(&Volume { magnitude, ..volume(&phase) }, Isa::best());
        assert!(mask.iter().zip(&radius).all(|(&kept, &radius)| kept || radius > 7.5));
        assert!(
            mask.iter().zip(&radius).filter(|&(&kept, &radius)| kept && radius > 12.0).count() < 50
        );
    }
}
