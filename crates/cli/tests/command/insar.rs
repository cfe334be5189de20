//! `pellicle insar`.

use std::f32::consts::TAU;
use std::fs;

use pellicle::ndarray::{Array2, ArrayD, ArrayView2, Axis, s};
use pellicle::num_complex::Complex32;

use crate::Sandbox;
use crate::bad_input::is_refused;
use crate::labels::gaussian;

fn speckle(seed: u64) -> Array2<Complex32> {
    let mut random = fastrand::Rng::with_seed(seed);
    Array2::from_shape_simple_fn((110, 140), || {
        Complex32::from_polar(random.f32(), TAU * random.f32())
    })
}

/// `b.int` shows the ground of `a.tif` 3 rows on and 5 columns back, under 0.1 cycles a column.
fn sandbox() -> Sandbox {
    let (sandbox, ground) = (Sandbox::new(), speckle(1));
    let fringes =
        |(i, j): (usize, usize)| ground[[i + 3, j]] * Complex32::cis(0.1 * TAU * j as f32);
    sandbox.save("a.tif", Array2::from_shape_fn((100, 128), fringes));
    sandbox.save("b.int", ground.slice(s![..100, 5..133]).to_owned());
    sandbox
}

fn listing(sandbox: &Sandbox, folder: &str) -> String {
    let names = fs::read_dir(sandbox.path(folder))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names = Vec::from_iter(names);
    names.sort();
    names.join(" ").replace(".tif", "")
}

#[test]
fn the_chain_fills_a_folder_and_reports_what_it_estimated() {
    let sandbox = sandbox();
    let report = sandbox.json(
        "insar a.tif b.int -o out/pair --looks 4x2 --wavelength 0.056 --estimate-ramp --reference-point 9,30",
    );
    assert_eq!(
        listing(&sandbox, "out/pair"),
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
    let phase = ArrayD::<f32>::try_from(sandbox.load("out/pair/unwrapped.tif")).unwrap();
    assert!(phase[[9, 30]] == 0.0 && phase[[20, 50]].abs() < 0.1 && phase[[9, 0]].is_nan());
}

#[test]
fn the_results_of_skipped_steps_go_only_when_new_ones_come() {
    let sandbox = sandbox();
    sandbox.succeeds("insar a.tif b.int -o out --looks 2x2 --ramp 0,0.1 --wavelength 0.056");
    for name in ["filtered.tif.aux.xml", "displacement.tif.ovr", "notes.txt"] {
        fs::write(sandbox.path("out").join(name), "<PAMDataset/>").unwrap();
    }
    let (before, fewer) =
        (listing(&sandbox, "out"), "insar a.tif b.int -o out --looks 2x2 --no-filter");
    for failing in ["--reference-point 0,0", "--no-unwrap --subtract-phase out/unwrapped.tif"] {
        assert_ne!(sandbox.run(&format!("{fewer} {failing}")).status, Some(0));
        assert_eq!(listing(&sandbox, "out"), before);
    }
    sandbox.succeeds(&format!("{fewer} --no-flatten --no-unwrap --preview look.png"));
    assert_eq!(listing(&sandbox, "out"), "coherence interferogram notes.txt");
}

/// A pair of 128 x 160 whose secondary has moved by `metres`, at a `coherence` for each column.
fn moved_pair(
    metres: impl Fn(usize) -> f32,
    coherence: impl Fn(usize) -> f32,
) -> [Array2<Complex32>; 2] {
    let mut random = fastrand::Rng::with_seed(1);
    let first = Array2::from_shape_simple_fn((128, 160), || gaussian(&mut random));
    let second = Array2::from_shape_fn(first.dim(), |(i, j)| {
        let own = gaussian(&mut random) * (1.0 - coherence(j).powi(2)).sqrt();
        (first[[i, j]] * coherence(j) + own) * Complex32::cis(2.0 * TAU * metres(i) / 0.056)
    });
    [first, second]
}

fn with_pair([first, second]: [Array2<Complex32>; 2]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.save("a.npy", first);
    sandbox.save("b.npy", second);
    sandbox
}

fn displacement(sandbox: &Sandbox, options: &str) -> Array2<f32> {
    sandbox.succeeds(&format!("insar a.npy b.npy -o out --no-coregister {options}"));
    let values = ArrayD::try_from(sandbox.load("out/displacement.tif")).unwrap();
    values.into_dimensionality().unwrap()
}

#[test]
fn displacement_needs_a_choice_of_flattening_and_has_its_unit() {
    let sandbox = with_pair(moved_pair(|row| 5e-4 * row as f32, |_| 0.95));
    sandbox.save("zeros.npy", Array2::<f32>::zeros((128, 160)));
    for silent in ["", " --height zeros.npy --height-of-ambiguity 50"] {
        let line = format!("insar a.npy b.npy -o out --wavelength 0.056{silent}");
        is_refused(&sandbox, &line, 1, "--estimate-ramp");
    }
    for (options, rise, unit) in [
        ("0.056 --no-flatten", 0.06, Some("m")),
        ("0.056 --ramp 0,0", 0.06, Some("m")),
        ("0.056 --subtract-phase zeros.npy", 0.06, Some("m")),
        ("0.056 --estimate-ramp", 0.0, Some("m")),
        ("0.056 --subtract-phase zeros.npy --estimate-ramp", 0.0, Some("m")),
        ("56 --wavelength-unit mm --no-flatten", 60.0, Some("mm")),
        ("5.6 --no-flatten", 6.0, None),
    ] {
        let moved = displacement(&sandbox, &format!("--looks 4x4 --wavelength {options}"));
        let found = (&moved.row(31) - &moved.row(1)).mean().unwrap();
        assert!((found - rise).abs() < 0.001 + 0.02 * rise, "{options}: {found}");
        let file =
            String::from_utf8_lossy(&fs::read(sandbox.path("out/displacement.tif")).unwrap())
                .into_owned();
        let stated =
            file.split("role=\"unittype\">").nth(1).and_then(|rest| rest.split('<').next());
        assert_eq!(stated, unit, "{options}");
    }
}

/// The share that is not NaN.
fn known(values: ArrayView2<f32>) -> f32 {
    values.mapv(|value| f32::from(!value.is_nan())).mean().unwrap()
}

#[test]
fn dense_fringes_are_not_noise() {
    for (radians, coherence, options) in [
        (1.0, 0.95, "1x1"),
        (1.3, 0.95, "1x1 --no-filter"),
        (1.3, 0.6, "1x1"),
        (0.4, 0.8, "1x1 --coherence-window 15"),
        (1.0, 0.8, "2x2"),
    ] {
        let step = radians * 0.056 / (2.0 * TAU);
        let sandbox = with_pair(moved_pair(
            |row| step * row as f32,
            |column| if column < 100 { coherence } else { 0.0 },
        ));
        let moved =
            displacement(&sandbox, &format!("--wavelength 0.056 --no-flatten --looks {options}"));
        let looks = 128 / moved.nrows();
        let (ground, noise) =
            (moved.slice(s![.., ..84 / looks]), moved.slice(s![.., 108 / looks..]));
        assert!(
            known(ground) > 0.995 && known(noise) < 0.02,
            "{options}: {} {}",
            known(ground),
            known(noise)
        );
        let rise = (&ground.row(112 / looks) - &ground.row(12 / looks)).mean().unwrap();
        assert!((rise - 100.0 * step).abs() < 0.003, "{options}: {rise}");
    }
}

#[test]
fn noise_is_found_however_textured_the_ground_is() {
    let mut random = fastrand::Rng::with_seed(2);
    let decibels = Array2::from_shape_simple_fn((43, 54), || 11.3 * gaussian(&mut random).re);
    let mut pair = moved_pair(|_| 0.0, |column| if column < 64 { 0.8 } else { 0.0 });
    for image in &mut pair {
        for ((i, j), z) in image.indexed_iter_mut() {
            *z *= 10f32.powf(decibels[[i / 3, j / 3]] / 20.0);
        }
    }
    let sandbox = with_pair(pair);
    for looks in [1, 4, 8] {
        let moved = displacement(
            &sandbox,
            &format!("--wavelength 0.056 --no-flatten --looks {looks}x{looks}"),
        );
        let ground = moved.slice(s![.., ..64 / looks]);
        let noise = moved.slice(s![.., 64 / looks + 2..]);
        assert!(
            known(ground) > 0.96 && known(noise) < 0.02,
            "{looks}: {} {}",
            known(ground),
            known(noise)
        );
    }
}

#[test]
fn the_voids_of_an_elevation_model_are_missing() {
    let sandbox = with_pair(moved_pair(|_| 0.0, |_| 0.9));
    let is_void = |i: usize, j: usize| i < 40 && j >= 120;
    let heights = |void| {
        Array2::from_shape_fn((128, 160), |(i, j)| if is_void(i, j) { void } else { -400i16 })
    };
    sandbox.save("srtm.tif", heights(-32768));
    sandbox.save("floats.npy", heights(-9999).mapv(f32::from));
    for name in ["srtm.tif", "floats.npy"] {
        let options = "--wavelength 0.056 --no-flatten --looks 4x4 --height-of-ambiguity 100";
        let moved = displacement(&sandbox, &format!("{options} --height {name}"));
        assert!(
            moved.indexed_iter().all(|((i, j), moved)| moved.is_nan() == is_void(4 * i, 4 * j))
        );
    }
}

#[test]
fn a_mask_on_the_grid_of_the_reference_masks_each_look_that_it_touches() {
    let sandbox = with_pair(moved_pair(|_| 0.0, |_| 0.9));
    let mask = Array2::from_shape_fn((128, 160), |at| u8::from(at != (22, 43)));
    sandbox.save("a.tif", sandbox.load("a.npy"));
    sandbox.save("mask.tif", mask.clone());
    sandbox.save("mask.npy", mask.clone());
    sandbox.save("mask.f32", mask.mapv(f32::from));
    fs::remove_file(sandbox.path("mask.f32.hdr")).unwrap();
    for name in ["a.tfw", "mask.tfw"] {
        fs::write(sandbox.path(name), "10\n0\n0\n-10\n5005\n8995\n").unwrap();
    }
    for (reference, mask) in [("a.tif", "mask.tif"), ("a.tif", "mask.npy"), ("a.npy", "mask.f32")] {
        sandbox.succeeds(&format!(
            "insar {reference} b.npy -o out --no-coregister --no-flatten --looks 3x4 --mask {mask}"
        ));
        let phase = ArrayD::<f32>::try_from(sandbox.load("out/unwrapped.tif")).unwrap();
        assert!(phase[[7, 10]].is_nan(), "{mask}");
        assert_eq!(phase.iter().filter(|phase| phase.is_nan()).count(), 1, "{mask}");
    }
}

#[test]
fn displacement_is_nan_in_noise_however_it_is_filtered() {
    let sandbox = with_pair(moved_pair(
        |row| 1e-4 * row as f32,
        |column| if column < 80 { 0.8 } else { 0.0 },
    ));
    for options in
        ["1x1", "1x1 --alpha 1", "1x1 --no-filter", "2x2 --alpha 1", "4x4", "4x4 --alpha 1"]
    {
        let moved =
            displacement(&sandbox, &format!("--wavelength 0.056 --no-flatten --looks {options}"));
        let (ground, noise) = moved.view().split_at(Axis(1), moved.ncols() / 2);
        assert!(
            known(ground) > 0.96 && known(noise) < 0.03,
            "{options}: {} {}",
            known(ground),
            known(noise)
        );
        let labels = ArrayD::<u32>::try_from(sandbox.load("out/components.tif")).unwrap();
        assert!(moved.iter().zip(&labels).all(|(moved, &label)| !moved.is_nan() || label == 0));
    }
    let line = "insar a.npy b.npy -o other --no-coregister --looks 4x4 --reference-point 16,32";
    is_refused(&sandbox, line, 1, "lies in noise");
}

#[test]
fn displacement_is_nan_in_constant_fill() {
    let mut pair = moved_pair(|row| 2e-4 * row as f32, |_| 0.9);
    for image in &mut pair {
        image.slice_mut(s![.., ..20]).fill(Complex32::new(-9999.0, 0.0));
        image.slice_mut(s![40..72, 80..120]).fill(Complex32::new(1.0, 1.0));
    }
    let moved = displacement(&with_pair(pair), "--wavelength 0.056 --estimate-ramp --looks 4x4");
    for ((i, j), moved) in moved.indexed_iter() {
        assert_eq!(moved.is_nan(), j < 5 || ((10..18).contains(&i) && (20..30).contains(&j)));
    }
}

#[test]
fn a_mask_on_another_grid_is_aligned_or_refused() {
    let sandbox = with_pair(moved_pair(|_| 0.0, |_| 0.9));
    let world = |name: &str, step: f64, left: f64, top: f64| {
        let lines = [step, 0.0, 0.0, -step, left + step / 2.0, top - step / 2.0];
        fs::write(sandbox.path(name), lines.map(|number| format!("{number}\n")).concat()).unwrap();
    };
    sandbox.save("a.tif", sandbox.load("a.npy"));
    world("a.tfw", 10.0, 5000.0, 9000.0);
    sandbox.save("mask.tif", Array2::from_shape_fn((40, 50), |(i, j)| u8::from((i, j) != (7, 13))));
    let line = "insar a.tif b.npy -o out --no-coregister --no-flatten --looks 4x4 --mask mask.tif";
    world("mask.tfw", 40.0, 4905.0, 9080.0);
    is_refused(&sandbox, line, 1, "do not line up");
    // This lines up with the reference's pixels, and lies across two looks.
    world("mask.tfw", 40.0, 4900.0, 9080.0);
    sandbox.succeeds(line);
    let phase = ArrayD::<f32>::try_from(sandbox.load("out/unwrapped.tif")).unwrap();
    assert!(phase[[5, 10]].is_nan() && phase[[5, 11]].is_nan());
    assert_eq!(phase.iter().filter(|phase| phase.is_nan()).count(), 2);
    world("mask.tfw", 40.0, 4880.0, 9080.0);
    sandbox.succeeds(line);
    let phase = ArrayD::<f32>::try_from(sandbox.load("out/unwrapped.tif")).unwrap();
    assert!(phase[[5, 10]].is_nan() && phase.iter().filter(|phase| phase.is_nan()).count() == 1);
}

#[test]
fn each_step_can_be_given_or_skipped() {
    let sandbox = sandbox();
    sandbox.save("flat.f32", Array2::from_shape_fn((100, 128), |(_, j)| 0.1 * TAU * j as f32));
    sandbox.save("heights.tif", Array2::from_shape_fn((50, 128), |(_, j)| 5 * j as i16));
    sandbox.save("looked.f32", Array2::from_shape_fn((50, 128), |(_, j)| 0.1 * TAU * j as f32));
    fs::remove_file(sandbox.path("looked.f32.hdr")).unwrap();
    for given in [
        "--ramp 0,0.1",
        "--subtract-phase looked.f32",
        "--subtract-phase flat.f32",
        "--no-flatten --height heights.tif --height-of-ambiguity 50",
    ] {
        let run = sandbox.succeeds(&format!(
            "insar a.tif b.int -o out --looks 2x1 --warp 3,-5 --no-filter --no-unwrap {given}"
        ));
        assert_eq!(
            (&*listing(&sandbox, "out"), &*run.stderr),
            ("coherence interferogram preview.png removed", "")
        );
        let product = ArrayD::<Complex32>::try_from(sandbox.load("out/interferogram.tif")).unwrap();
        assert!(
            product.iter().all(|z| z.arg().abs() < 1e-3) && product.sum().re > 1000.0,
            "{given}"
        );
    }
}

#[test]
fn bad_input_is_named() {
    let sandbox = sandbox();
    sandbox.save("real.tif", Array2::<f32>::ones((100, 128)));
    sandbox.save("small.tif", Array2::<f32>::ones((50, 64)));
    sandbox.save("other.npy", speckle(2));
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
        ("a.tif b.int --looks 4x4 --mask small.tif", 1, "after the looks"),
        ("a.tif b.int --subtract-phase other.npy", 1, "is complex"),
        ("other.npy a.tif --subtract-phase real.tif", 1, "on the grid of the reference"),
        ("a.tif b.int --height real.tif --height-of-ambiguity 0", 1, "out of range"),
        ("a.tif b.int --coherence-window 4", 1, "odd"),
        ("a.tif b.int --backend cuda", 1, "no cuda backend"),
        ("out/filtered.tif b.int", 2, "would overwrite an input"),
    ] {
        is_refused(&sandbox, &format!("insar {line} -o out"), status, cause);
    }
    is_refused(&sandbox, "insar a.tif b.int -o out.npy", 1, "cannot make the folder");
}
