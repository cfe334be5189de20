//! The contents of a generated folder.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use pellicle::hdl::{DprtCore, Part};
use serde_json::{Value, json};

use crate::both;

pub fn contents(folder: &Path) -> BTreeMap<PathBuf, String> {
    let entries = ["", "tb", "example", "constraints"]
        .into_iter()
        .flat_map(|below| fs::read_dir(folder.join(below)).unwrap());
    let files = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    files
        .map(|path| (path.strip_prefix(folder).unwrap().into(), fs::read_to_string(path).unwrap()))
        .collect()
}

fn generated(core: &DprtCore) -> BTreeMap<PathBuf, String> {
    let folder = tempfile::tempdir().unwrap();
    core.generate(&folder).unwrap();
    contents(folder.path())
}

#[test]
fn the_committed_samples_are_current() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../hdl/samples");
    for (core, name) in both(7, 8, 2, 7).iter().zip(["dprt", "idprt"]) {
        assert!(
            generated(core) == contents(&samples.join(name)),
            "run: pellicle hdl generate {name} --n 7 --rows 2 -o hdl/samples/{name}"
        );
    }
}

#[test]
fn the_manifest_gives_the_lanes_padded_to_bytes() {
    for (core, widths) in both(5, 7, 2, 3).iter().zip([[7, 8, 10, 16], [10, 16, 7, 8]]) {
        let manifest: Value =
            serde_json::from_str(&generated(core)[Path::new("core.json")]).unwrap();
        let keys =
            ["input_sample_bits", "input_lane_bits", "output_sample_bits", "output_lane_bits"];
        assert_eq!(keys.map(|key| manifest[key].clone()), widths.map(|bits| json!(bits)));
        assert_eq!(manifest["lanes"], 3);
    }
}

#[test]
fn padded_tdata_is_a_power_of_two() {
    let mut core = both(5, 16, 2, 3)[0].clone();
    core.interface.pad_tdata = true;
    let manifest: Value = serde_json::from_str(&generated(&core)[Path::new("core.json")]).unwrap();
    let keys = ["input_lane_bits", "input_tdata_bits", "output_lane_bits", "output_tdata_bits"];
    assert_eq!(keys.map(|key| manifest[key].clone()), [16, 64, 32, 128].map(|bits| json!(bits)));
}

#[test]
fn the_constraints_follow_the_part_and_the_clock() {
    let folder = tempfile::tempdir().unwrap();
    let mut core = DprtCore::forward(3);
    let cases = [(Part::Ecp5_45, "lpf", "125 MHZ"), (Part::Xc7a35t, "xdc", "-period 8.000")];
    for (part, own, clock) in cases {
        (core.target.part, core.target.mhz) = (Some(part), 125.0);
        core.generate(&folder).unwrap();
        let files = contents(folder.path());
        assert_eq!(files.keys().filter(|file| file.starts_with("constraints")).count(), 2);
        assert!(files[Path::new(&format!("constraints/dprt.{own}"))].contains(clock));
        assert!(files[Path::new("dprt.v")].contains(&format!("--part {part} --mhz 125")));
    }
}

#[test]
fn a_new_core_replaces_the_old_one_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let [scalable, fast] = [2, 7].map(|rows| both(7, 8, rows, 7)[0].clone());
    scalable.generate(&folder).unwrap();
    fs::write(folder.path().join("dprt_wrapper.v"), "mine").unwrap();
    fast.generate(&folder).unwrap();

    let mut expected = generated(&fast);
    expected.insert("dprt_wrapper.v".into(), "mine".into());
    assert!(contents(folder.path()) == expected);
}

#[test]
fn a_core_whose_name_extends_another_s_shares_no_file_with_it() {
    let [cam, cam_forward] = ["cam", "cam_forward"].map(|name| {
        let mut core = DprtCore::forward(3);
        core.name = Some(name.into());
        generated(&core)
    });
    let shared: Vec<_> = cam.keys().filter(|file| cam_forward.contains_key(*file)).collect();
    assert_eq!(shared, [Path::new("core.json")]);
}

#[test]
fn the_verilog_has_the_rust_s_comments_and_names_and_no_wire_that_only_copies() {
    let files = generated(&both(7, 8, 3, 3)[0]);
    let sequencer = &files[Path::new("dprt__sequencer.v")];
    for wanted in [
        "// An image is complete, and waits to be started.\n    reg  pending;",
        "// The strip is being loaded.",
        "localparam integer LOAD_STEPS = 3;",
    ] {
        assert!(sequencer.contains(wanted), "{wanted}");
    }
    assert!(files[Path::new("dprt.v")].contains("10,049,469"));

    for (file, text) in files.iter().filter(|(file, _)| file.to_string_lossy().starts_with("dprt"))
    {
        let is_port =
            |name: &str| text.lines().any(|it| it.contains("output ") && it.contains(name));
        for (target, value) in
            text.lines().filter_map(|it| it.trim().strip_prefix("assign ")?.split_once(" = "))
        {
            let is_copy = value.starts_with(char::is_lowercase) && !value.contains([' ', '[']);
            let is_flag_test = value.ends_with("_dout;");
            assert!(!is_copy || is_flag_test || is_port(target), "{file:?}: {target}");
        }
    }
}

#[test]
fn another_manifest_is_not_lost_in_silence() {
    let folder = tempfile::tempdir().unwrap();
    let made = both(3, 8, 2, 3).map(|core| core.generate(&folder).unwrap().displaced);
    assert_eq!(made, [None, Some("dprt".into())]);

    fs::write(folder.path().join("core.json"), "{}").unwrap();
    let error = DprtCore::forward(3).generate(&folder).unwrap_err();
    assert!(error.to_string().contains("does not describe a core"), "{error}");
    assert_eq!(fs::read(folder.path().join("core.json")).unwrap(), b"{}");
}

#[test]
fn a_name_that_is_not_an_identifier_is_refused_before_anything_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let long = "x".repeat(65);
    for name in [
        "",
        "9a",
        "a b",
        "../up",
        "a;\nendmodule",
        "a__b",
        "é",
        "module",
        "logic",
        "clk",
        "error",
        "bool",
        "receiver_row",
        &long,
    ] {
        let mut core = DprtCore::forward(3);
        core.name = Some(name.into());
        let error = core.generate(folder.path().join("core")).unwrap_err().to_string();
        assert!(error.contains("`name = ") && !error.contains('\n'), "{error}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
}
