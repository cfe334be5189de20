//! A coarse grid over the image, on which whole regions are judged.

use std::collections::VecDeque;
use std::ops::Range;

/// The nodes of one pair, and of all pairs together. They bound the memory.
const MAX_NODES: usize = 1 << 14;
const MIN_NODES: usize = 1 << 11;
const MAX_SAMPLES: usize = 1 << 21;
/// Nodes that are closer than this add time and no information, unless the image is tiny.
const MIN_STEP: usize = 3;
/// About the side of the window in which the phase differences are compared, in pixels.
pub const WINDOW: usize = 15;

/// Every so many rows and columns of an image. A node stands for a square *cell* of pixels.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The rows and columns of the image.
    pub size: (usize, usize),
    /// The rows and columns of nodes.
    pub shape: (usize, usize),
    pub(crate) step: usize,
}

impl Grid {
    /// The grid for so many pairs of this size.
    pub fn new(size: (usize, usize), pairs: usize) -> Self {
        let shape = |step: usize| (size.0.div_ceil(step), size.1.div_ceil(step));
        let nodes = |step: usize| shape(step).0 * shape(step).1;
        let max = (MAX_SAMPLES / pairs).clamp(MIN_NODES, MAX_NODES);
        let fits = |&step: &usize| nodes(step) <= if step < MIN_STEP { MIN_NODES } else { max };
        let step = (1..).find(fits).expect("one node fits");
        Self { size, shape: shape(step), step }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> usize {
        self.shape.0 * self.shape.1
    }

    /// The row and the column of a node's pixel.
    pub fn pixel(&self, node: usize) -> [usize; 2] {
        let middle = |span: Range<usize>| span.start + span.len() / 2;
        [
            middle(self.patch(node / self.shape.1, self.size.0)),
            middle(self.patch(node % self.shape.1, self.size.1)),
        ]
    }

    /// The node of a pixel's cell.
    pub fn node(&self, row: usize, column: usize) -> usize {
        row / self.step * self.shape.1 + column / self.step
    }

    pub(crate) fn neighbours(&self, node: usize) -> impl Iterator<Item = usize> {
        let (columns, column) = (self.shape.1, node % self.shape.1);
        let (up, down) =
            (node.checked_sub(columns), Some(node + columns).filter(|&below| below < self.nodes()));
        [up, (column > 0).then(|| node - 1), (column + 1 < columns).then_some(node + 1), down]
            .into_iter()
            .flatten()
    }

    /// For each node, the nearest of `sources` and the steps to it. There must be a source.
    pub(crate) fn nearest(&self, sources: impl Iterator<Item = usize>) -> Vec<(usize, usize)> {
        let (mut queue, mut nearest) =
            (VecDeque::from_iter(sources), vec![(0, usize::MAX); self.nodes()]);
        queue.iter().for_each(|&node| nearest[node] = (node, 0));
        while let Some(node) = queue.pop_front() {
            for next in self.neighbours(node) {
                if nearest[next].1 == usize::MAX {
                    nearest[next] = (nearest[node].0, nearest[node].1 + 1);
                    queue.push_back(next);
                }
            }
        }
        nearest
    }

    /// For each node of a set, the number of its connected patch; and the number of patches.
    pub(crate) fn patches(&self, is_in: &[bool]) -> (Vec<Option<u16>>, usize) {
        let (mut patches, mut count, mut stack) = (vec![None; is_in.len()], 0, Vec::new());
        for first in 0..is_in.len() {
            if !is_in[first] || patches[first].is_some() {
                continue;
            }
            patches[first] = Some(count);
            stack.push(first);
            while let Some(node) = stack.pop() {
                for next in self.neighbours(node) {
                    if is_in[next] && patches[next].replace(count).is_none() {
                        stack.push(next);
                    }
                }
            }
            count += 1;
        }
        (patches, count.into())
    }

    /// The square of the distance between two nodes.
    pub(crate) fn squared_distance(&self, a: usize, b: usize) -> usize {
        let columns = self.shape.1;
        (a / columns).abs_diff(b / columns).pow(2) + (a % columns).abs_diff(b % columns).pow(2)
    }

    /// The nodes on each side of a node that its window covers.
    fn reach(&self) -> usize {
        (WINDOW - 3).div_ceil(self.step) / 2
    }

    /// The nodes of a set in whose window every node is in the set, or is to be ignored.
    pub(crate) fn eroded(&self, is_in: &[bool], is_ignored: &[bool]) -> Vec<bool> {
        let is_out =
            Vec::from_iter(is_in.iter().zip(is_ignored).map(|(one, ignored)| !one & !ignored));
        let is_near_edge = self.over_windows(&is_out, |any, one| *any |= one);
        is_in.iter().zip(is_near_edge).map(|(&one, is_near)| one & !is_near).collect()
    }

    /// Combines the values in each node's window.
    pub(crate) fn over_windows<T: Default>(
        &self,
        values: &[T],
        combine: impl Fn(&mut T, &T),
    ) -> Vec<T> {
        let along = |values: &[T], stride: usize, side: usize| {
            let of_node = |node: usize| {
                let (place, mut total) = (node / stride % side, T::default());
                for other in place.saturating_sub(self.reach())..side.min(place + self.reach() + 1)
                {
                    combine(&mut total, &values[node - place * stride + other * stride]);
                }
                total
            };
            Vec::from_iter((0..values.len()).map(of_node))
        };
        along(&along(values, 1, self.shape.1), self.shape.1, self.shape.0)
    }

    /// Along one axis, the pixels in the middle of a cell that are looked at.
    pub(crate) fn patch(&self, cell: usize, side: usize) -> Range<usize> {
        let (start, end) = (cell * self.step, side.min((cell + 1) * self.step));
        let margin = (end - start).saturating_sub(WINDOW) / 2;
        start + margin..end - margin
    }
}
