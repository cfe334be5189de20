//! The convolution core.

use std::path::Path;

use pellicle::hdl::ConvCore;

use crate::eda_tools::{check, testbench};
use crate::generated_files::contents;
use crate::plant;

pub fn core(n: usize, bits: usize, rows: usize, lanes: usize) -> ConvCore {
    let mut core = ConvCore::new(n);
    (core.bits, core.kernel_bits, core.rows, core.lanes) = (bits, bits, Some(rows), Some(lanes));
    core
}

#[test]
fn cores_are_clean_and_pass_their_testbench() {
    let mut random = fastrand::Rng::with_seed(6);
    let drawn = Vec::from_iter((0..10).map(|_| {
        let n = [3, 5, 7, 11][random.usize(..4)];
        let mut core = core(n, random.usize(1..=20), random.usize(1..=n), random.usize(1..=n + 1));
        (core.kernel_bits, core.convolvers) = (random.usize(1..=20), random.usize(1..=n));
        (core.signed, core.kernel_signed, core.video) =
            (random.bool(), random.bool(), random.bool());
        core.sum_bits = (random.u8(..3) == 0).then(|| random.usize(1..=64));
        core.wrap = core.sum_bits.is_some();
        core
    }));
    for core in drawn.iter().chain(&[core(3, 1, 1, 1), core(3, 30, 3, 3)]) {
        let folder = tempfile::tempdir().unwrap();
        check(folder.path(), &core.generate(&folder).unwrap(), core, true);
    }
}

#[test]
fn the_testbench_fails_on_a_wrong_core() {
    let folder = tempfile::tempdir().unwrap();
    let made = core(5, 8, 2, 5).generate(&folder).unwrap();
    plant(&folder.path().join("conv__bank.v"), "kind == CORRELATE", "kind != CORRELATE");
    let (passed, said) = testbench(folder.path(), &made);
    assert!(!passed && said.starts_with("FAIL: wrong data"), "{said}");
}

#[test]
fn the_committed_sample_is_current() {
    let folder = tempfile::tempdir().unwrap();
    core(5, 8, 2, 5).generate(&folder).unwrap();
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../hdl/samples/conv");
    assert!(
        contents(folder.path()) == contents(&sample),
        "run: pellicle hdl generate conv --n 5 --rows 2 -o hdl/samples/conv"
    );
}
