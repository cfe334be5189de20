//! `unwrap` on volumes.

use std::f32::consts::{PI, TAU};
use std::fs;

use pellicle::ndarray::{Array3, ArrayD, Axis, stack};

use crate::Sandbox;
use crate::bad_input::is_refused;

/// In hertz. Its mean is near 0, as after shimming.
fn field() -> Array3<f32> {
    Array3::from_shape_fn((14, 20, 24), |(z, y, x)| {
        35.0 * (z as f32 - 6.5) + 12.0 * (x as f32 - 11.5) + 40.0 * (y as f32 / 3.0).sin()
    })
}

fn echo(milliseconds: f32) -> Array3<f32> {
    field() * (TAU * milliseconds / 1e3) + 0.5
}

fn wrapped(phase: &Array3<f32>) -> Array3<f32> {
    phase.mapv(|phase| phase - TAU * (phase / TAU).round())
}

fn error(sandbox: &Sandbox, name: &str, truth: &ArrayD<f32>) -> f32 {
    let found: ArrayD<f32> = sandbox.load(name).try_into().unwrap();
    assert_eq!(found.shape(), truth.shape());
    (found - truth).fold(0.0, |worst, error| if error.abs() <= worst { worst } else { error.abs() })
}

#[test]
fn nifti_is_a_volume_and_a_stack_is_one_when_asked() {
    let (sandbox, truth) = (Sandbox::new(), echo(8.0));
    for name in ["in.nii", "in.nii.gz", "in.tif"] {
        sandbox.save(name, wrapped(&truth));
    }
    let truth = truth.into_dyn();
    for job in ["in.nii", "in.nii.gz --backend reference", "in.tif --volume"] {
        assert_eq!(sandbox.json(&format!("unwrap {job} -o out.nii.gz"))["echoes"], 1);
        assert!(error(&sandbox, "out.nii.gz", &truth) < 1e-4, "{job}");
    }
    sandbox.succeeds("unwrap in.nii.gz --planes -o out/");
    assert!(error(&sandbox, "out/in.unw.nii.gz", &truth) > 6.0);
}

#[test]
fn a_scanners_counts_are_one_cycle() {
    let (sandbox, truth) = (Sandbox::new(), echo(8.0));
    let turns = wrapped(&truth) / TAU;
    sandbox.save("a.nii", turns.mapv(|turns| ((turns + 0.5) * 4096.0) as u16));
    sandbox.save("b.nii", turns.mapv(|turns| 2 * (turns * 4096.0).floor() as i16));
    sandbox.save("c.nii", turns.mapv(|turns| (turns * 2000.0 * PI).round()));
    for name in ["a", "b", "c"] {
        let notes = sandbox.json(&format!("unwrap {name}.nii -o out.nii"))["notes"].to_string();
        assert!(
            notes.contains("one cycle")
                && error(&sandbox, "out.nii", &truth.clone().into_dyn()) < 0.01,
            "{name}"
        );
    }
}

#[test]
fn echoes_give_the_field_from_one_file_or_as_bids_names_them() {
    let (sandbox, times) = (Sandbox::new(), [4.0, 9.0, 30.0]);
    let all = |images: [Array3<f32>; 3]| {
        stack(Axis(0), &images.each_ref().map(|image| image.view())).unwrap().into_dyn()
    };
    sandbox.save("all.nii.gz", all(times.map(|time| wrapped(&echo(time)))));
    sandbox.save("mask.nii.gz", field().mapv(|_| 1_u8));
    for (number, time) in (1..).zip(times) {
        sandbox.save(&format!("s_echo-{number}_part-phase.nii"), wrapped(&echo(time)));
        sandbox.save(&format!("s_echo-{number}_part-mag.nii"), field().mapv(|_| 900.0 / time));
        fs::write(
            sandbox.path(&format!("s_echo-{number}_part-phase.json")),
            format!("\u{feff}{{\"EchoTime\": {}}}", time / 1e3),
        )
        .unwrap();
    }
    let bids = "s_echo-3_part-phase.nii s_echo-1_part-phase.nii s_echo-2_part-phase.nii";
    for job in ["all.nii.gz --echo-times 4,9,30 --mask mask.nii.gz", bids] {
        sandbox.succeeds(&format!("unwrap {job} -o out.nii --field-map b0.nii"));
        assert!(error(&sandbox, "out.nii", &all(times.map(echo))) < 1e-3, "{job}");
        assert!(error(&sandbox, "b0.nii", &field().into_dyn()) < 0.01, "{job}");
    }

    sandbox.save("small.nii", Array3::<u8>::ones((13, 20, 24)));
    fs::write(sandbox.path("cut.nii.gz"), &fs::read(sandbox.path("all.nii.gz")).unwrap()[..9000])
        .unwrap();
    for (job, status, cause) in [
        ("all.nii.gz --echo-times 4,9", 1, "the number of echoes is 3, and that of --echo-times 2"),
        ("all.nii.gz --echo-times 0.004,0.009,0.03", 2, "give milliseconds"),
        ("all.nii.gz --field-map b0.nii", 1, "give --echo-times"),
        ("all.nii.gz --mask small.nii", 1, "the mask has 13 planes"),
        ("all.nii.gz --magnitude all.nii.gz", 1, "check that it is not the phase"),
        ("all.nii.gz --method lp", 1, "--planes"),
        ("all.nii.gz --memory 1M", 1, "held whole"),
        ("cut.nii.gz", 1, "shorter than its header says"),
        ("s_echo-1_part-phase.nii s_echo-2_part-mag.nii", 2, "not two echoes of one scan"),
    ] {
        is_refused(&sandbox, &format!("unwrap {job} -o out.npy"), status, cause);
    }
}

#[test]
fn the_receivers_phase_does_not_move_the_field() {
    let sandbox = Sandbox::new();
    for receiver in [-2.5, 1.7, 2.5] {
        for (number, time) in [(1, 2.0), (2, 7.0), (3, 12.0)] {
            sandbox.save(&format!("gre_e{number}_ph.nii"), wrapped(&(echo(time) + receiver)));
        }
        let inputs = "gre_e2_ph.nii gre_e1_ph.nii gre_e3_ph.nii --echo-times 2,7,12";
        sandbox.succeeds(&format!("unwrap {inputs} -o out.nii --field-map b0.nii"));
        assert!(error(&sandbox, "b0.nii", &field().into_dyn()) < 0.01, "{receiver}");
    }
}

#[test]
fn a_phase_difference_takes_the_time_between_its_echoes() {
    let sandbox = Sandbox::new();
    sandbox.save("s_phasediff.nii", wrapped(&(echo(7.38) - echo(4.92))));
    let times = r#"{"EchoTime": 0.00738, "EchoTime1": 0.00492, "EchoTime2": 0.00738}"#;
    fs::write(sandbox.path("s_phasediff.json"), times).unwrap();
    sandbox.succeeds("unwrap s_phasediff.nii -o out.nii --field-map b0.nii");
    assert!(error(&sandbox, "b0.nii", &field().into_dyn()) < 0.01);
}
