//! Simulates Yosys's netlist of a core with the core's own test vectors.

use std::ops::ControlFlow;
use std::path::Path;

use pellicle_synth::{Flow, PARTS, measure};

use crate::eda_tools::run;
use crate::{both, conv};

/// `cells` is Yosys's models of the part's primitives, of which the netlist must have `expected`.
fn passes_its_testbench(folder: &Path, top: &str, part: &str, cells: &str, expected: &str) {
    let part = PARTS.into_iter().find(|it| it.name == part).unwrap();
    let flow = Flow { part, mhz: 100.0, route: false, seed: 1 };
    let (sheet, _) = measure(folder, &flow, &|_| ControlFlow::Continue(()), &|_| ()).unwrap();
    assert!(serde_json::json!(sheet)["primitives"][expected].as_u64() > Some(0), "{sheet:?}");

    let copied = run(folder, "yosys", &["-q", "-p", &format!("write_file cells.v {cells}")], &[]);
    assert!(copied.0, "{}", copied.1);
    let sources = [format!("tb/{top}_tb.v"), format!("synth/{part}/netlist.v"), "cells.v".into()];
    let options = ["-g2005-sv", "-DNO_INCLUDES", "-s", &format!("{top}_tb"), "-o", "tb.vvp"];
    let (passed, said) = run(folder, "iverilog", &options, &sources);
    assert!(passed, "{said}");
    let (passed, said) = run(folder, "vvp", &["tb.vvp"], &[]);
    assert!(passed && said.starts_with("PASS"), "{said}");
}

/// Yosys has no models of an ECP5's block RAM or multiplier, so this core has neither.
#[test]
fn a_transform_on_an_ecp5() {
    let folder = tempfile::tempdir().unwrap();
    both(7, 8, 2, 3)[0].generate(&folder).unwrap();
    passes_its_testbench(folder.path(), "dprt", "ecp5-25", "+/ecp5/cells_sim.v", "TRELLIS_DPR16X4");
}

#[test]
fn a_convolution_on_an_artix() {
    let folder = tempfile::tempdir().unwrap();
    conv::core(3, 6, 1, 3).generate(&folder).unwrap();
    passes_its_testbench(folder.path(), "conv", "xc7a35t", "+/xilinx/cells_sim.v", "DSP48E1");
}
