//! The core takes the number of cycles that it states.

use pellicle_fixed::{Gains, Step};
use pellicle_hdl::package::Timing;
use pellicle_hdl::relax::map::Settings;
use pellicle_hdl::relax::{Config, MAX_LANES, MAX_STAGES, Parameters};
use pellicle_runtime::Progress;
use pellicle_sim::{Harness, Simulator, Traffic};

use super::cores::{SMALL, SMALL_VIDEO};
use super::scenario::{core, pixels};
use crate::support::verilator;

/// A core under Verilator that bypasses frames of `shape`.
pub fn bypassing(core: Parameters, shape: (usize, usize)) -> (Config, Harness) {
    let config = Config::new(core).unwrap();
    let simulator = Simulator::Verilator(verilator());
    let mut harness = simulator.start_relax(&config, 1, Progress::none()).unwrap();
    harness.configure(&config, &bypass(core, shape)).unwrap();
    (config, harness)
}

pub fn bypass(core: Parameters, shape: (usize, usize)) -> Settings {
    Settings { shape, gains: Gains::default(), steps: vec![Step::default(); core.stages] }
}

#[test]
fn latency_and_interval() {
    for core in [SMALL, SMALL_VIDEO, core(3, 2, 45, false)] {
        let (config, mut harness) = bypassing(core, (1, 1));
        for shape in
            (1..5).flat_map(|rows| (1..=core.max_width).map(move |columns| (rows, columns)))
        {
            harness.configure(&config, &bypass(core, shape)).unwrap();
            let beats = vec![config.pack(shape, &pixels(shape, 1)); 3].concat();
            let record = harness.stream(&beats, 3, Traffic::default(), Progress::none()).unwrap();
            let Timing { cycles_per_frame, frame_interval } = config.timing(shape);
            let expected =
                [0, 1, 2].map(|frame| (cycles_per_frame + frame * frame_interval) as u64);
            assert_eq!(record.frame_ends, expected, "{core:?} {shape:?}");
        }
    }
}

#[test]
fn every_core_sustains_nine_tenths_of_its_peak_on_frames_of_512() {
    for (stages, lanes) in (1..=MAX_STAGES).flat_map(|k| (1..=MAX_LANES).map(move |l| (k, l))) {
        let timing = Config::new(core(stages, lanes, 512, false)).unwrap().timing((512, 512));
        assert!(10 * 512 * 512 >= 9 * lanes * timing.frame_interval, "{stages} {lanes}");
    }
}

#[test]
fn a_long_stall_behind_many_small_frames_loses_nothing() {
    for shape in [(1, 1), (1, 32), (20, 32)] {
        let (config, mut harness) = bypassing(SMALL, shape);
        let beats =
            Vec::from_iter((0..40).flat_map(|seed| config.pack(shape, &pixels(shape, seed))));
        let traffic = Traffic { back_pressure: 0.98, ..Traffic::default() };
        assert!(harness.stream(&beats, 40, traffic, Progress::none()).unwrap().beats == beats);
    }
}
