//! The scenarios must fail on a core that is wrong.

use pellicle_hdl::dprt::Direction::Forward;

use super::cores::{run_scenarios, verilog_of};
use super::scenario::core;
use crate::support::with_fault;

fn is_caught(module: &str, right: &str, wrong: &str) {
    let core = core(Forward, 11, 4, 11);
    let files = with_fault(verilog_of(core), module, right, wrong);
    assert!(run_scenarios(core, &files, 200).is_err());
}

#[test]
fn an_adder_that_loses_its_top_carry() {
    let sum = "sum[j * 10 +: 10] <= ";
    is_caught("core__strip_adder_tree.v", sum, &format!("{sum}10'h1ff & "));
}

#[test]
fn a_tree_that_ignores_a_stall() {
    is_caught("core__strip_adder_tree.v", "if (ce[j])", "if (ce[j] || 1'b1)");
}

#[test]
fn a_counter_without_its_reset() {
    is_caught("core__sequencer.v", "\n            strips_loaded <= 2'd0;", "");
}
