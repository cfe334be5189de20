//! From stored samples to a job's working type, with NaN for what is missing.

use ndarray::{
    Array3, ArrayRef3, ArrayView1, ArrayView2, ArrayViewMut2, ArrayViewMut3, Axis, CowArray, Ix3,
};
use num_complex::Complex;

use super::Source;
use super::nodata::Nodata;
use crate::error::{Error, Problem};
use crate::{Dtype, Samples, Window, layout, with_samples};

/// A type that jobs compute in: `f32`, `f64`, or a complex number of either.
pub trait Value: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    fn read<'s>(source: &'s Source, window: &Window) -> Result<CowArray<'s, Self, Ix3>, Error>;
}

impl Source<'_> {
    /// The values, as (planes, rows, columns) in standard layout: scale and offset are applied, and a
    /// sample is NaN if it is nodata, masked or transparent. An array that needs none of that is lent.
    ///
    /// # Errors
    /// The file is damaged there, the window is over 4 GiB, or the samples are complex and `T` is not.
    pub fn values<T: Value>(&self, window: &Window) -> Result<CowArray<'_, T, Ix3>, Error> {
        T::read(self, window)
    }

    /// [`values`](Self::values) into a buffer that has just the window's length.
    ///
    /// # Errors
    /// Those of [`values`](Self::values).
    pub fn fill(&self, window: &Window, buffer: &mut [f32]) -> Result<(), Error> {
        let mut values =
            ArrayViewMut3::from_shape(window.shape(), buffer).expect("the buffer fits the window");
        let filled =
            self.check_type::<f32>().and_then(|()| self.convert_planes(window, &mut values));
        filled
            .and_then(|()| self.apply_mask(window, &mut values))
            .map_err(|problem| self.failed(problem))
    }

    /// Whether the [values](Self::values) of every plane are just the [stored](Self::stored) samples.
    pub fn is_plain(&self) -> bool {
        !self.has_mask() && (0..self.bands()).all(|band| self.rule(band).changes_nothing())
    }

    /// Whether a scale or an offset applies to any plane.
    pub fn has_scaling(&self) -> bool {
        (0..self.bands()).any(|band| self.rule(band).is_scaled())
    }

    fn rule(&self, plane: usize) -> Rule {
        let band = self.band_of(plane);
        // Opacity is a value everywhere, and 255 is a usual nodata of the colours beside it.
        let is_alpha = self.alpha() == Some(band);
        let own = self.metadata.nodata_of(band).filter(|_| self.obeys_nodata);
        let nodata =
            [own, self.nodata].map(|value| Nodata::new(value.filter(|_| !is_alpha), self.dtype));
        let [scale, offset] =
            self.metadata.scaling(band).filter(|_| self.is_scaled).unwrap_or([1.0, 0.0]);
        Rule { nodata, scale, offset }
    }

    fn read_values<T: Working>(&self, window: &Window) -> Result<CowArray<'_, T, Ix3>, Problem> {
        self.check_type::<T>()?;
        if self.dtype != T::DTYPE || !self.is_plain_in(window) {
            pellicle_runtime::require_memory(
                window.shape().iter().product::<usize>() * size_of::<T>(),
            )?;
        }
        let mut values = if self.is_in_memory() && window.planes.len() > 1 {
            let mut values = zeros(window.shape());
            self.convert_planes(window, &mut values)?;
            values.into()
        } else {
            self.converted(self.store.read(window)?, window)
        };
        if self.has_mask() {
            self.apply_mask(window, &mut values)?;
        }
        Ok(values)
    }

    fn is_plain_in(&self, window: &Window) -> bool {
        !self.has_mask() && window.planes.iter().all(|&plane| self.rule(plane).changes_nothing())
    }

    fn check_type<T: Working>(&self) -> Result<(), Problem> {
        if self.dtype.is_complex() && !T::IS_COMPLEX {
            return Err(Problem::ComplexToReal { from: self.dtype.to_string(), to: "real".into() });
        }
        Ok(())
    }

    /// Plane by plane, since an array lends only single planes.
    fn convert_planes<T: Working>(
        &self,
        window: &Window,
        values: &mut ArrayRef3<T>,
    ) -> Result<(), Problem> {
        for (&plane, values) in window.planes.iter().zip(values.outer_iter_mut()) {
            convert(&self.store.read(&window.of_planes(&[plane]))?, 0, self.rule(plane), values);
        }
        Ok(())
    }

    fn apply_mask<T: Working>(
        &self,
        window: &Window,
        values: &mut ArrayRef3<T>,
    ) -> Result<(), Problem> {
        if let Some(mask) = self.mask(window)? {
            values.zip_mut_with(&mask, |value, &valid| {
                *value = if valid { *value } else { T::MISSING }
            });
        }
        Ok(())
    }

    fn converted<'s, T: Working>(
        &self,
        samples: Samples<'s>,
        window: &Window,
    ) -> CowArray<'s, T, Ix3> {
        let rules: Vec<Rule> = window.planes.iter().map(|&plane| self.rule(plane)).collect();
        let samples = match T::take(samples) {
            Ok(same) if rules.iter().all(Rule::changes_nothing) && same.is_standard_layout() => {
                return same;
            }
            Ok(mut same) if same.is_owned() && same.is_standard_layout() => {
                for (mut plane, rule) in same.outer_iter_mut().zip(rules) {
                    plane.map_inplace(|value| {
                        *value = T::from_parts(rule.apply(value.parts(), T::IS_COMPLEX))
                    });
                }
                return same;
            }
            Ok(same) => T::give(same),
            Err(other) => other,
        };
        let mut values = zeros(window.shape());
        for (index, (values, rule)) in values.outer_iter_mut().zip(rules).enumerate() {
            convert(&samples, index, rule, values);
        }
        values.into()
    }
}

/// What turns the samples of one plane into values.
#[derive(Clone, Copy)]
struct Rule {
    /// The file's and the caller's.
    nodata: [Nodata; 2],
    scale: f64,
    offset: f64,
}

impl Rule {
    const NONE: Self = Self { nodata: [Nodata::NONE; 2], scale: 1.0, offset: 0.0 };

    fn is_scaled(&self) -> bool {
        [self.scale, self.offset] != [1.0, 0.0]
    }

    fn changes_nothing(&self) -> bool {
        !self.is_scaled() && self.nodata.iter().all(|nodata| nodata.is_none())
    }

    #[inline(always)]
    fn apply(&self, [re, im]: [f64; 2], is_complex: bool) -> [f64; 2] {
        let is_nodata = |part| self.nodata[0].matches(part) | self.nodata[1].matches(part);
        // A real part of 0 is an ordinary value of a complex sample, even where nodata is 0.
        let is_missing = is_nodata(re) & (!is_complex | (im == 0.0) | is_nodata(im));
        // Subtracting 0 keeps the sign of a zero, which adding it would not.
        let scaled = |part: f64| part * self.scale - (0.0 - self.offset);
        if is_missing {
            [f64::NAN; 2]
        } else {
            [scaled(re), if is_complex { scaled(im) } else { 0.0 }]
        }
    }
}

/// A stored sample.
trait Parts: Copy {
    const IS_COMPLEX: bool;

    fn parts(self) -> [f64; 2];
}

trait Working: Parts + bytemuck::Zeroable {
    const DTYPE: Dtype;
    const MISSING: Self;

    fn from_parts(parts: [f64; 2]) -> Self;
    /// The array, if it is of this type.
    fn take(samples: Samples<'_>) -> Result<CowArray<'_, Self, Ix3>, Samples<'_>>;
    fn give(array: CowArray<'_, Self, Ix3>) -> Samples<'_>;
}

macro_rules! real_parts {
    ($($type:ty),*) => {$(
        impl Parts for $type {
            const IS_COMPLEX: bool = false;

            #[inline(always)]
            fn parts(self) -> [f64; 2] {
                [self as f64, 0.0]
            }
        }
    )*};
}

real_parts!(u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);

impl<T: Copy + Into<f64>> Parts for Complex<T> {
    const IS_COMPLEX: bool = true;

    #[inline(always)]
    fn parts(self) -> [f64; 2] {
        [self.re.into(), self.im.into()]
    }
}

macro_rules! working_types {
    ($($variant:ident: $type:ty = $missing:expr, $parts:pat => $value:expr;)*) => {$(
        impl Working for $type {
            const DTYPE: Dtype = Dtype::$variant;
            const MISSING: Self = $missing;

            #[inline(always)]
            fn from_parts($parts: [f64; 2]) -> Self {
                $value
            }

            fn take(samples: Samples<'_>) -> Result<CowArray<'_, Self, Ix3>, Samples<'_>> {
                match samples {
                    Samples::$variant(array) => Ok(array.into_dimensionality().expect("a window has three axes")),
                    other => Err(other),
                }
            }

            fn give(array: CowArray<'_, Self, Ix3>) -> Samples<'_> {
                Samples::$variant(array.into_dyn())
            }
        }

        impl Value for $type {
            fn read<'s>(source: &'s Source, window: &Window) -> Result<CowArray<'s, Self, Ix3>, Error> {
                source.read_values(window).map_err(|problem| source.failed(problem))
            }
        }
    )*};
}

working_types! {
    F32: f32 = f32::NAN, [re, _] => re as f32;
    F64: f64 = f64::NAN, [re, _] => re;
    Complex64: Complex<f32> = Complex::new(f32::NAN, f32::NAN), [re, im] => Complex::new(re as f32, im as f32);
    Complex128: Complex<f64> = Complex::new(f64::NAN, f64::NAN), [re, im] => Complex::new(re, im);
}

fn zeros<T: Working>(shape: [usize; 3]) -> Array3<T> {
    let values = pellicle_runtime::zeroed(shape.iter().product());
    Array3::from_shape_vec(shape, values).expect("as many as the shape has")
}

/// Plane `index` of a window. This is the one loop that is compiled for every type of sample.
fn convert<T: Working>(samples: &Samples, index: usize, rule: Rule, mut values: ArrayViewMut2<T>) {
    fn plane<S: Parts, T: Working>(
        samples: ArrayView2<S>,
        rule: Rule,
        values: &mut ArrayViewMut2<T>,
    ) {
        for (samples, mut values) in samples.outer_iter().zip(values.outer_iter_mut()) {
            row(samples, rule, values.as_slice_mut().expect("values are in standard layout"));
        }
    }

    fn row<S: Parts, T: Working>(samples: ArrayView1<S>, rule: Rule, values: &mut [T]) {
        let samples = samples.as_standard_layout();
        let pairs = values.iter_mut().zip(samples.as_slice().expect("standard layout"));
        if rule.changes_nothing() {
            pairs.for_each(|(value, sample)| *value = T::from_parts(sample.parts()));
        } else {
            pairs.for_each(|(value, sample)| {
                *value = T::from_parts(rule.apply(sample.parts(), S::IS_COMPLEX))
            });
        }
    }

    with_samples!(samples, array => {
        plane(layout::as_planes(array.view()).index_axis_move(Axis(0), index), rule, &mut values);
    });
}

/// A window of real samples, as they are stored.
pub fn as_floats(samples: Samples<'_>) -> CowArray<'_, f32, Ix3> {
    f32::take(samples).unwrap_or_else(|samples| {
        let mut values = zeros(samples.shape().try_into().expect("a window has three axes"));
        for (index, values) in values.outer_iter_mut().enumerate() {
            convert(&samples, index, Rule::NONE, values);
        }
        values.into()
    })
}

/// False for NaN too.
pub fn is_nonzero(samples: &Samples) -> Array3<bool> {
    as_floats(samples.view()).mapv(|value| value.abs() > 0.0)
}
