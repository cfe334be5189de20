//! Inputs to the inverse that are no exact transform.

use ndarray::Array2;
use pellicle::dprt::{forward, inverse};
use pellicle::{Backend, Raster, Simulator};
use pellicle_hdl::kernel::Format;
use proptest::prelude::*;

use crate::support::*;

fn gives_the_formula_and_a_warning(r: Array2<i64>) {
    let n = r.ncols();
    let sum = |values: &mut dyn Iterator<Item = i64>| values.map(i128::from).sum::<i128>();
    let s = sum(&mut r.row(0).iter().copied());
    let expected = Array2::from_shape_fn((n, n), |(i, j)| {
        let rays = sum(&mut (0..n).map(|m| r[[m, (j + m * (n - i)) % n]]));
        (rays - s + i128::from(r[[n, i]])) as f64 / n as f64
    });
    let scale = r.fold(1f64, |scale, &sum| scale.max((sum as f64).abs()));
    let mut rtl = on(Backend::Rtl);
    rtl.rtl.simulator = Simulator::Native;
    for execution in reference_and_optimised().into_iter().chain([rtl]) {
        let outcome = inverse(&Raster::new(r.clone()), &Default::default(), &execution).unwrap();
        assert!(
            (floats(&outcome.raster) - &expected).iter().all(|error| error.abs() < 1e-13 * scale)
        );
        assert!(outcome.report.warnings[0].contains("not an exact transform"));
    }
}

fn transform(n: usize, pixel: Format, fill: Fill) -> Array2<i64> {
    integers(
        &forward(&raster(&fill.image((n, n), pixel), pixel), &on(Backend::Cpu)).unwrap().raster,
    )
}

proptest! {
    #![proptest_config(seeded(200))]

    /// Moving an amount within one direction keeps its total. A multiple of 256 keeps the low
    /// bytes too; a multiple of N, not moved, keeps the formula's values whole.
    #[test]
    fn a_spoiled_transform(
        n in prop::sample::select(&[3usize, 5, 13, 67][..]),
        pixel in any_pixel(),
        fill in Fill::any(),
        (m, d) in (0..1000usize, 0..1000usize),
        kind in 0..5,
    ) {
        let mut r = transform(n, pixel, fill);
        let (amount, moved) = [(1, true), (256, true), (1, false), (256, false), (n as i64, false)][kind as usize];
        r[[m % (n + 1), d % n]] += amount;
        r[[m % (n + 1), (d + 1) % n]] -= if moved { amount } else { 0 };
        gives_the_formula_and_a_warning(r);
    }
}

#[test]
fn sums_too_large_for_any_image_do_not_wrap() {
    for extreme in [i64::MIN, i64::MAX] {
        gives_the_formula_and_a_warning(Array2::from_shape_fn((6, 5), |(m, d)| {
            extreme / (1 + (m * d) as i64)
        }));
    }
}

#[test]
fn a_spoiled_float_transform_gets_the_warning() {
    let mut r = transform(7, Format::unsigned(8), Fill::Noise(1)).mapv(|sum| sum as f32 / 3.0);
    let warnings = |r: &Array2<f32>| {
        let outcome = inverse(&Raster::new(r.view()), &Default::default(), &on(Backend::Cpu));
        outcome.unwrap().report.warnings.len()
    };
    assert_eq!(warnings(&r), 0);
    r[[2, 3]] += 0.1;
    assert_eq!(warnings(&r), 1);
}
