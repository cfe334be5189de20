//! The transform and its inverse take at most 32 bytes a pixel, input and output included.

use ndarray::Array2;
use peak_alloc::PeakAlloc;
use pellicle::dprt::{forward, inverse};
use pellicle::{Dtype, Execution, Raster, Samples};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[test]
fn at_most_32_bytes_a_pixel() {
    let mut execution = Execution::default();
    execution.threads = Some(2);
    let mut random = fastrand::Rng::with_seed(1);
    let cases = [
        (1021, Dtype::U8),
        (2503, Dtype::U8),
        (1021, Dtype::U16),
        (1021, Dtype::U32),
        (1021, Dtype::F64),
    ];
    for (n, dtype) in cases {
        let most = u32::MAX >> (32 - dtype.bits().min(32));
        let noise = Samples::from(Array2::from_shape_simple_fn((n, n), || random.u32(..=most)));
        let image = Raster::new(noise.convert(dtype).unwrap());
        drop(noise);
        let bytes_a_pixel = || HEAP.peak_usage() as f64 / (n * n) as f64;

        HEAP.reset_peak_usage();
        let transform = forward(&image, &execution).unwrap().raster;
        let there = bytes_a_pixel();
        drop(image);
        HEAP.reset_peak_usage();
        inverse(&transform, &Default::default(), &execution).unwrap();
        let back = bytes_a_pixel();
        println!("N = {n}, {dtype}: {there:.1} bytes a pixel forward, {back:.1} back");
        assert!(there.max(back) <= 32.0);
    }
}
