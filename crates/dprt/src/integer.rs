//! The integer types of pixels and sums.

use std::ops::RangeInclusive;

use bytemuck::Pod;
use ndarray::ArrayView2;
use pellicle_runtime::{Isa, VectorKernel};
use rayon::prelude::*;

/// A machine integer of 8 to 64 bits.
pub trait Integer: Pod + Default + Ord + Into<i128> + Send + Sync {
    /// Holds the sum of [`MAX_N`](crate::MAX_N) pixels of up to 32 bits.
    type Sum: Integer;
    /// Its width.
    const BITS: u32;

    /// The low bits of `value`.
    fn wrapped(value: i64) -> Self;

    /// The value modulo 2^64.
    fn wide(self) -> i64;

    /// `self + other`, wrapping.
    fn plus(self, other: Self) -> Self;

    /// `self * other`, wrapping.
    fn times(self, other: Self) -> Self;
}

macro_rules! integers {
    ($($pixel:ty => $sum:ty),*) => {$(
        impl Integer for $pixel {
            type Sum = $sum;
            const BITS: u32 = <$pixel>::BITS;

            #[inline(always)]
            fn wrapped(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn wide(self) -> i64 {
                self as i64
            }

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.wrapping_mul(other)
            }
        }
    )*};
}
integers!(u8 => u32, u16 => u32, u32 => u64, u64 => u64, i8 => i32, i16 => i32, i32 => i64, i64 => i64);

/// The smallest range that contains every value and the padding value 0.
pub fn range_of<T: Integer>(values: ArrayView2<T>) -> RangeInclusive<i128> {
    const PIECE: usize = 1 << 17;
    let (isa, zero) = (Isa::best(), || (T::default(), T::default()));
    let (min, max) = match values.as_slice_memory_order() {
        Some(all) => all.par_chunks(PIECE).map(|piece| isa.run(Extremes(piece))).reduce(zero, join),
        None => values.fold(zero(), |range, &value| join(range, (value, value))),
    };
    min.into()..=max.into()
}

#[inline(always)]
fn join<T: Ord>(a: (T, T), b: (T, T)) -> (T, T) {
    (a.0.min(b.0), a.1.max(b.1))
}

struct Extremes<'a, T>(&'a [T]);

impl<T: Integer> VectorKernel for Extremes<'_, T> {
    type Output = (T, T);

    #[inline(always)]
    fn run<const BYTES: usize>(self) -> (T, T) {
        let mut range = (T::default(), T::default());
        for &value in self.0 {
            range = join(range, (value, value));
        }
        range
    }
}
