//! Least squares with no negative weight, since no part of a core saves cells.

const ROUNDS: usize = 2000;

pub(super) fn weighted(terms: &[f64], weights: &[f64]) -> f64 {
    terms.iter().zip(weights).map(|(term, weight)| term * weight).sum()
}

/// By coordinate descent. A sample is its terms, and the count that they should add up to.
pub(super) fn relative_least_squares(samples: &[(&[f64], f64)]) -> Vec<f64> {
    let mut weights = vec![0.0; samples.first().map_or(0, |sample| sample.0.len())];
    for index in (0..weights.len()).cycle().take(ROUNDS * weights.len()) {
        let (mut slope, mut curvature) = (0.0, 0.0);
        for &(terms, count) in samples {
            let scaled_term = terms[index] / count.max(1.0).powi(2);
            slope += scaled_term * (count - weighted(terms, &weights));
            curvature += scaled_term * terms[index];
        }
        if curvature > 0.0 {
            weights[index] = (weights[index] + slope / curvature).max(0.0);
        }
    }
    weights
}

#[test]
fn known_weights_are_found_and_none_is_negative() {
    let terms = [[1.0, 2.0, 0.0], [5.0, 1.0, 0.0], [40.0, 90.0, 0.0]];
    let fit = |truth: [f64; 3]| {
        relative_least_squares(&terms.each_ref().map(|terms| (&terms[..], weighted(terms, &truth))))
    };
    let found = fit([3.0, 0.5, 7.0]);
    assert!((found[0] - 3.0).abs() + (found[1] - 0.5).abs() < 1e-9 && found[2] == 0.0);
    assert_eq!(fit([3.0, -0.5, 0.0])[1], 0.0);
}
