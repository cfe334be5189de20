//! Box filters: sums and means over a square window.

use std::ops::AddAssign;

use ndarray::{Array1, Array2, ArrayRef2, ArrayView2};

/// The sum over the pixels within `radius` along each axis, truncated at the border.
pub fn window_sum<T>(image: ArrayView2<T>, radius: usize) -> Array2<T>
where
    T: Copy + AddAssign,
{
    let rows = (0..image.nrows()).flat_map(|row| window_sums_of_row(&image, row, radius));
    Array2::from_shape_vec(image.dim(), rows.collect()).expect("a sum for each pixel")
}

/// One row of those sums.
pub fn window_sums_of_row<T: Copy + AddAssign>(
    image: &ArrayRef2<T>,
    row: usize,
    radius: usize,
) -> Vec<T> {
    let mut columns = Array1::from(image.row(row).to_vec());
    let others = (1..=radius.min(image.nrows())).flat_map(|by| [row + by, row.wrapping_sub(by)]);
    for other in others.filter(|&other| other < image.nrows()) {
        columns.zip_mut_with(&image.row(other), |sum, &term| *sum += term);
    }
    let (columns, width) = (columns.as_slice().expect("it was copied"), image.ncols());
    let mut sums = columns.to_vec();
    for by in 1..=radius.min(width - 1) {
        sums.iter_mut().zip(&columns[by..]).for_each(|(sum, &term)| *sum += term);
        sums[by..].iter_mut().zip(columns).for_each(|(sum, &term)| *sum += term);
    }
    sums
}

/// The mean over the same window, ignoring NaN.
pub fn window_mean(image: &Array2<f32>, radius: usize) -> Array2<f32> {
    let known = image.mapv(|value| if value.is_nan() { 0.0 } else { value });
    let counts = image.mapv(|value| f32::from(!value.is_nan()));
    window_sum(known.view(), radius) / window_sum(counts.view(), radius)
}
