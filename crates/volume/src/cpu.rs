//! The guide and the costs, as vector passes over the whole lattice.

use pellicle_runtime::turns::{angle, cos, length, max, min, round, sin, whole, wrap};
use pellicle_runtime::{Cancelled, Isa, Progress, only_if, sum_of_pairs, update, zeroed};
use rayon::prelude::*;

use crate::lattice::Lattice;
use crate::{
    CURVATURE_COST, Guide, MAX_COST, MAX_NOISY_AGREEMENT, NO_EDGE, Padded, SLOPE_COST,
    UNKNOWN_CURVATURE, WEAKNESS_COST,
};

const CHUNK: usize = 1 << 14;

/// Sets each inner place of `output` from the places of the inputs that lie at an offset from it.
macro_rules! pass {
    ($on:expr, $old:ident = $output:expr, [$($name:ident = $input:ident[$offset:expr]),+], $value:expr) => {{
        let Passes { lattice, isa } = $on;
        $output[lattice.inner()].par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, output)| {
            let first = lattice.inner().start + chunk * CHUNK;
            update!(isa, $old = output, [$($name = $input[first.wrapping_add_signed($offset)..]),+], $value);
        });
    }};
}

#[derive(Clone, Copy)]
struct Passes<'a> {
    lattice: &'a Lattice,
    isa: Isa,
}

impl Passes<'_> {
    fn strides(self) -> [isize; 3] {
        self.lattice.strides.map(usize::cast_signed)
    }

    /// Replaces `values` by their sums over the window.
    fn sum_windows(self, values: &mut Vec<f32>, spare: &mut Vec<f32>) {
        for step in self.strides().into_iter().rev() {
            let from = &values[..];
            pass!(
                self,
                _old = spare,
                [
                    a = from[-2 * step],
                    b = from[-step],
                    c = from[0],
                    d = from[step],
                    e = from[2 * step]
                ],
                (a + b) + c + (d + e)
            );
            std::mem::swap(values, spare);
        }
    }

    /// The two axes of each face.
    fn faces(self) -> [[isize; 2]; 3] {
        let [z, y, x] = self.strides();
        [[z, y], [z, x], [y, x]]
    }
}

pub fn residues(Padded { lattice, phase, .. }: &Padded, isa: Isa) -> usize {
    let (on, inner) = (Passes { lattice, isa }, lattice.inner());
    let of_chunk = |counts: &mut Vec<f32>, first: usize| {
        let counts = &mut counts[..CHUNK.min(inner.end - first)];
        counts.fill(0.0);
        for [down, across] in on.faces().map(|face| face.map(isize::cast_unsigned)) {
            update!(
                isa,
                old = counts,
                [
                    a = phase[first..],
                    b = phase[first + across..],
                    c = phase[first + down + across..],
                    d = phase[first + down..]
                ],
                {
                    let sum = (round(b - a) + round(c - b)) - (round(c - d) + round(d - a));
                    old + only_if(sum.abs() > 0.5, 1.0)
                }
            );
        }
        sum_of_pairs(isa, counts, counts, |count, _| count) as usize
    };
    inner.clone().into_par_iter().step_by(CHUNK).map_init(|| vec![0.0; CHUNK], of_chunk).sum()
}

/// The mean cosine of the mixed second differences around each voxel, which a slope does not change.
pub fn agreement(padded: &Padded, isa: Isa) -> Vec<f32> {
    let (on, Padded { phase, weight, .. }) = (Passes { lattice: &padded.lattice, isa }, padded);
    let [mut sums, mut weights, mut spare] = [(); 3].map(|()| zeroed::<f32>(phase.len()));
    for [down, across] in on.faces() {
        pass!(
            on,
            old = sums,
            [
                a = phase[0],
                b = phase[across],
                c = phase[down + across],
                d = phase[down],
                u = weight[0],
                v = weight[down + across]
            ],
            {
                let mixed = (a - b) + (c - d);
                old + only_if(!mixed.is_nan(), u * v * cos(mixed))
            }
        );
        pass!(
            on,
            old = weights,
            [b = phase[across], d = phase[down], u = weight[0], v = weight[down + across]],
            old + only_if(!(b + d).is_nan(), u * v)
        );
    }
    on.sum_windows(&mut sums, &mut spare);
    on.sum_windows(&mut weights, &mut spare);
    pass!(on, old = sums, [total = weights[0]], if total > 0.0 { old / total } else { 1.0 });
    sums
}

/// The mean of `values` over each voxel's window, weighted by `weights`.
pub fn window_means(
    lattice: &Lattice,
    [mut values, mut weights]: [Vec<f32>; 2],
    isa: Isa,
) -> Vec<f32> {
    let (on, mut spare) = (Passes { lattice, isa }, zeroed(values.len()));
    on.sum_windows(&mut values, &mut spare);
    on.sum_windows(&mut weights, &mut spare);
    pass!(on, old = values, [total = weights[0]], old / max(total, f32::MIN_POSITIVE));
    values
}

fn filtered(padded: &Padded, isa: Isa, progress: Progress) -> Result<Vec<f32>, Cancelled> {
    let (on, Padded { phase, weight, .. }) = (Passes { lattice: &padded.lattice, isa }, padded);
    let mut guide = agreement(padded, isa);
    let [mut re, mut im, mut slope_re, mut slope_im, mut spare, mut other] =
        [(); 6].map(|()| zeroed::<f32>(phase.len()));
    pass!(on, _old = re, [g = phase[0], w = weight[0]], only_if(!g.is_nan(), w * cos(g)));
    pass!(on, _old = im, [g = phase[0], w = weight[0]], only_if(!g.is_nan(), w * sin(g)));
    for (axis, step) in on.strides().into_iter().enumerate() {
        progress.report(axis + 1, 4)?;
        pass!(
            on,
            _old = slope_re,
            [a = re[0], b = im[0], c = re[step], d = im[step]],
            a * c + b * d
        );
        pass!(
            on,
            _old = slope_im,
            [a = re[0], b = im[0], c = re[step], d = im[step]],
            a * d - b * c
        );
        on.sum_windows(&mut slope_re, &mut spare);
        on.sum_windows(&mut slope_im, &mut spare);
        pass!(
            on,
            _old = spare,
            [a = slope_re[0], b = slope_im[0]],
            a / max(length(a, b), f32::MIN_POSITIVE)
        );
        pass!(
            on,
            _old = other,
            [a = slope_re[0], b = slope_im[0]],
            b / max(length(a, b), f32::MIN_POSITIVE)
        );
        pass!(
            on,
            _old = slope_re,
            [
                w = weight[0],
                c = spare[0],
                s = other[0],
                own = re[0],
                a = re[-step],
                b = im[-step],
                e = re[step],
                f = im[step]
            ],
            only_if(w > 0.0, own + (a + e) * c + (f - b) * s)
        );
        pass!(
            on,
            _old = slope_im,
            [
                w = weight[0],
                c = spare[0],
                s = other[0],
                own = im[0],
                a = re[-step],
                b = im[-step],
                e = re[step],
                f = im[step]
            ],
            only_if(w > 0.0, own + (b + f) * c + (a - e) * s)
        );
        std::mem::swap(&mut re, &mut slope_re);
        std::mem::swap(&mut im, &mut slope_im);
    }
    pass!(on, agreement = guide, [g = phase[0], w = weight[0], re = re[0], im = im[0]], {
        if (agreement < MAX_NOISY_AGREEMENT) & (w > 0.0) { angle(re, im) } else { g }
    });
    let inner = padded.lattice.inner();
    guide[..inner.start].fill(f32::NAN);
    guide[inner.end..].fill(f32::NAN);
    Ok(guide)
}

pub fn guide(
    padded: &Padded,
    may_filter: bool,
    isa: Isa,
    progress: Progress,
) -> Result<Guide, Cancelled> {
    let (on, weight) = (Passes { lattice: &padded.lattice, isa }, &padded.weight);
    let turns = if may_filter { filtered(padded, isa, progress)? } else { padded.phase.clone() };
    let mut own: Vec<f32> = zeroed(turns.len());
    for step in on.strides() {
        pass!(on, old = own, [a = turns[-step], b = turns[0], c = turns[step]], {
            let curvature = wrap((a - b) + (c - b));
            old + if curvature.is_nan() {
                UNKNOWN_CURVATURE * UNKNOWN_CURVATURE
            } else {
                curvature * curvature
            }
        });
    }
    pass!(
        on,
        squares = own,
        [w = weight[0]],
        CURVATURE_COST * squares.sqrt() + WEAKNESS_COST * (1.0 - w)
    );
    let costs = on.strides().map(|step| {
        let mut costs = vec![NO_EDGE; turns.len()];
        pass!(on, _old = costs, [a = turns[0], b = turns[step], u = own[0], v = own[step]], {
            let cost = SLOPE_COST * wrap(b - a).abs() + (u + v);
            whole(if cost.is_nan() { NO_EDGE.into() } else { min(cost + 1.5, MAX_COST) }) as u8
        });
        costs
    });
    Ok(Guide { turns, costs })
}
