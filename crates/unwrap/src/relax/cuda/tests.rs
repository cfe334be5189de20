//! Compares each step with the CPU's, bit for bit, since rounding to cycles would hide a wrong low
//! bit.

use pellicle_fixed::Widths;
use pellicle_gpu::Gpu;
use pellicle_runtime::{Isa, Progress};

use crate::relax::steps::Steps;
use crate::relax::{Grid, Problem};
use crate::residues::Residues;
use crate::testing::{RandomScene, SHAPES};
use crate::{Backend, Fixed, Scene, Sweeper};

/// The bits of each float, with all NaNs equal and both zeros equal.
fn bits(values: &[f32]) -> Vec<i64> {
    let of = |value: &f32| if value.is_nan() { -1 } else { (value + 0.0).to_bits().into() };
    values.iter().map(of).collect()
}

/// All that the steps give, by name.
fn results(scene: &Scene, backend: Backend) -> Vec<(&'static str, Vec<i64>)> {
    let (residues, progress) = (Residues::of(scene, Isa::best()), Progress::none());
    let mut steps = Steps::new(scene, &residues, backend).unwrap();
    let surface = steps.surface(scene, progress).unwrap();
    let heights = Grid::of_heights(surface.heights.clone(), scene.shape);
    let agreement = Grid::of_values(surface.agreement.clone(), scene.shape).enlarged(Isa::best());
    let coherence = scene.coherence.unwrap_or(&agreement);
    let problem = Problem { scene, residues: &residues, surface: &heights, coherence };
    let (map, arcs) = steps.residual_map(&problem, progress).unwrap();
    let map_cycles = Vec::from_iter((0..map.len() as i32).map(|at| i32::from(at % 37 == 0)));
    let cycles = steps.cycles(&problem, &map, &map_cycles, progress).unwrap();
    vec![
        ("heights", bits(&surface.heights)),
        ("agreement", bits(&surface.agreement)),
        ("rounds", vec![surface.rounds as i64, surface.converged.into()]),
        ("saturated", vec![surface.saturated as i64]),
        ("map", map.iter().map(|&steps| steps.into()).collect()),
        ("steps", arcs.iter().flat_map(|arcs| &arcs.steps).map(|&step| step.into()).collect()),
        (
            "costs",
            arcs.iter()
                .flat_map(|arcs| arcs.costs.as_flattened())
                .map(|&cost| cost.into())
                .collect(),
        ),
        ("cycles", cycles.into_iter().map(i64::from).collect()),
    ]
}

/// Asserts that the GPU matches the CPU. Returns how many pixels saturated.
fn agrees(scene: &Scene) -> i64 {
    let fixed = |sweeper| Backend::Fixed(Fixed { sweeper, widths: Widths::CORE, isa: Isa::best() });
    let expected = [Backend::Cpu(Isa::best()), fixed(Sweeper::Cpu)].map(|on| results(scene, on));
    for device in pellicle_cuda_emulator::devices() {
        let gpu = &Gpu::open(device).unwrap();
        let fixed = Backend::Fixed(Fixed {
            sweeper: Sweeper::Cuda(gpu),
            widths: Widths::CORE,
            isa: Isa::best(),
        });
        for (index, on) in [Backend::Cuda(gpu), fixed].into_iter().enumerate() {
            for ((name, found), (_, expected)) in results(scene, on).iter().zip(&expected[index]) {
                let first = found.iter().zip(expected).position(|(a, b)| a != b);
                assert!(
                    found == expected,
                    "{name} at {first:?} of {:?}, arithmetic {index}, GPU {device}",
                    scene.shape
                );
            }
        }
    }
    expected[1][3].1[0]
}

#[test]
fn every_step_matches_the_cpu() {
    for (seed, &shape) in (0..).zip(SHAPES) {
        agrees(&RandomScene::new(shape, seed).scene());
    }
}

#[test]
fn saturation_is_counted_alike() {
    // Two slopes that diverge along a masked fault: once over several levels, once in the last
    // launch alone.
    for shape in [(81_usize, 318), (25, 212)] {
        let fault = shape.0 / 2;
        let phase = Vec::from_iter((0..shape.0 * shape.1).map(|at| {
            let turns =
                0.3 * (at % shape.1) as f32 * ((at / shape.1) as f32 - fault as f32).signum();
            if (at / shape.1).abs_diff(fault) <= 2 { f32::NAN } else { turns - turns.round() }
        }));
        assert!(agrees(&Scene { shape, phase: &phase, coherence: None, looks: 1.0 }) > 0);
    }
}
