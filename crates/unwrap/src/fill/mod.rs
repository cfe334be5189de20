//! Detects fill: constant values that stand for missing data without a nodata value, as around a
//! geocoded frame or in a lake.
//!
//! Fill looks like perfectly coherent ground, and would join areas that are cycles apart. A
//! constant region is fill if the phase beside it is noisy, since real ground would be noisy too.
//! Beside clean phase, it is fill if its boundary is not level when the image is unwrapped without
//! it.

mod boundary;
mod constant;

use std::collections::{BTreeMap, BTreeSet};

use boundary::{Boundary, MAX_CONTINUOUS_STEP};
use constant::{Constant, MIN_BORDER_RUN};
use pellicle_runtime::Isa;
use pellicle_runtime::turns::{whole, wrap};

use crate::Scene;
use crate::regions::{Connectivity, Runs};
use crate::residues::Residues;

/// The minimum sizes of a region and of its boundary for it to be fill beside clean phase.
const MIN_PIXELS: usize = 100;
const MIN_BOUNDARY: usize = 32;
/// The maximum standard deviation of a level boundary, in turns. The steep rim of a cell has up to
/// 0.25, and a frame whose edge was filtered has 0.7.
const MAX_BOUNDARY_DEVIATION: f64 = 0.4;

/// The regions of an image that are fill, or may be.
pub struct Fill {
    /// The number of residues before the fill was masked.
    pub residues: usize,
    shape: (usize, usize),
    groups: Vec<Group>,
}

/// The regions that have one value, which are judged together.
#[derive(Default)]
struct Group {
    regions: Vec<Constant>,
    boundary: Boundary,
    on_border: usize,
    /// It is fill however the image unwraps, since the phase beside it is noisy or a larger image has shown so.
    is_certain: bool,
    /// Whether it was unwrapped with the rest.
    is_solved: bool,
}

impl Fill {
    /// Masks what may be fill in `phase`. If that is a piece of an image, `is_fill` gives the verdict of the whole
    /// on the values that show no noise here.
    pub fn detect_and_mask(
        phase: &mut [f32],
        shape: (usize, usize),
        is_fill: &mut dyn FnMut(f32) -> Option<bool>,
        isa: Isa,
    ) -> Option<Self> {
        let mut groups = BTreeMap::<u32, Group>::new();
        for region in Constant::find_all(phase, shape) {
            let boundary = Boundary::of(&region, phase, shape);
            let on_border = region.on_border(shape);
            if on_border >= MIN_BORDER_RUN || !boundary.is_plateau() {
                // Adding 0 takes the sign from a zero.
                let group = groups.entry((region.value + 0.0).to_bits()).or_default();
                group.regions.push(region);
                group.boundary.extend(boundary);
                group.on_border += on_border;
            }
        }
        let judged = |mut group: Group| {
            let is_noisy = group.boundary.is_noisy();
            let verdict = if is_noisy { Some(true) } else { is_fill(group.regions[0].value) };
            group.is_certain = verdict == Some(true);
            verdict.unwrap_or_else(|| group.is_large()).then_some(group)
        };
        let mut groups: Vec<Group> = groups.into_values().filter_map(judged).collect();
        if groups.is_empty() {
            return None;
        }

        let residues =
            Residues::of(&Scene { shape, phase, coherence: None, looks: 1.0 }, isa).count;
        // A clean image with no residues has one exact answer.
        groups.retain(|group| residues > 0 || group.is_certain);
        let fill = Self { residues, shape, groups };
        fill.mask(phase);
        (!fill.groups.is_empty()).then_some(fill)
    }

    /// Given the `cycles` of the image without the fill, restores the regions whose boundary is
    /// level on each island. Returns true if any were restored, in which case the image must be
    /// solved again.
    ///
    /// Beside clean phase, such a region is real background and no longer counts as fill. Beside
    /// noisy phase, it is blanked background, which is restored only to connect the islands that it
    /// surrounds.
    pub fn restore_background(&mut self, phase: &mut [f32], cycles: &[i32]) -> bool {
        let (rows, columns) = self.shape;
        let surrounds = |group: &Group| group.on_border > rows + columns;
        if self.groups.iter().all(|group| group.is_certain && !surrounds(group)) {
            return false;
        }
        let valid = Runs::valid(phase, columns);
        let (island, _) = valid.regions(Connectivity::Four);
        let island_at = |pixel: usize| island[valid.at(pixel / columns, pixel % columns)];
        for group in &mut self.groups {
            let boundary = group.boundary.pixels.iter().filter(|&&pixel| !phase[pixel].is_nan());
            let heights: Vec<(usize, f64)> = boundary
                .map(|&at| (island_at(at), f64::from(phase[at]) + f64::from(cycles[at])))
                .collect();
            let islands: BTreeSet<usize> = heights.iter().map(|&(island, _)| island).collect();
            group.is_solved = is_level(&heights)
                && (!group.is_certain || (surrounds(group) && islands.len() > 1));
        }
        let solved = || self.groups.iter().filter(|group| group.is_solved);
        solved().for_each(|group| group.restore(phase));
        let is_changed = solved().next().is_some();
        self.groups.retain(|group| !group.is_solved || group.is_certain);
        is_changed
    }

    /// Makes the fill NaN.
    pub fn mask(&self, phase: &mut [f32]) {
        self.paint(phase, f32::NAN);
    }

    /// Gives all its pixels this value.
    pub fn paint<T: Copy>(&self, image: &mut [T], value: T) {
        self.regions().for_each(|region| region.paint(image, value));
    }

    /// Each value, the length of its boundary, and whether it is fill however the image unwraps.
    pub fn candidates(&self) -> impl Iterator<Item = (f32, usize, bool)> {
        self.groups
            .iter()
            .map(|group| (group.regions[0].value, group.boundary.pixels.len(), group.is_certain))
    }

    /// Calls `vote(pixel, level, weight)` wherever the image would join the fill if `level` were subtracted
    /// from its cycles.
    pub fn votes(&self, phase: &[f32], cycles: &[i32], mut vote: impl FnMut(usize, i32, usize)) {
        for group in &self.groups {
            if group.is_solved {
                for span in group.regions.iter().flat_map(|region| &region.spans) {
                    vote(span.start, cycles[span.start], span.len());
                }
            }
            for &pixel in &group.boundary.pixels {
                let step = phase[pixel] - group.regions[0].value;
                if wrap(step).abs() < MAX_CONTINUOUS_STEP {
                    vote(pixel, cycles[pixel] + whole(step), 1);
                }
            }
        }
    }

    /// Offsets the image to be continuous with the fill along as much of the boundary as possible.
    pub fn level(&self, phase: &[f32], cycles: &mut [i32]) {
        let mut votes = BTreeMap::<i32, usize>::new();
        self.votes(phase, cycles, |_, level, weight| *votes.entry(level).or_default() += weight);
        if let Some((level, _)) = votes.into_iter().max_by_key(|&(_, votes)| votes) {
            cycles.iter_mut().for_each(|cycles| *cycles -= level);
        }
    }

    /// Restores the fill's values, with zero cycles.
    pub fn restore(&self, phase: &mut [f32], cycles: &mut [i32]) {
        self.paint(cycles, 0);
        self.groups.iter().for_each(|group| group.restore(phase));
    }

    /// How many pixels it has.
    pub fn pixels(&self) -> usize {
        self.regions().map(|region| region.pixels).sum()
    }

    /// How many different values it has.
    pub fn values(&self) -> usize {
        self.groups.len()
    }

    /// A pixel of its largest region, if any is left.
    pub fn example(&self) -> Option<usize> {
        self.regions().max_by_key(|region| region.pixels).map(|region| region.spans[0].start)
    }

    fn regions(&self) -> impl Iterator<Item = &Constant> {
        self.groups.iter().flat_map(|group| &group.regions)
    }
}

impl Group {
    fn is_large(&self) -> bool {
        self.regions.iter().any(|region| region.pixels >= MIN_PIXELS)
            && self.boundary.pixels.len() >= MIN_BOUNDARY
    }

    fn restore(&self, phase: &mut [f32]) {
        self.regions.iter().for_each(|region| region.paint(phase, region.value));
    }
}

/// Whether the unwrapped phases on a boundary, each given with its island, are near their island's
/// mean.
fn is_level(heights: &[(usize, f64)]) -> bool {
    let mut moments = BTreeMap::<usize, [f64; 3]>::new();
    for &(island, height) in heights {
        let [count, sum, squares] = moments.entry(island).or_default();
        *count += 1.0;
        *sum += height;
        *squares += height * height;
    }
    let scatter: f64 =
        moments.values().map(|[count, sum, squares]| squares - sum * sum / count).sum();
    scatter <= MAX_BOUNDARY_DEVIATION.powi(2) * heights.len() as f64
}
