//! Confines the longest searches to corridors along the flow of a coarser network.
//!
//! A search covers a disc, so the many long cuts of a rupture would take a time that grows as the cube of the
//! side. A corridor's area grows only with its length. The flow is then the cheapest within the corridors.

use bytemuck::Zeroable;
use pellicle_runtime::{Cancelled, Progress};
use rayon::prelude::*;

use super::Arcs;
use super::far::Far;
use super::node::{MAX_CHARGE, Node, SINK};
use super::search::Network;

/// The side of the block that becomes one coarse node.
const BLOCK: usize = 8;
/// The blocks on each side of a coarse path that belong to its corridor.
const MARGIN: usize = 2;

/// Walls in corridors within which the charges of `residues` can all be cancelled.
pub fn enclose(
    network: &mut Network,
    residues: &[usize],
    progress: Progress,
) -> Result<(), Cancelled> {
    let (rows, columns) = ((network.nodes.len() - 1) / network.columns - 1, network.columns);
    let shape = (rows / BLOCK, columns.div_ceil(BLOCK));
    let block_of = |node: usize| node / columns / BLOCK * shape.1 + node % columns / BLOCK;
    let mut nodes = coarse_nodes(network, shape);
    let mut is_used = vec![false; nodes.len()];
    for &residue in residues {
        // What one coarse node cannot hold goes on to the next.
        let mut charge = i64::from(network.nodes[residue].charge());
        for block in block_of(residue).. {
            is_used[block] = true;
            if nodes[block].charge() == SINK {
                break;
            }
            charge += i64::from(nodes[block].charge());
            nodes[block].set_charge(charge.clamp(-MAX_CHARGE, MAX_CHARGE) as i8);
            charge -= i64::from(nodes[block].charge());
            if charge == 0 {
                break;
            }
        }
    }

    // Coarse costs underrate a thin line of cheap edges, and their squares overrate it. The searches then
    // choose between the two routes by the true costs.
    let mut arcs = [0, 1].map(|axis| coarse_arcs(network, shape, axis));
    for _ in 0..2 {
        let mut nodes = nodes.clone();
        let charged = Vec::from_iter((0..nodes.len()).filter(|&at| nodes[at].charge() != SINK));
        let mut far =
            Far::new(Network { arcs: &arcs, columns: shape.1, nodes: &mut nodes, start: 0 });
        charged.into_iter().for_each(|node| far.route(node));
        far.finish(progress)?;
        for (is_used, node) in is_used.iter_mut().zip(nodes) {
            *is_used |= node.added != [0, 0];
        }
        let costs = arcs.iter().flat_map(|arcs| arcs.costs.as_flattened());
        let highest = u32::from(costs.copied().max().unwrap_or(0).max(1));
        for cost in arcs.iter_mut().flat_map(|arcs| arcs.costs.as_flattened_mut()) {
            *cost = u32::from(*cost).pow(2).div_ceil(highest) as u16;
        }
    }

    let is_open = widened(&is_used, shape.1, MARGIN);
    let is_near = widened(&is_open, shape.1, 1);
    network.nodes.par_chunks_mut(columns).take(rows).enumerate().for_each(|(row, nodes)| {
        for (block, nodes) in (row / BLOCK * shape.1..).zip(nodes.chunks_mut(BLOCK)) {
            if is_near[block] && !is_open[block] {
                // No search enters a node that is settled.
                nodes
                    .iter_mut()
                    .filter(|node| node.charge() != SINK)
                    .for_each(|node| node.settle(0));
            }
        }
    });
    Ok(())
}

/// A block that has a sink is one.
fn coarse_nodes(network: &Network, shape: (usize, usize)) -> Vec<Node> {
    let mut nodes = vec![Node::zeroed(); (shape.0 + 1) * shape.1 + 1];
    let bands = network.nodes.par_chunks(BLOCK * network.columns);
    nodes.par_chunks_mut(shape.1).zip(bands).for_each(|(coarse, band)| {
        for row in band.chunks(network.columns) {
            for (coarse, nodes) in coarse.iter_mut().zip(row.chunks(BLOCK)) {
                if nodes.iter().any(|node| node.charge() == SINK) {
                    coarse.set_charge(SINK);
                }
            }
        }
    });
    nodes[shape.0 * shape.1..].iter_mut().for_each(|node| node.set_charge(SINK));
    nodes
}

/// Each step across a block costs as much as the cheapest edge that it could cross there.
fn coarse_arcs(network: &Network, shape: (usize, usize), axis: usize) -> Arcs {
    let (fine, columns) = (&network.arcs[axis].costs, network.columns);
    let mut arcs = Arcs::new(shape.0 * shape.1);
    let bands = fine.par_chunks(BLOCK * columns);
    arcs.costs.par_chunks_mut(shape.1).zip(bands).for_each(|(costs, band)| {
        for (cost, left) in costs.iter_mut().zip((0..).step_by(BLOCK)) {
            let mut cheapest = [[u16::MAX; 2]; BLOCK];
            let width = BLOCK.min(columns - left);
            for (row, edges) in band.chunks(columns).enumerate() {
                for (column, edge) in edges[left..][..width].iter().enumerate() {
                    let least = &mut cheapest[[column, row][axis]];
                    *least = [0, 1].map(|way| least[way].min(edge[way]));
                }
            }
            let steps = &cheapest[..[width, BLOCK][axis]];
            let total = |way: usize| steps.iter().map(|step| usize::from(step[way])).sum::<usize>();
            *cost = [0, 1].map(|way| total(way).div_ceil(BLOCK) as u16);
        }
    });
    arcs
}

/// The blocks within `margin` of those that are set.
fn widened(blocks: &[bool], columns: usize, margin: usize) -> Vec<bool> {
    let mut widened = vec![false; blocks.len() + (margin + 1) * columns];
    for at in (0..blocks.len()).filter(|&at| blocks[at]) {
        let (row, column) = (at / columns, at % columns);
        let span = column.saturating_sub(margin)..columns.min(column + margin + 1);
        for row in row.saturating_sub(margin)..=row + margin {
            widened[row * columns..][span.clone()].fill(true);
        }
    }
    widened.truncate(blocks.len());
    widened
}
