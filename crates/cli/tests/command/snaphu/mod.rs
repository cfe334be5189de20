//! The stand-in for SNAPHU. `tests/interop/test_snaphu.py` compares it with the real program.

mod costs;
mod failures;
mod install;

use std::f32::consts::TAU;
use std::fs;
use std::io::Write;
use std::process::Stdio;

use bytemuck::{Pod, cast_slice, pod_collect_to_vec};
use pellicle::ndarray::{Array2, ArrayView2, Axis, concatenate, s, stack};
use pellicle::num_complex::Complex32;

use crate::Sandbox;

const SHAPE: (usize, usize) = (48, 64);

/// Its first pixel is from 0 to 2 pi, so it is the very result.
fn truth() -> Array2<f32> {
    Array2::from_shape_fn(SHAPE, |(i, j)| 4.0 + 0.7 * j as f32 + 6.0 * (i as f32 / 8.0).sin())
}

fn magnitude() -> Array2<f32> {
    Array2::from_shape_fn(SHAPE, |(i, j)| (1 + i + 2 * j) as f32)
}

impl Sandbox {
    /// With `ifg`, which is complex, and `phase`, which is floats.
    fn for_snaphu() -> Self {
        let sandbox = Self::new();
        sandbox.put("ifg", &(truth().mapv(Complex32::cis) * magnitude()));
        sandbox.put("phase", &truth().mapv(|phase| Complex32::cis(phase).arg()));
        sandbox
    }

    fn put<T: Pod, D: pellicle::ndarray::Dimension>(
        &self,
        name: &str,
        array: &pellicle::ndarray::Array<T, D>,
    ) {
        let samples: Vec<T> = array.iter().copied().collect();
        fs::write(self.path(name), cast_slice(&samples)).unwrap();
    }

    fn get<T: Pod>(&self, name: &str, columns: usize) -> Array2<T> {
        let samples: Vec<T> = pod_collect_to_vec(&fs::read(self.path(name)).unwrap());
        Array2::from_shape_vec((samples.len() / columns, columns), samples).unwrap()
    }

    fn configure(&self, text: &str) {
        fs::write(self.path("conf"), text).unwrap();
    }
}

#[track_caller]
fn assert_close(found: ArrayView2<f32>, expected: ArrayView2<f32>) {
    assert_eq!(found.dim(), expected.dim());
    let worst = (&found - &expected).fold(0.0, |worst, misfit| misfit.abs().max(worst));
    assert!(worst < 1e-3 && !found.is_any_nan(), "{worst}");
}

#[test]
fn by_default_complex_samples_become_lines_of_magnitude_and_phase() {
    let sandbox = Sandbox::for_snaphu();
    fs::write(sandbox.path("snaphu.out.hdr"), "SNAP's").unwrap();
    let run = sandbox.succeeds("snaphu ifg 64");
    assert!(run.stdout.contains("Pellicle") && run.stderr.is_empty());
    assert_close(
        sandbox.get("snaphu.out", 128).view(),
        concatenate![Axis(1), magnitude(), truth()].view(),
    );
    assert_eq!(fs::read(sandbox.path("snaphu.out.hdr")).unwrap(), b"SNAP's");
    assert_eq!(sandbox.folder.path().read_dir().unwrap().count(), 4);
}

#[test]
fn every_layout_is_read_and_written() {
    let sandbox = Sandbox::for_snaphu();
    let layouts = |first: Array2<f32>, second: Array2<f32>| {
        let samples = stack![Axis(2), first, second].to_shape((48, 128)).unwrap().to_owned();
        [
            ("ALT_LINE", concatenate![Axis(1), first, second]),
            ("ALT_SAMPLE", samples),
            ("FLOAT", second),
        ]
    };
    let inputs = layouts(magnitude(), truth().mapv(|phase| phase % TAU));
    let coherences = layouts(magnitude(), Array2::from_elem(SHAPE, 0.9));
    for (((format, input), (_, coherence)), (_, output)) in
        inputs.iter().zip(coherences).zip(layouts(magnitude(), truth()))
    {
        sandbox.put("in", input);
        sandbox.put("coh", &coherence);
        sandbox.configure(
            &["IN", "CORR", "OUT"].map(|file| format!("{file}FILEFORMAT {format}_DATA\n")).concat(),
        );
        sandbox.succeeds("snaphu -f conf -c coh in 64 -dvo out -g labels");
        assert_close(sandbox.get("out", output.ncols()).view(), output.view());
        assert_eq!(sandbox.get::<u8>("labels", 64), Array2::<u8>::ones(SHAPE));
    }
}

#[test]
fn a_configuration_may_be_a_pipe_and_is_applied_in_order() {
    let sandbox = Sandbox::for_snaphu();
    let text = "\u{feff}OUTFILE first\r\n  # OUTFILE no\r\n\r\n\tOUTFILE\tsecond  # a remark\r\n \
                OUTFILEFORMAT FLOAT_DATA\rLINELEN 64\nINFILE ifg\nNTILEROW 2\nDEFOMAX_CYCLE 0";
    let mut command = sandbox.command("snaphu -o zeroth -f /dev/stdin -l log --nproc 1");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    assert!(child.wait().unwrap().success());
    assert_close(sandbox.get("second", 64).view(), truth().view());
    assert!(!sandbox.path("first").exists() && !sandbox.path("zeroth").exists());

    assert!(fs::read_to_string(sandbox.path("log")).unwrap().contains("Pellicle"));
    let again =
        sandbox.command("snaphu -f log -l /dev/null -C").arg("OUTFILE third").output().unwrap();
    assert!(again.status.success());
    assert_eq!(sandbox.get::<f32>("third", 64), sandbox.get::<f32>("second", 64));
    sandbox.succeeds("snaphu -f log");
    assert_eq!(sandbox.get::<f32>("third", 64), sandbox.get::<f32>("second", 64));
}

#[test]
fn a_masked_corner_does_not_move_the_result() {
    let sandbox = Sandbox::for_snaphu();
    sandbox.configure("OUTFILEFORMAT FLOAT_DATA\nEDGEMASKTOP 20\nEDGEMASKLEFT 30");
    sandbox.succeeds("snaphu -f conf ifg 64");
    let found = sandbox.get::<f32>("snaphu.out", 64);
    assert_close(found.slice(s![20.., 30..]), truth().slice(s![20.., 30..]));
}

#[test]
fn masked_pixels_are_finite_with_no_magnitude_and_no_label() {
    let sandbox = Sandbox::for_snaphu();
    let (mut mask, mut magnitude) = (Array2::<u8>::ones(SHAPE), magnitude());
    mask.slice_mut(s![10..20, 10..20]).fill(0);
    magnitude.slice_mut(s![30..35, 40..50]).fill(0.0);
    sandbox.put("mask", &mask);
    sandbox.put("mag", &magnitude);
    sandbox
        .configure("INFILEFORMAT FLOAT_DATA\nEDGEMASKBOT 3\nEDGEMASKRIGHT 2\nCONNCOMPOUTTYPE UINT");
    sandbox.succeeds("snaphu -f conf -M mask -m mag -g labels phase 64");
    magnitude *= &mask.mapv(f32::from);
    magnitude.slice_mut(s![45.., ..]).fill(0.0);
    magnitude.slice_mut(s![.., 62..]).fill(0.0);
    let mut phase = truth();
    phase.zip_mut_with(&magnitude, |phase, &magnitude| {
        *phase = if magnitude > 0.0 { *phase } else { phase.rem_euclid(TAU) };
    });
    assert_close(
        sandbox.get("snaphu.out", 128).view(),
        concatenate![Axis(1), magnitude, phase].view(),
    );
    assert_eq!(
        sandbox.get::<u32>("labels", 64),
        magnitude.mapv(|magnitude| u32::from(magnitude > 0.0))
    );

    sandbox.put("mask", &Array2::<u8>::zeros(SHAPE));
    sandbox.succeeds("snaphu -M mask -g labels ifg 64");
    assert_eq!(sandbox.get::<u8>("labels", 64), Array2::<u8>::zeros(SHAPE));
    assert!(!sandbox.get::<f32>("snaphu.out", 128).is_any_nan());
}

#[test]
fn a_piece_is_flattened_by_its_part_of_the_estimate() {
    let sandbox = Sandbox::for_snaphu();
    let estimate = Array2::from_shape_fn(SHAPE, |(i, j)| 0.1 * (j * j) as f32 + 5.0 * i as f32);
    sandbox.put("ifg", &(truth() + &estimate).mapv(Complex32::cis));
    sandbox.put("est", &concatenate![Axis(1), magnitude(), estimate]);
    sandbox.configure("OUTFILEFORMAT FLOAT_DATA");
    sandbox.succeeds("snaphu -f conf -e est --piece 3 5 40 50 ifg 64");
    let offset = TAU * (truth()[(2, 4)] / TAU).floor();
    assert_close(
        sandbox.get("snaphu.out", 50).view(),
        (truth() + estimate - offset).slice(s![2..42, 4..54]),
    );
}

#[test]
fn labels_keep_the_largest_components_in_the_order_of_the_rows() {
    let sandbox = Sandbox::for_snaphu();
    let mut phase = truth();
    for first in [8, 24, 36] {
        phase.slice_mut(s![.., first..]).mapv_inplace(|phase| phase + TAU);
    }
    sandbox.put("snaphu.out", &concatenate![Axis(1), magnitude(), phase]);
    let before = fs::read(sandbox.path("snaphu.out")).unwrap();
    for (rule, expected) in
        [("", [1, 2, 3, 4]), ("MAXNCOMPS 2", [0, 1, 0, 2]), ("MINCONNCOMPFRAC 0.15", [0, 1, 2, 3])]
    {
        sandbox.configure(rule);
        sandbox.succeeds("snaphu -f conf -G labels snaphu.out 64");
        assert_eq!(
            [3, 15, 30, 50].map(|column| sandbox.get::<u8>("labels", 64)[(20, column)]),
            expected
        );
        assert_eq!(fs::read(sandbox.path("snaphu.out")).unwrap(), before);
    }
    sandbox.succeeds("snaphu -u snaphu.out 64");
    assert_close(sandbox.get("snaphu.out", 128).slice(s![.., 64..]), truth().view());
}

#[test]
fn two_amplitudes_give_a_coherence() {
    let sandbox = Sandbox::for_snaphu();
    // On the right, the images are far brighter than their interferogram.
    let amplitude = Array2::from_shape_fn(SHAPE, |(i, j)| {
        magnitude()[(i, j)].sqrt() * if j < 32 { 1.0 } else { 4.0 }
    });
    sandbox.put("both", &stack![Axis(2), amplitude, amplitude]);
    sandbox.put("power", &amplitude.pow2());
    for brightness in ["-a both", "--AA power power"] {
        sandbox.succeeds(&format!("snaphu {brightness} -g labels ifg 64"));
        let labels = sandbox.get::<u8>("labels", 64);
        assert!(labels.slice(s![.., ..28]).iter().all(|&label| label == 1));
        assert!(labels.slice(s![.., 34..]).iter().all(|&label| label == 0));
    }
}

#[test]
fn help_is_as_clients_expect_it() {
    let run = Sandbox::new().run("snaphu -h");
    assert_eq!((run.status, &*run.stderr), (Some(1), ""));
    assert!(run.stdout.starts_with("snaphu v2.0.7\nThis is Pellicle"));
}
