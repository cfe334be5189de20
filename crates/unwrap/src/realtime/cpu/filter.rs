//! Filters the phasors along their slopes, a band of rows at a time, to give each pixel's guide.

use pellicle_fixed::realtime::{BLOCK, Guide, coefficients, cos, filtered, guide, phasor, sin};
use pellicle_runtime::{Cancelled, Isa, Progress, each, zeroed};
use rayon::prelude::*;

use super::plane::Plane;
use super::{Blocks, Frame};

/// The rows that a thread takes at a time.
const BAND: usize = 16 * BLOCK;
/// The length of the filter.
const TAPS: usize = 5;

/// The guides of the frame's rows, with the padding at their ends.
pub fn guides(frame: &Frame, blocks: &Blocks, progress: Progress) -> Result<Vec<Guide>, Cancelled> {
    let (rows, width) = (frame.shape.0, frame.width());
    let counter = progress.counter(rows);
    let mut guides = zeroed(rows * width);
    let bands = guides.par_chunks_mut(BAND * width).enumerate();
    let new_filter = || Filter::new(frame, blocks);
    bands.try_for_each_init(new_filter, |filter, (band, guides)| {
        // Rows are counted from two above the frame, so that none is negative.
        let first = band * BAND;
        (first..first + TAPS - 1).for_each(|row| filter.across(row));
        for (row, guides) in (first..).zip(guides.chunks_mut(width)) {
            filter.across(row + TAPS - 1);
            filter.down(row, guides);
        }
        counter.add(guides.len() / width)
    })?;
    Ok(guides)
}

/// The real and the imaginary parts of a row.
type Phasors = [Vec<i16>; 2];

/// The filter's coefficients for each pixel of a row of blocks.
struct Coefficients {
    block_row: Option<usize>,
    values: [Vec<i16>; 4],
    of_blocks: Vec<i16>,
}

/// The line buffers of one thread.
struct Filter<'a> {
    frame: &'a Frame,
    blocks: &'a Blocks,
    /// Down and across.
    coefficients: [Coefficients; 2],
    input: [Plane; 2],
    /// The last rows that were filtered across, each at its number modulo their count.
    window: [Phasors; TAPS],
    output: Phasors,
    thresholds: Vec<i16>,
    total_quality: Vec<i16>,
}

impl<'a> Filter<'a> {
    fn new(frame: &'a Frame, blocks: &'a Blocks) -> Self {
        let width = frame.width();
        let row = || vec![0; width];
        let coefficients = || Coefficients {
            block_row: None,
            values: std::array::from_fn(|_| row()),
            of_blocks: vec![0; width / BLOCK],
        };
        Self {
            frame,
            blocks,
            coefficients: [coefficients(), coefficients()],
            input: std::array::from_fn(|_| Plane::zeros(1, width)),
            window: std::array::from_fn(|_| [row(), row()]),
            output: [row(), row()],
            thresholds: row(),
            total_quality: row(),
        }
    }

    /// Filters one row along itself, into the window. It is counted from two above the frame.
    fn across(&mut self, from_above: usize) {
        let Frame { shape, phase, quality, isa } = self.frame;
        let output = &mut self.window[from_above % TAPS];
        let Some(row) = from_above.checked_sub(TAPS / 2).filter(|&row| row < shape.0) else {
            return output.iter_mut().for_each(|part| part.fill(0));
        };
        let (phase, quality, [re, im]) = (phase.row(row), quality.row(row), &mut self.input);
        each!(isa, re.row_mut(0), [phase = phase, quality = quality], phasor(cos(phase), quality));
        each!(isa, im.row_mut(0), [phase = phase, quality = quality], phasor(sin(phase), quality));

        let [re, im] = [&*re, &*im].map(|part| [-2, -1, 0, 1, 2].map(|k| part.beside(0, 0, k)));
        let coefficients = self.coefficients[1].of(&self.blocks.slopes[1], row / BLOCK, *isa);
        filter(*isa, output, re, im, coefficients);
        // The padding is outside the frame.
        output.iter_mut().for_each(|part| part[shape.1..].fill(0));
    }

    /// Filters the window, whose middle is `row`, down its columns.
    fn down(&mut self, row: usize, guides: &mut [Guide]) {
        let Frame { phase, quality, isa, .. } = self.frame;
        if row.is_multiple_of(BLOCK) {
            repeat(*isa, &mut self.thresholds, self.blocks.thresholds.row(row / BLOCK));
            repeat(*isa, &mut self.total_quality, self.blocks.total_quality.row(row / BLOCK));
        }
        let [re, im] =
            [0, 1].map(|part| std::array::from_fn(|k| &self.window[(row + k) % TAPS][part][..]));
        let coefficients = self.coefficients[0].of(&self.blocks.slopes[0], row / BLOCK, *isa);
        filter(*isa, &mut self.output, re, im, coefficients);
        each!(
            isa,
            guides,
            [
                phase = phase.row(row),
                quality = quality.row(row),
                re = self.output[0],
                im = self.output[1],
                threshold = self.thresholds,
                total_quality = self.total_quality,
            ],
            guide((phase, quality), (re, im), threshold, total_quality)
        );
    }
}

impl Coefficients {
    fn of(&mut self, slopes: &Plane, block_row: usize, isa: Isa) -> &[Vec<i16>; 4] {
        if self.block_row.replace(block_row) != Some(block_row) {
            for (index, values) in self.values.iter_mut().enumerate() {
                each!(isa, &mut self.of_blocks[..], [slope = slopes.row(block_row)], {
                    let [a, b, c, d] = coefficients(slope);
                    match index {
                        0 => a,
                        1 => b,
                        2 => c,
                        _ => d,
                    }
                });
                repeat(isa, values, &self.of_blocks);
            }
        }
        &self.values
    }
}

/// Gives each pixel of a row the value of its block.
fn repeat(isa: Isa, pixels: &mut [i16], blocks: &[i16]) {
    each!(isa, pixels.as_chunks_mut::<BLOCK>().0, [value = blocks], [value; BLOCK]);
}

fn filter(
    isa: Isa,
    [output_re, output_im]: &mut Phasors,
    re: [&[i16]; TAPS],
    im: [&[i16]; TAPS],
    [p, q, r, s]: &[Vec<i16>; 4],
) {
    let reversed_re = std::array::from_fn(|k| re[TAPS - 1 - k]);
    for (output, own, other) in [(output_re, re, im), (output_im, im, reversed_re)] {
        let ([a, b, c, d, e], [f, g, h, i, j]) = (own, other);
        each!(
            isa,
            &mut output[..],
            [
                a = a,
                b = b,
                c = c,
                d = d,
                e = e,
                f = f,
                g = g,
                h = h,
                i = i,
                j = j,
                p = p,
                q = q,
                r = r,
                s = s
            ],
            filtered([a, b, c, d, e], [f, g, h, i, j], [p, q, r, s])
        );
    }
}
