//! Region growing: assigns each pixel near a coherence valley to the region that reaches it first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::valleys::{MARGIN, Valleys};
use crate::regions::{Runs, UnionFind};

/// Marks an unassigned pixel in `owners`, which otherwise stores a region's number plus 1, or 0.
const UNCLAIMED: u32 = u32::MAX;
/// Regions that meet at a smaller mean [relative depth](Valleys::relative_depth) are merged. Only
/// the margins of valleys separated them, as on a narrow strip between two valleys.
const MIN_SEAM_DEPTH: f32 = 0.8;
/// Enough steps to cross a margin, even diagonally. More would let a region leak through a gap in a
/// valley and spread along the far side.
const MAX_STEPS: usize = 4 * MARGIN + 1;

/// Grows the regions of `runs` into `excluded`, and returns each pixel reached with its region.
/// Regions that meet outside a valley are merged in `region`.
///
/// A margin that no region reaches, such as the strip between two strands of a rupture, becomes a
/// new region, appended to `region`.
///
/// `owners` is a zeroed scratch image. Only its pixels in `runs` are left changed.
pub fn regrow(
    runs: &Runs,
    excluded: &[u32],
    valleys: &Valleys,
    region: &mut Vec<usize>,
    owners: &mut [u32],
) -> Vec<(u32, u32)> {
    if excluded.is_empty() {
        return Vec::new();
    }
    let shape = valleys.shape();
    let depth = |pixel: u32| valleys.relative_depth(place(pixel, shape));
    runs.paint(owners, |run, pixels| pixels.fill(region[run] as u32 + 1));
    // Fill the valley floors last, so that the regions meet there however wide the margins are.
    let (floors, margins): (Vec<u32>, Vec<u32>) = excluded.iter().partition(|&&at| depth(at) > 1.0);
    spread(&margins, MAX_STEPS, shape, owners);
    let mut queue = Vec::new();
    for &pixel in &margins {
        if owners[pixel as usize] == UNCLAIMED {
            region.push(region.len());
            queue.clear();
            queue.push((pixel, region.len() as u32));
            grow(&mut queue, usize::MAX, shape, owners);
        }
    }
    spread(&floors, usize::MAX, shape, owners);

    let region_at = |owners: &[u32], pixel: u32| match owners[pixel as usize] {
        0 | UNCLAIMED => None,
        owner => Some(owner as usize - 1),
    };
    let mut contacts = Vec::new();
    let mut seams = Seams::default();
    for &pixel in excluded {
        let Some(own) = region_at(owners, pixel) else { continue };
        for other in neighbours(pixel, shape).into_iter().filter_map(|at| region_at(owners, at)) {
            if other != own {
                contacts.push((pixel, own, other));
                seams.add(own, other, (depth(pixel), 1.0));
            }
        }
    }
    let mut sets = seams.join_shallow(region.len());
    region.iter_mut().for_each(|region| *region = sets.find(*region).0);

    // On a seam it is not known which side a pixel belongs to.
    for (pixel, own, other) in contacts {
        if region[own] != region[other] {
            owners[pixel as usize] = 0;
            neighbours(pixel, shape).into_iter().for_each(|at| owners[at as usize] = 0);
        }
    }
    let claim = |&pixel: &u32| {
        let own = region_at(owners, pixel);
        owners[pixel as usize] = 0;
        Some((pixel, region[own?] as u32))
    };
    excluded.iter().filter_map(claim).collect()
}

/// Assigns each of `pixels` to the nearest owner that can reach it through them within `steps`.
fn spread(pixels: &[u32], steps: usize, shape: (usize, usize), owners: &mut [u32]) {
    pixels.iter().for_each(|&pixel| owners[pixel as usize] = UNCLAIMED);
    let adjacent_owner = |&pixel: &u32| {
        let mut around = neighbours(pixel, shape).into_iter().map(|at| owners[at as usize]);
        Some((pixel, around.find(|&owner| owner != 0 && owner != UNCLAIMED)?))
    };
    let mut queue: Vec<(u32, u32)> = pixels.iter().filter_map(adjacent_owner).collect();
    grow(&mut queue, steps - 1, shape, owners);
}

/// Breadth-first search: assigns the pixels of `queue`, then unclaimed pixels within `steps`.
fn grow(queue: &mut Vec<(u32, u32)>, steps: usize, shape: (usize, usize), owners: &mut [u32]) {
    queue.iter().for_each(|&(pixel, owner)| owners[pixel as usize] = owner);
    let mut front = 0..queue.len();
    for _ in 0..steps {
        if front.is_empty() {
            break;
        }
        for next in front.clone() {
            let (pixel, owner) = queue[next];
            for at in neighbours(pixel, shape) {
                if owners[at as usize] == UNCLAIMED {
                    owners[at as usize] = owner;
                    queue.push((at, owner));
                }
            }
        }
        front = front.end..queue.len();
    }
}

fn place(pixel: u32, (_, columns): (usize, usize)) -> (usize, usize) {
    ((pixel / columns as u32) as usize, (pixel % columns as u32) as usize)
}

/// The four neighbours. The pixel itself replaces any that is outside the image.
fn neighbours(pixel: u32, shape: (usize, usize)) -> [u32; 4] {
    let (row, column) = place(pixel, shape);
    let stride = shape.1 as u32;
    [
        pixel - u32::from(column > 0),
        pixel + u32::from(column + 1 < shape.1),
        pixel - stride * u32::from(row > 0),
        pixel + stride * u32::from(row + 1 < shape.0),
    ]
}

/// For each region and each one that it meets: the sum of the depths there, and their count.
#[derive(Default)]
struct Seams(BTreeMap<usize, BTreeMap<usize, (f32, f32)>>);

impl Seams {
    fn add(&mut self, a: usize, b: usize, (depths, count): (f32, f32)) {
        for (from, to) in [(a, b), (b, a)] {
            let seam = self.0.entry(from).or_default().entry(to).or_default();
            *seam = (seam.0 + depths, seam.1 + count);
        }
    }

    /// The mean depth of a seam that is too shallow to separate its regions, as bits that sort in
    /// order.
    fn shallow(&self, a: usize, b: usize) -> Option<u32> {
        let (depths, count) = self.0.get(&a)?.get(&b)?;
        (depths / count < MIN_SEAM_DEPTH).then(|| (depths / count).to_bits())
    }

    /// Merges regions, shallowest seam first. The seams of merged regions are combined, so that a
    /// small region at a gap in a valley cannot join the two sides.
    fn join_shallow(mut self, regions: usize) -> UnionFind {
        let pairs =
            self.0.iter().flat_map(|(&a, seams)| seams.range(a..).map(move |(&b, _)| (a, b)));
        let mut queue: BinaryHeap<_> =
            pairs.filter_map(|(a, b)| Some((Reverse(self.shallow(a, b)?), a, b))).collect();
        let mut sets = UnionFind::new(regions);
        while let Some((Reverse(depth), a, b)) = queue.pop() {
            if self.shallow(a, b) != Some(depth) {
                continue;
            }
            let (kept, joined) = if self.0[&a].len() < self.0[&b].len() { (b, a) } else { (a, b) };
            sets.join(kept, joined, 0);
            for (other, seam) in self.0.remove(&joined).unwrap_or_default() {
                self.0.entry(other).or_default().remove(&joined);
                if other != kept {
                    self.add(kept, other, seam);
                    queue.extend(
                        self.shallow(kept, other).map(|depth| (Reverse(depth), kept, other)),
                    );
                }
            }
        }
        sets
    }
}
