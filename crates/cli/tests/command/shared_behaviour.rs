//! What all commands do in the same way.

use pellicle::ndarray::{Array2, Array3};
use pellicle::num_complex::Complex32;

use crate::bad_input::is_refused;
use crate::{Sandbox, picture};

const PSF: &str = "psf --na 1 --wavelength 500 --index 1.3 --voxel 90";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.save("image.npy", picture(9, 12));
    sandbox.save("bands.npy", Array3::from_shape_fn((3, 9, 12), |(k, i, j)| (1 + k * i + j) as u8));
    let wave = |(i, j): (usize, usize)| Complex32::cis(0.3 * i as f32 + 0.01 * (j * j) as f32);
    sandbox.save("wave.npy", Array2::from_shape_fn((20, 24), wave));
    sandbox.succeeds(&format!("{PSF} --size 3 -o psf.npy"));
    sandbox
}

#[test]
fn every_report_has_what_stderr_was_told() {
    let sandbox = sandbox();
    sandbox.succeeds("hdl generate dprt --n 5 -o core");
    for (line, has_remarks) in [
        ("dprt forward image.npy -o out.npy", true),
        ("deconvolve image.npy --psf psf.npy --voxel 50 --dry-run -o out.npy", true),
        ("spectral index bands.npy --bands 1,2 -o out.npy", true),
        ("hdl generate idprt --n 5 -o core", true),
        ("unwrap wave.npy -o folder/", false),
        ("doctor", false),
    ] {
        let run = sandbox.succeeds(&format!("{line} --json"));
        let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
        for label in ["note", "warning"] {
            let told =
                run.stderr.lines().filter_map(|line| line.strip_prefix(&format!("{label}: ")));
            assert_eq!(report[format!("{label}s")], told.collect::<serde_json::Value>(), "{line}");
        }
        let is_silent = report["notes"][0].is_null() && report["warnings"][0].is_null();
        assert_eq!(is_silent, !has_remarks, "{line}");
    }
}

#[test]
fn every_job_that_unwraps_says_how_that_went() {
    let sandbox = sandbox();
    let batch = sandbox.json("unwrap wave.npy --looks 2x8 -o folder/");
    let chain = sandbox.json("insar wave.npy wave.npy --no-coregister --no-flatten -o pair");
    for report in [&batch["results"][0], &chain] {
        assert!(report["method"] == "relax" && report["residues"] == 0, "{report}");
        assert_eq!(report["converged"], true);
    }
}

#[test]
fn a_backend_that_a_job_lacks_is_not_offered_and_is_refused() {
    let sandbox = sandbox();
    for (line, backend) in [
        ("insar wave.npy wave.npy -o pair", "cuda"),
        (&format!("{PSF} -o out.npy"), "cuda"),
        ("deconvolve image.npy --psf psf.npy -o out.npy", "rtl"),
        ("spectral index bands.npy -o out.npy", "rtl"),
    ] {
        let help = sandbox.succeeds(&format!("{line} --help")).stdout;
        // A list may be wrapped at any space.
        let help = Vec::from_iter(help.split_whitespace()).join(" ");
        assert!(help.contains("reference, cpu") && !help.contains(backend), "{help}");
        let cause = format!("has no {backend} backend");
        is_refused(&sandbox, &format!("{line} --backend {backend}"), 1, &cause);
    }
}

#[test]
fn values_are_written_in_one_way() {
    let sandbox = sandbox();
    let bare = Vec::from_iter(picture(9, 12));
    std::fs::write(sandbox.path("bare.u8"), bare).unwrap();
    sandbox.succeeds("dprt forward bare.u8 --width 12 --backend CPU -o radon.npy");
    sandbox.succeeds("dprt inverse radon.npy --size 9 -o back.npy");
    assert_eq!(
        sandbox.load("back.npy"),
        picture(9, 12).slice_move(pellicle::ndarray::s![.., ..9]).into()
    );
    let toned = "spectral reflectance bands.npy --bands 2 --color-map gray --gain 2";
    assert_eq!(sandbox.json(&format!("{toned} --range 0,8 -o a.png"))["ranges"][0][1], 4.0);
    is_refused(&sandbox, &format!("{toned} -o out.npy"), 2, "add --picture");
    is_refused(
        &sandbox,
        "psf --na 1 --wavelength -5 --index 1.3 --voxel 90 -o out.npy",
        1,
        "--wavelength",
    );
    assert_eq!(sandbox.run("unwrap wave.npy --looks 2,5 -o out.npy").status, Some(2));
    assert_eq!(sandbox.run("verify spectral --sun-zenith 30").status, Some(2));
}
