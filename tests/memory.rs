//! The transform and its inverse take at most 32 bytes a pixel, input and output included.

use std::fs;
use std::io::Write;

use ndarray::Array2;
use pellicle::dprt::{forward, inverse};
use pellicle::{Dtype, Execution, Raster, Samples};

const N: usize = 2503;

/// The most that the whole process has had resident since the last call.
fn peak_bytes_a_pixel() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kibibytes: f64 = peak.trim_end_matches("kB").trim().parse().unwrap();
    fs::write("/proc/self/clear_refs", "5").unwrap();
    1024.0 * kibibytes / (N * N) as f64
}

#[test]
fn at_most_32_bytes_a_pixel() {
    if !cfg!(target_os = "linux") {
        // Past the test runner's capture, so that it is seen.
        return writeln!(std::io::stderr(), "SKIPPED: the memory test needs Linux").unwrap();
    }
    let mut execution = Execution::default();
    execution.threads = Some(2);
    let mut random = fastrand::Rng::with_seed(1);
    // Widest first: the allocator gives large blocks back at once, and may keep smaller ones.
    for dtype in [Dtype::F64, Dtype::U32, Dtype::U16, Dtype::U8] {
        let max = u64::from(u32::MAX >> (32 - dtype.bits().min(32)));
        let noise = Samples::from(Array2::from_shape_simple_fn((N, N), || random.u64(..=max)));
        let image = Raster::new(noise.convert(dtype).unwrap());
        drop(noise);

        peak_bytes_a_pixel();
        let transform = forward(&image, &execution).unwrap().raster;
        drop(image);
        let there = peak_bytes_a_pixel();
        inverse(&transform, &Default::default(), &execution).unwrap();
        let back = peak_bytes_a_pixel();
        println!("{dtype}: {there:.1} bytes a pixel forward, {back:.1} back");
        assert!(there.max(back) <= 32.0);
    }
}
