//! Convolution on the CPU, on a GPU and on a core, against the direct sum.

use ndarray::{Array2, array};
use pellicle::dprt::{ConvolveOptions, Mode, convolve};
use pellicle::{Backend, Dtype, Execution, Raster, Simulator};
use pellicle_hdl::kernel::Format;
use proptest::prelude::*;

use crate::support::*;

fn options(mode: Mode, correlate: bool) -> ConvolveOptions {
    let mut options = ConvolveOptions::default();
    (options.mode, options.correlate) = (mode, correlate);
    options
}

fn any_mode() -> impl Strategy<Value = Mode> {
    prop::sample::select(&[Mode::Full, Mode::Same, Mode::Valid, Mode::Circular][..])
}

fn agrees(image: &Raster, kernel: &Raster, options: ConvolveOptions, others: &[Execution]) {
    let run = |execution: &Execution| {
        let outcome = convolve(image, kernel, &options, execution);
        outcome.map(|outcome| outcome.raster).map_err(|error| error.to_string())
    };
    let expected = run(&on(Backend::Reference));
    assert!(others.iter().all(|execution| run(execution) == expected));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_image_and_kernel(
        image in ((1..90usize, 1..90usize), any_pixel(), Fill::any()),
        kernel in ((1..12usize, 1..40usize), any_pixel(), Fill::any()),
        mode in any_mode(),
        correlate: bool,
    ) {
        let [image, kernel] = [image, kernel].map(|(size, pixel, fill)| raster(&fill.image(size, pixel), pixel));
        agrees(&image, &kernel, options(mode, correlate), &optimised());
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    /// Most of these take several tiles, and several blocks of the kernel.
    #[test]
    fn any_image_and_kernel_on_a_core(
        image in ((1..9usize, 1..9usize), any_pixel(), Fill::any()),
        kernel in ((1..5usize, 1..7usize), any_pixel(), Fill::any()),
        mode in any_mode(),
        correlate: bool,
        n in prop::sample::select(&[Some(3), Some(5), Some(7), None][..]),
    ) {
        let [image, kernel] = [image, kernel].map(|(size, pixel, fill)| raster(&fill.image(size, pixel), pixel));
        let mut core = on(Backend::Rtl);
        (core.rtl.simulator, core.rtl.n, core.rtl.convolvers) = (Simulator::Native, n, Some(3));
        agrees(&image, &kernel, options(mode, correlate), &[core]);
    }
}

#[test]
fn kernels_that_are_large_or_long() {
    let pixel = Format { bits: 12, signed: true };
    for (image, kernel) in [((120, 130), (101, 90)), ((2, 3000), (1, 700)), ((900, 1), (1000, 2))] {
        let [image, kernel] =
            [image, kernel].map(|size| raster(&Fill::Noise(1).image(size, pixel), pixel));
        agrees(&image, &kernel, options(Mode::Same, false), &optimised());
    }
}

#[test]
fn each_mode_worked_by_hand() {
    let (image, kernel) = (Raster::new(array![[1_u8, 2, 3]]), Raster::new(array![[1_u8, 10]]));
    let cases = [
        (Mode::Full, false, array![[1, 12, 23, 30]]),
        (Mode::Same, false, array![[1, 12, 23]]),
        (Mode::Valid, false, array![[12, 23]]),
        (Mode::Circular, false, array![[31, 12, 23]]),
        (Mode::Full, true, array![[10, 21, 32, 3]]),
        (Mode::Same, true, array![[10, 21, 32]]),
        (Mode::Valid, true, array![[21, 32]]),
        (Mode::Circular, true, array![[21, 32, 13]]),
    ];
    for (mode, correlate, expected) in cases {
        for execution in reference_and_optimised() {
            let outcome = convolve(&image, &kernel, &options(mode, correlate), &execution).unwrap();
            assert_eq!(integers(&outcome.raster), expected, "{mode:?} {correlate}");
        }
    }
}

#[test]
fn the_result_widens_to_64_bits_and_is_then_refused() {
    let run = |weights: Array2<u32>| {
        let image = Raster::new(Array2::from_elem((2, 2), u32::MAX));
        convolve(&image, &Raster::new(weights), &options(Mode::Valid, false), &on(Backend::Cpu))
    };
    assert_eq!(run(array![[1]]).unwrap().raster.samples.dtype(), Dtype::U32);
    let square = u64::from(u32::MAX).pow(2);
    assert_eq!(
        run(array![[u32::MAX]]).unwrap().raster,
        Raster::new(Array2::from_elem((2, 2), square))
    );
    assert!(run(array![[u32::MAX, 3]]).unwrap_err().to_string().contains("more than 64 bits"));
}

/// The CPU's FFT and the GPU's number-theoretic transform share nothing.
#[test]
fn two_large_images_give_the_same_sums_by_both_transforms() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut noise = |shape| Array2::from_shape_simple_fn(shape, || random.i32(-1 << 23..1 << 23));
    let (image, kernel) = (noise((100, 104)), noise((96, 99)));
    let overlap = &image.slice(ndarray::s![..96, ..99]).mapv(i64::from) * &kernel.mapv(i64::from);
    let (image, kernel) = (Raster::new(image), Raster::new(kernel));
    let run = |execution: &Execution| {
        convolve(&image, &kernel, &options(Mode::Full, true), execution).unwrap()
    };
    let expected = run(&on(Backend::Cpu)).raster;
    assert_eq!(integers(&expected)[(95, 98)], overlap.sum());
    assert!(optimised().iter().all(|execution| run(execution).raster == expected));
}
