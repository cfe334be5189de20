//! Solves the graph, and gives each pixel its final cycles and label.

use std::cmp::Reverse;
use std::collections::VecDeque;

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, Zip};
use pellicle_runtime::{Cancelled, Progress, zeroed};
use rayon::prelude::*;

use super::offsets::{self, Link};
use super::patches::Patches;
use super::seam::mode;
use super::stitcher::Node;
use super::{Kind, Layout, Pixel, Stitcher};
use crate::components::MIN_PIXELS;
use crate::regions::UnionFind;

/// The offset and the label of every node.
pub struct Stitching {
    layout: Layout,
    first_patches: Vec<u32>,
    offsets: Vec<i32>,
    labels: Vec<u32>,
    /// The highest label.
    pub components: usize,
}

/// The result for one core.
pub struct Core {
    /// They are 0 in fill.
    pub cycles: Vec<i32>,
    /// From 1, largest first over the whole image.
    pub labels: Vec<u32>,
}

impl Pixel {
    /// Whether its result is NaN.
    pub fn is_masked(self) -> bool {
        self.is(Kind::Masked)
    }

    /// Whether it is fill.
    pub fn is_fill(self) -> bool {
        self.is(Kind::Fill)
    }
}

impl Stitcher {
    /// Once every piece has been added. The result joins the fill, or else the sum of its cycles is as near to
    /// `target` as it can be. With no target it stays as it is.
    pub fn finish(self, target: Option<i64>, progress: Progress) -> Result<Stitching, Cancelled> {
        let Self { layout, nodes, links, first_patches, cycles, fill_votes, .. } = self;
        let mut offsets = offsets::solve(nodes.len(), &links, progress)?;
        let (labels, components) = label(&nodes, layout.blocks(), &links, &offsets);
        if let Some(target) = target {
            let votes = fill_votes
                .iter()
                .map(|(&(block, level), &weight)| (level + offsets[block as usize], weight));
            let level = mode(votes).unwrap_or_else(|| {
                let sizes = nodes.iter().map(|node| i64::from(node.pixels));
                let added: i64 =
                    sizes.clone().zip(&offsets).map(|(size, &by)| size * i64::from(by)).sum();
                ((cycles + added - target) as f64 / sizes.sum::<i64>() as f64).round_ties_even()
                    as i32
            });
            offsets.iter_mut().for_each(|offset| *offset -= level);
        }
        Ok(Stitching { layout, first_patches, offsets, labels, components })
    }
}

/// Patches that touch share a label. Where their link is broken, a cut runs somewhere near, so the smaller
/// gets none.
fn label(nodes: &[Node], blocks: usize, links: &[Link], offsets: &[i32]) -> (Vec<u32>, usize) {
    let ends = |link: &Link| [link.from as usize, link.to as usize];
    let contacts = links.iter().filter(|link| link.from as usize >= blocks);
    let mut is_trusted = Vec::from_iter((0..nodes.len()).map(|node| node >= blocks));
    for [a, b] in contacts.clone().filter(|link| link.misfit(offsets) != 0).map(ends) {
        is_trusted[if nodes[a].pixels < nodes[b].pixels { a } else { b }] = false;
    }
    let mut sets = UnionFind::new(nodes.len());
    for [a, b] in contacts.map(ends).filter(|ends| ends.iter().all(|&node| is_trusted[node])) {
        sets.join(a, b, 0);
    }

    let mut sizes = vec![0_usize; nodes.len()];
    for node in (0..nodes.len()).filter(|&node| is_trusted[node]) {
        sizes[sets.find(node).0] += nodes[node].pixels as usize;
    }
    let is_kept =
        |&first: &usize| sizes[first] >= if nodes[first].is_small_island { 1 } else { MIN_PIXELS };
    let mut kept = Vec::from_iter((0..nodes.len()).filter(is_kept));
    kept.sort_by_key(|&first| Reverse(sizes[first]));
    let mut labels = vec![0; nodes.len()];
    kept.iter().zip(1..).for_each(|(&first, label)| labels[first] = label);
    for node in 0..nodes.len() {
        labels[node] = labels[sets.find(node).0];
    }
    (labels, kept.len())
}

impl Stitching {
    /// `pixels` are what [`Stitcher::add`] returned for the piece of this number.
    pub fn apply(&self, number: usize, pixels: &[Pixel]) -> Core {
        let (layout, [rows, columns]) = (self.layout, self.layout.piece(number).core);
        let (width, side) = (columns.len(), layout.block);
        let patches = Patches::of(pixels, width, side);
        let node_of = |run: usize| (self.first_patches[number] + patches.of_run[run]) as usize;
        let (mut cycles, mut labels) = (zeroed(pixels.len()), zeroed(pixels.len()));
        patches.runs.paint(&mut labels, |run, labels| labels.fill(self.labels[node_of(run)]));
        patches.runs.paint(&mut cycles, |run, offsets| offsets.fill(self.offsets[node_of(run)]));

        // The lowest and the highest offset of each block's patches.
        let mut ranges = Array2::from_elem((rows.len().div_ceil(side), width.div_ceil(side)), None);
        for (number, run) in patches.runs.all.iter().enumerate() {
            let offset = self.offsets[node_of(number)];
            let range = &mut ranges[[run.row as usize / side, run.columns().start / side]];
            let (low, high) = range.unwrap_or((offset, offset));
            *range = Some((offset.min(low), offset.max(high)));
        }
        let bands = cycles.par_chunks_mut(side * width).zip(pixels.par_chunks(side * width));
        bands.enumerate().for_each(|(band, (cycles, pixels))| {
            let shape = (pixels.len() / width, width);
            let mut cycles = ArrayViewMut2::from_shape(shape, cycles).expect("whole rows");
            let pixels = ArrayView2::from_shape(shape, pixels).expect("whole rows");
            let blocks = cycles
                .axis_chunks_iter_mut(Axis(1), side)
                .zip(pixels.axis_chunks_iter(Axis(1), side));
            for (across, (mut offsets, pixels)) in blocks.enumerate() {
                let block =
                    layout.block_at([rows.start + band * side, columns.start + across * side]);
                match ranges[[band, across]] {
                    None => offsets.fill(self.offsets[block as usize]),
                    Some((low, high)) if low == high => offsets.fill(low),
                    Some(_) => spread(&mut offsets, pixels),
                }
                Zip::from(offsets).and(pixels).for_each(|cycles, pixel| {
                    *cycles = if pixel.is_valid() { *cycles + pixel.cycles() } else { 0 };
                });
            }
        });
        Core { cycles, labels }
    }
}

/// Gives each pixel with no label the offset of the nearest that has one. Masks are crossed last.
fn spread(offsets: &mut ArrayViewMut2<i32>, pixels: ArrayView2<Pixel>) {
    let mut is_set = pixels.map(|pixel| pixel.is(Kind::Labelled));
    let mut queue = VecDeque::from_iter(is_set.indexed_iter().filter(|at| *at.1).map(|at| at.0));
    let mut masked = VecDeque::new();
    while let Some((row, column)) = queue.pop_front().or_else(|| masked.pop_front()) {
        let (up, left) = (row.wrapping_sub(1), column.wrapping_sub(1));
        for next in [(up, column), (row, left), (row, column + 1), (row + 1, column)] {
            if is_set.get(next) == Some(&false) {
                (is_set[next], offsets[next]) = (true, offsets[(row, column)]);
                (if pixels[next].is_valid() { &mut queue } else { &mut masked }).push_back(next);
            }
        }
    }
}
