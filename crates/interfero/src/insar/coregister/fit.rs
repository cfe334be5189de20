//! Fits a polynomial warp to the tie points by robust least squares, which tolerates a minority of
//! false matches. The Bayesian information criterion selects the order.

use super::Quality;
use super::patches::Tie;
use crate::insar::Warp;
use crate::least_squares::Fit;

/// The terms of a shift, of an affine warp, and of a quadratic one.
const ORDERS: [usize; 3] = [1, 3, 6];
/// Tie points required per term. Neighbouring patches overlap, so they are not independent.
const TIES_PER_TERM: usize = 3;
const ROUNDS: usize = 30;
/// A tie point is an inlier within 3 times the median residual, clamped to this range in pixels.
const INLIER_LIMITS: [f64; 2] = [0.05, 1.0];
/// The minimum separation of independent patches, in patch sides. Closer patches may all have
/// matched the same bright target.
const MIN_SEPARATION: f64 = 0.75;
const MIN_INDEPENDENT: usize = 3;

/// `side` is the patch size and `middle` the centre of the reference image. Returns `None` if too
/// few tie points agree.
pub fn fit(
    ties: &[Tie],
    patches: usize,
    side: [usize; 2],
    middle: [f64; 2],
) -> Option<(Warp, Quality)> {
    let orders = ORDERS.into_iter().filter(|&terms| ties.len() > TIES_PER_TERM * (terms - 1));
    let fitted = orders.map(|terms| {
        let warp = robust(ties, terms, middle);
        // The Bayesian information criterion, with each tie point counted as half an observation.
        let count = ties.len() as f64 / 2.0;
        let distances = distances(ties, &warp);
        let most = limit(&distances);
        let variance =
            distances.iter().map(|d| d.min(most).powi(2)).sum::<f64>() / ties.len() as f64;
        (count * (variance + 1e-6).ln() + terms as f64 * (1.0 + count).ln(), warp)
    });
    let (_, warp) = fitted.min_by(|a, b| a.0.total_cmp(&b.0))?;

    let distances = distances(ties, &warp);
    let most = limit(&distances);
    let agreeing =
        Vec::from_iter(ties.iter().zip(distances).filter(|&(_, distance)| distance <= most));
    let scatter = (agreeing.iter().map(|(_, d)| d * d).sum::<f64>() / agreeing.len() as f64).sqrt();
    let mut apart: Vec<&Tie> = Vec::new();
    for &(tie, _) in &agreeing {
        let is_apart = |other: &&Tie| {
            (0..2).any(|k| (tie.place[k] - other.place[k]).abs() >= MIN_SEPARATION * side[k] as f64)
        };
        if apart.iter().all(is_apart) {
            apart.push(tie);
        }
    }
    let (agreeing, apart) = (agreeing.len(), apart.len());
    let is_supported = apart >= MIN_INDEPENDENT && 2 * agreeing > ties.len();
    is_supported.then_some((warp, Quality { patches, agreeing, apart, scatter }))
}

/// Iteratively reweighted least squares from the median shift, with Cauchy weights whose scale
/// shrinks as the fit improves.
fn robust(ties: &[Tie], terms: usize, middle: [f64; 2]) -> Warp {
    let shift = |axis: usize| median(ties.iter().map(|tie| tie.offset[axis]).collect());
    let mut warp = Warp([0, 1].map(|axis| [shift(axis), 0.0, 0.0, 0.0, 0.0, 0.0]));
    for _ in 0..ROUNDS {
        let distances = distances(ties, &warp);
        let scale = 2.0 * median(distances.clone()) + 1e-3;
        warp = Warp([0, 1].map(|axis| {
            let mut fit = Fit::new();
            for (tie, distance) in ties.iter().zip(&distances) {
                let mut all = Warp::terms([0, 1].map(|axis| tie.place[axis] - middle[axis]));
                all[terms..].fill(0.0);
                let weight = tie.correlation.powi(2) / (1.0 + (distance / scale).powi(2));
                fit.add(all, tie.offset[axis], weight);
            }
            to_image_coordinates(fit.solve(1e-3).map(Option::unwrap_or_default), middle)
        }));
    }
    warp
}

/// Converts the coefficients `k` from coordinates relative to `middle` to image coordinates.
fn to_image_coordinates(k: [f64; 6], [r, c]: [f64; 2]) -> [f64; 6] {
    let at_corner = Warp::terms([-r, -c]).iter().zip(k).map(|(term, k)| term * k).sum();
    [
        at_corner,
        k[1] - 2.0 * k[3] * r - k[4] * c,
        k[2] - k[4] * r - 2.0 * k[5] * c,
        k[3],
        k[4],
        k[5],
    ]
}

fn distances(ties: &[Tie], warp: &Warp) -> Vec<f64> {
    let distance = |&Tie { place: [row, column], offset, .. }: &Tie| {
        let [y, x] = warp.place(row, column);
        (y - row - offset[0]).hypot(x - column - offset[1])
    };
    ties.iter().map(distance).collect()
}

fn limit(distances: &[f64]) -> f64 {
    (3.0 * median(distances.to_vec())).clamp(INLIER_LIMITS[0], INLIER_LIMITS[1])
}

fn median(mut values: Vec<f64>) -> f64 {
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quadratic_is_found_though_a_quarter_of_the_ties_are_false() {
        let truth = Warp([[3.0, 1e-3, -2e-3, 1e-6, 0.0, 2e-6], [-7.5, 0.0, 3e-3, 0.0, -1e-6, 0.0]]);
        let ties = Vec::from_iter((0..100).map(|k| {
            let place = [k / 10, k % 10].map(|index| 100.0 * f64::from(index));
            let error = if k % 4 == 1 { f64::from(k % 7 + 2) } else { 0.0 };
            let there = truth.place(place[0], place[1]);
            Tie {
                place,
                offset: [there[0] - place[0] + error, there[1] - place[1]],
                correlation: 0.5,
            }
        }));
        let (warp, quality) = fit(&ties, 100, [64; 2], [450.0; 2]).unwrap();
        assert_eq!(quality.agreeing, 75);
        for (row, column) in [(0.0, 0.0), (900.0, 0.0), (900.0, 900.0)] {
            let (found, wanted) = (warp.place(row, column), truth.place(row, column));
            assert!((found[0] - wanted[0]).hypot(found[1] - wanted[1]) < 1e-4);
        }
        let close = [0.0, 16.0, 32.0, 64.0].map(|column| Tie { place: [0.0, column], ..ties[0] });
        assert!(
            fit(&close, 4, [64; 2], [32.0; 2]).is_none()
                && fit(&close[..1], 1, [64; 2], [32.0; 2]).is_none()
        );
    }
}
