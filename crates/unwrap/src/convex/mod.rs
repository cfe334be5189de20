//! The cycles that minimise a sum of convex costs, one for each edge between two pixels.
//!
//! An edge's step is the cycles of its second pixel minus those of its first. Each step starts at its own minimum,
//! which leaves a charge on every loop of four pixels whose steps do not add up to zero. Successive shortest paths then
//! move each unit of charge to an opposite one or to the border, and the result is exactly optimal. Unlike in `flow`,
//! the price of changing a step depends on how far it has been changed already.
//!
//! The time grows with the charges and the distances between them.

mod integrate;
mod search;
#[cfg(test)]
mod tests;

use pellicle_runtime::{Error, Progress, require_memory};
use search::Search;

/// The network, a search's labels, and the result.
const BYTES_PER_PIXEL: usize = 48;

/// The edge between a pixel and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// 0 if the other pixel is above, and 1 if it is to the left.
    pub axis: usize,
    /// The pixel's row.
    pub row: usize,
    /// The pixel's column.
    pub column: usize,
}

impl Edge {
    /// Every edge of an image of this shape.
    pub fn all((rows, columns): (usize, usize)) -> impl Iterator<Item = Self> {
        let of_row = move |axis, row| (axis..columns).map(move |column| Self { axis, row, column });
        (0..2).flat_map(move |axis| (1 - axis..rows).flat_map(move |row| of_row(axis, row)))
    }

    /// Its step, in an image of `cycles` that is `columns` wide.
    pub fn step(self, cycles: &[i32], columns: usize) -> i32 {
        let pixel = self.row * columns + self.column;
        cycles[pixel] - cycles[pixel - [columns, 1][self.axis]]
    }
}

/// A convex cost for the step of each edge.
pub trait ConvexCosts {
    /// A step at which the cost is least.
    fn best_step(&self, edge: Edge) -> i32;

    /// The cost of `step + 1` minus that of `step`. It never falls as `step` rises.
    fn slope(&self, edge: Edge, step: i32) -> i64;

    /// Whether every step costs the same.
    fn is_free(&self, edge: Edge) -> bool;
}

/// The cycles of each pixel, in row-major order, with 0 at the first.
///
/// # Errors
/// The costs of a path overflow, memory is short, or `progress` cancels it.
pub fn minimise(
    shape: (usize, usize),
    costs: &impl ConvexCosts,
    progress: Progress,
) -> Result<Vec<i32>, Error> {
    require_memory(BYTES_PER_PIXEL * (shape.0 + 1) * (shape.1 + 1))?;
    let mut network = Network::new(shape, costs);
    let mut search = Search::new(network.charges.len());
    let counter = progress.counter(network.charges.iter().filter(|&&charge| charge != 0).count());
    for node in 0..network.charges.len() {
        if network.charges[node] != 0 {
            while network.charges[node] != 0 {
                search.move_one_unit(&mut network, costs, node)?;
                counter.add(0)?;
            }
            counter.add(1)?;
        }
    }
    Ok(integrate::cycles(&network, |edge| costs.is_free(edge)))
}

/// The dual grid. A node is the top-left corner of a pixel, and there is one more row and column of them.
struct Network {
    shape: (usize, usize),
    /// The steps of the pixel's two edges.
    steps: Vec<[i32; 2]>,
    charges: Vec<i32>,
    /// The border, and all that free edges join to it. It takes any charge at no cost.
    is_ground: Vec<bool>,
}

/// A move from one node to the next.
#[derive(Clone, Copy)]
struct Crossing {
    to: usize,
    edge: Edge,
    /// What a unit of positive charge adds to the edge's step.
    change: i32,
}

impl Network {
    fn new((rows, columns): (usize, usize), costs: &impl ConvexCosts) -> Self {
        let (width, nodes) = (columns + 1, (rows + 1) * (columns + 1));
        let mut network = Self {
            shape: (rows, columns),
            steps: vec![[0; 2]; nodes],
            charges: vec![0; nodes],
            is_ground: vec![false; nodes],
        };
        for edge in Edge::all(network.shape) {
            *network.step_mut(edge) = costs.best_step(edge);
        }
        network.find_ground(costs);
        let Self { steps, charges, is_ground, .. } = &mut network;
        for node in (0..nodes).filter(|&node| !is_ground[node]) {
            let [right, bottom] = steps[node];
            charges[node] = steps[node - width][1] + right - bottom - steps[node - 1][0];
        }
        network
    }

    fn find_ground(&mut self, costs: &impl ConvexCosts) {
        let (rows, columns) = self.shape;
        let is_on_border = |node: &usize| {
            (node / (columns + 1)).is_multiple_of(rows)
                || (node % (columns + 1)).is_multiple_of(columns)
        };
        let mut open: Vec<usize> = (0..self.is_ground.len()).filter(is_on_border).collect();
        open.iter().for_each(|&node| self.is_ground[node] = true);
        while let Some(node) = open.pop() {
            for Crossing { to, edge, .. } in self.crossings(node).into_iter().flatten() {
                if !self.is_ground[to] && costs.is_free(edge) {
                    self.is_ground[to] = true;
                    open.push(to);
                }
            }
        }
    }

    /// To the right, the left, below and above, where there is an edge to cross.
    #[inline]
    fn crossings(&self, node: usize) -> [Option<Crossing>; 4] {
        let ((rows, columns), width) = (self.shape, self.shape.1 + 1);
        let (row, column) = (node / width, node % width);
        let crossing = |to, axis, row, column, change| Crossing {
            to,
            edge: Edge { axis, row, column },
            change,
        };
        let (is_inner_row, is_inner_column) =
            (0 < row && row < rows, 0 < column && column < columns);
        [
            (is_inner_row && column < columns).then(|| crossing(node + 1, 0, row, column, -1)),
            (is_inner_row && column > 0).then(|| crossing(node - 1, 0, row, column - 1, 1)),
            (is_inner_column && row < rows).then(|| crossing(node + width, 1, row, column, 1)),
            (is_inner_column && row > 0).then(|| crossing(node - width, 1, row - 1, column, -1)),
        ]
    }

    fn node_of(&self, edge: Edge) -> usize {
        edge.row * (self.shape.1 + 1) + edge.column
    }

    fn step(&self, edge: Edge) -> i32 {
        self.steps[self.node_of(edge)][edge.axis]
    }

    fn step_mut(&mut self, edge: Edge) -> &mut i32 {
        let node = self.node_of(edge);
        &mut self.steps[node][edge.axis]
    }
}
