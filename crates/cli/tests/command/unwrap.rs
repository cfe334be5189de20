//! `pellicle unwrap`.

use std::f32::consts::TAU;
use std::fs;

use pellicle::ndarray::{Array2, Array3, ArrayD, Axis, s};
use pellicle::num_complex::Complex;
use pellicle::{Raster, Samples};

use crate::Sandbox;
use crate::bad_input::is_refused;

const SHAPE: (usize, usize) = (23, 31);

fn ramp() -> Array2<f32> {
    Array2::from_shape_fn(SHAPE, |(row, column)| 0.4 * row as f32 - 1.3 * column as f32)
}

fn wrapped() -> Array2<f32> {
    ramp().mapv(|phase| phase - TAU * (phase / TAU).round())
}

fn with_input() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", wrapped());
    sandbox
}

fn floats(sandbox: &Sandbox, name: &str) -> ArrayD<f32> {
    sandbox.load(name).try_into().unwrap()
}

/// Gives how many pixels are NaN.
fn assert_ramp(phase: &ArrayD<f32>) -> usize {
    let error = Vec::from_iter((phase - &ramp()).into_iter().filter(|error| !error.is_nan()));
    assert!(error.iter().all(|each| (each - error[0]).abs() < 0.03), "{phase}");
    assert!((error[0] / TAU - (error[0] / TAU).round()).abs() < 0.01);
    phase.len() - error.len()
}

fn raw_bytes<'a>(values: impl IntoIterator<Item = &'a f32>) -> Vec<u8> {
    values.into_iter().flat_map(|value| value.to_be_bytes()).collect()
}

#[test]
fn the_report_the_labels_and_the_preview() {
    let sandbox = with_input();
    let mut mask = Array2::<u8>::ones(SHAPE);
    mask.column_mut(10).fill(0);
    sandbox.save("mask.png", mask);
    let report = sandbox.json(
        "unwrap in.npy -o out.tif --mask mask.png --components labels.png --preview look.png",
    );
    let keys = ["backend", "method", "residues", "rounds", "converged", "components", "dtype"];
    assert_eq!(
        keys.map(|key| report[key].to_string()).join(" "),
        r#""cpu" "relax" 0 0 true 2 "float32""#
    );

    assert_eq!(assert_ramp(&floats(&sandbox, "out.tif")), SHAPE.0);
    assert!(pellicle::read(sandbox.path("out.tif")).unwrap().metadata.nodata().unwrap().is_nan());
    let labels: ArrayD<u8> = sandbox.load("labels.png").try_into().unwrap();
    assert_eq!(labels.slice(s![5, 9..12]).to_vec(), [2, 0, 1]);
    let look: ArrayD<u8> = sandbox.load("look.png").try_into().unwrap();
    assert_eq!(look.slice(s![.., 5, 10]).to_vec(), [0; 3]);
    assert_ne!(look.slice(s![.., 5, 0]), look.slice(s![.., 5, 5]));
}

#[test]
fn other_units_and_missing_samples() {
    let sandbox = Sandbox::new();
    sandbox.save("degrees.npy", wrapped().mapv(f32::to_degrees));
    sandbox.save("bytes.png", wrapped().mapv(|phase| (phase / TAU * 256.0).round() as i32 as u8));
    sandbox.save("unwrapped.npy", ramp());
    let (mut filled, mut complex) =
        (wrapped(), ramp().mapv(|phase| Complex::from_polar(3.0, phase)));
    (filled[[1, 1]], filled[[2, 5]], filled[[9, 9]]) = (-9999.1, f32::NAN, f32::INFINITY);
    (complex[[1, 1]], complex[[4, 4]]) = (Complex::new(0.0, -0.0), Complex::new(f32::NAN, 1.0));
    sandbox.save("filled.npy", filled.clone());
    let tagged =
        Raster::new(filled).with_metadata(pellicle::Metadata::default().with_nodata(-9999.1));
    pellicle::write(sandbox.path("tagged.tif"), &tagged).unwrap();
    sandbox.save("complex.tif", complex);
    let cases = [
        ("degrees.npy --period 360", 0),
        ("bytes.png --period 256", 0),
        ("unwrapped.npy --period 2pi", 0),
        ("filled.npy --nodata -9999.1", 3),
        ("tagged.tif", 3),
        ("complex.tif", 2),
    ];
    for (input, masked) in cases {
        sandbox.succeeds(&format!("unwrap {input} -o out.npy"));
        assert_eq!(assert_ramp(&floats(&sandbox, "out.npy")), masked, "{input}");
    }
    sandbox.save("cycles.npy", wrapped() / TAU);
    is_refused(&sandbox, "unwrap cycles.npy -o other.npy", 1, "a cycle is about 0.99");
}

#[test]
fn raw_files_as_snaphu_and_gamma_have_them() {
    let sandbox = Sandbox::new();
    let parts = Array3::from_shape_fn((SHAPE.0, SHAPE.1, 2), |(row, column, part)| {
        3.0 * (ramp()[[row, column]] - part as f32 * TAU / 4.0).cos()
    });
    fs::write(sandbox.path("a.int"), raw_bytes(&parts)).unwrap();
    let by_line = Array3::from_shape_fn((SHAPE.0, 2, SHAPE.1), |(_, band, _)| [70.0, 0.9][band]);
    fs::write(sandbox.path("a.cor"), raw_bytes(&by_line)).unwrap();
    fs::write(
        sandbox.path("a.msk"),
        Vec::from_iter((0..SHAPE.0 * SHAPE.1).map(|at| u8::from(at != 40))),
    )
    .unwrap();

    sandbox
        .succeeds("unwrap a.int -o a.unw --width 31 --big-endian --coherence a.cor --mask a.msk");
    assert_eq!(assert_ramp(&floats(&sandbox, "a.unw")), 1, "GAMMA's has one band");
    sandbox.save("b.int", ramp().mapv(|phase| Complex::from_polar(3.0, phase)));
    sandbox.succeeds("unwrap b.int -o b.unw --mask a.msk");
    let mut bands = floats(&sandbox, "b.unw");
    assert_eq!(assert_ramp(&bands.index_axis(Axis(0), 1).to_owned()), 1);
    assert!((bands[[0, 0, 0]] - 3.0).abs() < 1e-5 && bands[[0, 1, 9]] == 0.0);
    // Some programs leave the amplitude empty.
    bands.index_axis_mut(Axis(0), 0).fill(0.0);
    sandbox.save("empty.unw", bands);
    sandbox.succeeds("unwrap empty.unw -o filled.unw --period 2pi");
    assert_eq!(
        floats(&sandbox, "filled.unw").index_axis(Axis(0), 0).sum(),
        (SHAPE.0 * SHAPE.1 - 1) as f32
    );

    sandbox.succeeds("unwrap a.unw -o again.npy --period 2pi");
    assert_eq!(assert_ramp(&floats(&sandbox, "again.npy")), 1);
    is_refused(&sandbox, "unwrap a.int -o out.npy --width 30", 1, "31");
    is_refused(&sandbox, "unwrap a.int -o out.npy", 1, "--width");
}

#[test]
fn a_mask_from_a_paint_program_and_coherence_in_bytes() {
    let sandbox = with_input();
    let mut rgba = Array3::<u8>::from_elem((4, SHAPE.0, SHAPE.1), 255);
    rgba.slice_mut(s![..3, 0, 0]).fill(0);
    (rgba[[3, 7, 7]], rgba[[0, 8, 8]]) = (0, 0);
    sandbox.save("mask.png", rgba);
    sandbox.save("grey.png", Array3::<u8>::from_elem((3, SHAPE.0, SHAPE.1), 200));
    sandbox.succeeds("unwrap in.npy -o out.npy --mask mask.png --coherence grey.png");
    assert_eq!(assert_ramp(&floats(&sandbox, "out.npy")), 2);
    is_refused(&sandbox, "unwrap in.npy -o out.npy --coherence mask.png", 1, "colour");
}

#[test]
fn several_inputs_and_one_that_fails() {
    let sandbox = with_input();
    sandbox.save("b.tif", wrapped());
    sandbox.save("bad.npy", wrapped() * 60.0);
    for name in ["in", "b", "bad"] {
        sandbox.save(&format!("{name}.coh.npy"), Array2::<f32>::ones(SHAPE));
    }
    let run = sandbox.run(
        "unwrap in.npy bad.npy b.tif -o out --preview out --coherence {dir}/{name}.coh.npy --json",
    );
    assert_eq!(run.status, Some(1));
    assert!(run.stderr.starts_with("error: \"bad.npy\": the values"), "{}", run.stderr);
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(report["results"][1]["output"], "out/b.unw.tif");
    assert_eq!(report["failures"][0]["input"], "bad.npy");
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 4);
    assert_ramp(&floats(&sandbox, "out/in.unw.npy"));

    sandbox.succeeds("unwrap in.npy b.tif -o new/{name}.f32");
    assert_eq!(sandbox.load("new/b.f32"), sandbox.load("out/b.unw.tif"));
    is_refused(&sandbox, "unwrap in.npy b.tif -o out.npy", 2, "give a folder");
    is_refused(&sandbox, "unwrap in.npy ./in.npy -o more", 2, "tells them apart");
    is_refused(&sandbox, "unwrap in.npy b.tif -o {name}.npy", 2, "overwrite an input");
}

#[test]
fn arm_warns_of_a_slope_that_its_levels_alias() {
    let sandbox = with_input();
    let run = sandbox.succeeds("unwrap in.npy -o out.npy --method arm --levels 5 --sweeps 5");
    assert!(
        run.stderr.contains("too steep") && run.stderr.contains("--levels 1"),
        "{}",
        run.stderr
    );
    let report = sandbox.json(
        "unwrap in.npy -o out.npy --method arm --levels 1 --lambda 0 --mu 100 --order natural",
    );
    assert_eq!(
        (&report["backend"], &report["warnings"]),
        (&"reference".into(), &serde_json::json!([]))
    );
    assert_ramp(&floats(&sandbox, "out.npy"));
}

#[test]
fn bad_input() {
    let sandbox = with_input();
    let all = |value: f32| Samples::from(Array2::from_elem(SHAPE, value));
    for (name, value) in [("nan", f32::NAN), ("zeros", 0.0), ("percent", 80.0)] {
        sandbox.save(&format!("{name}.npy"), all(value));
    }
    sandbox.save("degrees.npy", wrapped().mapv(f32::to_degrees));
    sandbox.save("grey.png", crate::picture(9, 9));
    sandbox.save("colour.png", Array3::<u8>::zeros((3, 9, 9)));
    sandbox.save("turned.npy", Array2::<f32>::ones((SHAPE.1, SHAPE.0)));
    sandbox.save("two.npy", Array3::<f32>::ones((2, SHAPE.0, SHAPE.1)));
    sandbox.save("dark.npy", Array2::<Complex<f32>>::zeros(SHAPE));
    sandbox.save("long.npy", Array2::<f32>::zeros((1, (1 << 20) + 1)));
    sandbox.save("wide.npy", Array2::<f32>::zeros((1, 16_385)));
    let cases = [
        ("nan.npy", 1, "every pixel is NaN"),
        ("dark.npy", 1, "zero amplitude"),
        ("in.npy --mask zeros.npy", 1, "every pixel is masked"),
        ("in.npy --mask turned.npy", 1, "the mask is 31 x 23 and the image 23 x 31"),
        ("in.npy --coherence turned.npy", 1, "the coherence is 31 x 23"),
        ("in.npy --coherence two.npy", 1, "2 planes"),
        ("in.npy --coherence percent.npy", 1, "holds 80"),
        ("in.npy --mask absent.npy", 1, "no such file"),
        ("degrees.npy", 1, "--period 360"),
        ("degrees.npy --period 0.001", 1, "4096 cycles"),
        ("grey.png", 1, "grey levels"),
        ("colour.png --period 256", 1, "colour"),
        ("dark.npy --period 1", 1, "no unit"),
        ("long.npy", 1, "1048576 a side"),
        ("in.npy --looks 0", 1, "--looks 0"),
        ("in.npy --looks nan", 1, "--looks NaN"),
        ("in.npy --method arm --mu 0", 1, "--mu 0"),
        ("in.npy --method arm --lambda -1", 1, "--lambda -1"),
        ("in.npy --method arm --levels 99", 1, "0 to 20"),
        ("in.npy --method arm --order natural --backend cpu", 1, "--backend reference"),
        ("in.npy --backend cuda", 1, "use --backend cpu"),
        ("in.npy --backend rtl --arithmetic float", 1, "use --arithmetic fixed"),
        ("in.npy --backend rtl --stages 0", 1, "--stages 0 is out of range: use 1 to 16"),
        ("in.npy --backend rtl --lanes 17", 1, "--lanes 17 is out of range"),
        ("in.npy --backend rtl --max-width 30", 1, "raise --max-width"),
        ("wide.npy --backend rtl", 1, "--backend cpu --arithmetic fixed"),
        ("in.npy --method arm --order natural --backend rtl", 1, "--backend reference"),
        ("in.npy --method arm --order natural --arithmetic fixed", 1, "only the red-black"),
        ("in.npy --method arm --mu 0.001 --arithmetic fixed", 1, "use 0.01 or more"),
        ("in.npy --stages 2", 2, "give --backend rtl"),
        ("in.npy --components labels.int", 1, "cannot hold"),
        ("in.npy --sweeps 9", 2, "give --method arm"),
        ("in.npy --components ./out.npy", 2, "another output"),
        ("in.npy --mask out.png --preview out.png", 2, "an input"),
    ];
    for (job, status, cause) in cases {
        is_refused(&sandbox, &format!("unwrap {job} -o out.npy"), status, cause);
    }
    is_refused(&sandbox, "unwrap in.npy -o out.png", 1, "--preview");
}

#[test]
fn verify_and_bench() {
    let sandbox = with_input();
    for line in ["verify unwrap", "verify unwrap in.npy", "verify unwrap --n 1"] {
        assert_eq!(sandbox.json(line)["agree"], true);
    }
    let times = &sandbox.json("bench unwrap --n 20")["unwrap"];
    assert!(times[0]["cpu_seconds"].is_f64() && times[1]["method"] == "arm");
}

#[test]
fn byte_phase_takes_its_period_and_nodata_in_counts() {
    let sandbox = Sandbox::new();
    let mut counts = ramp().mapv(|phase| (phase * 256.0 / TAU).round() as i32 as u8);
    counts.row_mut(0).fill(122);
    fs::write(sandbox.path("in.i8"), counts.as_slice().unwrap()).unwrap();
    for period in ["", " --period 256"] {
        sandbox.succeeds(&format!("unwrap in.i8 --width 31 --nodata 122 -o out.npy{period}"));
        let fill = counts.iter().filter(|&&counts| counts == 122).count();
        assert_eq!(assert_ramp(&floats(&sandbox, "out.npy")), fill);
    }
}

#[test]
fn radians_are_not_read_as_degrees_and_a_last_axis_of_one_is_a_band() {
    let sandbox = with_input();
    is_refused(&sandbox, "unwrap in.npy -o out.npy --period 360", 1, "--period 2pi");
    sandbox.save("last.npy", wrapped().insert_axis(Axis(2)));
    sandbox.succeeds("unwrap last.npy -o out.npy");
    assert_ramp(&floats(&sandbox, "out.npy").remove_axis(Axis(2)));
}

#[test]
fn a_mistyped_input_gets_no_folder() {
    let sandbox = with_input();
    assert_eq!(sandbox.run("unwrap in.npy typo/in.npy -o {dir}/out.npy").status, Some(1));
    assert!(sandbox.path("out.npy").exists() && !sandbox.path("typo").exists());
}

#[test]
fn lp_and_ls_count_their_steps_and_refuse_what_they_lack() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", pellicle_checks::generated::Fringes::noisy(50).unwrap().wrapped.samples);
    for method in ["lp", "lp --p 1.5", "ls"] {
        let report = sandbox.json(&format!("unwrap in.npy -o phase.npy --method {method}"));
        assert!(report["converged"] == true && report["iterations"].as_u64().unwrap() > 1);
    }
    for (options, status, cause) in [
        ("--p 1", 2, "give --method lp"),
        ("--method lp --p 2.5", 1, "--p 2.5 is out of range"),
        ("--method lp --p nan", 1, "out of range"),
        ("--method lp --arithmetic fixed", 1, "no fixed point"),
        ("--method ls --backend rtl", 1, "no core"),
    ] {
        is_refused(&sandbox, &format!("unwrap in.npy -o out.npy {options}"), status, cause);
    }
}
