//! `pellicle insar`.

use std::f32::consts::TAU;
use std::fs;

use pellicle::ndarray::{Array2, ArrayD, s};
use pellicle::num_complex::Complex32;

use crate::Desk;
use crate::bad_input::is_refused;

fn speckle(seed: u64) -> Array2<Complex32> {
    let mut random = fastrand::Rng::with_seed(seed);
    Array2::from_shape_simple_fn((110, 140), || {
        Complex32::from_polar(random.f32(), TAU * random.f32())
    })
}

/// `b.int` shows the ground of `a.tif` 3 rows on and 5 columns back, under 0.1 cycles a column.
fn desk() -> Desk {
    let (desk, ground) = (Desk::new(), speckle(1));
    let fringes =
        |(i, j): (usize, usize)| ground[[i + 3, j]] * Complex32::cis(0.1 * TAU * j as f32);
    desk.save("a.tif", Array2::from_shape_fn((100, 128), fringes));
    desk.save("b.int", ground.slice(s![..100, 5..133]).to_owned());
    desk
}

fn listing(desk: &Desk, folder: &str) -> String {
    let names = fs::read_dir(desk.path(folder))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(names);
    names.sort();
    names.join(" ").replace(".tif", "")
}

#[test]
fn the_chain_fills_a_folder_and_reports_what_it_estimated() {
    let desk = desk();
    let report = desk.json(
        "insar a.tif b.int -o out/pair --looks 4x2 --wavelength 0.056 --reference-point 9,30",
    );
    assert_eq!(
        listing(&desk, "out/pair"),
        "coherence components displacement filtered interferogram preview.png removed unwrapped"
    );
    let near = |found: &serde_json::Value, truth: f64, by: f64| {
        (found.as_f64().unwrap() - truth).abs() < by
    };
    assert!(
        near(&report["warp"]["rows"][0], 3.0, 0.05)
            && near(&report["warp"]["columns"][0], -5.0, 0.05),
        "{report}"
    );
    assert!(near(&report["ramp"][1], 0.1, 1e-4) && report["shape"] == serde_json::json!([25, 64]));
    let phase = ArrayD::<f32>::try_from(desk.load("out/pair/unwrapped.tif")).unwrap();
    assert!(phase[[9, 30]] == 0.0 && phase[[20, 50]].abs() < 0.1 && phase[[9, 0]].is_nan());

    let again = desk.succeeds("insar a.tif b.int -o out/pair --no-filter").stderr;
    assert!(again.contains("filtered.tif\" is from an earlier run"), "{again}");
}

#[test]
fn each_step_can_be_given_or_skipped() {
    let desk = desk();
    desk.save("flat.f32", Array2::from_shape_fn((100, 128), |(_, j)| 0.1 * TAU * j as f32));
    desk.save("heights.tif", Array2::from_shape_fn((50, 128), |(_, j)| 5 * j as i16));
    desk.save("looked.f32", Array2::from_shape_fn((50, 128), |(_, j)| 0.1 * TAU * j as f32));
    fs::remove_file(desk.path("looked.f32.hdr")).unwrap();
    for given in [
        "--ramp 0,0.1",
        "--subtract-phase looked.f32",
        "--subtract-phase flat.f32",
        "--no-flatten --height heights.tif --height-of-ambiguity 50",
    ] {
        let run = desk.succeeds(&format!(
            "insar a.tif b.int -o out --looks 2x1 --warp 3,-5 --no-filter --no-unwrap {given}"
        ));
        assert_eq!(
            (&*listing(&desk, "out"), &*run.stderr),
            ("coherence interferogram preview.png removed", "")
        );
        let product = ArrayD::<Complex32>::try_from(desk.load("out/interferogram.tif")).unwrap();
        assert!(
            product.iter().all(|z| z.arg().abs() < 1e-3) && product.sum().re > 1000.0,
            "{given}"
        );
    }
}

#[test]
fn bad_input_is_named() {
    let desk = desk();
    desk.save("real.tif", Array2::<f32>::ones((100, 128)));
    desk.save("other.npy", speckle(2));
    for (line, status, cause) in [
        ("a.tif real.tif", 1, "the secondary \"real.tif\" is real"),
        ("absent.slc b.int", 1, "absent.slc"),
        ("a.tif other.npy", 1, "\"a.tif\" and the secondary \"other.npy\" do not overlap"),
        ("a.tif b.int --warp 500,0", 1, "do not overlap"),
        ("a.tif other.npy --no-coregister", 1, "100 x 128 and 110 x 140"),
        ("a.tif b.int --warp 0,1,0,0,0,1", 1, "--warp"),
        ("a.tif b.int --looks 0x4", 1, "--looks 0x4 is out of range"),
        ("a.tif b.int --looks 4x4 --reference-point 30,0", 1, "25 x 32"),
        ("a.tif b.int --reference-point 0,0", 1, "has no data"),
        ("a.tif b.int --looks 4x4 --mask real.tif", 1, "after the looks"),
        ("a.tif b.int --subtract-phase other.npy", 1, "is complex"),
        ("other.npy a.tif --subtract-phase real.tif", 1, "on the grid of the reference"),
        ("a.tif b.int --height real.tif --height-of-ambiguity 0", 1, "out of range"),
        ("a.tif b.int --coherence-window 4", 1, "odd"),
        ("a.tif b.int --backend cuda", 1, "no cuda backend"),
        ("out/filtered.tif b.int", 2, "would overwrite an input"),
    ] {
        is_refused(&desk, &format!("insar {line} -o out"), status, cause);
    }
    is_refused(&desk, "insar a.tif b.int -o out.npy", 1, "cannot make the folder");
}
