//! Random frames under stalls, resets and slow memory, against the model.

use std::f64::consts::TAU;

use ndarray::Array2;
use pellicle_hdl::stream::Beat;
use pellicle_hdl::unwrap::{Config, FrameStore, Input, Parameters};
use pellicle_hdl::verilog::File;
use pellicle_runtime::Progress;
use pellicle_sim::{Harness, MemoryBehaviour, Simulator, Traffic};
use pellicle_unwrap::CoreModel;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::{CAMERA, FOUR_STEP, IQ, PLAIN, config, verilog_of};
use crate::support::{seeded, slow_step, under_verilator, verilator, with_fault};

/// The input pixel for a phase in cycles, an amplitude up to 1 and a quality.
pub fn pixel(core: &Parameters, cycles: f64, amplitude: f64, quality: u8) -> i128 {
    let full = f64::from(1 << core.bits);
    let wave =
        |quarters: f64| amplitude * (full - 1.0) / 2.0 * (TAU * (cycles + quarters / 4.0)).cos();
    let samples = match core.input {
        Input::Phase => vec![(cycles * full).round()],
        Input::Iq => vec![wave(0.0), wave(-1.0)],
        Input::FourStep => [0.0, 1.0, 2.0, 3.0].map(|k| full / 2.0 + wave(k)).into(),
    };
    let append = |word: i128, &sample: &f64| {
        word << core.bits.next_multiple_of(8) | (sample as i128).rem_euclid(1 << core.bits)
    };
    samples.iter().rev().fold(if core.quality { quality.into() } else { 0 }, append)
}

/// A saddle with a cliff, of a random steepness, noise and mask; or random bits.
pub fn frame(core: &Config, seed: u64) -> Array2<i128> {
    let mut random = fastrand::Rng::with_seed(seed);
    let shape = (core.height, core.width);
    if random.u8(..8) == 0 {
        return Array2::from_shape_simple_fn(shape, || {
            random.i128(0..=core.input().beat().format.max())
        });
    }
    let [down, across, twist, cliff] = [(); 4].map(|()| random.f64() - 0.5);
    let noise = [0.0, 0.2, 0.5, 0.7, 1.0][random.usize(..5)];
    let masked = [0.0, 0.0, 0.1, 0.6, 1.0][random.usize(..5)];
    let dimming = [0.0, 1.0][random.usize(..2)];
    Array2::from_shape_fn(shape, |(row, column)| {
        let (y, x) = (row as f64, column as f64);
        let step = if 2 * column + row > core.width { cliff * y / 8.0 } else { 0.0 };
        let cycles = down * y + across * x + twist * x * y / 200.0 + step + noise * random.f64();
        let strength = if random.f64() < masked { 0.0 } else { 1.0 - dimming * random.f64() };
        pixel(core, cycles, strength, (255.0 * strength) as u8)
    })
}

pub fn beats(core: &Config, frames: &[Array2<i128>]) -> Vec<Beat> {
    frames.iter().flat_map(|frame| core.input().pack(frame.as_slice().unwrap())).collect()
}

/// The model's output for these frames after a reset.
pub fn expected(core: &Config, frames: &[Array2<i128>]) -> Vec<Beat> {
    let mut model = CoreModel::new(core.bits, core.video);
    let mut output = |frame: &Array2<i128>| {
        model.frame(&frame.mapv(|it| core.phase_and_quality(it)), Progress::none()).unwrap()
    };
    frames.iter().flat_map(|frame| core.output().pack(output(frame).as_slice().unwrap())).collect()
}

pub fn word(beat: &Beat) -> u32 {
    u32::from_le_bytes(beat.data[..].try_into().unwrap())
}

pub fn first_difference(found: &[Beat], expected: &[Beat]) -> Option<String> {
    let at = (0..found.len().max(expected.len())).find(|&at| found.get(at) != expected.get(at))?;
    Some(format!("beat {at} is {:x?}, not {:x?}", found.get(at), expected.get(at)))
}

#[derive(Clone, Debug)]
struct Scenario {
    frames: Vec<u64>,
    traffic: Traffic,
    memory: MemoryBehaviour,
    /// The same frames are first cut off by a reset, after this many latencies.
    reset_at: Option<f64>,
    seed: u64,
}

pub fn any_traffic() -> impl Strategy<Value = Traffic> {
    let chance = || prop_oneof![Just(0.0), 0.0..0.9];
    (chance(), chance(), any::<bool>()).prop_map(|(idle, back_pressure, waits_for_valid)| Traffic {
        idle,
        back_pressure,
        waits_for_valid,
    })
}

pub fn any_memory() -> impl Strategy<Value = MemoryBehaviour> {
    let latency = prop_oneof![0..50u64, 0..5000u64];
    (prop_oneof![Just(0.0), 0.0..0.9], latency, any::<bool>()).prop_map(
        |(stalls, latency, waits_for_data)| MemoryBehaviour {
            stalls,
            latency,
            waits_for_data,
            ..MemoryBehaviour::default()
        },
    )
}

fn any_scenario() -> impl Strategy<Value = Scenario> {
    let frames = prop::collection::vec(any::<u64>(), 1..=6);
    (frames, any_traffic(), any_memory(), prop::option::of(0.0..2.0), any::<u64>()).prop_map(
        |(frames, traffic, memory, reset_at, seed)| Scenario {
            frames,
            traffic,
            memory,
            reset_at,
            seed,
        },
    )
}

fn run(core: &Config, harness: &mut Harness, scenario: &Scenario) -> Result<(), TestCaseError> {
    let frames: Vec<_> = scenario.frames.iter().map(|&seed| frame(core, seed)).collect();
    let sent = beats(core, &frames);
    harness.set_memory(scenario.memory);
    if let Some(share) = scenario.reset_at {
        let clocks = share * core.timing().cycles_per_frame as f64;
        harness.stream_for(&sent, clocks as u64, scenario.traffic)?;
        harness.reset();
    }
    let record = harness.stream(&sent, frames.len(), scenario.traffic, Progress::none())?;
    prop_assert_eq!(first_difference(&record.beats, &expected(core, &frames)), None);
    prop_assert_eq!(record.errors, 0);
    Ok(())
}

fn run_scenarios(core: Parameters, files: &[File], cases: u32) -> Result<(), String> {
    let (core, verilator) = (config(core), verilator());
    let mut runner = TestRunner::new(ProptestConfig { max_shrink_iters: 0, ..seeded(cases) });
    let outcome = runner.run(&any_scenario(), |scenario| {
        let mut harness = verilator.start_unwrap(&core, files, scenario.seed, Progress::none())?;
        run(&core, &mut harness, &scenario)
    });
    outcome.map_err(|failure| failure.to_string())
}

under_verilator! {
    phase_in_block_ram: 30 of PLAIN;
    video_with_a_quality_on_a_narrow_bus: 30 of CAMERA;
    narrow_frames_of_i_and_q: 12 of IQ;
    four_steps_on_a_wide_bus: 30 of FOUR_STEP;
}

/// The first has some fifty banks in its frame store, and probes that are not every anchor.
#[test]
fn the_smallest_cores_and_a_large_one() {
    let axi = FrameStore::Axi { axi_bits: Some(64), axi_base: 0 };
    let cores = [
        (Parameters { video: true, ..Parameters::new(324, 198) }, 2),
        (Parameters { bits: 4, quality: true, video: true, ..Parameters::new(1, 1) }, 20),
        (Parameters { frame_store: axi, ..Parameters::new(130, 1) }, 20),
        (Parameters { bits: 5, input: Input::FourStep, ..Parameters::new(1, 18) }, 20),
        (Parameters { bits: 12, frame_store: FrameStore::AXI, ..Parameters::new(512, 32) }, 5),
    ];
    for (core, cases) in cores.into_iter().step_by(slow_step()) {
        run_scenarios(core, &verilog_of(core), cases).unwrap();
    }
}

#[test]
fn the_kernels_agree_with_their_verilog() {
    let core = config(Parameters { frame_store: FrameStore::AXI, ..Parameters::new(9, 5) });
    let mut harness = Simulator::Native.start_unwrap(&core, 1, Progress::none()).unwrap();
    let (traffic, memory) = Default::default();
    let scenario = Scenario { frames: vec![3], traffic, memory, reset_at: None, seed: 1 };
    run(&core, &mut harness, &scenario).unwrap();
}

#[test]
fn planted_faults_are_found() {
    let faults = [
        ("core__queue.v", "stack <= level", "stack < level"),
        ("core__tracker.v", "has_history <= 1'd0;", ""),
        ("core__axi_writer.v", "pending == 7'd0", "1'd1"),
    ];
    for (module, right, wrong) in faults.into_iter().step_by(slow_step()) {
        let files = with_fault(verilog_of(CAMERA), module, right, wrong);
        assert!(run_scenarios(CAMERA, &files, 30).is_err(), "{module}");
    }
}
