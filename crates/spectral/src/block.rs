//! A block of a scene: its position, and its raw counts (digital numbers).

use std::ops::{Deref, Range};

use ndarray::{ArcArray2, Array2, ArrayBase, ArrayRef2, ArrayViewMut2, Axis, Ix2, Slice, ViewRepr};

/// Evenly spaced rows, or columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Line {
    /// The first row or column.
    pub first: usize,
    /// The spacing.
    pub step: usize,
    /// The number of rows or columns.
    pub len: usize,
}

impl Line {
    /// Every `step`th position in `range`.
    pub fn over(range: Range<usize>, step: usize) -> Self {
        Self { first: range.start, step, len: range.len().div_ceil(step) }
    }

    /// The position of element `index`.
    pub fn at(self, index: usize) -> usize {
        self.first + index * self.step
    }

    /// From the first to the last.
    pub fn span(self) -> Range<usize> {
        self.first..self.at(self.len - 1) + 1
    }

    /// The indices of the elements that lie in `range`.
    pub fn within(self, range: Range<usize>) -> Range<usize> {
        let before =
            |place: usize| place.saturating_sub(self.first).div_ceil(self.step).min(self.len);
        before(range.start)..before(range.end)
    }

    /// The elements with these indices.
    pub fn part(self, numbers: Range<usize>) -> Self {
        Self { first: self.at(numbers.start), len: numbers.len(), ..self }
    }
}

/// Some pixels of a scene, at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    /// Their rows.
    pub rows: Line,
    /// Their columns.
    pub columns: Line,
}

impl Area {
    /// One pixel in `step` each way, of a scene of this size.
    pub fn over((rows, columns): (usize, usize), step: usize) -> Self {
        Self { rows: Line::over(0..rows, step), columns: Line::over(0..columns, step) }
    }

    /// Its rows and columns.
    pub fn size(self) -> (usize, usize) {
        (self.rows.len, self.columns.len)
    }

    /// The number of pixels.
    pub fn pixels(self) -> usize {
        self.rows.len * self.columns.len
    }
}

/// Samples whose rows are each contiguous. A clone shares them.
#[derive(Clone, Debug)]
pub enum Plane<'a, T> {
    /// Read from a file, perhaps with other planes.
    Shared(ArcArray2<T>),
    /// Borrowed from the caller.
    // The element type is spelt out so that the lifetime is covariant.
    Borrowed(ArrayBase<ViewRepr<&'a T>, Ix2, T>),
}

impl<T> From<Array2<T>> for Plane<'_, T> {
    fn from(array: Array2<T>) -> Self {
        Self::Shared(array.into())
    }
}

impl<T> Deref for Plane<'_, T> {
    type Target = ArrayRef2<T>;

    fn deref(&self) -> &ArrayRef2<T> {
        match self {
            Self::Shared(array) => array,
            Self::Borrowed(view) => view,
        }
    }
}

/// One band, in a type that satellites use.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Counts<'a> {
    U8(Plane<'a, u8>),
    U16(Plane<'a, u16>),
    I16(Plane<'a, i16>),
    F32(Plane<'a, f32>),
}

/// Evaluates an expression on the array, whatever its type. With `=> same`, the result is wrapped
/// in the same variant.
macro_rules! with_counts {
    ($counts:expr, $array:pat => same $body:expr) => {
        match $counts {
            Counts::U8($array) => Counts::U8($body),
            Counts::U16($array) => Counts::U16($body),
            Counts::I16($array) => Counts::I16($body),
            Counts::F32($array) => Counts::F32($body),
        }
    };
    ($counts:expr, $array:pat => $body:expr) => {
        match $counts {
            Counts::U8($array) => $body,
            Counts::U16($array) => $body,
            Counts::I16($array) => $body,
            Counts::F32($array) => $body,
        }
    };
}
pub(crate) use with_counts;

#[allow(clippy::useless_conversion, reason = "of the four types, one is f32 already")]
impl Counts<'_> {
    /// The size of the samples, in bytes.
    pub fn bytes(&self) -> usize {
        with_counts!(self, array => array.len() * size_of_val(&array[(0, 0)]))
    }

    /// One sample, as `f32`.
    pub fn get(&self, row: usize, column: usize) -> f32 {
        with_counts!(self, array => array[(row, column)].into())
    }

    /// A rectangle of it, with no copy.
    pub fn part(&self, rows: Range<usize>, columns: Range<usize>) -> Counts<'_> {
        with_counts!(self, array => same Plane::Borrowed(array.slice(ndarray::s![rows, columns])))
    }

    /// Converts to owned data, copying it if it is borrowed.
    pub fn into_shared(self) -> Counts<'static> {
        with_counts!(self, plane => same match plane {
            Plane::Shared(array) => Plane::Shared(array),
            Plane::Borrowed(view) => view.as_standard_layout().into_owned().into(),
        })
    }

    /// Fills `to` from an `area` of it.
    pub fn copy(&self, area: Area, mut to: ArrayViewMut2<f32>) {
        let [rows, columns] = [area.rows, area.columns]
            .map(|line| Slice::from(line.span()).step_by(line.step.cast_signed()));
        with_counts!(self, array => {
            let mut taken = array.slice_axis(Axis(0), rows);
            taken.slice_axis_inplace(Axis(1), columns);
            to.zip_mut_with(&taken, |to, &count| *to = count.into());
        });
    }
}
