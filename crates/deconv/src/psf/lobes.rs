//! Decides whether a PSF has one lobe or several, like a double helix, a ring or a curved streak.
//!
//! The PSF is thresholded at several levels. It has several lobes if a region is then disconnected
//! from the peak, or if the peak's region has a hollow at its centroid. Noise does not count, nor
//! do side lobes that surround the peak or lie on the axis above and below it.

use ndarray::{Array3, ArrayView3, Slice, indices};

use super::centre::Point;
use crate::Shape;

/// Thresholds, as fractions of the peak. The lowest is above the side lobes of an ideal lens; still
/// higher ones would pick up noise.
const LEVELS: [f64; 12] = [0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7];
/// The minimum height of a lobe above the threshold, or depth of a hollow, relative to the peak.
const MIN_PROMINENCE: f64 = 0.08;
/// The same, in standard deviations of the noise.
const SIGNIFICANT: f64 = 5.0;
/// Other lobes are faint if they stay below this fraction of the peak.
const FAINT: f64 = 0.5;
/// Other lobes count only if they have this fraction of the main lobe's light.
const MIN_LIGHT_FRACTION: f64 = 0.03;
/// The brightest axial side lobe that spherical aberration produces, relative to the peak.
const MAX_AXIAL_LOBE: f64 = 0.45;

pub enum Lobes {
    One,
    Several(Several),
}

pub struct Several {
    /// The points about which they may be symmetric.
    pub symmetries: [Point; 2],
    /// All the light that stands above the noise.
    pub all: Region,
    /// Whether the others are far dimmer than the main one.
    pub are_faint: bool,
    /// Whether they form one connected region, as a ring or a streak does.
    pub are_joined: bool,
}

/// The moments and bounding box of some samples, each weighted by its height above a threshold.
pub struct Region {
    light: f64,
    moments: Point,
    height: f64,
    first: Shape,
    last: Shape,
}

impl Region {
    const EMPTY: Self =
        Self { light: 0.0, moments: [0.0; 3], height: 0.0, first: [usize::MAX; 3], last: [0; 3] };

    fn add(&mut self, at: Shape, height: f64) {
        self.light += height;
        self.height = self.height.max(height);
        for (axis, index) in at.into_iter().enumerate() {
            self.moments[axis] += height * index as f64;
            self.first[axis] = self.first[axis].min(index);
            self.last[axis] = self.last[axis].max(index);
        }
    }

    pub fn centroid(&self) -> Point {
        self.moments.map(|moment| moment / self.light)
    }

    pub fn extent(&self) -> Shape {
        [0, 1, 2].map(|axis| self.last[axis] + 1 - self.first[axis])
    }

    pub fn middle(&self) -> Point {
        [0, 1, 2].map(|axis| (self.first[axis] + self.last[axis]) as f64 / 2.0)
    }

    pub fn spans(&self, axis: usize, point: Point) -> bool {
        (self.first[axis] as f64 - 0.5..=self.last[axis] as f64 + 0.5).contains(&point[axis])
    }
}

/// Raises the threshold `level` until noise rarely exceeds it.
pub fn above_noise(level: f64, noise: f64) -> f64 {
    (4.0 * noise).clamp(level, 0.5)
}

fn above(light: ArrayView3<f64>, level: f64) -> Region {
    let mut region = Region::EMPTY;
    for (at, &tap) in light.indexed_iter().filter(|(_, tap)| **tap > level) {
        region.add(at.into(), tap - level);
    }
    region
}

/// Classifies the PSF `whole`, which is 1 at `brightest` and has noise of this standard deviation.
pub fn of(whole: ArrayView3<f64>, brightest: Shape, noise: f64) -> Lobes {
    let all = above(whole, LEVELS[0]);
    let light = whole.slice_each_axis(|axis| {
        Slice::from(all.first[axis.axis.index()]..=all.last[axis.axis.index()])
    });
    let peak = [0, 1, 2].map(|axis| brightest[axis] - all.first[axis]);
    let several = |point: Point, are_faint: bool| {
        let point = [0, 1, 2].map(|axis| point[axis] + all.first[axis] as f64);
        let level = above_noise(LEVELS[0], noise);
        let all = above(whole, level);
        let are_joined = around(light, peak, level).light > (1.0 - MIN_LIGHT_FRACTION) * all.light;
        Lobes::Several(Several { symmetries: [all.centroid(), point], all, are_faint, are_joined })
    };
    let prominence = MIN_PROMINENCE.max(SIGNIFICANT * noise);
    for level in LEVELS {
        let (main, is_main) = flood(light, peak, level);
        let own = main.centroid();
        if light[own.map(|at| at.round() as usize)] < level - prominence {
            return several(own, false);
        }
        let mut rest = Region::EMPTY;
        for (at, &tap) in light.indexed_iter().filter(|&(at, &tap)| tap > level && !is_main[at]) {
            rest.add(at.into(), tap - level);
        }
        if rest.height < prominence || rest.light < MIN_LIGHT_FRACTION * main.light {
            continue;
        }
        let other = rest.centroid();
        let is_weak = level + rest.height < MAX_AXIAL_LOBE;
        let is_on_axis = main.spans(1, other) && main.spans(2, other);
        let is_within = is_on_axis && is_main[other.map(|at| at.round() as usize)];
        if !(is_within || is_on_axis && is_weak && !main.spans(0, other)) {
            let between = [0, 1, 2].map(|axis| own[axis].midpoint(other[axis]));
            // A bright lobe may still be joined to the main one at this level.
            let has_bright_lobe =
                around(light, peak, FAINT).light < 0.9 * above(light, FAINT).light;
            return several(between, level + rest.height < FAINT && !has_bright_lobe);
        }
    }
    Lobes::One
}

/// The samples above `level` that are connected to `peak`.
pub fn around(light: ArrayView3<f64>, peak: Shape, level: f64) -> Region {
    flood(light, peak, level).0
}

fn flood(light: ArrayView3<f64>, peak: Shape, level: f64) -> (Region, Array3<bool>) {
    let mut region = Region::EMPTY;
    let mut is_reached = Array3::from_elem(light.dim(), false);
    let mut frontier = std::collections::VecDeque::from([peak]);
    is_reached[peak] = true;
    while let Some(at) = frontier.pop_front() {
        region.add(at, light[at] - level);
        // Diagonal neighbours are connected too, or a thin slanted streak would fall apart.
        for step in indices([3; 3]).into_iter().map(Shape::from) {
            let next = [0, 1, 2].map(|axis| (at[axis] + step[axis]).wrapping_sub(1));
            if light.get(next).is_some_and(|&tap| tap > level) && !is_reached[next] {
                is_reached[next] = true;
                frontier.push_back(next);
            }
        }
    }
    (region, is_reached)
}
