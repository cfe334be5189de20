//! Whole runs of both methods.

use std::cell::Cell;
use std::f64::consts::{PI, TAU};

use ndarray::{Array2, ArrayD};
use pellicle::unwrap::{Arithmetic, Method, UnwrapOptions, unwrap};
use pellicle::{Dtype, Execution, Raster};
use pellicle_checks::generated::Fringes;
use pellicle_fixed::{Pixel, Program, Widths};
use pellicle_gpu::Gpu;
use pellicle_hdl::relax::Config;
use pellicle_runtime::{Isa, Progress};
use pellicle_sim::{SimulatedRelax, Simulator};
use pellicle_synth::{Candidate, PARTS, Search, Workload};
use pellicle_unwrap::{ArmSettings, Backend, Datapath, Error, Fixed, Scene, Sweeper, arm, relax};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::cores::SMALL_VIDEO;
use super::scenario::{core, modelled};
use crate::support::{seeded, verilator};

/// A core whose every frame is compared with the model's: equal cycles alone would hide a wrong low bit.
struct Watched {
    core: SimulatedRelax,
    frames: Cell<usize>,
}

impl Datapath for Watched {
    fn run(
        &self,
        frame: &mut Array2<Pixel>,
        program: &Program,
        progress: Progress,
    ) -> Result<(), Error> {
        let expected = modelled(frame, program.gains, &Vec::from_iter(program.steps()));
        self.core.run(frame, program, progress)?;
        assert_eq!(*frame, expected);
        self.frames.update(|frames| frames + 1);
        Ok(())
    }
}

#[test]
fn every_frame_of_a_run_is_the_model_s() {
    for core in [SMALL_VIDEO, core(3, 2, 45, false)] {
        let simulator = Simulator::Verilator(verilator());
        let core =
            SimulatedRelax::start(&simulator, Config::new(core).unwrap(), None, Progress::none());
        let watched = Watched { core: core.unwrap(), frames: Cell::new(0) };
        let cases =
            ((1..=45usize, 1..=45usize), any::<u64>(), 0.0..0.5f32, 0.0..1.0f32, any::<bool>());
        let check = |(shape, seed, masked, noise, is_arm): ((usize, usize), _, _, f32, _)| {
            let mut random = fastrand::Rng::with_seed(seed);
            let mut phase = Vec::from_iter((0..shape.0 * shape.1).map(|at| {
                let turns = 0.2 * (at % shape.1) as f32 + noise * random.f32();
                if random.f32() < masked { f32::NAN } else { turns - turns.round() }
            }));
            phase[0] = 0.1;
            let scene = Scene { shape, phase: &phase, coherence: None, looks: 1.0 };
            let settings = ArmSettings { levels: 2, sweeps: 5, lambda: 0.1, mu: PI / 10.0 };
            let before = watched.frames.get();
            let by = |sweeper: Sweeper| {
                let backend =
                    Backend::Fixed(Fixed { sweeper, widths: Widths::CORE, isa: Isa::best() });
                match is_arm {
                    true => arm(&scene, &settings, backend, Progress::none()).unwrap(),
                    false => relax(&scene, backend, Progress::none()).unwrap(),
                }
            };
            let [reference, cpu, rtl] =
                [Sweeper::Reference, Sweeper::Cpu, Sweeper::Rtl(&watched)].map(by);
            prop_assert!(reference == cpu && cpu == rtl && watched.frames.get() > before);
            for device in pellicle_cuda_emulator::devices() {
                prop_assert!(by(Sweeper::Cuda(&Gpu::open(device).unwrap())) == reference);
            }
            Ok(())
        };
        TestRunner::new(seeded(25)).run(&cases, check).unwrap();
    }
}

#[test]
fn explore_counts_the_clocks_of_a_whole_run() {
    let (core, shape) = (SMALL_VIDEO, (37, SMALL_VIDEO.max_width));
    let mut random = fastrand::Rng::with_seed(1);
    let phase: Vec<f32> = (0..shape.0 * shape.1).map(|_| 0.6 * random.f32() - 0.3).collect();
    let scene = Scene { shape, phase: &phase, coherence: None, looks: 1.0 };
    for method in [pellicle_synth::Method::Relax, pellicle_synth::Method::Arm] {
        let (simulator, config) = (Simulator::Verilator(verilator()), Config::new(core).unwrap());
        let rtl = SimulatedRelax::start(&simulator, config, None, Progress::none()).unwrap();
        let fixed = Fixed { sweeper: Sweeper::Rtl(&rtl), widths: Widths::CORE, isa: Isa::best() };
        let settings = ArmSettings { levels: 5, sweeps: 3, lambda: 0.1, mu: PI / 10.0 };
        let sweeps = match method {
            pellicle_synth::Method::Arm => {
                arm(&scene, &settings, Backend::Fixed(fixed), Progress::none()).map(|_| 3)
            }
            _ => relax(&scene, Backend::Fixed(fixed), Progress::none()).map(|it| 2 * it.rounds),
        };
        let workload = Workload { height: shape.0, method, sweeps: sweeps.unwrap() };
        let search = Search {
            core: Candidate::Relax(core, workload),
            fixed: pellicle_synth::Fixed { lanes: Some(core.lanes), ..Default::default() },
            part: PARTS[2],
            mhz: 100.0,
            fps: None,
        };
        assert_eq!(search.run().unwrap().points[0].frame_interval as u64, rtl.work().cycles);
    }
}

/// The fraction of pixels that fixed point puts on another cycle than floating point.
fn disagreement(wrapped: &Raster, mut options: UnwrapOptions, converges: bool) -> f64 {
    let [float, fixed] = [Arithmetic::Float, Arithmetic::Fixed].map(|arithmetic| {
        options.arithmetic = Some(arithmetic);
        let result = unwrap(wrapped, &options, &Execution::default()).unwrap();
        assert_eq!((result.converged, result.saturated), (converges, 0));
        ArrayD::<f64>::try_from(result.raster.samples.convert(Dtype::F64).unwrap()).unwrap()
    });
    (&float - fixed).iter().filter(|slip| slip.abs() > PI).count() as f64 / float.len() as f64
}

fn wrapped(shape: (usize, usize), noise: f64, truth: impl Fn(f64, f64) -> f64) -> Raster<'static> {
    let mut random = fastrand::Rng::with_seed(1);
    Raster::new(Array2::from_shape_fn(shape, |(row, column)| {
        let phase = truth(row as f64, column as f64) + noise * (2.0 * random.f64() - 1.0);
        phase - TAU * (phase / TAU).round()
    }))
}

#[test]
fn relax_agrees_with_floating_point() {
    assert!(
        disagreement(&Fringes::noisy(397).unwrap().wrapped, UnwrapOptions::default(), true) < 5e-4
    );
    let cone = wrapped((300, 900), 1.9, |row, column| 1.3 * (row - 99.0).hypot(column - 300.0));
    assert!(disagreement(&cone, UnwrapOptions::default(), true) < 5e-4);
}

/// Far from its goal, where each sweep changes an estimate by less than its last bit.
#[test]
fn arm_creeps_as_floating_point_does() {
    let slope = wrapped((8, 600), 0.0, |_, column| 0.1 * column);
    let mut options = UnwrapOptions::default();
    (options.method, options.arm.levels, options.arm.sweeps) = (Method::Arm, 0, 20_000);
    (options.arm.lambda, options.arm.mu) = (0.0, 100.0);
    assert!(disagreement(&slope, options, false) < 0.002);
}

#[test]
fn arm_agrees_with_floating_point() {
    let hills =
        wrapped((65, 90), 0.5, |row, column| 4.0 * (row / 23.0).sin() * (column / 31.0).cos());
    for (lambda, mu) in [(0.1, PI / 10.0), (0.0, 100.0), (0.5, 3.0)] {
        let mut options = UnwrapOptions::default();
        (options.method, options.arm.levels, options.arm.sweeps) = (Method::Arm, 2, 600);
        (options.arm.lambda, options.arm.mu) = (lambda, mu);
        assert_eq!(disagreement(&hills, options, true), 0.0);
    }
}
