//! `dprt forward`, `inverse` and `convolve`.

use pellicle::Samples;
use pellicle::ndarray::{Array3, array};

use crate::{Sandbox, picture};

#[test]
fn an_image_of_any_size_survives_a_round_trip_in_every_format() {
    let sandbox = Sandbox::new();
    let image = picture(20, 14).mapv(|pixel| u16::from(pixel) * 257);
    for (from, through) in [("png", "npy"), ("tif", "TIFF"), ("npy", "tif")] {
        sandbox.save(&format!("in.{from}"), image.clone());
        let run = sandbox.succeeds(&format!("dprt forward in.{from} -o r.{through}"));
        assert!(run.stderr.contains("padded 20 x 14") && run.stderr.contains("--size 20x14"));
        assert_eq!(sandbox.load(&format!("r.{through}")).shape(), [24, 23]);
        sandbox.succeeds(&format!("dprt inverse r.{through} --size 20x14 -o back.{from}"));
        assert_eq!(sandbox.load(&format!("back.{from}")), image.clone().into());
    }
}

#[test]
fn a_colour_image_stays_one() {
    let sandbox = Sandbox::new();
    sandbox.save(
        "in.png",
        Array3::from_shape_fn((3, 7, 7), |(band, row, column)| (band * 90 + row * column) as u8),
    );
    sandbox.succeeds("dprt forward in.png -o r.npy --preview look.png");
    sandbox.succeeds("dprt inverse r.npy -o back.png");
    assert_eq!(sandbox.load("back.png"), sandbox.load("in.png"));
    assert_eq!(sandbox.load("look.png").shape(), [3, 8, 7]);
}

#[test]
fn every_backend_writes_the_same_and_reports_itself() {
    let sandbox = Sandbox::new();
    let image = picture(7, 7).mapv(|pixel| i16::from(pixel) * 9 - 1000);
    sandbox.save("in.npy", image.clone());
    sandbox.succeeds("dprt forward in.npy -o expected.npy --backend reference");
    let backends = [
        ("auto --threads 1", "cpu"),
        ("cpu --instructions portable", "cpu"),
        ("rtl --rows 2 --lanes 3 --bits 12", "rtl"),
        ("rtl --simulator native", "rtl"),
    ];
    for (options, name) in backends {
        for job in ["forward in.npy -o r.npy", "inverse r.npy -o back.npy"] {
            let report = sandbox.json(&format!("dprt {job} --backend {options}"));
            assert_eq!(report["backend"], name);
            assert!(report["compute_seconds"].as_f64() > Some(0.0));
            assert_eq!(report["cycles"].as_u64() > Some(14), name == "rtl");
        }
        assert_eq!(sandbox.load("r.npy"), sandbox.load("expected.npy"));
        assert_eq!(sandbox.load("back.npy"), image.clone().into());
    }
}

#[test]
fn an_inexact_transform_gives_floats_and_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.save("r.npy", array![[4_u32, 3, 3], [3, 4, 3], [3, 3, 4], [4, 3, 3]]);
    assert!(sandbox.succeeds("dprt inverse r.npy -o f.npy").stderr.starts_with("warning: "));
    let Samples::F64(image) = sandbox.load("f.npy") else { panic!("not floats") };
    assert_eq!(image[[0, 0]], 4.0 / 3.0);
    sandbox.succeeds("dprt inverse r.npy -o f.png --dtype uint8");
    assert_eq!(sandbox.load("f.png"), array![[1_u8, 1, 1], [1, 1, 1], [2, 1, 1]].into());
    assert_eq!(sandbox.json("dprt inverse r.npy -o f.npy --backend rtl")["backend"], "cpu");
}

#[test]
fn the_report_gives_the_type_that_the_file_holds() {
    let sandbox = Sandbox::new();
    sandbox.save("in.npy", picture(7, 7));
    for (output, dtype) in [("r.npy", "uint32"), ("r.png", "uint16"), ("r.f32", "float32")] {
        assert_eq!(sandbox.json(&format!("dprt forward in.npy -o {output}"))["dtype"], dtype);
    }
}

#[test]
fn convolve_takes_a_kernel_of_whole_floats() {
    let sandbox = Sandbox::new();
    sandbox.save("in.png", array![[1_u8, 2, 3], [4, 5, 6]]);
    sandbox.save("k.npy", array![[1.0, -10.0]]);
    sandbox.succeeds("dprt convolve in.png k.npy --correlate --mode valid -o out.npy");
    assert_eq!(sandbox.load("out.npy"), array![[-19_i32, -28], [-46, -55]].into());
}
