//! Changes the type of samples without wrapping or clipping a value.

use std::borrow::Cow;
use std::fmt;

use ndarray::{ArrayD, ArrayViewD, IxDyn, ShapeBuilder, StrideShape};
use num_complex::Complex;

use crate::error::{Error, Problem};
use crate::samples::with_type;
use crate::{Dtype, Samples, with_samples};

impl Samples<'_> {
    /// A copy in another type. Values round to the nearest, ties to even.
    ///
    /// # Errors
    /// A value is outside the range of `dtype`, or is NaN and `dtype` is an integer type; or the
    /// samples are complex and `dtype` is not.
    pub fn convert(&self, dtype: Dtype) -> Result<Samples<'static>, Error> {
        self.converted(dtype).map_err(Problem::without_file)
    }

    pub(crate) fn converted<'a>(&self, dtype: Dtype) -> Result<Samples<'a>, Problem> {
        if self.dtype().is_complex() && !dtype.is_complex() {
            return Err(Problem::ComplexToReal {
                from: self.dtype().to_string(),
                to: dtype.to_string(),
            });
        }
        pellicle_runtime::require_memory(self.shape().iter().product::<usize>() * dtype.bytes())?;
        with_type!(dtype, T => self.to_array::<T>().map(Samples::from).map_err(|value| {
            Problem::OutOfRange { value: value.to_string(), dtype: dtype.to_string(), range: T::range() }
        }))
    }

    /// The samples as `T`, or a value that does not fit.
    pub(crate) fn to_array<T: Sample>(&self) -> Result<ArrayD<T>, Number> {
        with_samples!(self, array => narrow_all(array.view()))
    }
}

/// This is compiled for all 144 pairs of types, so it leaves the shapes to functions of one type, and avoids `mapv`.
fn narrow_all<S: Sample, T: Sample>(array: ArrayViewD<S>) -> Result<ArrayD<T>, Number> {
    let (samples, shape) = in_memory_order(&array);
    narrow_slice(&samples).map(|converted| with_shape(converted, shape))
}

/// Lends the samples if they have no gaps, and gives the shape and the strides that describe them.
#[inline(never)]
fn in_memory_order<'a, S: Copy>(array: &ArrayViewD<'a, S>) -> (Cow<'a, [S]>, StrideShape<IxDyn>) {
    let strides: Option<Vec<usize>> =
        array.strides().iter().map(|&stride| stride.try_into().ok()).collect();
    match array.to_slice_memory_order().zip(strides) {
        Some((samples, strides)) => (samples.into(), array.raw_dim().strides(IxDyn(&strides))),
        None => {
            let (samples, _) = array.as_standard_layout().into_owned().into_raw_vec_and_offset();
            (samples.into(), array.raw_dim().into())
        }
    }
}

fn narrow_slice<S: Sample, T: Sample>(samples: &[S]) -> Result<Vec<T>, Number> {
    let mut misfit = None;
    let narrow = |sample: &S| {
        T::narrow(sample.widen()).unwrap_or_else(|| {
            misfit.get_or_insert(sample.widen());
            T::default()
        })
    };
    let converted = samples.iter().map(narrow).collect();
    misfit.map_or(Ok(converted), Err)
}

#[inline(never)]
fn with_shape<T>(samples: Vec<T>, shape: StrideShape<IxDyn>) -> ArrayD<T> {
    ArrayD::from_shape_vec(shape, samples).expect("it has as many samples")
}

/// Holds a sample of any type exactly.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Number {
    Integer(i128),
    Float(f64),
    Complex(Complex<f64>),
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(formatter, "{value}"),
            // Unlike Display, Debug gives large values an exponent.
            Self::Float(value) => write!(formatter, "{value:?}"),
            Self::Complex(Complex { re, im }) => write!(formatter, "{re:?}{im:+?}i"),
        }
    }
}

/// The Rust type behind a [`Dtype`].
pub(crate) trait Sample: Copy + Default {
    fn widen(self) -> Number;
    fn narrow(number: Number) -> Option<Self>;
    fn range() -> String;
}

macro_rules! integer_samples {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            fn widen(self) -> Number {
                Number::Integer(self.into())
            }

            fn narrow(number: Number) -> Option<Self> {
                match number {
                    Number::Integer(value) => value.try_into().ok(),
                    Number::Float(value) => {
                        let rounded = value.round_ties_even();
                        // MAX + 1 is a power of two, so unlike MAX it is exact in f64.
                        let range = Self::MIN as f64..(Self::MAX as i128 + 1) as f64;
                        range.contains(&rounded).then_some(rounded as Self)
                    }
                    Number::Complex(_) => None,
                }
            }

            fn range() -> String {
                format!("{} to {}", Self::MIN, Self::MAX)
            }
        }
    )*};
}

macro_rules! float_samples {
    ($($type:ty),*) => {$(
        impl Sample for $type {
            fn widen(self) -> Number {
                Number::Float(self.into())
            }

            fn narrow(number: Number) -> Option<Self> {
                match number {
                    Number::Integer(value) => Some(value as Self),
                    Number::Float(value) => {
                        let rounded = value as Self;
                        (rounded.is_finite() == value.is_finite()).then_some(rounded)
                    }
                    Number::Complex(_) => None,
                }
            }

            fn range() -> String {
                format!("{:e} to {:e}", Self::MIN, Self::MAX)
            }
        }
    )*};
}

impl<T: Sample + Into<f64>> Sample for Complex<T> {
    fn widen(self) -> Number {
        Number::Complex(Complex::new(self.re.into(), self.im.into()))
    }

    fn narrow(number: Number) -> Option<Self> {
        let part = |value| T::narrow(Number::Float(value));
        Some(match number {
            Number::Complex(value) => Self::new(part(value.re)?, part(value.im)?),
            real => Self::new(T::narrow(real)?, T::default()),
        })
    }

    fn range() -> String {
        format!("{} in each part", T::range())
    }
}

integer_samples!(u8, i8, u16, i16, u32, i32, u64, i64);
float_samples!(f32, f64);
