//! Minimum-cost flow, by successive shortest paths: the cheapest cuts that cancel all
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
//!
//! The flow is exact unless its long searches exceed an allowance. The rest then keep to [`corridor`]s.

mod corridor;
mod far;
mod node;
mod queue;
mod router;
mod search;
#[cfg(test)]
mod tests;

use std::ops::Range;

use bytemuck::Zeroable;
use far::{Far, SHORT};
use node::{Node, SINK};
use pellicle_runtime::{Cancelled, Isa, Progress, each, zeroed};
use rayon::prelude::*;
use router::Router;
use search::Network;

use crate::Scene;
use crate::regions::{Connectivity, Run, Runs};

/// The rows of each pass's strips, and the budgets of its searches in nodes. Close residues are paired first, so
/// that the long searches have little left to do.
const PASSES: [(usize, &[usize]); 4] =
    [(64, &[32, 256]), (64, &[256, 2048]), (256, &[SHORT]), (256, &[SHORT])];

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

/// The cuts that make the steps add up to zero around every loop of valid pixels.
pub struct Flow {
    columns: usize,
    /// One row more than the image. The right border shares the nodes of the left border.
    nodes: Vec<Node>,
}

impl Flow {
    pub fn solve(
        scene: &Scene,
        arcs: &[Arcs; 2],
        isa: Isa,
        progress: Progress,
    ) -> Result<Self, Cancelled> {
        let (rows, columns) = scene.shape;
        let mut flow = Self { columns, nodes: zeroed((rows + 1) * columns + 1) };
        let masked = Runs::of(scene.phase, columns, f32::is_nan);
        let mut residues = flow.place_charges(arcs, &masked, rows, isa);

        for (pass, &(height, budgets)) in PASSES.iter().enumerate() {
            // Every other pass is offset by half, to straddle the borders of the one before.
            let first = if pass % 2 == 0 { height } else { height / 2 };
            let progress = progress.part(pass, PASSES.len() + 1);
            flow.route_in_strips(arcs, &residues, (first, height), budgets, progress)?;
            residues.retain(|&node| flow.nodes[node as usize].charge() != 0);
        }

        let progress = progress.part(PASSES.len(), PASSES.len() + 1);
        let mut far = Far::new(Network { arcs, columns, nodes: &mut flow.nodes, start: 0 });
        for &residue in &residues {
            far.route(residue as usize);
            progress.report(0, 1)?;
        }
        route_holes(&mut far, &masked, columns, progress)?;
        far.finish(progress)?;
        Ok(flow)
    }

    /// What the cuts add to the step into `pixel`.
    pub fn added(&self, axis: usize, pixel: usize) -> i32 {
        self.nodes[pixel].added[axis].into()
    }

    /// Marks the border and the mask as sinks, and returns the other nodes that have a charge.
    fn place_charges(
        &mut self,
        arcs: &[Arcs; 2],
        masked: &Runs,
        rows: usize,
        isa: Isa,
    ) -> Vec<u32> {
        let ([down, across], columns) = (arcs, self.columns);
        let of_row = |(row, nodes): (usize, &mut [Node])| {
            // Write before reading, or each page would fault twice.
            nodes.fill(Node::zeroed());
            let sink = |nodes: &mut [Node]| nodes.iter_mut().for_each(|node| node.set_charge(SINK));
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
                if nodes[column].charge() != SINK {
                    nodes[column].set_charge(charge);
                    residues.push((first + column) as u32);
                }
            }
            residues
        };
        self.nodes.par_chunks_mut(columns).enumerate().flat_map_iter(of_row).collect()
    }

    /// Cancels those of `residues` whose search stays within its strip, and within each of the `budgets` in turn.
    fn route_in_strips(
        &mut self,
        arcs: &[Arcs; 2],
        residues: &[u32],
        (first_rows, rows): (usize, usize),
        budgets: &[usize],
        progress: Progress,
    ) -> Result<(), Cancelled> {
        let (columns, counter) = (self.columns, progress.counter(residues.len()));
        let split = self.nodes.len().min(first_rows * columns);
        let (first, rest) = self.nodes.split_at_mut(split);
        let rest = rest.chunks_mut(rows * columns).zip((split..).step_by(rows * columns));
        let strips = Vec::from_iter([(first, 0)].into_iter().chain(rest));
        strips.into_par_iter().try_for_each(|(nodes, start)| {
            let index_of = |node| residues.partition_point(|&residue| (residue as usize) < node);
            let residues = &residues[index_of(start)..index_of(start + nodes.len())];
            let mut router = Router::new(Network { arcs, columns, nodes, start });
            for &budget in budgets {
                for &residue in residues {
                    router.route(residue as usize, budget);
                }
            }
            counter.add(residues.len())
        })
    }
}

/// Routes the charge of each hole that does not touch the border, smallest first.
fn route_holes(
    far: &mut Far,
    masked: &Runs,
    columns: usize,
    progress: Progress,
) -> Result<(), Cancelled> {
    let (hole, sizes) = masked.regions(Connectivity::Eight);
    let is_on_border = masked.on_border(&hole);
    let mut runs = Vec::from_iter((0..hole.len()).filter(|&run| !is_on_border[hole[run]]));
    runs.sort_by_key(|&run| (sizes[hole[run]], hole[run]));

    let corners = |run: Run| {
        let rows = run.row as usize..=run.row as usize + 1;
        let Range { start, end } = run.columns();
        rows.flat_map(move |row| row * columns + start..=row * columns + end)
    };
    for runs in runs.chunk_by(|&a, &b| hole[a] == hole[b]) {
        far.route_hole(runs.iter().flat_map(|&run| corners(masked.all[run])));
        progress.report(0, 1)?;
    }
    Ok(())
}
