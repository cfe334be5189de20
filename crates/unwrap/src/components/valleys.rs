//! Detects long, narrow valleys of low coherence, such as the trace of a fault rupture.
//!
//! A step of about a whole cycle is invisible in the phase, and one coherent-looking pixel on the
//! trace would join its two sides. So the coherence is averaged along short lines in 12 directions,
//! which reveals a valley that no single pixel shows. This runs on cells of 2 x 2 pixels, at a
//! quarter of the cost.

use std::f32::consts::PI;

use pellicle_runtime::turns::{max, min};
use pellicle_runtime::{Cancelled, Isa, Progress, each, only_if, update, zeroed};
use rayon::prelude::*;

use crate::Scene;
use crate::regions::{Connectivity, Run, Runs};
use crate::tiles::{BAND, Tile, for_each_tile, sheet};

/// The side, in cells, of the surroundings that a cell is compared with.
const SURROUNDINGS: usize = 7;
/// A cell's depth is clamped to this, so that one dark spot does not make a line.
const MAX_CELL_DEPTH: f32 = 0.15;
const DIRECTIONS: usize = 12;
/// The cells of a line.
const LINE_LENGTH: usize = 13;
/// The minimum mean depth of a line in a valley. At 4 looks, estimation noise gives about 0.03.
const MIN_DEPTH: f32 = 0.05;
/// The minimum height or width of a valley, in cells.
const MIN_EXTENT: usize = 16;
/// The margin, in cells, that is excluded with a valley to close its gaps.
pub const MARGIN: usize = 3;

#[derive(Default)]
pub struct Valleys {
    /// Of the image, in pixels.
    shape: (usize, usize),
    /// For each cell, how far the deepest line through it lies below its surroundings.
    depths: Vec<f32>,
    /// The cells of the valleys.
    floors: Vec<Run>,
}

impl Valleys {
    /// There are none in a scene with no coherence.
    pub fn find(scene: &Scene, isa: Isa, progress: Progress) -> Result<Self, Cancelled> {
        let cells = (scene.shape.0 / 2, scene.shape.1 / 2);
        let Some(coherence) = scene.coherence.filter(|_| cells.0 * cells.1 > 0) else {
            return Ok(Self::default());
        };
        let mut below = zeroed(cells.0 * cells.1);
        let bands = below.par_chunks_mut(BAND * cells.1);
        for_each_tile(cells, bands, isa, progress.between(0.0, 0.5), |tile, band| {
            cell_depths(tile, scene, coherence, band)
        })?;
        let mut depths = zeroed(below.len());
        let bands = depths.par_chunks_mut(BAND * cells.1);
        for_each_tile(cells, bands, isa, progress.between(0.5, 1.0), |tile, band| {
            line_depths(tile, &below, band)
        })?;
        let floors = long_regions(&Runs::of(&depths, cells.1, |depth| depth > MIN_DEPTH));
        Ok(Self { shape: scene.shape, depths, floors })
    }

    /// Clears `reliable` in and near the valleys, and returns the pixels that changed.
    pub fn excluded(&self, reliable: &mut [bool]) -> Vec<u32> {
        let (rows, columns) = self.shape;
        let widened = |first: usize, end: usize, pixels: usize| {
            2 * first.saturating_sub(MARGIN)..pixels.min(2 * (end + MARGIN))
        };
        let mut pixels = Vec::new();
        for run in &self.floors {
            let across = widened(run.columns().start, run.columns().end, columns);
            for row in widened(run.row as usize, run.row as usize + 1, rows) {
                let first = row * columns + across.start;
                let span = &mut reliable[first..][..across.len()];
                if span.iter().fold(false, |any, &reliable| any | reliable) {
                    pixels.extend((first as u32..).zip(&*span).filter(|at| *at.1).map(|at| at.0));
                    span.fill(false);
                }
            }
        }
        pixels
    }

    /// The shape of the image.
    pub fn shape(&self) -> (usize, usize) {
        self.shape
    }

    /// The depth at a pixel, divided by [`MIN_DEPTH`].
    pub fn relative_depth(&self, (row, column): (usize, usize)) -> f32 {
        let cells = (self.shape.0 / 2, self.shape.1 / 2);
        let cell = ((row / 2).min(cells.0 - 1), (column / 2).min(cells.1 - 1));
        self.depths[cell.0 * cells.1 + cell.1] / MIN_DEPTH
    }
}

/// How far each cell's coherence lies below that of its surroundings; 0 at a mask.
fn cell_depths(tile: &Tile, scene: &Scene, coherence: &[f32], band: &mut [f32]) {
    let columns = scene.shape.1;
    tile.reach(SURROUNDINGS / 2);
    let own = tile.load_with(f32::NAN, |row, cells, means| {
        let first = 2 * (row * columns + cells.start);
        let [a, b] = [first, first + columns].map(|at| coherence[at..].as_chunks::<2>().0);
        let [g, h] = [first, first + columns].map(|at| scene.phase[at..].as_chunks::<2>().0);
        each!(tile.isa, means, [a = a, b = b, g = g, h = h], {
            let nan_if_masked = 0.0 * (g[0] + g[1] + h[0] + h[1]);
            0.25 * (a[0] + a[1] + b[0] + b[1]) + nan_if_masked
        });
    });
    let sum = sheet!(tile, [own = own], only_if(!own.is_nan(), own));
    let count = sheet!(tile, [own = own], only_if(!own.is_nan(), 1.0));
    tile.reach(0);
    let (sum, count) = (sum.window_sum(SURROUNDINGS), count.window_sum(SURROUNDINGS));
    let depths = sheet!(tile, [own = own, sum = sum, count = count], {
        only_if(!own.is_nan(), min(max(sum / count - own, -MAX_CELL_DEPTH), MAX_CELL_DEPTH))
    });
    depths.store(band);
}

/// The greatest mean of `cell_depths` along a line through each cell, or 0.
fn line_depths(tile: &Tile, cell_depths: &[f32], band: &mut [f32]) {
    let depths = tile.load(cell_depths, 0.0);
    // A line is six pairs of neighbours and its last cell, and all directions share the sums of pairs.
    const NEIGHBOURS: [(isize, isize); 4] = [(0, 1), (1, 1), (1, 0), (1, -1)];
    let pairs = NEIGHBOURS.map(|by| sheet!(tile, [a = depths, b = depths.offset(by)], a + b));
    tile.reach(0);
    let mut deepest = sheet!(tile, [_any = depths], 0.0);
    for direction in 0..DIRECTIONS {
        let cells = line(direction);
        let [a, b, c, d, e, f] = std::array::from_fn(|pair| {
            let [first, second] = [cells[2 * pair], cells[2 * pair + 1]];
            let (first, second) = (first.min(second), first.max(second));
            let step = NEIGHBOURS.iter().position(|&by| (first.0 + by.0, first.1 + by.1) == second);
            pairs[step.expect("the cells of a line touch")].offset(first)
        });
        update!(
            tile.isa,
            old = deepest.values_mut(),
            [a = a, b = b, c = c, d = d, e = e, f = f, g = depths.offset(cells[LINE_LENGTH - 1])],
            max(old, (((a + b) + (c + d)) + ((e + f) + g)) * (1.0 / LINE_LENGTH as f32))
        );
    }
    deepest.store(band);
}

/// The rows and columns from a line's middle to each of its cells.
fn line(direction: usize) -> [(isize, isize); LINE_LENGTH] {
    let (down, across) = (PI * direction as f32 / DIRECTIONS as f32).sin_cos();
    let longer = down.abs().max(across.abs());
    std::array::from_fn(|cell| {
        let steps = (cell as f32 - (LINE_LENGTH / 2) as f32) / longer;
        ((steps * down).round() as isize, (steps * across).round() as isize)
    })
}

/// The runs of the regions that span at least [`MIN_EXTENT`].
fn long_regions(runs: &Runs) -> Vec<Run> {
    let (region, _) = runs.regions(Connectivity::Eight);
    // A region is numbered by its first run, which lies in its top row.
    let mut spans: Vec<_> = runs.all.iter().map(|run| run.columns()).collect();
    let mut is_long = vec![false; region.len()];
    for (run, &first) in runs.all.iter().zip(&region) {
        let span = &mut spans[first];
        *span = span.start.min(run.columns().start)..span.end.max(run.columns().end);
        let rows = (run.row - runs.all[first].row) as usize + 1;
        is_long[first] |= rows.max(span.len()) >= MIN_EXTENT;
    }
    runs.all.iter().zip(region).filter(|&(_, first)| is_long[first]).map(|(&run, _)| run).collect()
}
