//! `pellicle oqm`, and its TOML as people type and save it.

use std::fs;

use pellicle::ndarray::{Array2, Array3, ArrayD};
use pellicle::num_complex::Complex32;
use pellicle::oqm::Alignment;
use pellicle_checks::generated::Recording;

use crate::Sandbox;
use crate::bad_input::is_refused;

/// With the images in `scan/data`, and the text of `scan/a.toml`.
fn sandbox() -> (Sandbox, String) {
    let (sandbox, mut text) = (Sandbox::new(), String::new());
    fs::create_dir_all(sandbox.path("scan/data")).unwrap();
    for (n, camera) in Recording::simulated(3, (30, 41)).acquisition.cameras.into_iter().enumerate()
    {
        let Alignment { matrix, offset } = camera.alignment.unwrap();
        text += &format!("[[camera]]\nmatrix = {matrix:?}\noffset = {offset:?}\n");
        let images = [camera.mixed, camera.signal, camera.reference, camera.dark];
        for (kind, image) in ["mixed", "signal", "reference", "dark"].into_iter().zip(images) {
            sandbox.save(&format!("scan/data/{kind}{n}.tif"), image.samples);
            text += &format!("{kind} = \"data/{kind}{n}.tif\"\n");
        }
    }
    fs::write(sandbox.path("scan/a.toml"), &text).unwrap();
    (sandbox, text)
}

#[test]
fn a_series_gives_every_output_and_its_latency() {
    let (sandbox, _) = sandbox();
    let report = sandbox.json(
        "oqm scan/a.toml -o phase.tif --wrapped w.npy --amplitude a.npy --opd d.npy --wavelength 0.633 --preview p.png",
    );
    let seconds = |key: &str| report[key].as_f64().unwrap();
    assert!(
        report["frames"] == 3 && seconds("median_frame_seconds") <= seconds("worst_frame_seconds")
    );
    assert_eq!(report["cameras"][1]["offset"][0], 1.4);
    let [phase, wrapped, amplitude, opd] = ["phase.tif", "w.npy", "a.npy", "d.npy"]
        .map(|name| ArrayD::<f32>::try_from(sandbox.load(name)).unwrap()[[2, 15, 22]]);
    assert!(
        (phase - 8.2).abs() < 0.1 && (phase - wrapped - std::f32::consts::TAU).abs() < 1e-4,
        "{phase}"
    );
    assert!(
        (55.0..65.0).contains(&amplitude)
            && (opd / phase - 0.633 / std::f32::consts::TAU).abs() < 1e-6
    );
    assert_eq!(sandbox.load("p.png").shape(), [3, 30, 41]);
}

#[test]
fn the_toml_reads_the_same_however_it_was_saved() {
    let (sandbox, text) = sandbox();
    let result = |bytes: &[u8]| {
        fs::write(sandbox.path("scan/b.toml"), bytes).unwrap();
        sandbox.succeeds("oqm scan/b.toml -o phase.npy");
        fs::read(sandbox.path("phase.npy")).unwrap()
    };
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; 6] = [
        format!("\u{feff}{}", text.replace('\n', " \r\n")).into(),
        utf16,
        [b"# 0.633 \xb5m\n", text.trim_end().as_bytes()].concat(),
        text.replace('"', "'").replace('/', "\\").into(),
        text.replace("1.0,", "1,").replace("0.0]", "0,]").into(),
        text.replace("data/", &format!("{}/", sandbox.path("scan/data").display())).into(),
    ];
    let clean = result(text.as_bytes());
    assert!(saved.iter().all(|bytes| result(bytes) == clean));
}

#[test]
fn bad_input_is_named() {
    let (sandbox, text) = sandbox();
    sandbox.save("scan/small.tif", Array2::<u16>::zeros((30, 40)));
    sandbox.save("scan/two.tif", Array3::<u16>::zeros((2, 30, 41)));
    sandbox.save("scan/black.tif", Array2::<u16>::zeros((30, 41)));
    sandbox.save("scan/complex.tif", Array2::<Complex32>::zeros((30, 41)));
    let with = |right: &str, wrong: &str| text.replacen(right, wrong, 1);
    let matrix = text.lines().nth(1).unwrap();
    for (text, cause) in [
        (text[..text.rfind("[[camera]]").unwrap()].into(), "b.toml\": it has 3 [[camera]] tables"),
        (String::new(), "it has 0 [[camera]] tables"),
        (with("dark = \"data/dark2.tif\"", ""), "missing field `dark`"),
        (with("dark2.tif", "absent.tif"), "camera 2: cannot read scan/data/absent.tif"),
        (with("data/dark2.tif", "small.tif"), "dark image \"scan/small.tif\" is 30 x 40"),
        (with("data/mixed1.tif", "two.tif"), "two.tif\" has 2 frame(s)"),
        (with("data/signal3.tif", "complex.tif"), "complex.tif\" is complex"),
        (with("data/signal1.tif", "data/dark1.tif"), "far darker"),
        (with("data/reference0.tif", "black.tif"), "no pixel has a field"),
        (
            with(matrix, "matrix = [[1, 2], [2, 4]]"),
            "b.toml\": camera 0: the matrix [[1.0, 2.0], [2.0, 4.0]] is singular",
        ),
        (with(matrix, "matrix = [[1, 0], [0, nan]]"), "not finite"),
        (with(matrix, "matrix = [[1, 0, 5], [0, 1, 7]]"), "not 2 x 2"),
        (with("[1.4, -2.3]", "[1,4, -2,3]"), "camera 1: the offset is not two numbers"),
        (with("[1.4, -2.3]", "[500, 0]"), "outside the frame"),
        (with("offset", "ofset"), "line 3, `ofset = [0.0, 0.0]`: unknown field"),
        (with("\"data/mixed0.tif\"", "“data/mixed0.tif”"), "straight quotes"),
        (with("data/mixed0", "data\\mixed0"), "write a path with /"),
        (with("data/reference0", "data\\reference0"), "has an escape"),
        (format!("{text}background = 'a.toml'"), "above the first [[camera]]"),
        (format!("background = 'b.toml'\n{text}"), "cannot have its own background"),
        (format!("background = 'absent.toml'\n{text}"), "absent.toml"),
    ] {
        fs::write(sandbox.path("scan/b.toml"), text).unwrap();
        is_refused(&sandbox, "oqm scan/b.toml -o out.npy", 1, cause);
    }
    for (line, status, cause) in [
        ("scan/data -o out.npy", 1, "not an acquisition"),
        ("scan/a.toml -o out.png", 1, "cannot hold"),
        ("scan/a.toml -o out.npy --opd d.npy", 1, "needs a wavelength"),
        ("scan/a.toml -o out.npy --backend rtl", 1, "no rtl backend"),
        ("scan/a.toml -o out.npy --amplitude scan/data/dark0.tif", 2, "would overwrite an input"),
    ] {
        is_refused(&sandbox, &format!("oqm {line}"), status, cause);
    }
}

#[test]
fn a_target_that_several_maps_fit_is_refused() {
    let (sandbox, text) = sandbox();
    // It is its own mirror image.
    let spots = [(4.0, 5.0), (9.0, 12.0), (11.0, 3.0), (2.0, 16.0)];
    let target = Array2::from_shape_fn((30, 41), |(row, column)| {
        let (y, x) = ((row as f32 - 14.5).abs(), (column as f32 - 20.0).abs());
        spots.iter().map(|(v, u)| (-((y - v).powi(2) + (x - u).powi(2)) / 4.0).exp()).sum::<f32>()
    });
    sandbox.save("scan/target.tif", target);
    let lines =
        text.lines().filter(|line| !line.starts_with("matrix") && !line.starts_with("offset"));
    let text = lines.collect::<Vec<_>>().join("\n").replace("]]", "]]\ntarget = 'target.tif'");
    fs::write(sandbox.path("scan/b.toml"), text).unwrap();
    is_refused(&sandbox, "oqm scan/b.toml -o out.npy", 1, "several alignments fit");
}
