//! The steps of `reference.rs` as flat loops over one colour.

use pellicle_fixed::{
    Action, Clamped, Gains, Pixel, Program, RECIPROCAL_BITS, Reciprocal, SOURCE_SHIFT, Widths,
};
use pellicle_runtime::{Cancelled, Isa, Progress, update};

use super::frame::{Frame, Half, WORDS_PER_TASK, in_tasks};
use crate::sweep::{BLACK, RED};

pub fn run(
    frame: &mut Frame,
    program: &Program,
    widths: Widths,
    isa: Isa,
    progress: Progress,
) -> Result<(), Cancelled> {
    for (done, step) in program.steps().enumerate() {
        progress.report(done, program.step_count())?;
        let has_phase = step.action == Action::SweepPhase;
        let lanes = Lanes { widths, has_phase, gains: program.gains, isa };
        for colour in if step.reversed { [BLACK, RED] } else { [RED, BLACK] } {
            match step.action {
                Action::Bypass => {}
                Action::Residual => pass(frame, colour, |own, around| lanes.residual(own, around)),
                _ => pass(frame, colour, |own, around| lanes.relax(own, around)),
            }
        }
        for colour in [RED, BLACK].into_iter().filter(|_| step.reweighs()) {
            pass(frame, colour, |own, around| lanes.reweigh(own, around));
        }
    }
    Ok(())
}

type Runs<'a> = [&'a [i32]; Pixel::WORDS];
type Own<'a> = [&'a mut [i32]; Pixel::WORDS];
/// The words of the neighbours above, to the left, below and to the right.
type Around<'a> = [Runs<'a>; 4];

#[inline(always)]
fn cut(runs: Runs<'_>, len: usize) -> Runs<'_> {
    [&runs[0][..len], &runs[1][..len], &runs[2][..len]]
}

#[inline(always)]
fn pixel_at(runs: Runs, at: usize) -> Pixel {
    Pixel::from_words([runs[0][at], runs[1][at], runs[2][at]])
}

fn pass(frame: &mut Frame, colour: usize, work: impl Fn(Own, Around) + Sync) {
    let (span, neighbours) = (frame.span(), frame.neighbours(colour));
    let [own, other] = frame.halves.get_disjoint_mut([colour, 1 - colour]).expect("two colours");
    let Half { state, source, weights } = own;
    let own = [state, source, weights].map(|run| &mut run[span.clone()]);
    let other = [&other.state, &other.source, &other.weights];
    in_tasks(own, WORDS_PER_TASK, |start, own| {
        work(own, neighbours.map(|first| other.map(|run| &run[first + start..])));
    });
}

#[derive(Clone, Copy)]
struct Lanes {
    widths: Widths,
    has_phase: bool,
    gains: Gains,
    isa: Isa,
}

/// Sums over the four edges of a pixel.
#[derive(Default)]
struct Sums {
    weighted_sum: i64,
    weight: u32,
    saturated: bool,
}

impl Lanes {
    fn relax(self, own: Own, around: Around) {
        self.update(
            own,
            around,
            #[inline(always)]
            move |pixel, sums| {
                let of_weights = reciprocal(self.widths, sums.weight);
                self.widths.relaxed(pixel, self.has_phase, sums.weighted_sum, of_weights)
            },
        );
    }

    fn residual(self, own: Own, around: Around) {
        self.update(
            own,
            around,
            #[inline(always)]
            move |pixel, sums| {
                let Clamped { value, saturated } = self.widths.residual(sums.weighted_sum);
                Pixel { source: value, saturated: pixel.saturated | saturated, ..pixel }
            },
        );
    }

    /// Replaces each pixel's state and source by those of `change(pixel, sums)`.
    #[inline(always)]
    fn update(
        self,
        [state, source, weights]: Own,
        [above, left, below, right]: Around,
        change: impl Fn(Pixel, Sums) -> Pixel,
    ) {
        self.isa.fill(
            state,
            #[inline(always)]
            move |state| {
                // Slices of equal length need no bounds checks in the loop.
                let len = state.len();
                let (source, weights) = (&mut source[..len], &weights[..len]);
                let [above, left, below, right] =
                    [cut(above, len), cut(left, len), cut(below, len), cut(right, len)];
                for at in 0..len {
                    let mut pixel = Pixel::from_words([state[at], source[at], weights[at]]);
                    let around = [
                        pixel_at(above, at),
                        pixel_at(left, at),
                        pixel_at(below, at),
                        pixel_at(right, at),
                    ];
                    let sums = self.sums(pixel, around);
                    pixel.saturated |= sums.saturated;
                    [state[at], source[at], _] = change(pixel, sums).words();
                }
            },
        );
    }

    fn reweigh(self, [state, source, weights]: Own, [above, left, ..]: Around) {
        update!(
            self.isa,
            _weights = weights,
            [
                state = state,
                source = source,
                state_above = above[0],
                source_above = above[1],
                state_left = left[0],
                source_left = left[1],
            ],
            {
                let mut pixel = Pixel::from_words([state, source, 0]);
                pixel.weights = [
                    self.weight(pixel, Pixel::from_words([state_above, source_above, 0])),
                    self.weight(pixel, Pixel::from_words([state_left, source_left, 0])),
                ];
                pixel.words()[2]
            }
        );
    }

    #[inline(always)]
    fn target(self, later: Pixel, earlier: Pixel) -> i32 {
        self.widths.target(later.source, earlier.source) & -i32::from(self.has_phase)
    }

    #[inline(always)]
    fn sums(self, pixel: Pixel, [above, left, below, right]: [Pixel; 4]) -> Sums {
        let b = i64::from(pixel.source & -i32::from(!self.has_phase)) << SOURCE_SHIFT;
        let mut sums = Sums { weighted_sum: b, ..Sums::default() };
        self.add_edge(&mut sums, pixel, above, 0, 1);
        self.add_edge(&mut sums, pixel, left, 1, 1);
        self.add_edge(&mut sums, below, pixel, 0, -1);
        self.add_edge(&mut sums, right, pixel, 1, -1);
        sums
    }

    #[inline(always)]
    fn add_edge(self, sums: &mut Sums, later: Pixel, earlier: Pixel, axis: usize, sign: i64) {
        let misfit =
            self.widths.misfit(self.target(later, earlier), later.estimate, earlier.estimate);
        let weight = if later.valid & earlier.valid { u32::from(later.weights[axis]) } else { 0 };
        sums.weighted_sum += sign * (i64::from(weight) * i64::from(misfit.value));
        sums.weight += weight;
        sums.saturated |= misfit.saturated & (weight > 0);
    }

    #[inline(always)]
    fn weight(self, later: Pixel, earlier: Pixel) -> u16 {
        let (widths, target) = (self.widths, self.target(later, earlier));
        let misfit = widths.misfit(target, later.estimate, earlier.estimate).value;
        let weight =
            widths.reweighed(reciprocal(widths, widths.denominator(misfit, target, self.gains)));
        if later.valid & earlier.valid { weight } else { 0 }
    }
}

/// [`Widths::reciprocal`] without the table, since SIMD division is faster than a gather.
///
/// A divisor is exact in `f32`, so its bits give the leading one and the table index. No quotient
/// is close enough to a half for the division's rounding to matter, as the test shows for every
/// divisor.
#[inline(always)]
fn reciprocal(widths: Widths, divisor: u32) -> Reciprocal {
    const FRACTION_BITS: u32 = f32::MANTISSA_DIGITS - 1;
    let (bits, one) = ((divisor.max(1).cast_signed() as f32).to_bits(), 1f32.to_bits());
    let stretch = 1 << (FRACTION_BITS - widths.table);
    let middle = f32::from_bits(one | bits & ((1 << FRACTION_BITS) - stretch) | (stretch / 2));
    let mantissa =
        pellicle_runtime::turns::whole((1 << RECIPROCAL_BITS) as f32 / middle).cast_unsigned();
    Reciprocal {
        mantissa: if divisor == 0 { 0 } else { mantissa },
        exponent: (bits - one) >> FRACTION_BITS,
    }
}

#[cfg(test)]
mod tests {
    use pellicle_fixed::DIVISOR_BITS;

    use super::*;

    #[test]
    fn the_reciprocal_equals_the_table_s_for_every_divisor() {
        for widths in (1..=Widths::CORE.table).map(|table| Widths { table, ..Widths::CORE }) {
            for divisor in 0..1 << DIVISOR_BITS {
                assert_eq!(reciprocal(widths, divisor), widths.reciprocal(divisor), "{divisor}");
            }
        }
    }
}
