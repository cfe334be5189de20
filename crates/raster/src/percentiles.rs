//! The range of values that a picture shows.

/// The `values` at two `percents`, none of them NaN. A few pixels on a flat ground are the picture, not
/// outliers, so where those two are equal it is the minimum and the maximum. `None` if there are no values.
pub fn percentiles(mut values: Vec<f64>, percents: [f64; 2]) -> Option<[f64; 2]> {
    let last = values.len().checked_sub(1)? as f64;
    let mut at = |percent: f64| {
        *values.select_nth_unstable_by((percent / 100.0 * last).round() as usize, f64::total_cmp).1
    };
    let [low, high] = percents.map(&mut at);
    Some(if low < high { [low, high] } else { [0.0, 100.0].map(at) })
}
