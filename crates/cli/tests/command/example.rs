use std::f32::consts::PI;

use pellicle::ndarray::{ArrayD, s};

use crate::Sandbox;
use crate::bad_input::is_refused;

/// Writes an example, and runs the command that it suggests.
fn follow(name: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let said = sandbox.succeeds(&format!("example {name} -o .")).stdout;
    sandbox.succeeds(said.split_once("try: pellicle ").unwrap().1.trim());
    sandbox
}

fn floats(sandbox: &Sandbox, file: &str) -> ArrayD<f32> {
    let samples = pellicle::read(sandbox.path(file)).unwrap().samples;
    samples.convert(pellicle::Dtype::F32).unwrap().try_into().unwrap()
}

#[test]
fn the_interferogram_unwraps_to_its_truth() {
    let sandbox = follow("unwrap");
    let error = floats(&sandbox, "phase.tif") - floats(&sandbox, "truth.tif");
    let offset = (error[[200, 100]] / (2.0 * PI)).round() * 2.0 * PI;
    let left_of_the_river = error.slice(s![.., ..430]);
    assert!(left_of_the_river.iter().all(|error| (error - offset).abs() < 1.5 * PI));
}

#[test]
fn the_stack_gets_sharper() {
    let sandbox = follow("deconvolve");
    let peak = |file| floats(&sandbox, file).fold(0.0_f32, |peak, &value| peak.max(value));
    assert!(peak("sharp.tif") > 5.0 * peak("stack.tif"));
}

#[test]
fn an_example_replaces_only_its_own_files() {
    let sandbox = Sandbox::new();
    sandbox.succeeds("example dprt -o new/folder");
    sandbox.succeeds("example dprt -o new/folder");
    std::fs::write(sandbox.path("image.png"), "mine").unwrap();
    is_refused(&sandbox, "example dprt -o .", 1, "use another folder");
    assert_eq!(std::fs::read(sandbox.path("image.png")).unwrap(), b"mine");
}
