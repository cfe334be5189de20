use ndarray::{Array, ArrayView, CowArray, Dimension, IxDyn};
use num_complex::Complex;

use crate::Dtype;

/// An array, owned or borrowed, whose type is known only at run time.
///
/// Make one with `From`, and reach the array with a `match` or [`with_samples!`](crate::with_samples).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Samples<'a> {
    /// `uint8`
    U8(CowArray<'a, u8, IxDyn>),
    /// `int8`
    I8(CowArray<'a, i8, IxDyn>),
    /// `uint16`
    U16(CowArray<'a, u16, IxDyn>),
    /// `int16`
    I16(CowArray<'a, i16, IxDyn>),
    /// `uint32`
    U32(CowArray<'a, u32, IxDyn>),
    /// `int32`
    I32(CowArray<'a, i32, IxDyn>),
    /// `uint64`
    U64(CowArray<'a, u64, IxDyn>),
    /// `int64`
    I64(CowArray<'a, i64, IxDyn>),
    /// `float32`
    F32(CowArray<'a, f32, IxDyn>),
    /// `float64`
    F64(CowArray<'a, f64, IxDyn>),
    /// `complex64`
    Complex64(CowArray<'a, Complex<f32>, IxDyn>),
    /// `complex128`
    Complex128(CowArray<'a, Complex<f64>, IxDyn>),
}

/// Evaluates an expression on the array inside [`Samples`], whichever type it has.
///
/// ```
/// use pellicle_raster::{Samples, with_samples};
///
/// let samples = Samples::from(ndarray::array![[1_i16, 2], [3, 4]]);
/// assert_eq!(with_samples!(&samples, array => array.sum().to_string()), "10");
/// ```
#[macro_export]
macro_rules! with_samples {
    ($samples:expr, $array:pat => $body:expr) => {
        match $samples {
            $crate::Samples::U8($array) => $body,
            $crate::Samples::I8($array) => $body,
            $crate::Samples::U16($array) => $body,
            $crate::Samples::I16($array) => $body,
            $crate::Samples::U32($array) => $body,
            $crate::Samples::I32($array) => $body,
            $crate::Samples::U64($array) => $body,
            $crate::Samples::I64($array) => $body,
            $crate::Samples::F32($array) => $body,
            $crate::Samples::F64($array) => $body,
            $crate::Samples::Complex64($array) => $body,
            $crate::Samples::Complex128($array) => $body,
            // Other crates must have this arm, because `Samples` is non-exhaustive.
            #[allow(unreachable_patterns)]
            _ => ::core::unreachable!("with_samples! lists every variant"),
        }
    };
}

impl Samples<'_> {
    /// The length of each axis.
    pub fn shape(&self) -> &[usize] {
        with_samples!(self, array => array.shape())
    }
}

macro_rules! sample_types {
    ($($variant:ident: $type:ty),*) => {
        impl Samples<'_> {
            /// The type of the samples.
            pub fn dtype(&self) -> Dtype {
                match self {
                    $(Self::$variant(_) => Dtype::$variant,)*
                }
            }
        }

        $(
            impl<D: Dimension> From<Array<$type, D>> for Samples<'_> {
                fn from(array: Array<$type, D>) -> Self {
                    Self::$variant(array.into_dyn().into())
                }
            }

            impl<'a, D: Dimension> From<ArrayView<'a, $type, D>> for Samples<'a> {
                fn from(view: ArrayView<'a, $type, D>) -> Self {
                    Self::$variant(view.into_dyn().into())
                }
            }
        )*
    };
}

sample_types!(
    U8: u8, I8: i8, U16: u16, I16: i16, U32: u32, I32: i32, U64: u64, I64: i64, F32: f32, F64: f64,
    Complex64: Complex<f32>, Complex128: Complex<f64>
);

/// Evaluates an expression with the given name standing for the Rust type of a [`Dtype`].
macro_rules! with_type {
    ($dtype:expr, $name:ident => $body:expr) => {
        with_type!($dtype, $name => $body;
            U8: u8, I8: i8, U16: u16, I16: i16, U32: u32, I32: i32, U64: u64, I64: i64, F32: f32, F64: f64,
            Complex64: num_complex::Complex<f32>, Complex128: num_complex::Complex<f64>)
    };
    ($dtype:expr, $name:ident => $body:expr; $($variant:ident: $type:ty),*) => {
        match $dtype {
            $($crate::Dtype::$variant => {
                type $name = $type;
                $body
            })*
        }
    };
}
pub(crate) use with_type;
