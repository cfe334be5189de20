//! One ARM level as the formulas (9) and (10), in `f64`.

use ndarray::Array2;
use pellicle_runtime::{Cancelled, Progress};

use super::ArmSettings;
use crate::Order;
use crate::sweep::reference::{Edges, Link, before, sum_over_links, sweep};

/// One level's delta. `rho` is NaN on the edges that are masked.
pub fn correction(
    rho: Edges,
    settings: &ArmSettings,
    order: Order,
    progress: Progress,
) -> Result<Array2<f64>, Cancelled> {
    let (shape, lambda, mu) = (rho[0].dim(), settings.lambda, settings.mu_in_turns());
    let present = rho.each_ref().map(|rho| rho.mapv(|rho| f64::from(!rho.is_nan())));
    let rho = rho.map(|rho| rho.mapv_into(|rho| if rho.is_nan() { 0.0 } else { rho }));

    let (mut delta, mut w) = (Array2::zeros(shape), present.clone());
    for done in 0..settings.sweeps {
        progress.report(done, settings.sweeps)?;
        // (9)
        let squared = |s: Link| s.weight(&w).powi(2);
        let b = |r| sum_over_links(r, shape, |s| squared(s) * s.target(&rho)) / (1.0 + lambda);
        sweep(&mut delta, order, squared, b);
        // (10)
        for (axis, w) in w.iter_mut().enumerate() {
            for (r, w) in w.indexed_iter_mut() {
                let Some(s) = before(r, axis) else { continue };
                let step: f64 = delta[r] - delta[s];
                let misfit = (rho[axis][r] - step).powi(2) + lambda * step.powi(2);
                *w = present[axis][r] * mu / (mu + misfit);
            }
        }
    }
    Ok(delta)
}
