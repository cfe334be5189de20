//! Proofs about the generated Verilog, by `yosys-smtbmc` and z3.

use std::fs;
use std::path::Path;

use pellicle::hdl::{DprtCore, Generated};
use pellicle_hdl::unwrap::BURST_BYTES;
use serde_json::Value;

use crate::eda_tools::run;
use crate::{both, conv, manifest, plant, relax, unwrap};

/// Clocks of history that induction may use.
const INDUCTION_DEPTH: u64 = 3;

/// Writes `model.smt2`, of the core within the module `harness`, prepared by `passes`.
fn model(folder: &Path, made: &Generated, harness: &str, defines: &[(&str, u64)], passes: &str) {
    for file in ["axi_channel.sv", &format!("{harness}.sv")] {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("hardware/proofs").join(file);
        fs::copy(source, folder.join(file)).unwrap();
    }
    let defines = String::from_iter(defines.iter().map(|(key, value)| format!(" -D{key}={value}")));
    let script = format!(
        "read_verilog {}; read_verilog -sv -formal -DTOP={}{defines} axi_channel.sv {harness}.sv; \
         hierarchy -check -top {harness}; proc; flatten; {passes}; prep -top {harness}; memory_map; \
         opt -fast -keepdc; dffunmap; write_smt2 model.smt2",
        made.files.join(" "),
        made.top
    );
    let (passed, said) = run(folder, "yosys", &["-q", "-p", &script], &[]);
    assert!(passed, "{said}");
}

/// The error is all that the prover said.
fn prove(folder: &Path, clocks: u64, mode: &[&str]) -> Result<(), String> {
    let options = ["-s", "z3", "--unroll", "--noprogress", "-t", &clocks.to_string()];
    let (passed, said) =
        run(folder, "yosys-smtbmc", &[&options, mode, &["model.smt2"]].concat(), &[]);
    if passed && said.contains("Status: PASSED") { Ok(()) } else { Err(said) }
}

fn number(manifest: &Value, key: &str) -> u64 {
    manifest[key].as_u64().unwrap()
}

fn prove_rules(folder: &Path, made: &Generated) -> Result<(), String> {
    let core = manifest(folder);
    let lanes = number(&core, "lanes");
    let mut defines = vec![
        ("IN_BITS", lanes * number(&core, "input_lane_bits")),
        ("OUT_BITS", lanes * number(&core, "output_lane_bits")),
        ("VIDEO", (core["video"] == true).into()),
    ];
    if let Some(n) = core["n"].as_u64() {
        let (rows, beats) = (n + u64::from(core["core"] == "dprt"), n.div_ceil(lanes));
        let beat_bits = beats.next_power_of_two().ilog2().max(1).into();
        defines.extend([("ROWS", rows), ("ROW_BEATS", beats), ("BEAT_BITS", beat_bits)]);
    }
    // A product may be anything. That only adds behaviours, and z3 is slow at multipliers.
    model(folder, made, "rules", &defines, "cutpoint t:$mul");
    prove(folder, INDUCTION_DEPTH, &["--presat"])?;
    prove(folder, INDUCTION_DEPTH, &["-i"])
}

fn prove_master(folder: &Path, made: &Generated) -> Result<(), String> {
    let core = manifest(folder);
    let [in_bits, data_bits] = ["input_lane_bits", "axi_bits"].map(|key| number(&core, key));
    let beat_bits = (8 * BURST_BYTES as u64 / data_bits).ilog2().into();
    let defines = [("IN_BITS", in_bits), ("DATA_BITS", data_bits), ("BEAT_BITS", beat_bits)];
    // A RAM may give anything too, so the datapath drops out.
    model(folder, made, "master", &defines, "cutpoint t:$mul t:$memrd*");
    prove(folder, INDUCTION_DEPTH, &["--presat"])?;
    prove(folder, INDUCTION_DEPTH, &["-i"])
}

fn prove_definition(folder: &Path, made: &Generated) -> Result<(), String> {
    let core = manifest(folder);
    let [n, bits, cycles] = ["n", "bits", "cycles_per_frame"].map(|key| number(&core, key));
    let out_bits = n * number(&core, "output_lane_bits");
    let defines = [("N", n), ("BITS", bits), ("CYCLES", cycles), ("OUT_BITS", out_bits)];
    model(folder, made, "definition", &defines, "opt_clean");
    prove(folder, cycles + 4, &[])
}

type Generate<'a> = &'a dyn Fn(&Path) -> Result<Generated, pellicle::Error>;

fn keeps_the_rules(generate: Generate) {
    let folder = tempfile::tempdir().unwrap();
    let made = generate(folder.path()).unwrap();
    let proof =
        if manifest(folder.path())["core"] == "unwrap" { prove_master } else { prove_rules };
    proof(folder.path(), &made).unwrap_or_else(|said| panic!("{}: {said}", made.top));

    // No output may follow an input within a clock, or a source could wait on its sink.
    let script = format!(
        "prep -flatten -top {}; memory_map; select -assert-none o:* %ci*:-$dff i:* %i",
        made.top
    );
    let (passed, said) = run(folder.path(), "yosys", &["-q", "-p", &script], &made.files);
    assert!(passed, "{said}");
}

#[test]
fn the_transforms_keep_the_rules_of_axi_for_ever() {
    for (rows, lanes, video) in [(2, 2, false), (5, 5, true), (1, 1, true), (3, 5, false)] {
        for mut core in both(5, 2, rows, lanes) {
            core.video = video;
            keeps_the_rules(&|folder| core.generate(folder));
        }
    }
}

#[test]
fn the_convolution_keeps_the_rules_of_axi_for_ever() {
    keeps_the_rules(&|folder| conv::core(3, 2, 1, 2).generate(folder));
}

#[test]
fn relaxation_keeps_the_rules_of_axi_for_ever() {
    keeps_the_rules(&|folder| relax::core(1, 1, 2, true).generate(folder));
}

#[test]
fn unwrapping_keeps_the_rules_of_axi_for_ever() {
    keeps_the_rules(&|folder| unwrap::external(8, 8).generate(folder));
}

#[test]
fn the_proof_fails_on_a_master_that_moves_its_address() {
    let folder = tempfile::tempdir().unwrap();
    let made = unwrap::external(8, 8).generate(&folder).unwrap();
    plant(&folder.path().join("unwrap__axi_writer.v"), " && !awvalid;", ";");
    let said = prove_master(folder.path(), &made).unwrap_err();
    assert!(said.contains("stays_on_offer"), "{said}");
}

#[test]
fn tiny_cores_give_the_definition_for_every_image() {
    for (n, bits, rows) in [(3, 8, 1), (3, 8, 3), (5, 2, 2), (5, 1, 3)] {
        let folder = tempfile::tempdir().unwrap();
        let made = both(n, bits, rows, n)[0].generate(&folder).unwrap();
        prove_definition(folder.path(), &made).unwrap_or_else(|said| panic!("{n}, {rows}: {said}"));
    }
}

#[test]
fn the_proofs_fail_on_wrong_cores() {
    type Proof = fn(&Path, &Generated) -> Result<(), String>;
    let faults: [(Proof, _, _, _, _); 3] = [
        (prove_rules, "transmitter", "if (m_axis_tready || ", "if (1'b1 || ", "stays_on_offer"),
        (prove_rules, "transmitter", "tlast <= rows ==", "tlast <= rows !=", "last_in_place"),
        (prove_definition, "strip_adder_tree", "} + {", "} ^ {", "is_the_transform"),
    ];
    for (proof, module, right, wrong, broken_rule) in faults {
        let folder = tempfile::tempdir().unwrap();
        let made = DprtCore::forward(3).generate(&folder).unwrap();
        plant(&folder.path().join(format!("dprt__{module}.v")), right, wrong);
        let said = proof(folder.path(), &made).unwrap_err();
        assert!(said.contains(broken_rule), "{said}");
    }
}
