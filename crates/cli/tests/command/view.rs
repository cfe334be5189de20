//! The server of `view`. `tests/interop/test_view.py` has its page.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use pellicle::ndarray::{Array2, Array3, Array4, ArrayD, s};
use pellicle::num_complex::Complex32;
use serde_json::{Value, json};

use crate::Sandbox;
use crate::bad_input::is_refused;
use crate::spectral::landsat_8;

const CORNER: &str = "top=0&left=0&rows=1&columns=1&step=1";

struct Viewer {
    process: Child,
    address: String,
    token: String,
}

impl Viewer {
    fn start(sandbox: &Sandbox, files: &str) -> Self {
        let mut process = sandbox
            .command(&format!("view {files} --json"))
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let url = serde_json::from_str::<Value>(&line).unwrap()["url"].as_str().unwrap().to_owned();
        let parts = url.strip_prefix("http://").and_then(|rest| rest.strip_suffix('/'));
        let (address, token) = parts.unwrap().split_once('/').unwrap();
        Self { process, address: address.into(), token: token.into() }
    }

    /// The head and the body, of a path below the token.
    fn ask(&self, path: &str, headers: &str) -> (String, Vec<u8>) {
        self.ask_exactly(&format!("/{}{path}", self.token), headers)
    }

    fn ask_exactly(&self, path: &str, headers: &str) -> (String, Vec<u8>) {
        let (mut stream, mut bytes) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        write!(stream, "GET {path} HTTP/1.1\r\nConnection: close\r\n{headers}\r\n").unwrap();
        stream.read_to_end(&mut bytes).unwrap();
        let body =
            bytes.split_off(bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap() + 4);
        (String::from_utf8(bytes).unwrap()[9..].into(), body)
    }

    fn get(&self, path: &str) -> Vec<u8> {
        let (head, body) = self.ask(path, &format!("Host: {}\r\n", self.address));
        assert!(head.starts_with("200"), "{path}: {head}{}", String::from_utf8_lossy(&body));
        body
    }

    fn json(&self, path: &str) -> Value {
        serde_json::from_slice(&self.get(path)).unwrap()
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
fn tiles_and_exports_are_the_command_s_pixels_or_their_means() {
    // Large enough that its overview is thinned out.
    let (sandbox, _) = landsat_8((1030, 8200));
    let viewer = Viewer::start(&sandbox, "L_MTL.txt");
    for (style, line) in [
        (
            "bands=2,1,0&gain=1.5&gamma=2&rayleigh=true",
            "composite . --gain 1.5 --gamma 2 --rayleigh",
        ),
        ("bands=3,2&index=ndvi", "index . --picture"),
        ("bands=5", "temperature . --picture"),
    ] {
        sandbox.succeeds(&format!("spectral {line} -o whole.tif"));
        let whole = ArrayD::<u8>::try_from(sandbox.load("whole.tif")).unwrap();
        for (top, left) in [(0, 0), (200, 1000), (255, 7001)] {
            let bytes = viewer.get(&format!(
                "/files/0/pixels?{style}&top={top}&left={left}&rows=100&columns=90&step=1"
            ));
            let tile =
                Array3::from_shape_vec((100, 90, 4), bytes).unwrap().permuted_axes([2, 0, 1]);
            assert!(tile == whole.slice(s![.., top..top + 100, left..left + 90]), "{style}");
        }
    }
    sandbox.succeeds("spectral reflectance . --bands 4 -o whole.tif");
    let whole = ArrayD::<f32>::try_from(sandbox.load("whole.tif")).unwrap();
    for (top, left, step) in [(512, 4096, 2), (255, 7001, 1), (8, 8, 8)] {
        let query = format!("bands=2&top={top}&left={left}&rows=100&columns=90&step={step}");
        std::fs::write(sandbox.path("view.tif"), viewer.get(&format!("/files/0/view.tif?{query}")))
            .unwrap();
        for (at, mean) in ArrayD::<f32>::try_from(sandbox.load("view.tif")).unwrap().indexed_iter()
        {
            let (row, column) = (top + at[0] * step, left + at[1] * step);
            let expected = whole.slice(s![row..row + step, column..column + step]).mean().unwrap();
            assert!(expected.is_nan() || (mean - expected).abs() < 1e-5, "step {step}");
        }
    }
    let probe =
        viewer.json("/files/0/probe?bands=3,2&index=ndvi&top=0&left=1&rows=1&columns=1&step=1");
    assert!((probe["values"][0][1].as_f64().unwrap() - 0.524308).abs() < 1e-6);
    assert_eq!(probe["counts"], json!([18686.0, 9271.0]));
    std::fs::write(
        sandbox.path("view.tif"),
        viewer.get("/files/0/view.tif?bands=5&top=0&left=1&rows=3&columns=2&step=1"),
    )
    .unwrap();
    assert!(
        (ArrayD::<f32>::try_from(sandbox.load("view.tif")).unwrap()[[0, 0]] - 300.385).abs() < 1e-3
    );
}

#[test]
fn phase_stacks_and_photographs_open_as_they_should() {
    let sandbox = Sandbox::new();
    let turn =
        |(i, j): (usize, usize)| Complex32::from_polar(2.0, 0.3 * i as f32 + 0.01 * j as f32);
    sandbox.save("complex.tif", Array2::from_shape_fn((40, 40), turn));
    sandbox.save("wrapped.npy", Array2::from_shape_fn((40, 40), |at| turn(at).arg()));
    sandbox.succeeds("unwrap wrapped.npy -o unwrapped.tif");
    sandbox.succeeds("unwrap wrapped.npy -o two-bands.unw");
    sandbox
        .save("stack.npy", Array4::from_shape_fn((2, 3, 5, 5), |(t, z, ..)| (10 * t + z) as i64));
    sandbox.save("photo.png", Array3::from_shape_fn((3, 2, 2), |(primary, ..)| 50 * primary as u8));
    let viewer = Viewer::start(
        &sandbox,
        "complex.tif wrapped.npy unwrapped.tif two-bands.unw stack.npy photo.png",
    );
    let files = viewer.json("/files");
    assert!((0..4).all(|file| files[file]["presets"][0]["map"] == "cyclic"), "{files}");
    assert_eq!(files[3]["presets"][0]["bands"], json!([1]));
    assert_eq!(files[4]["sliders"], json!([["Plane", 2], ["Plane", 3]]));
    assert_eq!(files[5]["presets"][0]["range"], json!([0.0, 255.0]));
    let value = |file, band| {
        let probe = viewer.json(&format!(
            "/files/{file}/probe?bands={band}&top=2&left=0&rows=1&columns=1&step=1"
        ));
        probe["values"][0][1].as_f64().unwrap()
    };
    assert!(
        (value(0, 0) - 0.6).abs() < 1e-5 && (value(0, 1) - 2.0).abs() < 1e-5 && value(4, 5) == 12.0
    );
    assert_eq!(
        viewer.get(&format!("/files/5/pixels?bands=0,1,2&low=0&high=255&{CORNER}")),
        [0, 50, 100, 255]
    );
}

#[test]
fn options_about_a_scene_leave_its_product_alone_and_night_opens_on_temperature() {
    let (sandbox, _) = landsat_8((4, 4));
    sandbox.save(
        "two.tif",
        Array3::from_shape_fn((2, 1, 2), |(band, _, column)| (2000 * (band + 1) + column) as u16),
    );
    sandbox.succeeds("spectral index two.tif --offset -1000 --bands 2,1 -o index.tif");
    let viewer = Viewer::start(&sandbox, "two.tif index.tif L_MTL.txt --offset -1000");
    for (file, bands) in [(0, "1,0"), (1, "0")] {
        assert_eq!(
            viewer.json(&format!("/files/{file}/probe?bands={bands}&{CORNER}"))["values"][0][1],
            0.5
        );
    }
    assert_eq!(
        viewer.json(&format!("/files/0/legend?bands=0&high=1500&{CORNER}"))["ranges"],
        json!([[1000.0, 1500.0]])
    );
    let night = Viewer::start(&sandbox, "L_MTL.txt --sun-zenith 100");
    assert_eq!(night.json("/files")[0]["presets"][0]["name"], "Temperature");
}

#[test]
fn a_width_is_for_the_raw_file_that_has_no_sidecar() {
    let sandbox = Sandbox::new();
    sandbox.save("described.f32", Array2::<f32>::zeros((2, 6)));
    std::fs::write(sandbox.path("bare.f32"), [0; 48]).unwrap();
    let files = Viewer::start(&sandbox, "bare.f32 described.f32 --width 4").json("/files");
    assert!(files[0]["columns"] == 4 && files[1]["columns"] == 6, "{files}");
}

#[test]
fn nothing_is_served_without_the_token_of_this_run() {
    let (sandbox, _) = landsat_8((4, 4));
    let [viewer, other] = [(); 2].map(|()| Viewer::start(&sandbox, "L_MTL.txt"));
    assert!(viewer.token.len() == 32 && viewer.token != other.token);
    let host = format!("Host: {}\r\n", viewer.address);
    let of_file = ["pixels", "legend", "probe", "warm", "view.png", "view.tif"]
        .map(|what| format!("/files/0/{what}?bands=0&{CORNER}"));
    for path in of_file.iter().map(String::as_str).chain(["/", "/files", "/main.js"]) {
        let (head, _) = viewer.ask(path, &host);
        assert!(head.starts_with("200") && head.contains("referrer-policy: no-referrer"), "{head}");
        assert!(!head.contains("cookie"));
        let token = &viewer.token;
        for start in
            ["", &format!("/{}", other.token), &format!("/{}", &token[..31]), &format!("/{token}0")]
        {
            let (head, body) = viewer.ask_exactly(&format!("{start}{path}"), &host);
            assert!(head.starts_with("403"), "{start}{path}: {head}");
            assert!(!(head + &String::from_utf8(body).unwrap()).contains(token));
        }
    }
    assert!(viewer.ask("", &host).0.contains(&format!("location: /{}/", viewer.token)));
}

#[test]
fn a_scene_with_no_known_offset_opens_as_counts_and_alpha_is_clear() {
    let sandbox = Sandbox::new();
    sandbox
        .save("s2.tif", Array3::from_shape_fn((12, 2, 2), |(band, ..)| 1100 + 100 * band as u16));
    sandbox.save("rgba.png", Array3::from_shape_fn((4, 1, 2), |(_, _, column)| 255 * column as u8));
    let viewer = Viewer::start(&sandbox, "s2.tif rgba.png --sensor sentinel2");
    let scene = &viewer.json("/files")[0];
    assert_eq!(scene["presets"][0]["bands"], json!([3, 2, 1]));
    assert_eq!(scene["bands"][3], "B4 red (counts)");
    assert_eq!(viewer.json(&format!("/files/0/probe?bands=3&{CORNER}"))["values"][0][1], 1400.0);
    let ndvi = format!("/files/0/pixels?bands=7,3&index=ndvi&{CORNER}");
    let (head, body) = viewer.ask(&ndvi, "Host: localhost\r\n");
    assert!(head.starts_with("400") && String::from_utf8(body).unwrap().contains("--offset"));
    // Exported counts are not marked as calibrated.
    let counts = viewer.get(&format!("/files/0/view.tif?bands=3,7,2&{CORNER}"));
    std::fs::write(sandbox.path("view.tif"), counts).unwrap();
    sandbox.succeeds("spectral index view.tif --sensor sentinel2 --offset -1000 -o i.tif");
    assert!(
        (ArrayD::<f32>::try_from(sandbox.load("i.tif")).unwrap()[[0, 0]] - 1.0 / 3.0).abs() < 1e-6
    );

    let both = "bands=0,1,2&low=0&high=255&top=0&left=0&rows=1&columns=2&step=1";
    assert_eq!(viewer.get(&format!("/files/1/pixels?{both}")), [0, 0, 0, 0, 255, 255, 255, 255]);
}

#[test]
fn it_serves_only_its_own_files_to_its_own_page_and_ends_on_ctrl_c() {
    let (sandbox, _) = landsat_8((4, 4));
    let mut viewer = Viewer::start(&sandbox, "L_MTL.txt");
    assert!(viewer.address.starts_with("127.0.0.1:"));
    let own = "Host: localhost:1234\r\n";
    let (head, page) = viewer.ask("/", own);
    assert!(
        head.contains("default-src 'self'") && !String::from_utf8(page).unwrap().contains("http")
    );
    for headers in [
        "Host: files.example\r\n",
        "Host: localhost.example\r\n",
        "Host: a@localhost\r\n",
        "",
        &format!("{own}Sec-Fetch-Site: cross-site\r\n"),
    ] {
        assert!(viewer.ask("/files", headers).0.starts_with("403"), "{headers}");
    }
    for (path, status, cause) in [
        ("/L_MTL.txt".into(), "404", ""),
        ("/../L_B2.TIF".into(), "404", ""),
        (format!("/files/1/pixels?bands=0&{CORNER}"), "404", ""),
        (format!("/files/0/..%2FL_B2.TIF?bands=0&{CORNER}"), "404", ""),
        (format!("/files/0/pixels?bands=6&{CORNER}"), "400", "no such band"),
        (format!("/files/0/pixels?bands=4&{CORNER}"), "400", "L_B8.TIF: there is no such file"),
        (format!("/files/0/pixels?bands=0&gain=NaN&{CORNER}"), "400", "out of range"),
        (
            format!("/files/0/pixels?bands=0&top=1&left=0&rows={}&columns=1&step=1", usize::MAX),
            "400",
            "does not lie",
        ),
        (
            "/files/0/pixels?bands=0&top=0&left=0&rows=1&columns=1&step=0".into(),
            "400",
            "does not lie",
        ),
    ] {
        let (head, body) = viewer.ask(&path, own);
        assert!(
            head.starts_with(status) && String::from_utf8(body).unwrap().contains(cause),
            "{path}: {head}"
        );
    }
    is_refused(
        &sandbox,
        &format!("view L_MTL.txt --port {}", &viewer.address[10..]),
        1,
        "give another --port",
    );
    is_refused(&sandbox, "view L_MTL.txt none.tif", 1, "none.tif: there is no such file");
    Command::new("kill").args(["-TERM", &viewer.process.id().to_string()]).status().unwrap();
    assert!(viewer.process.wait().unwrap().success());
}
