//! Statistics of the phase along the boundary of a constant region.

use pellicle_runtime::turns::wrap;

use super::constant::Constant;

/// A boundary pixel within this many turns of the constant is continuous with it.
pub const MAX_CONTINUOUS_STEP: f32 = 0.125;
/// A probe is five pixels on a line away from the region. It skips this many, where a rim is
/// steepest.
const RIM: isize = 2;
/// A fourth difference, in turns, that noise reaches but 8-bit quantisation does not.
const MIN_ROUGHNESS: f32 = 0.016;
const MIN_PROBES: usize = 12;

#[derive(Default)]
pub struct Boundary {
    /// The valid pixels that touch the region.
    pub pixels: Vec<usize>,
    /// How many of them are [continuous](MAX_CONTINUOUS_STEP) with it.
    continuous: usize,
    /// The smallest step from the region to one of them, and how many have exactly that step.
    min_step: Option<(f32, usize)>,
    probes: usize,
    /// The probes whose curvature changes sign twice, as half of them do in noise.
    zigzags: usize,
    /// The number of probes whose pixels are all equal.
    flats: usize,
}

impl Boundary {
    pub fn of(region: &Constant, phase: &[f32], (rows, columns): (usize, usize)) -> Self {
        let mut boundary = Self::default();
        region.for_each_neighbour(phase, columns, |pixel, (down, across)| {
            boundary.pixels.push(pixel);
            boundary.step(wrap(phase[pixel] - region.value).abs());
            let row = (pixel / columns).wrapping_add_signed((RIM + 4) * down);
            let column = (pixel % columns).wrapping_add_signed((RIM + 4) * across);
            if row < rows && column < columns {
                let stride = down * columns.cast_signed() + across;
                let outward = |by: isize| phase[pixel.wrapping_add_signed((RIM + by) * stride)];
                boundary.probe([0, 1, 2, 3, 4].map(outward), region.value);
            }
        });
        boundary
    }

    fn step(&mut self, step: f32) {
        const ROUNDING: f32 = 1e-6;
        self.continuous += usize::from(step < MAX_CONTINUOUS_STEP);
        match &mut self.min_step {
            Some((least, _)) if step > *least + ROUNDING => {}
            Some((least, count)) if step > *least - ROUNDING => *count += 1,
            least => *least = Some((step, 1)),
        }
    }

    fn probe(&mut self, phase: [f32; 5], constant: f32) {
        if phase.iter().any(|&phase| phase.is_nan() || phase == constant) {
            return;
        }
        let [a, b, c] = [0, 1, 2].map(|at| wrap(phase[at] - 2.0 * phase[at + 1] + phase[at + 2]));
        self.probes += 1;
        self.zigzags +=
            usize::from(a * b < 0.0 && b * c < 0.0 && (a - 2.0 * b + c).abs() > MIN_ROUGHNESS);
        self.flats += usize::from(phase == [phase[0]; 5]);
    }

    /// Adds the boundary of another region of the same value.
    pub fn extend(&mut self, other: Self) {
        self.pixels.extend(other.pixels);
        self.continuous += other.continuous;
        self.probes += other.probes;
        self.zigzags += other.zigzags;
        self.flats += other.flats;
    }

    /// Whether the boundary is so noisy that a real measurement could not be constant.
    pub fn is_noisy(&self) -> bool {
        self.probes >= MIN_PROBES && 5 * self.zigzags >= self.probes
    }

    /// Whether the region is a real plateau: a quantisation step of a gentle slope, continuous with
    /// smooth ground, or among other constant regions.
    pub fn is_plateau(&self) -> bool {
        let is_rounded = self.min_step.is_some_and(|(step, count)| {
            step < MAX_CONTINUOUS_STEP && count > 2 && 6 * count >= self.pixels.len()
        });
        let is_continuous =
            4 * self.continuous >= 3 * self.pixels.len() && 8 * self.zigzags <= self.probes;
        is_rounded || is_continuous || 2 * self.flats > self.probes
    }
}
