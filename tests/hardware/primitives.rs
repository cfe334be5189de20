//! Cores for an ECP5, which instantiate its block RAM and its multiplier.

use pellicle::hdl::Part;

use crate::eda_tools::{check, run};
use crate::{both, conv, relax, unwrap};

const ECP5: Option<Part> = Some(Part::Ecp5_85);

#[test]
fn they_are_clean_and_pass_their_testbench() {
    let folder = tempfile::tempdir().unwrap();
    for mut core in [both(17, 8, 2, 17), both(17, 9, 5, 3)].concat() {
        core.target.part = ECP5;
        check(folder.path(), &core.generate(&folder).unwrap(), &core, true);
    }
    // Signed operands; unsigned ones of the full 18 bits; and ones that are too wide for one block.
    for (bits, signed) in [(8, true), (16, false), (20, true)] {
        let mut core = conv::core(3, bits, 1, 3);
        (core.kernel_signed, core.target.part) = (signed, ECP5);
        check(folder.path(), &core.generate(&folder).unwrap(), &core, true);
    }
    let (mut relax, mut unwrap) = (relax::core(1, 1, 600, false), unwrap::external(12, 6));
    (relax.target.part, unwrap.target.part) = (ECP5, ECP5);
    check(folder.path(), &relax.generate(&folder).unwrap(), &relax, true);
    check(folder.path(), &unwrap.generate(&folder).unwrap(), &unwrap, true);
}

#[test]
fn the_ram_equals_the_portable_one_in_every_shape_of_block() {
    let folder = tempfile::tempdir().unwrap();
    for (name, part) in [("any", None), ("ecp5", ECP5)] {
        let mut core = both(5, 8, 2, 5)[0].clone();
        (core.name, core.target.part) = (Some(name.into()), part);
        core.generate(&folder).unwrap();
    }
    let bench = concat!(env!("CARGO_MANIFEST_DIR"), "/hardware/ram_tb.v");
    let sources = [bench, "any__ram.v", "ecp5__ram.v", "ecp5__dp16kd_model.v"].map(String::from);
    for depth in [16, 100, 512, 513, 2048, 3000, 8192, 16_384] {
        let options = ["-o", "tb.vvp", &format!("-Pram_tb.DEPTH={depth}")];
        assert!(run(folder.path(), "iverilog", &options, &sources).0);
        let (passed, said) = run(folder.path(), "vvp", &["tb.vvp"], &[]);
        assert!(passed && said.starts_with("PASS"), "{depth}: {said}");
    }
}

/// Yosys maps an inferred RAM to the block's pins by its own rules, so this checks the model's.
#[test]
fn the_model_of_the_block_ram_agrees_with_yosys() {
    let folder = tempfile::tempdir().unwrap();
    let mut core = both(5, 8, 2, 5)[0].clone();
    core.name = Some("any".into());
    core.generate(&folder).unwrap();
    (core.name, core.target.part) = (Some("own".into()), ECP5);
    core.generate(&folder).unwrap();
    let others = [
        "RESETMODE",
        "ASYNC_RESET_RELEASE",
        "GSR",
        "CSDECODE_A",
        "CSDECODE_B",
        "CLKAMUX",
        "CLKBMUX",
        "WRITEMODE_A",
        "WRITEMODE_B",
    ];
    let others =
        others.map(String::from).into_iter().chain((0..64).map(|row| format!("INITVAL_{row:02X}")));
    let unset: String = others.map(|name| format!(" -unset {name}")).collect();
    let bench = concat!(env!("CARGO_MANIFEST_DIR"), "/hardware/ram_tb.v");
    let sources = [bench, "any__ram.v", "mapped.v", "own__dp16kd_model.v"].map(String::from);
    for (depth, bits) in [(512, 9), (1024, 10), (2048, 11)] {
        let script = format!(
            "read_verilog any__ram.v; chparam -set WIDTH 36 -set DEPTH {depth} -set ADDRESS_BITS {bits}; \
             synth_ecp5 -top any__ram -run :map_ffram; select -assert-min 1 t:DP16KD; \
             setparam{unset} t:DP16KD; chtype -map DP16KD own__dp16kd_model; \
             rename any__ram ecp5__ram; select ecp5__ram; write_verilog -selected -noattr mapped.v"
        );
        let (passed, said) = run(folder.path(), "yosys", &["-q", "-p", &script], &[]);
        assert!(passed, "{said}");
        let options =
            ["-o", "tb.vvp", "-DMAPPED", "-Pram_tb.WIDTH=36", &format!("-Pram_tb.DEPTH={depth}")];
        let (passed, said) = run(folder.path(), "iverilog", &options, &sources);
        assert!(passed, "{said}");
        let (passed, said) = run(folder.path(), "vvp", &["tb.vvp"], &[]);
        assert!(passed && said.starts_with("PASS"), "{depth}: {said}");
    }
}
