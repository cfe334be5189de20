//! A pyramid of band-pass filtered copies of an image.

use ndarray::{Array2, ArrayView2, s};

use crate::oqm::Affine;
use crate::windows::window_mean;

/// The shorter side of the smallest copy is under twice this.
pub const MIN_SIDE: usize = 32;
/// The band-pass is the mean within 1 pixel minus the mean within this radius. It removes noise and
/// shading.
const RADIUS: usize = 4;

/// A point in full-resolution coordinates, and the band-pass value there.
pub type Sample = ([f64; 2], f64);

/// One level of the pyramid. Each of its pixels spans `scale` pixels of the image along each axis.
pub struct Level {
    detail: Array2<f32>,
    pub scale: f64,
}

impl Level {
    /// Interpolates bilinearly at a full-resolution point; NaN near the border, where the filter
    /// was truncated.
    pub fn at(&self, point: [f64; 2]) -> f64 {
        let [x, y] = point.map(|part| (part + 0.5) / self.scale - 0.5);
        let within = |part: f64, length: usize| {
            (RADIUS as f64..length as f64 - 1.0 - RADIUS as f64).contains(&part)
        };
        if !(within(x, self.detail.ncols()) && within(y, self.detail.nrows())) {
            return f64::NAN;
        }
        let (i, j) = (y as usize, x as usize);
        let between = |a: f64, b: f64, share: f64| a + (b - a) * share;
        let row =
            |i| between(self.detail[[i, j]].into(), self.detail[[i, j + 1]].into(), x - j as f64);
        between(row(i), row(i + 1), y - i as f64)
    }

    /// About `most` evenly spaced samples, within `radius` of the centre along each axis.
    pub fn samples(&self, most: usize, radius: f64) -> Vec<Sample> {
        let within = |length: usize| {
            let half = ((radius / self.scale) as usize).min(length / 2);
            length / 2 - half..length / 2 + half
        };
        let (rows, columns) = (within(self.detail.nrows()), within(self.detail.ncols()));
        let stride = (rows.len() * columns.len()).div_ceil(most).isqrt().max(1);
        let sample = |i: usize, j: usize| {
            let point = [j, i].map(|index| (index as f64 + 0.5) * self.scale - 0.5);
            Some((point, self.at(point))).filter(|(_, value)| value.is_finite())
        };
        // Stagger the rows, so that a grid pattern cannot fall between the samples.
        let of_row = |(k, i)| {
            columns.clone().skip(k % stride).step_by(stride).filter_map(move |j| sample(i, j))
        };
        rows.step_by(stride).enumerate().flat_map(of_row).collect()
    }

    /// The central-difference gradient along x and y at `point`, of this level warped by `map`.
    pub fn gradient(&self, point: [f64; 2], map: &Affine) -> [f64; 2] {
        let at = |x: f64, y: f64| {
            self.at(map.apply([point[0] + x * self.scale, point[1] + y * self.scale]))
        };
        [at(1.0, 0.0) - at(-1.0, 0.0), at(0.0, 1.0) - at(0.0, -1.0)]
            .map(|rise| rise / (2.0 * self.scale))
    }

    /// The correlation of the other image's `samples` with this level, and the number of points in
    /// common.
    pub fn correlation(&self, samples: &[Sample], map: &Affine) -> (f64, f64) {
        let pairs = samples.iter().map(|&(point, a)| (a, self.at(map.apply(point))));
        let [count, ab, aa, bb] =
            pairs.filter(|(_, b)| b.is_finite()).fold([0.0; 4], |sums, (a, b)| {
                [sums[0] + 1.0, sums[1] + a * b, sums[2] + a * a, sums[3] + b * b]
            });
        (ab / (aa * bb).sqrt(), count)
    }

    /// The width and the height, in pixels of the whole image.
    pub fn size(&self) -> [f64; 2] {
        [self.detail.ncols(), self.detail.nrows()].map(|length| length as f64 * self.scale)
    }
}

pub fn pyramid(image: ArrayView2<f32>) -> Vec<Level> {
    let halved = |image: &Array2<f32>| {
        let shape = (image.nrows() / 2, image.ncols() / 2);
        let block = |(i, j): (usize, usize)| {
            image.slice(s![2 * i..2 * i + 2, 2 * j..2 * j + 2]).sum() / 4.0
        };
        (shape.0.min(shape.1) >= MIN_SIDE).then(|| Array2::from_shape_fn(shape, block))
    };
    let level = |(image, halvings): (Array2<f32>, i32)| Level {
        detail: window_mean(&image, 1) - window_mean(&image, RADIUS),
        scale: 2f64.powi(halvings),
    };
    std::iter::successors(Some(image.to_owned()), halved).zip(0..).map(level).collect()
}
