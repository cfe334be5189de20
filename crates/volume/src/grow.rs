//! Prim's algorithm, with a stack for each of the few costs as its queue.

use pellicle_runtime::turns::{round, wrap};
use pellicle_runtime::{Cancelled, Progress, zeroed};

use crate::{Guide, NO_EDGE, Padded, SLOPE_COST};

/// Below this cost, the wrapped difference is taken as it is.
const MIN_DOUBTFUL_COST: usize = 12;
/// Voxels between two reports of progress.
const STRIDE: usize = 1 << 18;
/// How far below the top of a stack a voxel is prefetched.
const LOOKAHEAD: usize = 2;
/// No edge is cheaper than this, so it marks a voxel that has been unwrapped.
const DONE: u8 = 0;

/// All that is known of a voxel, together, since the voxels are visited in no order.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Voxel {
    /// The guide, which is unwrapped once the voxel is done.
    pub turns: f32,
    costs: [u8; 3],
    /// The least cost at which it has been offered.
    offered: u8,
}

struct Growth<'a> {
    padded: &'a Padded,
    wrap_around: [bool; 3],
    voxels: Vec<Voxel>,
    /// By cost: a voxel, and the neighbour that offered it.
    stacks: [Vec<[u32; 2]>; 64],
    /// A bit for each stack that is not empty.
    occupied: u64,
}

/// The unwrapped guide, which is NaN where it is masked.
pub fn grow(
    padded: &Padded,
    guide: Guide,
    wrap_around: [bool; 3],
    may_extrapolate: bool,
    progress: Progress,
) -> Result<Vec<Voxel>, Cancelled> {
    let Guide { turns, costs: [z, y, x] } = guide;
    let mut voxels = zeroed(turns.len());
    for ((((voxel, turns), z), y), x) in voxels.iter_mut().zip(turns).zip(z).zip(y).zip(x) {
        *voxel = Voxel { turns, costs: [z, y, x], offered: NO_EDGE };
    }
    let (len, doubtful) =
        (voxels.len(), if may_extrapolate { MIN_DOUBTFUL_COST } else { usize::MAX });
    // Slopes are continued from the first voxels on, so the largest island starts at its best.
    let cost = |&place: &usize| voxels[place].costs.map(u16::from).iter().sum::<u16>();
    let best = padded.lattice.inner().step_by((len >> 12) | 1).min_by_key(cost);
    let mut growth =
        Growth { padded, wrap_around, voxels, stacks: [const { Vec::new() }; 64], occupied: 0 };
    let (mut island, mut done) = (zeroed(len), 0);
    island.clear();
    for seed in best.into_iter().chain(padded.lattice.inner()) {
        let Voxel { turns, offered, .. } = growth.voxels[seed];
        if offered == DONE || turns.is_nan() {
            continue;
        }
        let mut next = Some((seed, turns));
        while let Some((place, turns)) = next {
            growth.settle(place, turns);
            island.push(place as u32);
            done += 1;
            if done % STRIDE == 0 {
                progress.report(done, len)?;
            }
            next = growth.pop(doubtful);
        }
        growth.centre(&island);
        island.clear();
    }
    Ok(growth.voxels)
}

impl Growth<'_> {
    /// Starts to load what unwrapping this voxel will read. The growth jumps about, and would mostly wait for memory.
    #[inline(always)]
    #[allow(unsafe_code)]
    fn prefetch(&self, place: usize) {
        let [z, y, _] = self.padded.lattice.strides.map(usize::cast_signed);
        for offset in [0, -y, y, -z, z, -2 * y, 2 * y, -2 * z, 2 * z] {
            let _voxel = self.voxels.as_ptr().wrapping_add(place).wrapping_offset(offset);
            #[cfg(target_arch = "x86_64")]
            // SAFETY: every x86-64 has this instruction, which is only a hint and cannot fault.
            unsafe {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(
                    _voxel.cast(),
                );
            }
        }
    }

    #[inline(always)]
    fn offer(&mut self, place: usize, from: usize, cost: u8) {
        self.voxels[place].offered = cost;
        self.stacks[usize::from(cost & 63)].push([place as u32, from as u32]);
        self.occupied |= 1 << (cost & 63);
        self.prefetch(place);
    }

    #[inline(always)]
    fn settle(&mut self, place: usize, turns: f32) {
        let own = &mut self.voxels[place];
        (own.turns, own.offered) = (turns, DONE);
        // One loop over the better offers mispredicts less often than six branches do.
        let (own, mut offers, mut count) = (*own, [(0, 0); 8], 0);
        for (axis, step) in self.padded.lattice.strides.into_iter().enumerate() {
            let (before, after) = (self.voxels[place - step], self.voxels[place + step]);
            offers[count & 7] = (place - step, before.costs[axis]);
            count += usize::from(before.costs[axis] < before.offered);
            offers[count & 7] = (place + step, own.costs[axis]);
            count += usize::from(own.costs[axis] < after.offered);
        }
        for &(other, cost) in &offers[..count] {
            self.offer(other, place, cost);
        }
        if self.wrap_around != [false; 3] {
            self.offer_other_ends(place);
        }
    }

    /// An edge across the ends of an axis has only the cost of its slope, so that it is the last to be cut.
    fn offer_other_ends(&mut self, place: usize) {
        let lattice = &self.padded.lattice;
        for (axis, step) in lattice.strides.into_iter().enumerate() {
            let (position, last) = (lattice.position(place, axis), lattice.side(axis) - 1);
            if self.wrap_around[axis] && (position == 0 || position == last) {
                let other = if position == 0 { place + last * step } else { place - last * step };
                let slope = wrap(self.voxels[other].turns - self.voxels[place].turns).abs();
                let cost = 1 + (SLOPE_COST * slope) as u8;
                if !slope.is_nan() && cost < self.voxels[other].offered {
                    self.offer(other, place, cost);
                }
            }
        }
    }

    /// The next voxel, and its unwrapped turns.
    #[inline(always)]
    fn pop(&mut self, doubtful: usize) -> Option<(usize, f32)> {
        loop {
            let cost = self.occupied.trailing_zeros() as usize;
            let stack = self.stacks.get_mut(cost)?;
            let [place, from] = stack.pop()?;
            let (place, from) = (place as usize, from as usize);
            self.occupied ^= u64::from(stack.is_empty()) << cost;
            if let Some(&[later, _]) = stack.iter().nth_back(LOOKAHEAD) {
                self.prefetch(later as usize);
            }
            let (own, beside) = (self.voxels[place], self.voxels[from].turns);
            if own.offered != DONE {
                let expected = if cost >= doubtful {
                    self.extrapolate(place).unwrap_or(beside)
                } else {
                    beside
                };
                return Some((place, own.turns + round(expected - own.turns)));
            }
        }
    }

    /// The weighted mean of what the unwrapped neighbours predict, each by the slope behind it.
    #[inline(always)]
    fn extrapolate(&self, place: usize) -> Option<f32> {
        const WEIGHTS: [f32; 256] = {
            let (mut weights, mut cost) = ([0.0; 256], 0);
            while cost < NO_EDGE as usize {
                weights[cost] = 1.0 / ((cost + 1) * (cost + 1)) as f32;
                cost += 1;
            }
            weights
        };
        let (mut sum, mut total) = (0.0, 0.0);
        for (axis, step) in self.padded.lattice.strides.into_iter().enumerate() {
            let line = &self.voxels[place - 2 * step..=place + 2 * step];
            let (a, b, c, d) = (line[0], line[step], line[3 * step], line[4 * step]);
            for (near, far, cost) in [(b, a, a.costs[axis]), (c, d, c.costs[axis])] {
                let mask = u32::from(near.offered | far.offered == DONE).wrapping_neg();
                let masked = |value: f32| f32::from_bits(value.to_bits() & mask);
                let weight = masked(WEIGHTS[usize::from(cost)]);
                (sum, total) =
                    (sum + weight * masked(2.0 * near.turns - far.turns), total + weight);
            }
        }
        (total > 0.0).then(|| sum / total)
    }

    /// Brings the mean of an island's reliable voxels to within half a cycle of 0.
    fn centre(&mut self, island: &[u32]) {
        let (Padded { phase, weight, .. }, mut sum, mut total) =
            (self.padded, 0.0, f64::MIN_POSITIVE);
        for place in island.iter().step_by((island.len() >> 14) | 1).map(|&place| place as usize) {
            let Voxel { turns, costs: [z, y, x], .. } = self.voxels[place];
            let is_fill = phase[place] == phase[place + 1];
            let trust = weight[place] / (4.0 + f32::from(z.min(y).min(x)))
                * if is_fill { 1e-3 } else { 1.0 };
            (sum, total) =
                (sum + f64::from(trust * trust * turns), total + f64::from(trust * trust));
        }
        let level = (sum / total).round_ties_even() as f32;
        if level != 0.0 {
            island.iter().for_each(|&place| self.voxels[place as usize].turns -= level);
        }
    }
}
