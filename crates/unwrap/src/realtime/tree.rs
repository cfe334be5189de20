//! Unwraps the anchors along their minimum spanning tree, by Prim's algorithm.
//!
//! Costs are small integers, so the queue is an array of stacks. Each span is pushed once and
//! popped once, whatever the costs are, which gives a core its fixed schedule.

use pellicle_fixed::realtime::{
    CUT_FROM, LEVEL_SHIFT, LEVELS, MAX_LOOSE_SHARE, WEAK_FROM, max_tear,
};
use pellicle_runtime::{Cancelled, Progress};

/// The straight path of four edges from an anchor to the next one below it or to its right.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Span {
    /// The cycles that the far anchor has more than the near one, by the path's wrapped differences.
    pub step: i8,
    /// That of its costliest edge.
    pub cost: u8,
}

impl Span {
    #[inline(always)]
    pub fn new(step: i16, max_edge_cost: i16) -> Self {
        Self { step: step as i8, cost: (max_edge_cost >> LEVEL_SHIFT).min(LEVELS as i16 - 1) as u8 }
    }
}

/// An anchor: the first pixel of a block.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Anchor {
    /// Down and across. One that would leave the frame is not used.
    pub spans: [Span; 2],
    pub is_valid: bool,
}

/// The unwrapped anchors.
pub struct Tree {
    /// Their mean over the valid anchors is within a half of 0.
    pub cycles: Vec<i32>,
    /// A whole region may be on a wrong cycle.
    pub is_doubtful: bool,
}

/// Spans that wait to be followed, by their costs. A span's index is twice its anchor's, plus its axis.
struct Queue {
    tops: [u32; LEVELS],
    below: Vec<u32>,
    /// A bit for each stack that is not empty.
    occupied: u64,
}

impl Queue {
    const NONE: u32 = u32::MAX;

    fn push(&mut self, span: usize, cost: u8) {
        self.below[span] = std::mem::replace(&mut self.tops[usize::from(cost)], span as u32);
        self.occupied |= 1 << cost;
    }

    fn pop(&mut self) -> Option<usize> {
        let top = self.tops.get_mut(self.occupied.trailing_zeros() as usize)?;
        let span = *top as usize;
        *top = self.below[span];
        if *top == Self::NONE {
            self.occupied &= self.occupied - 1;
        }
        Some(span)
    }
}

/// Unwraps a grid of `anchors` with rows of this `width`.
pub fn unwrap(anchors: &[Anchor], width: usize, progress: Progress) -> Result<Tree, Cancelled> {
    const UNREACHED: i32 = i32::MIN;
    let (count, strides) = (anchors.len(), [width, 1]);
    let mut cycles = vec![UNREACHED; count];
    let mut queue = Queue { tops: [Queue::NONE; LEVELS], below: vec![0; 2 * count], occupied: 0 };
    let (mut region, mut largest_region) = (0, 0);

    let mut at = 0;
    cycles[at] = 0;
    for reached in 1..=count {
        if reached % (1 << 16) == 1 {
            progress.report(reached - 1, count)?;
        }
        region += usize::from(anchors[at].is_valid);
        largest_region = largest_region.max(region);

        let column = at % width;
        let has_neighbours = [(at >= width, at + width < count), (column > 0, column + 1 < width)];
        for (axis, (before, after)) in has_neighbours.into_iter().enumerate() {
            let stride = strides[axis];
            if before && cycles[at - stride] == UNREACHED {
                queue.push(2 * (at - stride) + axis, anchors[at - stride].spans[axis].cost);
            }
            if after && cycles[at + stride] == UNREACHED {
                queue.push(2 * at + axis, anchors[at].spans[axis].cost);
            }
        }

        while let Some(span) = queue.pop() {
            let (near, axis) = (span / 2, span % 2);
            let (far, Span { step, cost }) = (near + strides[axis], anchors[near].spans[axis]);
            if cycles[far] == UNREACHED {
                at = far;
                cycles[far] = cycles[near] + i32::from(step);
            } else if cycles[near] == UNREACHED {
                at = near;
                cycles[near] = cycles[far] - i32::from(step);
            } else {
                continue;
            }
            // No cheaper span is left, so the region that was being grown is complete.
            if cost >= WEAK_FROM {
                region = 0;
            }
            break;
        }
    }

    let valid = || anchors.iter().zip(&cycles).filter(|(anchor, _)| anchor.is_valid);
    let valid_count = valid().count();
    let sum: i64 = valid().map(|(_, &cycles)| i64::from(cycles)).sum();
    let mean = (2 * sum + valid_count as i64).div_euclid(2 * valid_count.max(1) as i64) as i32;
    cycles.iter_mut().for_each(|cycles| *cycles -= mean);

    let (cuts, tear) = cuts(anchors, &cycles, width);
    // With no cut and no mask, every path gives the same cycles, however much it costs.
    let is_certain = cuts == 0 && valid_count == count;
    let is_loose = (valid_count - largest_region) * MAX_LOOSE_SHARE > valid_count;
    let is_torn = tear > max_tear(count);
    Ok(Tree { cycles, is_doubtful: (is_loose && !is_certain) || is_torn })
}

/// The number of spans that the result cuts, and its tear: the sum of what their costs lack of
/// [`CUT_FROM`]. A cut that crosses smooth phase is the border of a region on a wrong cycle.
fn cuts(anchors: &[Anchor], cycles: &[i32], width: usize) -> (usize, usize) {
    let down = (width..anchors.len()).map(|far| (far - width, far, 0));
    let rows = (0..anchors.len()).step_by(width);
    let across = rows.flat_map(|first| first + 1..first + width).map(|far| (far - 1, far, 1));
    down.chain(across).fold((0, 0), |(cuts, tear), (near, far, axis)| {
        let Span { step, cost } = anchors[near].spans[axis];
        let is_cut = usize::from(cycles[far] - cycles[near] != i32::from(step));
        (cuts + is_cut, tear + is_cut * usize::from(CUT_FROM.saturating_sub(cost)))
    })
}
