//! The constant that geocoding leaves around a frame, where no nodata value says so.
//!
//! It looks like perfectly coherent ground, and would tie together shores that are cycles apart.

use pellicle_runtime::Isa;

use crate::Scene;
use crate::regions::{Run, Runs, Touch};
use crate::residues::Residues;
use crate::turns::{cos, length, sin};

/// Equal pixels in a line along the border, and the pixels of a region and of the shore.
const LEAST_STRETCH: usize = 32;
const LEAST_PIXELS: usize = 100;
/// The phase along the shore of a true plain agrees better than this.
const MOST_AGREEMENT: f32 = 0.4;

/// Regions of one value, on the border, that the image does not run on into.
pub struct Fill {
    /// How many pixels they have.
    pub pixels: usize,
    /// The residues of the image with them in it.
    pub residues: usize,
    value: f32,
    columns: usize,
    runs: Runs,
    is_fill: Vec<bool>,
}

impl Fill {
    /// Finds the fill in `phase`, and masks it.
    ///
    /// An image with no residues away from the shore is left alone: it is more likely a drawing
    /// with cliffs than a measurement.
    pub fn take_out(phase: &mut [f32], shape: (usize, usize), isa: Isa) -> Option<Self> {
        let value = longest_on_border(phase, shape)?;
        let runs = Runs::of(phase, shape.1, |phase| phase == value);
        let is_fill = on_border(&runs, shape);
        let chosen = || runs.all.iter().zip(&is_fill).filter_map(|(&run, &is)| is.then_some(run));
        if !shore_is_random(phase, shape, value, chosen()) {
            return None;
        }

        let count = |phase: &[f32]| {
            Residues::of(&Scene { shape, phase, coherence: None, looks: 1.0 }, isa).count
        };
        let pixels = chosen().map(|run| run.columns().len()).sum();
        let fill = Self { pixels, residues: count(phase), value, columns: shape.1, runs, is_fill };
        fill.paint(phase, f32::NAN);
        if count(phase) == 0 {
            fill.paint(phase, value);
            return None;
        }
        Some(fill)
    }

    /// Gives the fill its value again, and no cycles.
    pub fn put_back(&self, phase: &mut [f32], cycles: &mut [i32]) {
        self.paint(phase, self.value);
        self.paint(cycles, 0);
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

fn shore_is_random(
    phase: &[f32],
    (rows, columns): (usize, usize),
    value: f32,
    fill: impl Iterator<Item = Run>,
) -> bool {
    let around = |run: Run| {
        let (row, span) = (run.row as usize, run.columns());
        let widened = span.start.saturating_sub(1)..columns.min(span.end + 1);
        phase[row.saturating_sub(1) * columns..rows.min(row + 2) * columns]
            .chunks(columns)
            .flat_map(move |line| &line[widened.clone()])
    };
    let shore = fill.flat_map(around).filter(|&&phase| phase != value && !phase.is_nan());
    let (re, im, count) = shore.fold((0.0, 0.0, 0), |(re, im, count), &phase| {
        (re + cos(phase), im + sin(phase), count + 1)
    });
    count >= LEAST_PIXELS && length(re, im) < MOST_AGREEMENT * count as f32
}
