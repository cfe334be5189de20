//! model = cpu = cuda = rtl: many cores in the native simulator, and a few under Verilator.

use pellicle_hdl::relax::{Config, Parameters};
use pellicle_hdl::verilog::{self, File};
use pellicle_runtime::Progress;
use pellicle_sim::Simulator;
use proptest::prelude::*;
use proptest::test_runner::{TestError, TestRunner};

use super::scenario::{Scenario, any_core, any_gains, any_step, core, modelled, pixels};
use crate::support::{seeded, seeded_slow, under_verilator, verilator, with_fault};

/// The one that most tests share, since each build takes seconds.
pub const SMALL: Parameters =
    Parameters { stages: 2, lanes: 1, max_width: 32, video: false, pad_tdata: false };
pub const SMALL_VIDEO: Parameters =
    Parameters { stages: 1, lanes: 3, max_width: 70, video: true, pad_tdata: false };

proptest! {
    #![proptest_config(seeded_slow(24))]

    #[test]
    fn any_core_in_the_native_simulator(core in any_core(), scenario in Scenario::any()) {
        let harness = Simulator::Native.start_relax(&Config::new(core)?, scenario.seed, Progress::none())?;
        scenario.check(core, harness)?;
    }

    /// Large enough for several tasks, and a GPU does a step twice in a launch; `modelled` compares.
    #[test]
    fn the_optimised_paths_on_large_frames(
        shape in prop_oneof![(60..150usize, 60..300usize), (1..4usize, 4000..9000usize), (4000..9000usize, 1..4usize)],
        seed: u64, gains in any_gains(), steps in prop::collection::vec(any_step(), 1..4), repeats in 1..4usize,
    ) {
        let steps = Vec::from_iter(steps.iter().flat_map(|&step| vec![step; repeats]));
        prop_assert_eq!(modelled(&pixels(shape, seed), gains, &steps).dim(), shape);
    }
}

fn verilog_of(core: Parameters) -> Vec<File> {
    verilog::write(&Config::new(core).unwrap().build(), "core").unwrap()
}

/// Each scenario starts from another random state.
fn run_scenarios(core: Parameters, files: &[File], cases: u32) -> Result<(), TestError<Scenario>> {
    let (verilator, config) = (verilator(), Config::new(core).unwrap());
    verilator.start_relax(&config, files, 0, Progress::none()).unwrap();
    TestRunner::new(seeded(cases)).run(&Scenario::any(), |scenario| {
        scenario
            .check(core, verilator.start_relax(&config, files, scenario.seed, Progress::none())?)
    })
}

under_verilator! {
    verilated_with_one_lane: 600 of SMALL;
    verilated_with_three_lanes_and_video: 400 of SMALL_VIDEO;
    verilated_with_three_stages_of_two_lanes: 200 of core(3, 2, 45, false);
}

fn is_caught(module: &str, right: &str, wrong: &str) {
    let core = core(1, 1, 32, false);
    let files = with_fault(verilog_of(core), module, right, wrong);
    assert!(run_scenarios(core, &files, 300).is_err());
}

#[test]
fn a_planted_fifo_that_promises_too_much_room_is_caught() {
    is_caught("core__fifo.v", "ALMOST_FULL_LEVEL = 25", "ALMOST_FULL_LEVEL = 30");
}

#[test]
fn a_planted_window_without_its_reset_is_caught() {
    is_caught("core__sweep.v", "if (rst) centre_sideband <= 5'd0;", "");
}
