//! Box filters: sums and means over a square window.

use std::ops::AddAssign;

use ndarray::{Array2, ArrayView2, Axis, Slice};

/// The sum over the pixels within `radius` along each axis, truncated at the border.
pub fn window_sum<T>(image: ArrayView2<T>, radius: usize) -> Array2<T>
where
    T: Copy + AddAssign,
{
    let along = |image: ArrayView2<T>, axis: Axis| {
        let (mut sums, length) = (image.to_owned(), image.len_of(axis));
        for by in 1..=radius.min(length - 1) {
            let (early, late) = (Slice::from(..length - by), Slice::from(by..));
            for (to, from) in [(early, late), (late, early)] {
                sums.slice_axis_mut(axis, to)
                    .zip_mut_with(&image.slice_axis(axis, from), |sum, &term| *sum += term);
            }
        }
        sums
    };
    along(along(image, Axis(0)).view(), Axis(1))
}

/// The mean over the same window, ignoring NaN.
pub fn window_mean(image: &Array2<f32>, radius: usize) -> Array2<f32> {
    let known = image.mapv(|value| if value.is_nan() { 0.0 } else { value });
    let counts = image.mapv(|value| f32::from(!value.is_nan()));
    window_sum(known.view(), radius) / window_sum(counts.view(), radius)
}
