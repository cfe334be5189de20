//! Vector loops over slices.

use crate::Isa;

/// `each!(isa, output, [a = slice, b = slice], value)` sets every element of `output` from the
/// elements at the same index of the slices.
#[macro_export]
macro_rules! each {
    ($isa:expr, $output:expr, $inputs:tt, $value:expr) => {
        $crate::update!($isa, _old = $output, $inputs, $value)
    };
}

/// As [`each`], with a name for the element's own value: `update!(isa, old = output, ..)`.
#[macro_export]
macro_rules! update {
    ($isa:expr, $old:ident = $output:expr, [$($name:ident = $input:expr),+ $(,)?], $value:expr) => {{
        let ($($name,)+) = ($(&$input[..],)+);
        $isa.fill(
            $output,
            #[inline(always)]
            move |output| {
                // Slices of one length need no checks in the loop.
                $(let $name = &$name[..output.len()];)+
                for index in 0..output.len() {
                    $(let $name = $name[index];)+
                    let $old = output[index];
                    output[index] = $value;
                }
            },
        )
    }};
}

/// `value` where `condition` holds, and otherwise 0, even if `value` is NaN.
#[inline(always)]
pub fn only_if(condition: bool, value: f32) -> f32 {
    if condition { value } else { 0.0 }
}

/// The sum of `term` over two slices, in an order that no instruction set changes.
#[inline(always)]
pub fn sum_of_pairs<T: Copy>(isa: Isa, a: &[T], b: &[T], term: impl Fn(T, T) -> f32) -> f64 {
    const LANES: usize = 32;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b[..a.len()].as_chunks::<LANES>());
    let mut sums = [[0.0; LANES]];
    isa.fill(
        &mut sums,
        #[inline(always)]
        |sums| {
            let mut lanes = [0.0; LANES];
            for (a, b) in a.iter().zip(b) {
                for lane in 0..LANES {
                    lanes[lane] += term(a[lane], b[lane]);
                }
            }
            sums[0] = lanes;
        },
    );
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b));
    sums[0].into_iter().chain(rest).map(f64::from).sum()
}
