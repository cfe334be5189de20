//! The transform and its inverse, on the CPU and on a GPU.

use std::io::Write;
use std::ops::ControlFlow;

use ndarray::{Array2, Array3, Axis, s};
use pellicle::dprt::{InverseOptions, forward, inverse};
use pellicle::{Backend, Dtype, ErrorKind, Instructions, Raster, Samples};
use pellicle_hdl::kernel::Format;
use proptest::prelude::*;

use crate::support::*;

fn agrees_and_returns(size: (usize, usize), pixel: Format, fill: Fill) {
    let image = fill.image(size, pixel);
    let input = raster(&image, pixel);
    let expected = forward(&input, &on(Backend::Reference)).unwrap().raster;
    let mut crop = InverseOptions::default();
    crop.size = Some(size);
    for execution in reference_and_optimised() {
        let case = format!("{size:?} {pixel} {fill:?} {execution:?}");
        assert!(forward(&input, &execution).unwrap().raster == expected, "forward, {case}");
        let back = inverse(&expected, &crop, &execution).unwrap();
        assert!(integers(&back.raster) == image, "inverse, {case}");
        assert!(back.report.warnings.is_empty());
    }
}

proptest! {
    #![proptest_config(seeded_slow(300))]

    #[test]
    fn any_small_image(size in (1..70usize, 1..70usize), pixel in any_pixel(), fill in Fill::any()) {
        agrees_and_returns(size, pixel, fill);
    }

    #[test]
    fn floats_agree_and_return(size in (1..40usize, 1..40usize), seed: u64, exponent in -30..30) {
        let (mut random, scale) = (fastrand::Rng::with_seed(seed), 10f32.powi(exponent));
        let image = Array2::from_shape_simple_fn(size, || (random.f32() - 0.3) * scale);
        let near = |a: &Array2<f64>, b: &Array2<f64>| {
            (a - b).iter().all(|error| error.abs() < 1e-12 * f64::from(scale))
        };
        let input = Raster::new(image.clone());
        let expected = floats(&forward(&input, &on(Backend::Reference)).unwrap().raster);
        for execution in reference_and_optimised() {
            let transform = forward(&input, &execution).unwrap().raster;
            prop_assert!(near(&floats(&transform), &expected));
            let back = inverse(&transform, &Default::default(), &execution).unwrap();
            let corner = floats(&back.raster).slice(s![..size.0, ..size.1]).to_owned();
            prop_assert!(near(&corner, &image.mapv(f64::from)));
            prop_assert!(back.report.warnings.is_empty());
        }
    }
}

/// Either side of a tile's width, and of the 256 rows that a 16-bit sum holds.
#[test]
fn sizes_around_the_kernel_s_limits() {
    let pixels = [(8, false), (8, true), (16, false), (32, false), (32, true)];
    let sizes = [127, 131, 251, 257, 263].into_iter().flat_map(|n| pixels.map(|pixel| (n, pixel)));
    let cases = sizes.flat_map(|case| [Fill::Maximum, Fill::Extremes(1)].map(|fill| (case, fill)));
    for ((n, (bits, signed)), fill) in cases.step_by(slow_step()) {
        agrees_and_returns((n, n), Format { bits, signed }, fill);
    }
    agrees_and_returns((520, 300), Format::unsigned(8), Fill::Noise(2));
}

/// A GPU's warp takes 384 words of a row, and its floats go a strip of rows at a time.
#[test]
fn rows_longer_than_a_warp_s_share() {
    for (columns, bits) in [(389, 32), (773, 16), (1543, 8)] {
        let pixel = Format { bits, signed: bits == 16 };
        let image = raster(&Fill::Noise(1).image((columns / 5, columns), pixel), pixel);
        let expected = forward(&image, &on(Backend::Cpu)).unwrap().raster;
        assert!(
            gpus().iter().all(|gpu| forward(&image, gpu).unwrap().raster == expected),
            "{pixel}"
        );
    }
    let image = Fill::Noise(2).image((389, 389), Format::signed(16));
    let expected =
        integers(&forward(&Raster::new(image.view()), &on(Backend::Cpu)).unwrap().raster);
    for gpu in gpus() {
        let found = forward(&Raster::new(image.mapv(|pixel| pixel as f32)), &gpu).unwrap().raster;
        assert!(floats(&found) == expected.mapv(|sum| sum as f64));
    }
}

/// The reference is too slow here, so it is the definition at scattered places. The sizes take the
/// Fourier route in one digit and in several, and adding for an image of few rows.
#[test]
fn large_images_on_each_route() {
    let mut random = fastrand::Rng::with_seed(3);
    for (size, bits) in [((2503, 2503), 8), ((1301, 1301), 16), ((1301, 1301), 32), ((3, 3001), 8)]
    {
        let (pixel, n) = (Format { bits, signed: bits == 32 }, size.1);
        let image = Fill::Extremes(4).image(size, pixel);
        let transform = forward(&raster(&image, pixel), &on(Backend::Cpu)).unwrap().raster;
        let r = integers(&transform);
        for (m, d) in (0..2000).map(|_| (random.usize(..n), random.usize(..n))) {
            assert_eq!(r[[m, d]], (0..size.0).map(|i| image[[i, (d + m * i) % n]]).sum::<i64>());
        }
        let back = inverse(&transform, &Default::default(), &on(Backend::Cpu)).unwrap().raster;
        assert!(integers(&back).slice(s![..size.0, ..]) == image, "{size:?} {pixel}");
    }
}

#[test]
fn sums_and_images_get_the_documented_types() {
    use Dtype::*;
    let cpu = on(Backend::Cpu);
    let ones = Samples::from(Array2::<u8>::ones((3, 3)));
    let types = [
        (U8, U32, U8),
        (U16, U32, U8),
        (U32, U64, U8),
        (U64, U64, U8),
        (I8, I32, I8),
        (I16, I32, I8),
        (I32, I64, I8),
        (I64, I64, I8),
        (F32, F64, F64),
        (F64, F64, F64),
    ];
    for (pixel, sum, returned) in types {
        let transform = forward(&Raster::new(ones.convert(pixel).unwrap()), &cpu).unwrap().raster;
        let back = inverse(&transform, &Default::default(), &cpu).unwrap().raster;
        assert_eq!((transform.samples.dtype(), back.samples.dtype()), (sum, returned));
    }
}

#[test]
fn a_stack_of_any_layout_goes_plane_by_plane() {
    let cpu = on(Backend::Cpu);
    let values =
        Array3::from_shape_fn((5, 7, 3), |(a, b, c)| (a * 7 + b) as u16 * 40u16.pow(c as u32));
    let stack = values.view().permuted_axes([2, 1, 0]);
    let transform = forward(&Raster::new(stack), &cpu).unwrap().raster;
    let Samples::U32(sums) = &transform.samples else { panic!("not u32") };
    for (plane, sums) in stack.outer_iter().zip(sums.axis_iter(Axis(0))) {
        let alone = forward(&Raster::new(plane), &on(Backend::Reference)).unwrap().raster;
        assert_eq!(alone, Raster::new(sums.to_owned()));
    }
    let mut crop = InverseOptions::default();
    crop.size = Some((7, 5));
    assert_eq!(inverse(&transform, &crop, &cpu).unwrap().raster, Raster::new(stack.to_owned()));
}

#[test]
fn every_route_can_be_cancelled() {
    let stop = |_| ControlFlow::Break(());
    for mut execution in reference_and_optimised() {
        execution.progress = Some(&stop);
        for image in
            [Raster::new(Array2::<u8>::ones((5, 5))), Raster::new(Array2::<f32>::ones((5, 5)))]
        {
            assert_eq!(forward(&image, &execution).unwrap_err().kind(), ErrorKind::Cancelled);
            let transform = forward(&image, &on(Backend::Cpu)).unwrap().raster;
            let error = inverse(&transform, &Default::default(), &execution).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Cancelled);
        }
    }
}

#[test]
fn instructions_are_used_as_named_or_refused() {
    let image = Raster::new(Array2::<u8>::ones((3, 3)));
    for name in Instructions::NAMES {
        let mut execution = on(Backend::Cpu);
        execution.instructions = Some(name.parse().unwrap());
        match forward(&image, &execution) {
            Ok(outcome) => assert_eq!(outcome.report.instructions, execution.instructions),
            Err(error) => {
                assert!(error.to_string().contains(&format!("no {name}")));
                // Past the test runner's capture, so that it is seen.
                writeln!(std::io::stderr(), "SKIPPED: the {name} path; this CPU lacks it").unwrap();
            }
        }
    }
}
