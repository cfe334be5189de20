//! Minimum Lp norm and least squares, against known truths and on every backend.

use std::f64::consts::TAU;

use ndarray::{Array2, Axis, s, stack};
use pellicle::unwrap::{Method, UnwrapOptions, unwrap};
use pellicle::{Backend, Raster};
use proptest::prelude::*;

use super::{hills, noise, plane, punch, run, shapes, wrap, wrong};
use crate::support::{gpus, on, reference_and_optimised, seeded};

fn by(method: Method, p: f64) -> UnwrapOptions<'static> {
    let mut options = UnwrapOptions::default();
    (options.method, options.p) = (method, p);
    options
}

/// Least squares by plain sweeps, which share nothing with the DCT, and then rounded to cycles.
fn relaxed(g: &Array2<f64>, q: &Array2<f64>) -> Array2<f64> {
    let mut f = Array2::<f64>::zeros(g.dim());
    for _ in 0..5000 {
        for (i, j) in ndarray::indices(g.dim()) {
            let around = [(i.wrapping_sub(1), j), (i + 1, j), (i, j.wrapping_sub(1)), (i, j + 1)];
            let links = around.into_iter().filter(|&s| g.get(s).is_some());
            let (sum, weight) = links.fold((0.0, 0.0), |(sum, weight), s| {
                let w = q[(i, j)].min(q[s]);
                (sum + w * (f[s] + wrap(g[(i, j)] - g[s])), weight + w)
            });
            f[(i, j)] += 1.5 * (sum / weight - f[(i, j)]);
        }
    }
    let mean = (g - &f).sin().sum().atan2((g - &f).cos().sum());
    &f + (g - &f - mean).mapv(wrap) + mean
}

#[test]
fn ls_is_the_least_squares_solution_at_odd_and_even_sizes() {
    for (shape, seed) in [((12, 16), 1), ((13, 17), 2), ((2, 23), 3), ((21, 4), 4)] {
        let (g, coherence) = (noise(shape, 3.1, seed), noise(shape, 0.3, seed + 9) + 0.6);
        let given = Raster::new(coherence.clone());
        for (coherence, q) in [(None, Array2::ones(shape)), (Some(&given), coherence.pow2())] {
            let (expected, mut options) = (relaxed(&g, &q), by(Method::Ls, 0.0));
            options.coherence = coherence;
            for execution in reference_and_optimised() {
                let result = run(&g, &options, &execution);
                assert_eq!(
                    (wrong(&result, &expected), result.converged),
                    (0.0, true),
                    "{shape:?} {execution:?}"
                );
                // With no weights the preconditioner is the whole solve.
                assert_eq!(result.iterations == 1, coherence.is_none(), "{shape:?} {execution:?}");
            }
        }
    }
}

#[test]
fn lp_finds_a_tear_that_least_squares_smears() {
    let truth = Array2::from_shape_fn((40, 36), |(i, j)| {
        let (down, across) = ((i as f64 - 12.0) / 14.0, (j as f64 - 36.0) / 9.0);
        // A constant side would be fill, and be left out of the solve.
        let tilt = 0.01 * (i + j) as f64;
        tilt + if i > 12 { 14.0 * (-down * down - across * across).exp() } else { 0.0 }
    });
    let reference = on(Backend::Reference);
    assert!(wrong(&run(&truth, &by(Method::Ls, 0.0), &reference), &truth) > 0.05);
    for execution in reference_and_optimised() {
        for p in [0.0, 0.3, 1.0] {
            assert_eq!(
                wrong(&run(&truth, &by(Method::Lp, p), &execution), &truth),
                0.0,
                "{p} {execution:?}"
            );
        }
    }
}

#[test]
fn islands_keep_their_offsets_and_planes_share_one_solver() {
    let mut truth = hills((48, 60), 12.0) + noise((48, 60), 1.6, 1);
    truth.slice_mut(s![.., 29..31]).fill(f64::NAN);
    let other = truth.slice(s![..;-1, ..]).to_owned();
    let planes = Raster::new(stack![Axis(0), other, truth].mapv(wrap));
    for execution in [on(Backend::Cpu), gpus()[0]] {
        let alone = run(&truth, &by(Method::Lp, 0.0), &execution);
        assert!(alone.residues > 0 && wrong(&alone, &truth) < 0.01);
        let both = unwrap(&planes, &by(Method::Lp, 0.0), &execution).unwrap().raster.samples;
        let second = ndarray::ArrayD::<f64>::try_from(both).unwrap().index_axis_move(Axis(0), 1);
        assert!(second.iter().zip(&plane(&alone.raster)).all(|(a, b)| a.to_bits() == b.to_bits()));
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_size_mask_and_p_gives_the_reference_s_cycles(shape in shapes(), seed: u64, p in 0.0..=2.0) {
        let shape = (shape.0.min(37), shape.1.min(41));
        let mut truth = hills(shape, TAU) + noise(shape, 1.7, seed);
        punch(&mut truth, seed);
        let coherence = Raster::new(noise(shape, 0.3, seed) + 0.6);
        let mut options = by(Method::Lp, p);
        options.coherence = (seed % 2 == 0).then_some(&coherence);
        let expected = plane(&run(&truth, &options, &on(Backend::Reference)).raster);
        let mut on_the_cpu = Vec::new();
        for (threads, mut execution) in (1..).zip(reference_and_optimised().into_iter().skip(1)) {
            execution.threads = Some(threads);
            let result = run(&truth, &options, &execution);
            prop_assert!(wrong(&result, &expected) <= 0.005, "{execution:?}");
            if execution.backend == Backend::Cpu {
                on_the_cpu.push((plane(&result.raster).mapv(f64::to_bits), result.iterations));
            }
        }
        prop_assert!(on_the_cpu.windows(2).all(|pair| pair[0] == pair[1]));
    }
}
