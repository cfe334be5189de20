use ndarray::{Array, ArrayBase, ArrayD, ArrayView, CowRepr, Dimension, IxDyn};
use num_complex::Complex;

use crate::Dtype;
use crate::error::{Error, Problem};

/// `CowArray` with its element spelt out, without which its lifetime could not be shortened.
type Cow<'a, T> = ArrayBase<CowRepr<'a, T>, IxDyn, T>;

/// An array, owned or borrowed, whose type is known only at run time.
///
/// Make one with `From`, and reach the array with a `match`, or with `ArrayD::<T>::try_from`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Samples<'a> {
    /// `uint8`
    U8(Cow<'a, u8>),
    /// `int8`
    I8(Cow<'a, i8>),
    /// `uint16`
    U16(Cow<'a, u16>),
    /// `int16`
    I16(Cow<'a, i16>),
    /// `uint32`
    U32(Cow<'a, u32>),
    /// `int32`
    I32(Cow<'a, i32>),
    /// `uint64`
    U64(Cow<'a, u64>),
    /// `int64`
    I64(Cow<'a, i64>),
    /// `float32`
    F32(Cow<'a, f32>),
    /// `float64`
    F64(Cow<'a, f64>),
    /// `complex64`
    Complex64(Cow<'a, Complex<f32>>),
    /// `complex128`
    Complex128(Cow<'a, Complex<f64>>),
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

    /// Borrows the samples without copying them.
    pub fn view(&self) -> Samples<'_> {
        with_samples!(self, array => array.view().into())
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

            impl TryFrom<Samples<'_>> for ArrayD<$type> {
                type Error = Error;

                fn try_from(samples: Samples) -> Result<Self, Error> {
                    let (found, wanted) = (samples.dtype().to_string(), Dtype::$variant.to_string());
                    match samples {
                        Samples::$variant(array) => Ok(array.into_owned()),
                        _ => Err(Problem::OtherDtype { found, wanted }.without_file()),
                    }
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
