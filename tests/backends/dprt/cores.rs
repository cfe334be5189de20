//! reference = cpu = cuda = rtl: many cores in the native simulator, and a few under Verilator.

use pellicle_hdl::dprt::Direction::{Forward, Inverse};
use pellicle_hdl::dprt::{Config, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::Design;
use pellicle_hdl::verilog::{self, File};
use pellicle_runtime::Progress;
use pellicle_sim::Simulator;
use proptest::prelude::*;
use proptest::test_runner::{TestError, TestRunner};

use super::scenario::{Scenario, any_core, core};
use crate::support::{seeded, seeded_slow, under_verilator, verilator};

proptest! {
    #![proptest_config(seeded_slow(400))]

    #[test]
    fn any_core_in_the_native_simulator(core in any_core(), scenario in Scenario::any()) {
        let harness = Simulator::Native.start(&Config::new(core)?, scenario.seed, Progress::none())?;
        scenario.check(core, harness)?;
    }
}

pub fn verilog_of(core: Parameters) -> Vec<File> {
    verilog::write(&Config::new(core).unwrap().build(), "core").unwrap()
}

/// Each scenario starts from another random state.
pub fn run_scenarios(
    core: Parameters,
    files: &[File],
    cases: u32,
) -> Result<(), TestError<Scenario>> {
    let (verilator, config) = (verilator(), Config::new(core).unwrap());
    verilator.start(&config, files, 0, Progress::none()).unwrap();
    TestRunner::new(seeded(cases)).run(&Scenario::any(), |scenario| {
        scenario.check(core, verilator.start(&config, files, scenario.seed, Progress::none())?)
    })
}

under_verilator! {
    verilated_forward_with_a_short_strip: 200 of core(Forward, 11, 4, 11);
    verilated_inverse_with_a_short_strip: 200 of core(Inverse, 11, 4, 11);
    verilated_forward_of_one_bit: 200 of Parameters { pixel: Format::signed(1), ..core(Forward, 3, 1, 1) };
    verilated_inverse_of_one_row: 200 of Parameters { pixel: Format::unsigned(5), ..core(Inverse, 5, 1, 8) };
    verilated_forward_of_two_rows: 200 of core(Forward, 11, 2, 4);
    verilated_inverse_of_two_rows: 200 of core(Inverse, 11, 2, 11);
    verilated_fast_forward: 100 of Parameters { pixel: Format::signed(32), video: true, ..core(Forward, 17, 17, 5) };
    verilated_fast_inverse: 100 of Parameters { pixel: Format::signed(12), video: true, ..core(Inverse, 13, 13, 1) };
    verilated_wide_forward: 10 of Parameters { pixel: Format::unsigned(32), ..core(Forward, 67, 7, 67) };
    verilated_wide_inverse: 10 of Parameters { pixel: Format::unsigned(32), ..core(Inverse, 67, 7, 16) };
}
