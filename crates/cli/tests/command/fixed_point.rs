//! Unwrapping in fixed point, and in the core.

use std::f32::consts::TAU;
use std::fs;

use pellicle::ndarray::Array2;
use pellicle_checks::generated::Fringes;

use crate::Sandbox;

fn with_fringes(sandbox: Sandbox, side: usize) -> Sandbox {
    pellicle::write(sandbox.path("in.npy"), &Fringes::noisy(side).unwrap().wrapped).unwrap();
    sandbox
}

#[test]
fn every_backend_writes_the_same_file() {
    let sandbox = with_fringes(Sandbox::new(), 61);
    for method in ["relax", "arm --levels 1 --sweeps 6"] {
        let [reference, cpu, rtl] =
            ["reference --arithmetic fixed", "cpu --arithmetic fixed", "rtl"].map(|backend| {
                let report = sandbox.json(&format!(
                    "unwrap in.npy -o out.npy --method {method} --backend {backend}"
                ));
                assert!(report["arithmetic"] == "fixed" && report["saturated"] == 0);
                assert_eq!(report["cycles"].is_u64(), backend == "rtl");
                (fs::read(sandbox.path("out.npy")).unwrap(), report["rounds"].clone())
            });
        assert!(reference == cpu && cpu == rtl, "{method}");
    }
    assert_eq!(sandbox.json("unwrap in.npy -o out.npy")["arithmetic"], "float");
}

#[test]
fn the_report_counts_the_updates_of_all_levels_but_the_smallest() {
    let sandbox = with_fringes(Sandbox::new(), 61);
    let report =
        sandbox.json("unwrap in.npy -o out.npy --method arm --levels 3 --sweeps 6 --backend rtl");
    // Three nested solves, on sides of 61, 31 and 16; that of 8 stays in the model.
    assert_eq!(report["pixel_updates"], 3 * 6 * (61 * 61 + 31 * 31 + 16 * 16));
    assert!(
        report["cycles"].as_u64() > report["pixel_updates"].as_u64().map(|updates| updates / 4)
    );
}

#[test]
fn an_image_with_no_residues_goes_through_the_core_too() {
    let sandbox = Sandbox::bare();
    let ramp =
        Array2::from_shape_fn((5, 7), |(row, column)| (2.0 * row as f32 - column as f32) % TAU);
    sandbox.save("in.npy", ramp);
    let refused = sandbox.run("unwrap in.npy -o rtl.npy --backend rtl");
    assert!(refused.status == Some(1) && refused.stderr.contains("apt install verilator"));
    let report =
        sandbox.json("unwrap in.npy -o rtl.npy --backend rtl --simulator native --stages 1");
    assert!(report["residues"] == 0 && report["pixel_updates"].as_u64() > Some(0));
    sandbox.succeeds("unwrap in.npy -o float.npy");
    assert_eq!(sandbox.load("rtl.npy"), sandbox.load("float.npy"));
}

#[test]
fn verify_raises_no_alarm_over_the_ties_of_a_plane() {
    let sandbox = Sandbox::new();
    for (down, across) in [(0.5, 0.9), (0.5, 0.5), (1.0, 1.0)] {
        let phase = |(row, column)| (down * row as f32 + across * column as f32) % TAU;
        sandbox.save("in.npy", Array2::from_shape_fn((64, 80), phase));
        assert_eq!(sandbox.json("verify unwrap in.npy")["agree"], true);
    }
}

#[test]
fn saturation_is_counted_and_warned_of() {
    // Two slopes that part along a masked line, which only the weakest weights cross.
    let sandbox = Sandbox::new();
    let phase = |(row, column): (usize, usize)| match (row, column.saturating_sub(20)) {
        (100, 1..) => f32::NAN,
        (_, run) => (2.5 * run as f32).copysign(100.5 - row as f32) % TAU,
    };
    sandbox.save("in.npy", Array2::from_shape_fn((200, 400), phase));
    let [cpu, reference] = ["cpu", "reference"].map(|backend| {
        sandbox.json(&format!("unwrap in.npy -o out.npy --arithmetic fixed --backend {backend}"))
    });
    assert!(
        cpu["saturated"].as_u64() > Some(0) && cpu["saturated"] == reference["saturated"],
        "{cpu}"
    );
    assert!(cpu["warnings"][0].as_str().unwrap().contains("saturated"));
    let verified = sandbox.succeeds("verify unwrap in.npy --simulator native --stages 1");
    assert!(verified.stderr.contains("relax-fixed saturated"));
}
