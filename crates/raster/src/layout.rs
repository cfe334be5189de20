//! The shapes that an image may have, and the moves between planes and interleaved pixels.

use ndarray::{ArrayD, ArrayView2, ArrayView3, ArrayViewD, Axis};

use crate::Dtype;
use crate::error::Problem;

/// The maximum size of the samples that one file may hold, in GiB of memory.
pub const MAX_GIB: u64 = 4;

/// The limit in bytes.
pub fn max_bytes() -> usize {
    usize::try_from(MAX_GIB << 30).unwrap_or(usize::MAX)
}

pub fn check_is_image(shape: &[usize]) -> Result<(), Problem> {
    if shape.len() < 2 || shape.contains(&0) {
        return Err(Problem::NotAnImage(shape.to_vec()));
    }
    Ok(())
}

/// The axes of `count` as a file has them, if the one before the rows goes last.
pub fn order(count: usize, bands_last: bool) -> impl DoubleEndedIterator<Item = usize> {
    let bands = bands_last.then(|| count - 3);
    (0..count).filter(move |&axis| Some(axis) != bands).chain(bands)
}

/// The number of samples in `shape`, if that is the shape of an image within the limit.
pub fn checked_len(shape: &[usize], dtype: Dtype) -> Result<usize, Problem> {
    check_is_image(shape)?;
    product(shape).filter(|&len| len as u64 <= (MAX_GIB << 30) / dtype.bytes() as u64).ok_or_else(
        || Problem::TooLarge { shape: shape.to_vec(), dtype: dtype.to_string(), max_gib: MAX_GIB },
    )
}

/// `None` on overflow, which lengths taken from a file can cause.
pub fn product(lengths: &[usize]) -> Option<usize> {
    lengths.iter().try_fold(1_usize, |product, &length| product.checked_mul(length))
}

/// Copies only if it must.
pub fn into_standard<T: Copy + Default>(array: ArrayD<T>) -> ArrayD<T> {
    if array.is_standard_layout() {
        return array;
    }
    // `assign` runs along whole rows; `as_standard_layout` steps a dynamic index for each sample.
    let mut standard = ArrayD::default(array.raw_dim());
    standard.assign(&array);
    standard
}

/// From (rows, columns, channels) to (channels, rows, columns), or to (rows, columns) if grey.
pub fn into_planes<T: Copy + Default>(pixels: ArrayD<T>) -> ArrayD<T> {
    into_standard(match pixels.shape() {
        [_, _, 1] => pixels.remove_axis(Axis(2)),
        _ => pixels.permuted_axes(vec![2, 0, 1]),
    })
}

/// From (channels, rows, columns) to the samples of one pixel after another.
pub fn interleave<T: Copy + bytemuck::Zeroable>(planes: ArrayView3<T>) -> Vec<T> {
    let (channels, _, columns) = planes.dim();
    let mut pixels = pellicle_runtime::zeroed(planes.len());
    // Row by row, so that the pixels stay in the cache for all channels.
    for (row, pixels) in pixels.chunks_mut(columns * channels).enumerate() {
        for (channel, plane) in planes.outer_iter().enumerate() {
            ndarray::aview_mut1(pixels)
                .slice_move(ndarray::s![channel..;channels])
                .assign(&plane.row(row));
        }
    }
    pixels
}

/// Views a 2-D or 3-D image as (channels, rows, columns).
pub fn as_planes<T>(image: ArrayViewD<T>) -> ArrayView3<T> {
    let planes = if image.ndim() == 2 { image.insert_axis(Axis(0)) } else { image };
    planes.into_dimensionality().expect("the image has two or three axes")
}

/// The rows and columns of an image's shape.
pub fn size(shape: &[usize]) -> (usize, usize) {
    (shape[shape.len() - 2], shape[shape.len() - 1])
}

/// The number of planes in an image's shape.
pub fn planes(shape: &[usize]) -> usize {
    shape[..shape.len() - 2].iter().product()
}

/// Plane `index` of an array of two or more axes, counted in row-major order.
pub fn plane<T>(array: ArrayViewD<'_, T>, index: usize) -> ArrayView2<'_, T> {
    last_axes(array, 2, index).into_dimensionality().expect("two axes are left")
}

/// Page `index` of an array, as (bands, rows, columns).
pub fn page<T>(array: ArrayViewD<'_, T>, index: usize) -> ArrayView3<'_, T> {
    as_planes(last_axes(array, 3, index))
}

fn last_axes<T>(mut array: ArrayViewD<'_, T>, count: usize, mut index: usize) -> ArrayViewD<'_, T> {
    while array.ndim() > count {
        let axis = Axis(array.ndim() - count - 1);
        let length = array.len_of(axis);
        array = array.index_axis_move(axis, index % length);
        index /= length;
    }
    array
}

/// The same samples in row-major order, under a shape that has as many.
pub fn reshaped<T: Copy + Default>(array: ArrayD<T>, shape: &[usize]) -> ArrayD<T> {
    into_standard(array).into_shape_with_order(shape).expect("the shape has as many samples")
}
