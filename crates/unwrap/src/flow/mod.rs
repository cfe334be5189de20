//! Exact minimum-cost flow, by successive shortest paths: the cheapest cuts that cancel all
//! residues.
//!
//! A node is the top-left corner of a pixel, and its charge is the sum of the steps around it.
//! Moving a unit of charge across an edge changes that edge's step by one cycle. Each residue runs
//! a search that stops at the first opposite charge. Residues are few and mostly in close pairs, so
//! most searches are short. Any order of augmentation gives an optimal flow, which allows two
//! shortcuts:
//!
//! - Searches that stay within a strip of rows run in parallel. The strips depend only on the
//!   image, so the number of threads does not change the result.
//! - A search ends at a masked pixel, where crossing is free, instead of exploring the whole mask.
//!   The charge that each hole in the mask has collected is routed afterwards, smallest hole first.

mod queue;
mod search;
#[cfg(test)]
mod tests;

use std::ops::Range;

use bytemuck::Zeroable;
use pellicle_runtime::{Cancelled, Isa, Progress, each, zeroed};
use rayon::prelude::*;
use search::{Node, SINK, Search};

use crate::Scene;
use crate::regions::{Connectivity, Run, Runs};

const FIRST_STRIP_ROWS: usize = 128;

/// The edges along one axis, each stored at its second pixel. An edge with a masked end is all
/// zeros.
pub struct Arcs {
    /// The pixel's cycles minus those of the pixel before it, if there is no cut.
    pub steps: Vec<i8>,
    /// The costs of raising and of lowering that step by one.
    pub costs: Vec<[u16; 2]>,
}

impl Arcs {
    pub fn new(pixels: usize) -> Self {
        Self { steps: zeroed(pixels), costs: zeroed(pixels) }
    }
}

/// Steps that add up to zero around every loop of valid pixels.
pub struct Flow<'a> {
    arcs: &'a [Arcs; 2],
    columns: usize,
    /// One row more than the image. The right border shares the nodes of the left border.
    nodes: Vec<Node>,
}

impl<'a> Flow<'a> {
    pub fn solve(
        scene: &Scene,
        arcs: &'a [Arcs; 2],
        isa: Isa,
        progress: Progress,
    ) -> Result<Self, Cancelled> {
        let (rows, columns) = scene.shape;
        let mut flow = Self { arcs, columns, nodes: zeroed((rows + 1) * columns + 1) };
        let masked = Runs::of(scene.phase, columns, f32::is_nan);
        let mut residues = flow.place_charges(&masked, rows, isa);

        let heights = std::iter::successors(Some(FIRST_STRIP_ROWS), |height| Some(4 * height));
        let cuts = heights.take_while(|&height| height < rows);
        // Use each strip height twice, the second time offset by half to straddle the first
        // borders.
        let mut passes =
            Vec::from_iter(cuts.flat_map(|height| [(height, height), (height / 2, height)]));
        passes.push((rows + 2, rows + 2));
        for (pass, &(first, height)) in passes.iter().enumerate() {
            flow.route_in_strips(&residues, first, height, progress.part(pass, passes.len()))?;
            residues.retain(|&node| flow.nodes[node].charge != 0);
        }
        flow.route_holes(&masked, progress.between(1.0, 1.0))?;
        Ok(flow)
    }

    /// The cycles of `pixel` minus those of the pixel before it.
    pub fn step(&self, axis: usize, pixel: usize) -> i32 {
        i32::from(self.arcs[axis].steps[pixel]) + i32::from(self.nodes[pixel].added[axis])
    }

    /// Marks the border and the mask as sinks, and returns the other nodes that have a charge.
    fn place_charges(&mut self, masked: &Runs, rows: usize, isa: Isa) -> Vec<usize> {
        let ([down, across], columns) = (self.arcs, self.columns);
        let of_row = |(row, nodes): (usize, &mut [Node])| {
            // Write before reading, or each page would fault twice.
            nodes.fill(Node::zeroed());
            let sink = |nodes: &mut [Node]| nodes.iter_mut().for_each(|node| node.charge = SINK);
            if row == 0 || row >= rows {
                sink(nodes);
                return Vec::new();
            }
            sink(&mut nodes[..1]);
            for run in &masked.all[masked.in_row(row - 1).start..masked.in_row(row).end] {
                sink(&mut nodes[run.columns().start..columns.min(run.columns().end + 1)]);
            }
            let (first, mut charges) = (row * columns, vec![0; columns]);
            each!(
                isa,
                &mut charges,
                [
                    top = across.steps[first - columns..],
                    right = down.steps[first..],
                    bottom = across.steps[first..],
                    left = down.steps[first - 1..],
                ],
                top + right - bottom - left
            );
            let mut residues = Vec::new();
            for (column, &charge) in charges.iter().enumerate().filter(|&(_, &charge)| charge != 0)
            {
                if nodes[column].charge != SINK {
                    nodes[column].charge = charge;
                    residues.push(first + column);
                }
            }
            residues
        };
        self.nodes.par_chunks_mut(columns).enumerate().flat_map_iter(of_row).collect()
    }

    /// Cancels those of `residues` whose search stays within its strip.
    fn route_in_strips(
        &mut self,
        residues: &[usize],
        first_rows: usize,
        rows: usize,
        progress: Progress,
    ) -> Result<(), Cancelled> {
        let (arcs, columns, counter) = (self.arcs, self.columns, progress.counter(residues.len()));
        let split = self.nodes.len().min(first_rows * columns);
        let (first, rest) = self.nodes.split_at_mut(split);
        let rest = rest.chunks_mut(rows * columns).zip((split..).step_by(rows * columns));
        let strips = Vec::from_iter([(first, 0)].into_iter().chain(rest));
        strips.into_par_iter().try_for_each(|(nodes, start)| {
            let index_of = |node| residues.partition_point(|&residue| residue < node);
            let residues = &residues[index_of(start)..index_of(start + nodes.len())];
            Search::new(arcs, columns, nodes, start).route(residues, &counter)
        })
    }

    fn route_holes(&mut self, masked: &Runs, progress: Progress) -> Result<(), Cancelled> {
        let columns = self.columns;
        let (hole, sizes) = masked.regions(Connectivity::Eight);
        let is_on_border = masked.on_border(&hole);
        let mut runs = Vec::from_iter((0..hole.len()).filter(|&run| !is_on_border[hole[run]]));
        runs.sort_by_key(|&run| (sizes[hole[run]], hole[run]));

        let corners = |run: Run| {
            let rows = run.row as usize..=run.row as usize + 1;
            let Range { start, end } = run.columns();
            rows.flat_map(move |row| row * columns + start..=row * columns + end)
        };
        let mut search = Search::new(self.arcs, columns, &mut self.nodes, 0);
        for runs in runs.chunk_by(|&a, &b| hole[a] == hole[b]) {
            let nodes = runs.iter().flat_map(|&run| corners(masked.all[run]));
            search.route_hole(nodes, progress)?;
        }
        Ok(())
    }
}
