//! The example, the FuseSoC core and the cocotb test that come with every core.

use std::path::Path;

use pellicle::hdl::{Generated, Part};

use crate::eda_tools::run;
use crate::{both, conv, manifest, plant, relax, unwrap};

fn with_each_core(check: impl Fn(&Path, &Generated)) {
    let [mut forward, mut inverse] = both(5, 8, 2, 2);
    (forward.name, inverse.video) = (Some("on".into()), true);
    let mut video = conv::core(3, 4, 1, 1);
    (video.interface.width, video.interface.height, video.kernel_size) =
        (Some(5), Some(3), Some(2));
    (video.sum_bits, video.wrap, video.target.part) = (Some(9), true, Some(Part::Ecp5_25));
    (video.interface.pixel_rate, video.interface.pad_tdata) = (Some(1.0), true);
    let folders = [(); 6].map(|()| tempfile::tempdir().unwrap());
    let made = [
        forward.generate(&folders[0]),
        inverse.generate(&folders[1]),
        conv::core(3, 4, 1, 3).generate(&folders[2]),
        relax::core(1, 2, 16, true).generate(&folders[3]),
        unwrap::external(12, 6).generate(&folders[4]),
        video.generate(&folders[5]),
    ];
    for (folder, made) in folders.iter().zip(made) {
        check(folder.path(), &made.unwrap());
    }
}

fn listed(folder: &Path, key: &str) -> String {
    manifest(folder)[key].as_str().unwrap().into()
}

fn fusesoc(folder: &Path, target: &str, top: &str) -> (bool, String) {
    let core = format!("pellicle:cores:{top}");
    run(folder, "fusesoc", &["--cores-root", ".", "run", "--target", target, &core], &[])
}

#[test]
fn the_example_connects_every_port() {
    with_each_core(|folder, made| {
        let arguments = ["--lint-only", "-Wall", &listed(folder, "example")];
        assert_eq!(run(folder, "verilator", &arguments, &made.files), (true, String::new()));
    });
}

#[test]
fn fusesoc_lints_and_simulates() {
    with_each_core(|folder, made| {
        let (passed, said) = fusesoc(folder, "lint", &made.top);
        assert!(passed && !said.contains("%Warning"), "{said}");
        let (passed, said) = fusesoc(folder, "sim", &made.top);
        assert!(passed && said.contains("PASS"), "{said}");
    });
}

#[test]
fn cocotbext_axi_drives_the_core() {
    with_each_core(|folder, _| {
        let (passed, said) = run(folder, "python3", &[&listed(folder, "cocotb")], &[]);
        assert!(passed && said.contains("PASS=2 FAIL=0"), "{said}");
    });
}

#[test]
fn cocotb_refuses_the_manifest_of_another_core() {
    let folder = tempfile::tempdir().unwrap();
    for core in both(3, 2, 1, 3) {
        core.generate(&folder).unwrap();
    }
    let (passed, said) = run(folder.path(), "python3", &["tb/dprt_cocotb.py"], &[]);
    assert!(!passed && said.contains("a folder of its own"), "{said}");
}

#[test]
fn both_fail_on_a_wrong_core() {
    let folder = tempfile::tempdir().unwrap();
    both(5, 8, 3, 5)[0].generate(&folder).unwrap();
    plant(&folder.path().join("dprt__strip_adder_tree.v"), "} + {", "} | {");
    let cocotb = run(folder.path(), "python3", &["tb/dprt_cocotb.py"], &[]);
    for (passed, said) in [cocotb, fusesoc(folder.path(), "sim", "dprt")] {
        assert!(!passed && said.contains("wrong data"), "{said}");
    }
}
