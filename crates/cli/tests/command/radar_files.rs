//! Radar programs' raw files, in and out.

use std::f32::consts::TAU;
use std::fs;

use crate::Sandbox;

const PIXELS: usize = 30 * 40;
const RSC: &str = "WIDTH 40\nFILE_LENGTH 30\n";

fn ramp() -> impl Iterator<Item = f32> {
    (0..PIXELS).map(|at| 0.31 * (at / 40) as f32 + 0.53 * (at % 40) as f32)
}

fn interferogram(bytes: fn(f32) -> [u8; 4]) -> Vec<u8> {
    ramp().flat_map(|phase| [phase.cos(), phase.sin()]).flat_map(bytes).collect()
}

fn sandbox(files: &[(&str, &[u8])]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, bytes) in files {
        fs::write(sandbox.path(name), bytes).unwrap();
    }
    sandbox
}

/// The last of its `bands`, which alternate by line, is the ramp but for whole cycles.
#[track_caller]
fn assert_ramp(sandbox: &Sandbox, name: &str, bands: usize, float: fn([u8; 4]) -> f32) {
    let bytes = fs::read(sandbox.path(name)).unwrap();
    assert_eq!(bytes.len(), 4 * bands * PIXELS);
    let lines = bytes.as_chunks().0.chunks(40).skip(bands - 1).step_by(bands);
    let phase: Vec<f32> = lines.flatten().map(|&bytes| float(bytes)).collect();
    let offset = TAU * (phase[0] / TAU).round();
    assert!(phase.iter().zip(ramp()).all(|(found, phase)| (found - offset - phase).abs() < 1e-2));
}

#[test]
fn gamma_s_files_need_no_options_and_get_one_band_back() {
    let gamma = format!("{RSC}PROCESSOR gamma\nDATE12 180106-180130\n");
    let offsets = "interferogram_width: 40\ninterferogram_azimuth_lines: 30\n";
    for (sidecar, text, written) in
        [("a.int.rsc", &*gamma, "a.unw.rsc"), ("a.off", offsets, "a.unw.hdr")]
    {
        let sandbox = sandbox(&[
            ("a.int", &interferogram(f32::to_be_bytes)),
            ("a.cc", &0.7_f32.to_be_bytes().repeat(PIXELS)),
            (sidecar, text.as_bytes()),
        ]);
        sandbox.succeeds("unwrap a.int --coherence a.cc -o a.unw --components a.unw.conncomp");
        assert_ramp(&sandbox, "a.unw", 1, f32::from_be_bytes);
        assert_eq!(fs::read(sandbox.path("a.unw.conncomp")).unwrap(), [1; PIXELS]);
        for name in ["a.unw.rsc", "a.unw.hdr"] {
            assert_eq!(sandbox.path(name).exists(), name == written);
        }
    }
}

#[test]
fn a_wrong_byte_order_is_refused_until_a_flag_puts_it_right() {
    let header = "ENVI\nsamples = 40\nlines = 30\ndata type = 6\nbyte order = 1\n";
    let sandbox =
        sandbox(&[("a.int", &interferogram(f32::to_le_bytes)), ("a.hdr", header.as_bytes())]);
    let run = sandbox.run("unwrap a.int -o b.unw");
    assert!(run.status == Some(1) && run.stderr.contains("give --little-endian"), "{}", run.stderr);
    sandbox.succeeds("unwrap a.int -o b.unw --little-endian");
    assert_ramp(&sandbox, "b.unw", 2, f32::from_le_bytes);
    assert_eq!(sandbox.run("unwrap a.int -o b.unw --little-endian --big-endian").status, Some(2));
}

#[test]
fn the_image_s_type_is_not_its_layers() {
    let parts = ramp().flat_map(|phase| [phase.cos(), phase.sin()]);
    let pairs: Vec<u8> = parts.flat_map(|part| ((part * 900.0) as i16).to_le_bytes()).collect();
    let sandbox = sandbox(&[("a", &pairs), ("a.cc", &[200; PIXELS]), ("land", &[1; 2 * PIXELS])]);
    let line = "unwrap a --width 40 --coherence a.cc --mask land -o b.f32 --raw-type";
    sandbox.succeeds(&format!("{line} cint16 --layer-type int16"));
    assert_ramp(&sandbox, "b.f32", 1, f32::from_le_bytes);
    assert!(sandbox.run(&format!("{line} cint16")).stderr.contains("--layer-type"));
    assert_eq!(sandbox.run(&format!("{line} int24")).status, Some(2));
}

#[test]
fn the_width_of_a_bare_file_does_not_reshape_one_with_a_sidecar() {
    let bytes = interferogram(f32::to_le_bytes);
    let flat = [1_f32, 0.0].map(f32::to_le_bytes).concat().repeat(PIXELS);
    let sandbox = sandbox(&[("a.int", &bytes), ("a.int.rsc", RSC.as_bytes()), ("b.int", &flat)]);
    sandbox.succeeds("unwrap a.int b.int --width 20 -o {name}.unw");
    assert_ramp(&sandbox, "a.unw", 2, f32::from_le_bytes);
    assert_eq!(sandbox.load("b.unw").shape(), [2, 60, 20]);
}

#[test]
fn an_output_does_not_overwrite_the_samples_of_a_vrt() {
    let xml = "<imageFile><property name='width'>40</property><property name='length'>30</property>\
               <property name='data_type'>CFLOAT</property></imageFile>";
    let sandbox =
        sandbox(&[("a.int", &interferogram(f32::to_le_bytes)), ("a.int.xml", xml.as_bytes())]);
    sandbox.succeeds("unwrap a.int -o a.unw");
    assert_eq!(sandbox.load("a.unw.vrt").shape(), [2, 30, 40]);
    let run = sandbox.run("unwrap a.unw.vrt --period 2pi -o a.unw");
    assert!(run.stderr.contains("would overwrite an input"), "{}", run.stderr);
    assert_ramp(&sandbox, "a.unw", 2, f32::from_le_bytes);
}
