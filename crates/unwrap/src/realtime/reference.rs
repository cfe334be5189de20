//! The model that defines the method, a pixel at a time.

use ndarray::{Array2, ArrayView1, Axis};
use pellicle_fixed::realtime::*;
use pellicle_runtime::{Cancelled, Progress};

use super::tree::{self, Anchor, Span};

type Place = (usize, usize);
type Image = Array2<i16>;

/// An unwrapped frame.
pub struct Unwrapped {
    pub guides: Array2<Guide>,
    /// The cycles to add to each guide phase.
    pub cycles: Array2<i32>,
    /// The pixel is between two anchor rows that disagree with the steps between them.
    pub is_cut: Array2<bool>,
    /// A whole region may be on a wrong cycle.
    pub is_doubtful: bool,
}

/// A masked pixel has a phase and a quality of 0.
pub fn unwrap(phase: &Image, quality: &Image, progress: Progress) -> Result<Unwrapped, Cancelled> {
    let shape = phase.dim();
    let guides = guides(phase, quality, progress.between(0.0, 0.8))?;
    let guide_phases = Image::from_shape_fn(shape, |r| guide_phase(phase[r], guides[r]));
    let line = |axis: usize, index: usize| Line {
        phases: guide_phases.index_axis(Axis(1 - axis), index),
        guides: guides.index_axis(Axis(1 - axis), index),
    };

    let anchors = Array2::from_shape_fn(blocks_of(shape), |(i, j)| {
        let (row, column) = (BLOCK * i, BLOCK * j);
        let spans = [line(0, column).span(row), line(1, row).span(column)];
        Anchor { spans, is_valid: quality[(row, column)] > 0 }
    });
    let all = anchors.as_slice().expect("standard layout");
    let tree = tree::unwrap(all, anchors.ncols(), progress.between(0.8, 0.9))?;

    let anchor_rows = tree.cycles.chunks(anchors.ncols()).enumerate();
    let anchor_rows: Vec<_> =
        anchor_rows.map(|(i, known)| line(1, BLOCK * i).fill(known)).collect();
    let (mut cycles, mut is_cut) = (Array2::default(shape), Array2::default(shape));
    for column in 0..shape.1 {
        progress.between(0.9, 1.0).report(column, shape.1)?;
        let known: Vec<i32> = anchor_rows.iter().map(|row| row[column].0).collect();
        for (row, filled) in line(0, column).fill(&known).into_iter().enumerate() {
            (cycles[(row, column)], is_cut[(row, column)]) = filled;
        }
    }
    Ok(Unwrapped { guides, cycles, is_cut, is_doubtful: tree.is_doubtful })
}

fn blocks_of((rows, columns): Place) -> Place {
    (rows.div_ceil(BLOCK), columns.div_ceil(BLOCK))
}

/// The value so many rows down and columns across from `r`, or 0 outside the image.
fn beside(image: &Image, r: Place, down: isize, across: isize) -> i16 {
    let place = (r.0.wrapping_add_signed(down), r.1.wrapping_add_signed(across));
    image.get(place).copied().unwrap_or(0)
}

/// For each block, the sum of a statistic over the window of blocks around it.
fn windowed(statistic: Statistic, phase: &Image, quality: &Image) -> Image {
    let mut sums = Image::zeros(blocks_of(phase.dim()));
    for (r, _) in phase.indexed_iter() {
        let corner =
            |image| [(0, 0), (0, -1), (-1, 0), (-1, -1)].map(|(i, j)| beside(image, r, i, j));
        sums[(r.0 / BLOCK, r.1 / BLOCK)] += statistic.term(corner(phase), corner(quality));
    }
    sums.mapv_inplace(|sum| statistic.scaled(sum));
    let reach = statistic.window() as isize / 2;
    Image::from_shape_fn(sums.dim(), |block| {
        let row = |i| (-reach..=reach).map(|j| beside(&sums, block, i, j)).sum::<i16>();
        (-reach..=reach).map(row).sum()
    })
}

/// Filters the phasors along the rows and then down the columns, and gives each pixel's guide.
fn guides(phase: &Image, quality: &Image, progress: Progress) -> Result<Image, Cancelled> {
    let (shape, block) = (phase.dim(), |r: Place| (r.0 / BLOCK, r.1 / BLOCK));
    let sum = |statistic| windowed(statistic, phase, quality);

    let mut re = Image::from_shape_fn(shape, |r| phasor(cos(phase[r]), quality[r]));
    let mut im = Image::from_shape_fn(shape, |r| phasor(sin(phase[r]), quality[r]));
    for (axis, (down, across)) in [(1, (0, 1)), (0, (1, 0))] {
        progress.report(1 - axis, 3)?;
        let slope = (sum(Statistic::SlopeRe(axis)), sum(Statistic::SlopeIm(axis)));
        let part = |own: &Image, other: &Image, order: isize| {
            Image::from_shape_fn(shape, |r| {
                let five = |image, order: isize| {
                    [-2, -1, 0, 1, 2]
                        .map(|k| beside(image, r, order * k * down, order * k * across))
                };
                let (slope, _) = polar(slope.0[block(r)], slope.1[block(r)]);
                filtered(five(own, 1), five(other, order), coefficients(slope))
            })
        };
        (re, im) = (part(&re, &im, 1), part(&im, &re, -1));
    }

    progress.report(2, 3)?;
    let [smoothness, residues, total_quality] =
        [Statistic::Smoothness, Statistic::Residues, Statistic::Quality].map(sum);
    Ok(Image::from_shape_fn(shape, |r| {
        let threshold = threshold(smoothness[block(r)], residues[block(r)]);
        guide((phase[r], quality[r]), (re[r], im[r]), threshold, total_quality[block(r)])
    }))
}

/// A row or a column of guide phases. Its end pixels repeat outside the frame.
struct Line<'a> {
    phases: ArrayView1<'a, i16>,
    guides: ArrayView1<'a, Guide>,
}

impl Line<'_> {
    /// The step and the cost of the edge from the pixel `at` to the next.
    fn edge(&self, at: usize) -> (i16, i16) {
        let places = [-1, 0, 1, 2].map(|k| at.saturating_add_signed(k).min(self.phases.len() - 1));
        let phases = places.map(|place| self.phases[place]);
        (step(phases[1], phases[2]), cost(phases, [self.guides[places[1]], self.guides[places[2]]]))
    }

    fn edges_from(&self, anchor: usize) -> [(i16, i16); BLOCK] {
        std::array::from_fn(|k| self.edge(anchor + k))
    }

    fn span(&self, anchor: usize) -> Span {
        let edges = self.edges_from(anchor);
        let max_cost = edges.iter().fold(0, |max, &(_, cost)| max.max(cost));
        Span::new(edges.iter().map(|&(step, _)| step).sum(), max_cost)
    }

    /// Gives the cycles of every pixel from those `known` for every fourth. If two of those
    /// disagree with the steps between them, the last of the costliest edges is cut, and the pixels
    /// between them are marked.
    fn fill(&self, known: &[i32]) -> Vec<(i32, bool)> {
        let mut pixels = Vec::new();
        for (index, &first) in known.iter().enumerate() {
            let edges = self.edges_from(BLOCK * index);
            let mut steps = edges.map(|(step, _)| i32::from(step));
            let reached = first + steps.iter().sum::<i32>();
            let mismatch = known.get(index + 1).map_or(0, |next| next - reached);
            steps[(0..BLOCK).max_by_key(|&k| edges[k].1).expect("it has edges")] += mismatch;
            let pixel = |k: usize| (first + steps[..k].iter().sum::<i32>(), k > 0 && mismatch != 0);
            pixels.extend((0..BLOCK).map(pixel));
        }
        pixels.truncate(self.phases.len());
        pixels
    }
}
