//! The DFTs of two to six points.

use super::pair::Complex;
use super::vector::Vector;

const SIN_THIRD: f32 = 0.866_025_4;
/// The cosines and sines of 2 pi / 5 and 4 pi / 5.
const COS_FIFTHS: [f32; 2] = [0.309_017, -0.809_017];
const SIN_FIFTHS: [f32; 2] = [0.951_056_54, 0.587_785_24];

#[inline(always)]
pub fn butterfly<V: Vector, const RADIX: usize>(points: &mut [Complex<V>; RADIX]) {
    match &mut points[..] {
        [a, b] => [*a, *b] = [*a + *b, *a - *b],
        [a, b, c] => [*a, *b, *c] = of_three(*a, *b, *c),
        [a, b, c, d] => {
            let (even, odd) = (*a + *c, *b + *d);
            [*b, *d] = (*a - *c).minus_plus_i_times(*b - *d);
            [*a, *c] = [even + odd, even - odd];
        }
        [a, b, c, d, e] => {
            let ([cos1, cos2], [sin1, sin2]) = (COS_FIFTHS, SIN_FIFTHS);
            let (outer, inner, outer_gap, inner_gap) = (*b + *e, *c + *d, *b - *e, *c - *d);
            [*b, *e] = (*a + outer * cos1 + inner * cos2)
                .minus_plus_i_times(outer_gap * sin1 + inner_gap * sin2);
            [*c, *d] = (*a + outer * cos2 + inner * cos1)
                .minus_plus_i_times(outer_gap * sin2 - inner_gap * sin1);
            *a = *a + outer + inner;
        }
        // Two and three have no common factor, so no twiddle stands between them.
        [a, b, c, d, e, f] => {
            let (sums, gaps) =
                (of_three(*a + *d, *c + *f, *e + *b), of_three(*a - *d, *c - *f, *e - *b));
            ([*a, *e, *c], [*d, *b, *f]) = (sums, gaps);
        }
        _ => unreachable!("a plan has no other radix"),
    }
}

#[inline(always)]
fn of_three<V: Vector>(a: Complex<V>, b: Complex<V>, c: Complex<V>) -> [Complex<V>; 3] {
    let sum = b + c;
    let [second, third] = (a - sum * 0.5).minus_plus_i_times((b - c) * SIN_THIRD);
    [a + sum, second, third]
}
