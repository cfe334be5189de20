//! The constant that geocoding leaves around a frame, where no nodata value says so.
//!
//! It looks like perfectly coherent ground, and would tie together shores that are cycles apart.

use std::collections::BTreeMap;

use pellicle_runtime::Isa;

use crate::Scene;
use crate::regions::{Run, Runs, Touch};
use crate::residues::Residues;
use crate::turns::{cos, length, sin, whole};

/// Equal pixels in a line along the border, and the pixels of a region and of the shore.
const LEAST_STRETCH: usize = 32;
const LEAST_PIXELS: usize = 100;
/// The phase along the shore of a true plain agrees better than this.
const MOST_AGREEMENT: f32 = 0.4;
/// The share of the other pixels that one island holds, if it is a frame.
const FRAME_SHARE: f64 = 0.99;

/// Regions of one value, on the border, that are no measurement.
pub struct Fill {
    /// How many pixels they have.
    pub pixels: usize,
    /// The residues of the image with them in it.
    pub residues: usize,
    value: f32,
    columns: usize,
    runs: Runs,
    is_fill: Vec<bool>,
    shore: Vec<usize>,
}

impl Fill {
    /// Finds the fill in `phase`, and masks it.
    ///
    /// A true plain is left alone. It is known by an image with no residues away from the shore,
    /// which is more likely a drawing with cliffs than a measurement; or by several islands that
    /// run on into it, whose offsets it alone can tell. One island that does so may be a frame whose
    /// edge was filtered.
    pub fn take_out(phase: &mut [f32], shape: (usize, usize), isa: Isa) -> Option<Self> {
        let value = longest_on_border(phase, shape)?;
        let runs = Runs::of(phase, shape.1, |phase| phase == value);
        let is_fill = on_border(&runs, shape);
        let chosen = || runs.all.iter().zip(&is_fill).filter_map(|(&run, &is)| is.then_some(run));
        let shore = Vec::from_iter(
            chosen()
                .flat_map(|run| around(run, shape))
                .filter(|&pixel| phase[pixel] != value && !phase[pixel].is_nan()),
        );
        if shore.len() < LEAST_PIXELS {
            return None;
        }

        let count = |phase: &[f32]| {
            Residues::of(&Scene { shape, phase, coherence: None, looks: 1.0 }, isa).count
        };
        let (pixels, residues) = (chosen().map(|run| run.columns().len()).sum(), count(phase));
        let fill = Self { pixels, residues, value, columns: shape.1, runs, is_fill, shore };
        fill.paint(phase, f32::NAN);
        if count(phase) > 0 && (fill.shore_is_random(phase) || is_one_island(phase, shape.1)) {
            return Some(fill);
        }
        fill.paint(phase, value);
        None
    }

    /// Gives the fill its value again, and no cycles. The rest is moved to meet it on most of the
    /// shore, so that a plain mistaken for fill still comes out right.
    pub fn put_back(&self, phase: &mut [f32], cycles: &mut [i32]) {
        let mut votes = BTreeMap::<i32, usize>::new();
        for &pixel in &self.shore {
            *votes.entry(cycles[pixel] + whole(phase[pixel] - self.value)).or_default() += 1;
        }
        let level = votes.into_iter().max_by_key(|&(_, votes)| votes).map_or(0, |(level, _)| level);
        cycles.iter_mut().for_each(|cycles| *cycles -= level);
        self.paint(phase, self.value);
        self.paint(cycles, 0);
    }

    fn shore_is_random(&self, phase: &[f32]) -> bool {
        let sum = |part: fn(f32) -> f32| self.shore.iter().map(|&pixel| part(phase[pixel])).sum();
        length(sum(cos), sum(sin)) < MOST_AGREEMENT * self.shore.len() as f32
    }

    fn paint<T: Copy + Send + Sync>(&self, image: &mut [T], value: T) {
        self.runs.paint(image, self.columns, |run, pixels| {
            if self.is_fill[run] {
                pixels.fill(value);
            }
        });
    }
}

fn longest_on_border(phase: &[f32], (rows, columns): (usize, usize)) -> Option<f32> {
    let column = |first: usize| Vec::from_iter(phase[first..].iter().step_by(columns).copied());
    let sides =
        [&phase[..columns], &phase[(rows - 1) * columns..], &column(0), &column(columns - 1)];
    let stretches = sides.into_iter().flat_map(|side| side.chunk_by(|a, b| a == b));
    let longest = stretches.max_by_key(|stretch| stretch.len())?;
    (longest.len() >= LEAST_STRETCH).then(|| longest[0])
}

/// For each run, whether its region is large and touches the border.
fn on_border(runs: &Runs, (rows, columns): (usize, usize)) -> Vec<bool> {
    let (region, sizes) = runs.regions(Touch::Sides);
    let mut touches = vec![false; region.len()];
    for (run, &region) in runs.all.iter().zip(&region) {
        let (row, span) = (run.row as usize, run.columns());
        touches[region] |= row == 0 || row == rows - 1 || span.start == 0 || span.end == columns;
    }
    region.iter().map(|&region| touches[region] && sizes[region] >= LEAST_PIXELS).collect()
}

/// The pixels of `run`, and those that touch it.
fn around(run: Run, (rows, columns): (usize, usize)) -> impl Iterator<Item = usize> {
    let (row, span) = (run.row as usize, run.columns());
    let (left, right) = (span.start.saturating_sub(1), columns.min(span.end + 1));
    (row.saturating_sub(1)..rows.min(row + 2))
        .flat_map(move |row| row * columns + left..row * columns + right)
}

fn is_one_island(phase: &[f32], columns: usize) -> bool {
    let runs = Runs::of(phase, columns, |phase| !phase.is_nan());
    let valid: usize = runs.all.iter().map(|run| run.columns().len()).sum();
    let (_, sizes) = runs.regions(Touch::Sides);
    sizes.iter().any(|&size| size as f64 >= FRAME_SHARE * valid as f64)
}
