//! The reference sweep, one pixel at a time in `f64`.

use ndarray::Array2;

use super::{BLACK, Order, RED};

pub type Pixel = (usize, usize);
/// A value for each edge, by axis.
pub type Edges = [Array2<f64>; 2];

/// An edge, as one of its two pixels sees it.
#[derive(Clone, Copy)]
pub struct Link {
    pub neighbour: Pixel,
    axis: usize,
    holder: Pixel,
    sign: f64,
}

impl Link {
    /// For a value that is the same from both ends.
    pub fn weight(self, weights: &Edges) -> f64 {
        weights[self.axis][self.holder]
    }

    /// The edge's target for this pixel minus its neighbour.
    pub fn target(self, targets: &Edges) -> f64 {
        self.sign * self.weight(targets)
    }
}

/// The pixel above, for axis 0, or to the left.
pub fn before((i, j): Pixel, axis: usize) -> Option<Pixel> {
    if axis == 0 { Some((i.checked_sub(1)?, j)) } else { Some((i, j.checked_sub(1)?)) }
}

/// The sum of `term` over the edges of `r`.
pub fn sum_over_links(r: Pixel, (rows, columns): Pixel, term: impl Fn(Link) -> f64) -> f64 {
    let mut sum = 0.0;
    for (axis, after) in [(0, (r.0 + 1, r.1)), (1, (r.0, r.1 + 1))] {
        if let Some(neighbour) = before(r, axis) {
            sum += term(Link { neighbour, axis, holder: r, sign: 1.0 });
        }
        if after.0 < rows && after.1 < columns {
            sum += term(Link { neighbour: after, axis, holder: after, sign: -1.0 });
        }
    }
    sum
}

/// `value(axis, r, s)` for the edge into each pixel r from the pixel s before it; 0 if there is none.
pub fn edges(shape: Pixel, value: impl Fn(usize, Pixel, Pixel) -> f64) -> Edges {
    [0, 1].map(|axis| {
        Array2::from_shape_fn(shape, |r| before(r, axis).map_or(0.0, |s| value(axis, r, s)))
    })
}

/// Relaxes every pixel once. One whose weights add up to zero is left alone.
pub fn sweep(
    d: &mut Array2<f64>,
    order: Order,
    weight: impl Fn(Link) -> f64,
    b: impl Fn(Pixel) -> f64,
) {
    let shape = d.dim();
    let mut relax = |r: Pixel| {
        let total = sum_over_links(r, shape, &weight);
        if total > 0.0 {
            d[r] = (b(r) + sum_over_links(r, shape, |s| weight(s) * d[s.neighbour])) / total;
        }
    };
    match order {
        Order::Natural => (0..shape.0).for_each(|i| (0..shape.1).for_each(|j| relax((i, j)))),
        Order::RedBlack => {
            for colour in [RED, BLACK] {
                for i in 0..shape.0 {
                    ((i + colour) % 2..shape.1).step_by(2).for_each(|j| relax((i, j)));
                }
            }
        }
    }
}
