//! The unwrapping core.

use pellicle::hdl::{FrameStore, PixelInput, UnwrapCore};

use crate::eda_tools::{check, testbench};
use crate::{manifest, plant};

/// A small core with an external frame store and video framing.
pub fn external(width: usize, height: usize) -> UnwrapCore {
    let mut core = UnwrapCore::new(width, height);
    (core.frame_store, core.axi_base, core.video) = (FrameStore::Axi, 0x8000_0100, true);
    core
}

#[test]
fn cores_are_clean_and_pass_their_testbench() {
    let mut small = [UnwrapCore::new(21, 10), external(33, 9), UnwrapCore::new(1, 1)];
    (small[0].quality, small[0].bits) = (true, 6);
    (small[1].input, small[1].bits) = (PixelInput::FourStep, 12);
    (small[2].input, small[2].quality) = (PixelInput::Iq, true);
    let large = [UnwrapCore::new(256, 256), external(1280, 1024)];
    for (index, core) in small.iter().chain(&large).enumerate() {
        let folder = tempfile::tempdir().unwrap();
        check(folder.path(), &core.generate(&folder).unwrap(), core, index < small.len());
    }
}

#[test]
fn the_testbench_fails_on_a_wrong_core() {
    let folder = tempfile::tempdir().unwrap();
    let made = UnwrapCore::new(24, 8).generate(&folder).unwrap();
    plant(&folder.path().join("unwrap__prim.v"), "signed_step <= step;", "signed_step <= 3'd0;");
    let (passed, said) = testbench(folder.path(), &made);
    assert!(!passed && said.starts_with("FAIL: wrong data"), "{said}");
}

#[test]
fn vga_keeps_up_with_a_camera_on_one_sdram() {
    let folder = tempfile::tempdir().unwrap();
    let made = external(640, 480).generate(&folder).unwrap();
    assert!(100_000_000 / made.frame_interval > 220);
    assert!(made.cycles_per_frame <= 2 * made.frame_interval);
    let core = manifest(folder.path());
    assert_eq!(core["memory_traffic"], 4 * 640 * 480);
    assert_eq!(core["memory_bytes"], 6 * 640 * 480);
    assert_eq!([&core["input_lane_bits"], &core["output_lane_bits"]], [8, 32]);
}
