//! `unwrap --estimate` and `--unwrapped`.

use std::f32::consts::TAU;

use pellicle::ndarray::{Array2, ArrayD, s};

use crate::Sandbox;

/// Its slope reaches 12 radians a pixel.
fn steep() -> Array2<f32> {
    Array2::from_shape_fn((60, 80), |(i, j)| 0.075 * (j * j) as f32 - 4.0 * i as f32 + 300.0)
}

#[test]
fn an_estimate_recovers_slopes_that_alias() {
    let (sandbox, truth) = (Sandbox::new(), steep());
    let error = Array2::from_shape_fn(truth.dim(), |(i, j)| {
        7.0 * (i as f32 / 9.0).sin() * (j as f32 / 13.0).cos()
    });
    let mut estimate = &truth + &error;
    estimate[(30, 40)] = f32::NAN;
    sandbox.save("wrapped.npy", truth.mapv(|phase| phase.rem_euclid(TAU)));
    sandbox.save("estimate.npy", estimate);
    for method in ["relax", "lp", "realtime"] {
        sandbox.succeeds(&format!("unwrap wrapped.npy --estimate estimate.npy -o out.npy --components labels.npy --method {method}"));
        let misfit = ArrayD::<f32>::try_from(sandbox.load("out.npy")).unwrap() - &truth;
        assert_eq!(
            misfit.iter().filter(|misfit| misfit.abs() < 1e-3).count(),
            truth.len() - 1,
            "{method}"
        );
        assert!(misfit[[30, 40]].is_nan());
        let labels = ArrayD::<u32>::try_from(sandbox.load("labels.npy")).unwrap();
        assert_eq!(labels.iter().filter(|&&label| label == 1).count(), truth.len() - 1, "{method}");
    }
    let refused = sandbox.run("unwrap wrapped.npy --estimate estimate.npy -o estimate.npy");
    assert!(refused.stderr.contains("would overwrite an input"), "{}", refused.stderr);
}

#[test]
fn an_unwrapped_input_is_only_labelled() {
    let sandbox = Sandbox::new();
    let mut phase = Array2::from_shape_fn((40, 70), |(i, j)| 0.9 * j as f32 - 0.4 * i as f32);
    phase.slice_mut(s![.., 45..]).mapv_inplace(|phase| phase + TAU);
    sandbox.save("theirs.npy", phase.clone());
    sandbox.succeeds("unwrap theirs.npy --unwrapped -o out.npy --components labels.npy");
    assert_eq!(sandbox.load("out.npy"), phase.into());
    let labels = ArrayD::<u32>::try_from(sandbox.load("labels.npy")).unwrap();
    assert!(labels.slice(s![.., ..44]).iter().all(|&label| label == 1));
    assert!(labels.slice(s![.., 46..]).iter().all(|&label| label == 2));
    assert_eq!(sandbox.run("unwrap theirs.npy --unwrapped -o out.npy").status, Some(2));
}
