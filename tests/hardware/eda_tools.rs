//! Verilator's lint, Icarus and Yosys.

use std::fmt::Debug;
use std::fs;
use std::path::Path;
use std::process::Command;

use pellicle::hdl::{DprtCore, Generated};

use crate::both;

/// Whether it succeeded, and all that it printed.
pub fn run(folder: &Path, program: &str, arguments: &[&str], files: &[String]) -> (bool, String) {
    let output = Command::new(program).args(arguments).args(files).current_dir(folder).output();
    let output =
        output.unwrap_or_else(|fault| panic!("{program}: {fault}; `tests/run` installs it"));
    (
        output.status.success(),
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into(),
    )
}

pub fn testbench(folder: &Path, made: &Generated) -> (bool, String) {
    let bench = format!("tb/{}_tb.v", made.top);
    // As SystemVerilog, an initial value is no event, so a block that waits for `rst` would miss it.
    for standard in ["-g2005", "-g2012"] {
        let compiled = run(folder, "iverilog", &[standard, "-o", "tb.vvp", &bench], &made.files);
        assert_eq!(compiled, (true, String::new()));
    }
    run(folder, "vvp", &["tb.vvp"], &[])
}

fn is_clean(core: &DprtCore, simulate: bool) {
    let folder = tempfile::tempdir().unwrap();
    check(folder.path(), &core.generate(&folder).unwrap(), core, simulate);
}

/// Lints a core and, if asked, runs its testbench and Yosys's checks.
pub fn check(folder: &Path, made: &Generated, core: &dyn Debug, simulate: bool) {
    let (passed, said) = run(folder, "verilator", &["--lint-only", "-Wall"], &made.files);
    assert!(passed && !said.contains("%Warning"), "{core:?}\n{said}");
    if simulate {
        let (passed, said) = testbench(folder, made);
        assert!(passed && said.starts_with("PASS"), "{core:?}\n{said}");
        let has_primitives = made.files.iter().any(|file| file.ends_with("_model.v"));
        let library = if has_primitives {
            "read_verilog -lib +/ecp5/cells_sim.v +/ecp5/cells_bb.v;"
        } else {
            ""
        };
        let script = format!(
            "{library} hierarchy -check -top {}; proc; check -assert; select -assert-none t:$dlatch",
            made.top
        );
        assert_eq!(
            run(folder, "yosys", &["-q", "-p", &script], &made.files),
            (true, String::new()),
            "{core:?}"
        );
    }
}

#[test]
fn small_cores_of_every_kind_are_clean_and_pass_their_testbench() {
    let mut random = fastrand::Rng::with_seed(1);
    let corners =
        [(3, 1, 1, 1), (3, 1, 3, 3), (3, 32, 2, 2), (5, 8, 2, 9), (17, 8, 8, 17), (17, 7, 16, 16)];
    let drawn = Vec::from_iter((0..24).map(|_| {
        let n = [3, 5, 7, 11, 13][random.usize(..5)];
        (n, random.usize(1..=32), random.usize(1..=n), random.usize(1..=n + 1))
    }));
    for (n, bits, rows, lanes) in corners.into_iter().chain(drawn) {
        for mut core in both(n, bits, rows, lanes) {
            (core.signed, core.video) = (random.bool(), random.bool());
            is_clean(&core, true);
        }
    }
}

#[test]
fn the_largest_cores_pass_lint() {
    for core in [both(509, 32, 509, 509), both(1031, 32, 3, 1)].as_flattened() {
        is_clean(core, false);
    }
}

#[test]
fn the_testbench_fails_on_a_wrong_core() {
    let folder = tempfile::tempdir().unwrap();
    let made = both(5, 8, 3, 5)[0].generate(&folder).unwrap();
    let tree = folder.path().join("dprt__strip_adder_tree.v");
    fs::write(&tree, fs::read_to_string(&tree).unwrap().replace("} + {", "} | {")).unwrap();
    let (passed, said) = testbench(folder.path(), &made);
    assert!(!passed && said.starts_with("FAIL: wrong data"), "{said}");
}

#[test]
fn memories_land_in_block_ram_with_no_setting() {
    let folder = tempfile::tempdir().unwrap();
    let made = both(31, 4, 3, 1)[0].generate(&folder).unwrap();
    let script = "synth_ecp5 -top dprt -run :map_ffram; select -assert-min 2 t:*DP*16KD; \
                  select -assert-none t:TRELLIS_DPR16X4 c:*words t:$mem* %i";
    let (passed, said) = run(folder.path(), "yosys", &["-q", "-p", script], &made.files);
    assert!(passed, "{said}");
}

#[test]
fn two_cores_share_a_design() {
    let folder = tempfile::tempdir().unwrap();
    let mut files = Vec::new();
    for (name, n) in [("left", 5), ("right", 7)] {
        let mut core = DprtCore::forward(n);
        core.name = Some(name.into());
        let made = core.generate(&folder).unwrap();
        assert!(made.files.iter().all(|file| file.starts_with(name)));
        files.extend(made.files);
    }
    assert_eq!(
        run(folder.path(), "iverilog", &["-g2005", "-o", "both.vvp"], &files),
        (true, String::new())
    );
}
