//! Runs the output of `hdl generate` through the simulators, linters, provers and synthesis tools that users have.

mod conv;
mod eda_tools;
mod generated_files;
mod integration;
mod netlist;
mod primitives;
mod proofs;
mod relax;
mod unwrap;
mod video;

use std::fs;
use std::path::Path;

use pellicle::hdl::DprtCore;

/// A forward and an inverse core of these parameters.
fn both(n: usize, bits: usize, rows: usize, lanes: usize) -> [DprtCore; 2] {
    [DprtCore::forward(n), DprtCore::inverse(n)].map(|mut core| {
        (core.bits, core.rows, core.lanes) = (bits, Some(rows), Some(lanes));
        core
    })
}

fn manifest(folder: &Path) -> serde_json::Value {
    serde_json::from_slice(&fs::read(folder.join("core.json")).unwrap()).unwrap()
}

/// Puts a fault into a file.
fn plant(file: &Path, right: &str, wrong: &str) {
    let text = fs::read_to_string(file).unwrap();
    assert!(text.contains(right), "{file:?} has no {right:?}");
    fs::write(file, text.replace(right, wrong)).unwrap();
}
