//! One complex number of each of eight lines, in memory and in registers.

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use pellicle_runtime::Isa;

use super::LANES;
use super::vector::{Kernel, Vector};

/// One complex number of each of [`LANES`] lines. It fills one line of the cache.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Pair {
    /// The real parts.
    pub re: [f32; LANES],
    /// The imaginary parts.
    pub im: [f32; LANES],
}

/// An 8 x 8 block: [`LANES`] consecutive samples of each line.
pub type Square = [Pair; LANES];

#[derive(Clone, Copy)]
pub(super) struct Complex<V> {
    re: V,
    im: V,
}

impl<V: Vector> Complex<V> {
    #[inline(always)]
    pub fn load(pair: &Pair) -> Self {
        Self { re: V::load(pair.re), im: V::load(pair.im) }
    }

    #[inline(always)]
    pub fn store(self) -> Pair {
        Pair { re: self.re.store(), im: self.im.store() }
    }

    #[inline(always)]
    pub fn splat([re, im]: [f32; 2]) -> Self {
        Self::load(&Pair { re: [re; LANES], im: [im; LANES] })
    }

    /// Swapping the real and imaginary parts before and after turns a DFT into its inverse, and a
    /// multiplication into one by the conjugate.
    #[inline(always)]
    pub fn swapped_if(self, condition: bool) -> Self {
        if condition { Self { re: self.im, im: self.re } } else { self }
    }

    /// `self - i other` and `self + i other`.
    #[inline(always)]
    pub fn minus_plus_i_times(self, other: Self) -> [Self; 2] {
        [
            Self { re: self.re + other.im, im: self.im - other.re },
            Self { re: self.re - other.im, im: self.im + other.re },
        ]
    }
}

impl<V: Vector> Add for Complex<V> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<V: Vector> Sub for Complex<V> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<V: Vector> Mul for Complex<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, Self { re, im }: Self) -> Self {
        Self { re: self.re * re - self.im * im, im: self.re * im + self.im * re }
    }
}

impl<V: Vector> Mul<f32> for Complex<V> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        let factor = V::load([factor; LANES]);
        Self { re: self.re * factor, im: self.im * factor }
    }
}

/// Copies each 8 x 8 block, transposed.
pub fn transpose<'a>(isa: Isa, squares: impl Iterator<Item = (&'a Square, &'a mut Square)>) {
    struct Transpose<I>(I);
    impl<'a, I: Iterator<Item = (&'a Square, &'a mut Square)>> Kernel for Transpose<I> {
        #[inline(always)]
        fn run<V: Vector>(self) {
            for (from, to) in self.0 {
                let re = V::transposed(std::array::from_fn(|row| V::load(from[row].re)));
                to.iter_mut().zip(re).for_each(|(to, re)| to.re = re.store());
                let im = V::transposed(std::array::from_fn(|row| V::load(from[row].im)));
                to.iter_mut().zip(im).for_each(|(to, im)| to.im = im.store());
            }
        }
    }
    Transpose(squares).run_with(isa);
}

/// Multiplies by `factors`, or by their conjugates.
pub fn multiply<const CONJUGATE: bool>(isa: Isa, values: &mut [Pair], factors: &[Pair]) {
    struct Multiply<'a, const CONJUGATE: bool>(&'a mut [Pair], &'a [Pair]);
    impl<const CONJUGATE: bool> Kernel for Multiply<'_, CONJUGATE> {
        #[inline(always)]
        fn run<V: Vector>(self) {
            for (value, factor) in self.0.iter_mut().zip(self.1) {
                let product =
                    Complex::<V>::load(value).swapped_if(CONJUGATE) * Complex::load(factor);
                *value = product.swapped_if(CONJUGATE).store();
            }
        }
    }
    Multiply::<CONJUGATE>(values, factors).run_with(isa);
}
