//! `spectral`, on generated scenes in the layouts of real ones.

mod counts;
mod landsat;
mod multiband;

use pellicle::ndarray::ArrayD;

pub use landsat::landsat_8;

use crate::Sandbox;

/// The file that `spectral LINE` writes.
fn product(sandbox: &Sandbox, line: &str) -> ArrayD<f32> {
    sandbox.succeeds(&format!("spectral {line} -o product.tif"));
    sandbox.load("product.tif").try_into().unwrap()
}

#[track_caller]
fn is_near(found: f32, expected: f64, tolerance: f64) {
    assert!((f64::from(found) - expected).abs() < tolerance, "{found} for {expected}");
}

#[track_caller]
fn is_refused(sandbox: &Sandbox, line: &str, cause: &str) {
    crate::bad_input::is_refused(sandbox, &format!("spectral {line} -o out.npy"), 1, cause);
}
