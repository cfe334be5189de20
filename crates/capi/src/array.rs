//! The C representation of an array.

use std::ffi::c_void;

use pellicle::Samples;
use pellicle::ndarray::{ArrayViewD, Axis, IxDyn, ShapeBuilder};
use pellicle::num_complex::Complex;
use pellicle_calls::Failure;

/// The maximum number of axes of an array.
pub const PELLICLE_MOST_AXES: usize = 8;

/// `uint8_t`
pub const PELLICLE_UINT8: i32 = 1;
/// `int8_t`
pub const PELLICLE_INT8: i32 = 2;
/// `uint16_t`
pub const PELLICLE_UINT16: i32 = 3;
/// `int16_t`
pub const PELLICLE_INT16: i32 = 4;
/// `uint32_t`
pub const PELLICLE_UINT32: i32 = 5;
/// `int32_t`
pub const PELLICLE_INT32: i32 = 6;
/// `uint64_t`
pub const PELLICLE_UINT64: i32 = 7;
/// `int64_t`
pub const PELLICLE_INT64: i32 = 8;
/// `float`
pub const PELLICLE_FLOAT32: i32 = 9;
/// `double`
pub const PELLICLE_FLOAT64: i32 = 10;
/// Two floats, the real part first.
pub const PELLICLE_COMPLEX64: i32 = 11;
/// Two doubles, the real part first.
pub const PELLICLE_COMPLEX128: i32 = 12;

/// An image or a stack. The last two axes are rows and columns, and any planes come before them.
#[repr(C)]
pub struct PellicleArray {
    /// A pointer to the first sample. Jobs never write to an input's samples.
    pub data: *mut c_void,
    /// One of the sample types above, such as `PELLICLE_FLOAT32`.
    pub dtype: i32,
    /// The number of axes, which is the number of entries of `shape` and `strides` that are used.
    pub axes: usize,
    /// The length of each axis.
    pub shape: [usize; PELLICLE_MOST_AXES],
    /// The step along each axis, in samples. If all are 0, the array is contiguous and row-major; it is not one sample
    /// repeated. A result may have any strides, so read them.
    pub strides: [isize; PELLICLE_MOST_AXES],
    /// The allocation that `pellicle_free` frees. Set it to NULL in an input.
    pub owner: *mut c_void,
}

impl PellicleArray {
    /// # Safety
    /// Every sample that it describes is readable, and stays unchanged while it is borrowed.
    unsafe fn view<T>(&self) -> Result<ArrayViewD<'_, T>, Failure> {
        let refuse = |why: &str| Err(Failure::input(format!("an array {why}")));
        let (Some(shape @ [_, _, ..]), Some(strides)) =
            (self.shape.get(..self.axes), self.strides.get(..self.axes))
        else {
            return refuse("has 2 to 8 axes");
        };
        let mut first = self.data.cast::<T>().cast_const();
        if first.is_null() || !first.is_aligned() || shape.contains(&0) {
            return refuse("needs samples, at an address that suits their type");
        }
        let max = isize::MAX as usize / size_of::<T>();
        let count = shape.iter().try_fold(1_usize, |count, &length| count.checked_mul(length));
        let reach = |sum: usize, (length, stride): (&usize, &isize)| {
            sum.checked_add((length - 1).checked_mul(stride.unsigned_abs())?)
        };
        if [count, shape.iter().zip(strides).try_fold(0, reach)]
            .iter()
            .any(|samples| samples.is_none_or(|samples| samples > max))
        {
            return refuse("is larger than any memory: check its shape and its strides");
        }
        if strides.iter().all(|&stride| stride == 0) {
            // SAFETY: the caller guarantees that the samples are readable, and the layout was checked above.
            return Ok(unsafe { ArrayViewD::from_shape_ptr(shape, first) });
        }
        // ndarray makes a view from the lowest address, and can then turn an axis round.
        let backwards = Vec::from_iter((0..self.axes).filter(|&axis| strides[axis] < 0));
        for &axis in &backwards {
            first = first.wrapping_offset(strides[axis] * (shape[axis] - 1).cast_signed());
        }
        let forwards = Vec::from_iter(strides.iter().map(|stride| stride.unsigned_abs()));
        // SAFETY: as above; these are the same samples.
        let mut view =
            unsafe { ArrayViewD::from_shape_ptr(IxDyn(shape).strides(IxDyn(&forwards)), first) };
        backwards.into_iter().for_each(|axis| view.invert_axis(Axis(axis)));
        Ok(view)
    }

    pub(crate) const EMPTY: Self = Self {
        data: std::ptr::null_mut(),
        dtype: 0,
        axes: 0,
        shape: [0; PELLICLE_MOST_AXES],
        strides: [0; PELLICLE_MOST_AXES],
        owner: std::ptr::null_mut(),
    };

    fn describing<T>(view: ArrayViewD<T>, dtype: i32) -> Self {
        let mut array =
            Self { data: view.as_ptr().cast_mut().cast(), dtype, axes: view.ndim(), ..Self::EMPTY };
        array.shape[..view.ndim()].copy_from_slice(view.shape());
        array.strides[..view.ndim()].copy_from_slice(view.strides());
        array
    }
}

macro_rules! types {
    ($($code:ident: $variant:ident($type:ty)),+) => {
        impl PellicleArray {
            /// # Safety
            /// As for `view`.
            pub(crate) unsafe fn samples(&self) -> Result<Samples<'_>, Failure> {
                match self.dtype {
                    // SAFETY: the caller guarantees that its pointers are valid.
                    $($code => Ok(unsafe { self.view::<$type>() }?.into()),)+
                    other => Err(Failure::input(format!(
                        "{other} is not a dtype: use one such as PELLICLE_FLOAT32"
                    ))),
                }
            }

            pub(crate) fn owning(samples: Samples<'static>) -> Self {
                let array = match &samples {
                    $(Samples::$variant(array) => Self::describing(array.view(), $code),)+
                    _ => unreachable!("every type is listed"),
                };
                Self { owner: Box::into_raw(Box::new(samples)).cast(), ..array }
            }
        }
    };
}

types!(
    PELLICLE_UINT8: U8(u8), PELLICLE_INT8: I8(i8), PELLICLE_UINT16: U16(u16), PELLICLE_INT16: I16(i16),
    PELLICLE_UINT32: U32(u32), PELLICLE_INT32: I32(i32), PELLICLE_UINT64: U64(u64), PELLICLE_INT64: I64(i64),
    PELLICLE_FLOAT32: F32(f32), PELLICLE_FLOAT64: F64(f64),
    PELLICLE_COMPLEX64: Complex64(Complex<f32>), PELLICLE_COMPLEX128: Complex128(Complex<f64>)
);
