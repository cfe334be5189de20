//! Measures the offsets of patches on a grid, which become the tie points.

use ndarray::{Array2, s};
use num_complex::Complex32;
use pellicle_fourier::{Fft2, smooth_length};
use pellicle_runtime::Progress;
use pellicle_runtime::turns::length;
use rayon::prelude::*;

use super::correlation::{correlation, cross_spectrum, highest, standardised};
use crate::insar::carrier::Carrier;
use crate::insar::peak::{centred, refine};
use crate::insar::{Block, Slc};
use crate::{Error, Shape};

/// A patch's side is the longest of these that fits in the overlap twice, or else the last.
const SIDES: [usize; 3] = [64, 32, 16];
const MAX_ALONG_AN_AXIS: usize = 14;
/// The search radius around the initial offset. Two thumbnail cells are added to it.
const MIN_SEARCH_RADIUS: usize = 8;
/// A correlation peak must be this many standard deviations above that of independent pixels.
const MIN_SCORE: f32 = 5.0;

/// A tie point: a patch that was found in the secondary.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    /// Its centre in the reference.
    pub place: [f64; 2],
    pub offset: [f64; 2],
    pub correlation: f64,
}

pub struct Patches {
    /// Along each axis, where they start in the reference.
    starts: [Vec<isize>; 2],
    pub side: [usize; 2],
    guess: [isize; 2],
    radius: [usize; 2],
    of_search: Fft2<f32>,
    of_patch: Fft2<f32>,
    of_oversampled: Fft2<f32>,
}

impl Patches {
    /// `None` if at the offset `guess` there is no room for one.
    pub fn new(shapes: [Shape; 2], guess: [isize; 2], cell: Shape) -> Option<Self> {
        let along = |axis: usize| {
            let [reference, secondary] = shapes.map(|shape| [shape.0, shape.1][axis] as isize);
            let (first, end) = (0.max(-guess[axis]), reference.min(secondary - guess[axis]));
            let overlap = usize::try_from(end - first).ok()?;
            let side = SIDES.into_iter().find(|side| 2 * side <= overlap).unwrap_or(SIDES[2]);
            let room = overlap.checked_sub(side)?;
            let count = (2 * room / side + 1).min(MAX_ALONG_AN_AXIS);
            // Keep away from the ends, where the true offset differs slightly from the guess.
            let start = |k: usize| first + (room * (4 * k + 1) / (4 * count - 2)) as isize;
            Some((Vec::from_iter((0..count).map(start)), side))
        };
        let ((rows, height), (columns, width)) = (along(0)?, along(1)?);
        let radius = [cell.0, cell.1].map(|cell| MIN_SEARCH_RADIUS + 2 * cell);
        Some(Self {
            starts: [rows, columns],
            side: [height, width],
            guess,
            radius,
            of_search: Fft2::new((
                smooth_length(height + 2 * radius[0]),
                smooth_length(width + 2 * radius[1]),
            )),
            of_patch: Fft2::new((height, width)),
            of_oversampled: Fft2::new((2 * height, 2 * width)),
        })
    }

    pub fn count(&self) -> usize {
        self.starts[0].len() * self.starts[1].len()
    }

    /// For each patch that is found: its tie under each of the pairs of `carriers`.
    pub fn measure<const N: usize>(
        &self,
        images: [&Slc; 2],
        carriers: &[[Carrier; 2]; N],
        progress: Progress,
    ) -> Result<Vec<[Tie; N]>, Error> {
        let (height, radius, mut ties) =
            (self.side[0] as isize, self.radius[0] as isize, Vec::new());
        for (done, &top) in self.starts[0].iter().enumerate() {
            let there = top + self.guess[0];
            let blocks = [
                images[0].block(top..top + height)?,
                images[1].block(there - radius..there + height + radius)?,
            ];
            ties.par_extend(self.starts[1].par_iter().filter_map(|&left| {
                let corners = [[top, left], self.find(&blocks, [top, left])?];
                Some(carriers.each_ref().map(|carriers| self.tie(&blocks, corners, carriers)))
            }));
            progress.report(done + 1, self.starts[0].len())?;
        }
        Ok(ties)
    }

    /// Where the patch at `corner` starts in the secondary, to a pixel.
    fn find(&self, blocks: &[Block<Complex32>; 2], corner: [isize; 2]) -> Option<[isize; 2]> {
        let amplitudes = |block: &Block<Complex32>, [top, left]: [isize; 2], shape: [usize; 2]| {
            standardised(Array2::from_shape_fn(shape, |(i, j)| {
                let z = block.at(top + i as isize, left + j as isize);
                length(z.re, z.im)
            }))
        };
        let first = [0, 1].map(|axis| corner[axis] + self.guess[axis] - self.radius[axis] as isize);
        let patch = amplitudes(&blocks[0], corner, self.side);
        let around = amplitudes(
            &blocks[1],
            first,
            [0, 1].map(|axis| self.side[axis] + 2 * self.radius[axis]),
        );
        let sums = correlation(
            &self.of_search,
            cross_spectrum(&self.of_search, patch.view(), around.view()),
        );
        let (place, sum) = highest(sums.slice(s![..=2 * self.radius[0], ..=2 * self.radius[1]]));
        let is_found = sum > MIN_SCORE * (patch.len() as f32).sqrt();
        is_found.then(|| [0, 1].map(|axis| first[axis] + place[axis] as isize))
    }

    fn tie(
        &self,
        blocks: &[Block<Complex32>; 2],
        corners: [[isize; 2]; 2],
        carriers: &[Carrier; 2],
    ) -> Tie {
        let [a, b] = [0, 1].map(|k| self.oversampled(&blocks[k], corners[k], &carriers[k]));
        let (fft, [height, width]) = (&self.of_oversampled, self.side);
        let spectrum = cross_spectrum(fft, a.view(), b.view());
        let in_order = Array2::from_shape_fn(fft.shape(), |(i, j)| {
            spectrum[[(i + height) % (2 * height), (j + width) % (2 * width)]]
        });
        // A shift is a frequency of the cross spectrum. It is below one pixel, which is two DFT
        // bins.
        let (frequency, sum) = refine(in_order.view(), [0.0; 2]);
        let whole = |axis: usize| (corners[1][axis] - corners[0][axis]) as f64;
        Tie {
            place: [0, 1].map(|axis| corners[0][axis] as f64 + (self.side[axis] - 1) as f64 / 2.0),
            offset: [0, 1].map(|axis| whole(axis) - frequency[axis] * self.side[axis] as f64),
            correlation: sum / a.len() as f64,
        }
    }

    /// An amplitude has twice the bandwidth of its complex image, and would otherwise alias.
    fn oversampled(
        &self,
        block: &Block<Complex32>,
        [top, left]: [isize; 2],
        carrier: &Carrier,
    ) -> Array2<f32> {
        let [height, width] = self.side;
        let of_columns =
            Vec::from_iter((left..).take(width).map(|column| carrier.demodulation(0, column)));
        let mut patch = Vec::with_capacity(height * width);
        for row in (top..).take(height) {
            let of_row = carrier.demodulation(row, 0);
            patch.extend(
                (left..).zip(&of_columns).map(|(column, by)| block.at(row, column) * of_row * by),
            );
        }
        self.of_patch.forward(&mut patch, &mut self.of_patch.scratch());
        let mut padded = vec![Complex32::ZERO; 4 * patch.len()];
        let moved = |index: usize, side: usize| {
            (centred(index, side) + 2 * side as isize) as usize % (2 * side)
        };
        for (i, lines) in patch.chunks(width).enumerate() {
            let row = &mut padded[moved(i, height) * 2 * width..][..2 * width];
            row[..width / 2].copy_from_slice(&lines[..width / 2]);
            row[2 * width - width / 2..].copy_from_slice(&lines[width / 2..]);
        }
        self.of_oversampled.inverse(&mut padded, &mut self.of_oversampled.scratch());
        let amplitudes = padded.iter().map(|z| length(z.re, z.im)).collect();
        standardised(Array2::from_shape_vec((2 * height, 2 * width), amplitudes).expect("as many"))
    }
}
