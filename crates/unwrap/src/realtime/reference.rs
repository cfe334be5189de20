//! The model that defines the method, a pixel at a time.

use ndarray::{Array2, ArrayView1, Axis};
use pellicle_runtime::{Cancelled, Progress};

use super::arithmetic::*;
use super::tree::{self, Anchor, Span};
use crate::Scene;

type Place = (usize, usize);
type Image = Array2<i16>;

/// Gives the cycles of each pixel, and whether the frame is doubtful.
pub fn unwrap(scene: &Scene, progress: Progress) -> Result<(Vec<i32>, bool), Cancelled> {
    let turns = scene.image(scene.phase.to_vec());
    let phase = turns.mapv(phase_of);
    let quality = Image::from_shape_fn(scene.shape, |(row, column)| {
        let coherence = scene.coherence.map_or(1.0, |all| all[row * scene.shape.1 + column]);
        quality_of(turns[(row, column)], coherence)
    });

    let guides = guides(&phase, &quality, progress.between(0.0, 0.8))?;
    let guide_phases = Image::from_shape_fn(scene.shape, |r| guide_phase(phase[r], guides[r]));
    let line = |axis: usize, index: usize| Line {
        phases: guide_phases.index_axis(Axis(1 - axis), index),
        guides: guides.index_axis(Axis(1 - axis), index),
    };

    let anchors = Array2::from_shape_fn(blocks_of(scene.shape), |(i, j)| {
        let (row, column) = (BLOCK * i, BLOCK * j);
        let spans = [line(0, column).span(row), line(1, row).span(column)];
        Anchor { spans, is_valid: quality[(row, column)] > 0 }
    });
    let all = anchors.as_slice().expect("standard layout");
    let tree = tree::unwrap(all, anchors.ncols(), progress.between(0.8, 0.9))?;

    let anchor_rows = tree.cycles.chunks(anchors.ncols()).enumerate();
    let anchor_rows: Vec<_> =
        anchor_rows.map(|(i, known)| line(1, BLOCK * i).fill(known)).collect();
    let mut cycles = vec![0; phase.len()];
    for column in 0..scene.shape.1 {
        progress.between(0.9, 1.0).report(column, scene.shape.1)?;
        let known: Vec<i32> = anchor_rows.iter().map(|row| row[column]).collect();
        for (row, of_guide) in line(0, column).fill(&known).into_iter().enumerate() {
            let r = (row, column);
            let of_phase = of_guide + i32::from(step(guide_phases[r], phase[r]));
            cycles[row * scene.shape.1 + column] = cycles_of(turns[r], phase[r], of_phase);
        }
    }
    Ok((cycles, tree.is_doubtful))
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
pub fn guides(phase: &Image, quality: &Image, progress: Progress) -> Result<Image, Cancelled> {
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
    /// disagree with the steps between them, the last of the costliest edges is cut.
    fn fill(&self, known: &[i32]) -> Vec<i32> {
        let mut cycles = Vec::new();
        for (index, &first) in known.iter().enumerate() {
            let edges = self.edges_from(BLOCK * index);
            let mut steps = edges.map(|(step, _)| i32::from(step));
            if let Some(next) = known.get(index + 1) {
                let costliest = (0..BLOCK).max_by_key(|&k| edges[k].1).expect("it has edges");
                steps[costliest] += next - first - steps.iter().sum::<i32>();
            }
            cycles.extend((0..BLOCK).map(|k| first + steps[..k].iter().sum::<i32>()));
        }
        cycles.truncate(self.phases.len());
        cycles
    }
}
