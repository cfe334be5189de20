//! The sweep's arithmetic, for the pixels of one colour in one row.

use pellicle_runtime::{Isa, each, only_if, update};

use super::checkerboard::Around;

/// `b_r = sum_s w_rs target_rs`. An edge's target is for its second pixel minus its first.
pub fn right_hand_side(b: &mut [f32], w: Around, target: Around, isa: Isa) {
    each!(
        isa,
        b,
        [
            w0 = w[0],
            w1 = w[1],
            w2 = w[2],
            w3 = w[3],
            t0 = target[0],
            t1 = target[1],
            t2 = target[2],
            t3 = target[3]
        ],
        (w0 * t0 - w1 * t1) + (w2 * t2 - w3 * t3)
    );
}

/// `d_r = (b_r + sum_s w_rs d_s) / sum_s w_rs`, or 0 where there is no weight.
pub fn relax(d_r: &mut [f32], b: &[f32], w: Around, d: Around, isa: Isa) {
    each!(
        isa,
        d_r,
        [
            b = b,
            w0 = w[0],
            w1 = w[1],
            w2 = w[2],
            w3 = w[3],
            d0 = d[0],
            d1 = d[1],
            d2 = d[2],
            d3 = d[3]
        ],
        {
            let total = (w0 + w1) + (w2 + w3);
            only_if(total > 0.0, (b + (w0 * d0 + w1 * d1) + (w2 * d2 + w3 * d3)) / total)
        }
    );
}

/// Adds `b_r + sum_s w_rs (d_s - d_r)` to `sums`.
pub fn add_residual(sums: &mut [f32], d_r: &[f32], b: &[f32], w: Around, d: Around, isa: Isa) {
    update!(
        isa,
        sum = sums,
        [
            r = d_r,
            b = b,
            w0 = w[0],
            w1 = w[1],
            w2 = w[2],
            w3 = w[3],
            d0 = d[0],
            d1 = d[1],
            d2 = d[2],
            d3 = d[3]
        ],
        sum + b + (w0 * (d0 - r) + w1 * (d1 - r)) + (w2 * (d2 - r) + w3 * (d3 - r))
    );
}
