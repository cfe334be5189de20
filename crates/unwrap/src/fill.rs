//! The constant that geocoding leaves around a frame, where no nodata value says so.
//!
//! It looks like perfectly coherent ground, and would tie together shores that are cycles apart.

use std::collections::BTreeMap;

use pellicle_runtime::Isa;
use pellicle_runtime::turns::{whole, wrap};

use crate::Scene;
use crate::regions::{Run, Runs, Touch};
use crate::residues::Residues;

/// Equal pixels in a line along the border, and the pixels of a region and of the shore.
const LEAST_STRETCH: usize = 32;
const LEAST_PIXELS: usize = 100;
/// In turns. The steep rim of a cell has up to 0.25, and a frame whose edge was filtered 0.7.
const MOST_SHORE_DEVIATION: f64 = 0.4;
/// A shore within this many turns of the fill's value runs on into it.
const MEETING: f32 = 0.125;

/// Large regions of one value on the border.
pub struct Fill {
    /// How many pixels they have.
    pub pixels: usize,
    /// The residues of the image with them in it.
    pub residues: usize,
    /// The first of them.
    pub first: usize,
    value: f32,
    columns: usize,
    runs: Runs,
    is_fill: Vec<bool>,
    shore: Vec<usize>,
}

impl Fill {
    /// Masks what may be fill in `phase`. With no residues it does no harm, and is left in.
    pub fn take_out(phase: &mut [f32], shape: (usize, usize), isa: Isa) -> Option<Self> {
        let value = longest_on_border(phase, shape)?;
        let runs = Runs::of(phase, shape.1, |phase| phase == value);
        let is_fill = large_on_border(&runs);
        let chosen = || runs.all.iter().zip(&is_fill).filter_map(|(&run, &is)| is.then_some(run));
        let shore = Vec::from_iter(
            chosen()
                .flat_map(|run| around(run, shape))
                .filter(|&pixel| phase[pixel] != value && !phase[pixel].is_nan()),
        );
        if shore.len() < LEAST_PIXELS {
            return None;
        }

        let residues =
            Residues::of(&Scene { shape, phase, coherence: None, looks: 1.0 }, isa).count;
        let pixels = chosen().map(|run| run.columns().len()).sum();
        let first = runs.first_pixel(is_fill.iter().position(|&is| is)?);
        let fill = Self { pixels, residues, first, value, columns: shape.1, runs, is_fill, shore };
        (residues > 0).then_some(fill).inspect(|fill| fill.paint(phase, f32::NAN))
    }

    /// Whether this is true ground after all: unwrapped without it, each island has a level shore.
    pub fn is_a_plain(&self, phase: &[f32], cycles: &[i32]) -> bool {
        let valid = Runs::valid(phase, self.columns);
        let (island, _) = valid.regions(Touch::Sides);
        let mut moments = BTreeMap::<usize, [f64; 3]>::new();
        for &pixel in &self.shore {
            let height = f64::from(phase[pixel]) + f64::from(cycles[pixel]);
            let run = valid.at(pixel / self.columns, pixel % self.columns);
            let [count, sum, squares] = moments.entry(island[run]).or_default();
            (*count, *sum, *squares) = (*count + 1.0, *sum + height, *squares + height * height);
        }
        let scatter: f64 =
            moments.values().map(|[count, sum, squares]| squares - sum * sum / count).sum();
        scatter < MOST_SHORE_DEVIATION.powi(2) * self.shore.len() as f64
    }

    /// Gives the fill its value again.
    pub fn put_back(&self, phase: &mut [f32]) {
        self.paint(phase, self.value);
    }

    /// Gives the fill no cycles, and moves the rest to meet it where most of the shore can.
    pub fn level(&self, phase: &[f32], cycles: &mut [i32]) {
        let mut votes = BTreeMap::<i32, usize>::new();
        for &pixel in &self.shore {
            let step = phase[pixel] - self.value;
            *votes.entry(cycles[pixel] + whole(step)).or_default() +=
                usize::from(wrap(step).abs() < MEETING);
        }
        let level = votes.into_iter().max_by_key(|&(_, votes)| votes).map_or(0, |(level, _)| level);
        cycles.iter_mut().for_each(|cycles| *cycles -= level);
        self.paint(cycles, 0);
    }

    fn paint<T: Copy + Send + Sync>(&self, image: &mut [T], value: T) {
        self.runs.paint(image, |run, pixels| {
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
fn large_on_border(runs: &Runs) -> Vec<bool> {
    let (region, sizes) = runs.regions(Touch::Sides);
    let touches = runs.on_border(&region);
    region.iter().map(|&region| touches[region] && sizes[region] >= LEAST_PIXELS).collect()
}

/// The pixels of `run`, and those that touch it.
fn around(run: Run, (rows, columns): (usize, usize)) -> impl Iterator<Item = usize> {
    let (row, span) = (run.row as usize, run.columns());
    let (left, right) = (span.start.saturating_sub(1), columns.min(span.end + 1));
    (row.saturating_sub(1)..rows.min(row + 2))
        .flat_map(move |row| row * columns + left..row * columns + right)
}
