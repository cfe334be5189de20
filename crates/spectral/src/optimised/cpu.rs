//! The CPU backend, in one pass over memory: each chunk of a row goes through all steps while it is
//! in the L1 cache.

use ndarray::{ArrayViewMut3, Axis};
use pellicle_runtime::{Isa, each, update};

use super::pixel::{self, Cell};
use super::{Band, Constants, Grid};
use crate::block::with_counts;
use crate::{Area, Counts, Difference, Line};

const CHUNK: usize = 256;

pub fn run(
    terms: &Constants,
    counts: &[Counts],
    area: Area,
    mut words: ArrayViewMut3<u32>,
    isa: Isa,
) {
    let mut geometry = Geometry::default();
    let mut values = vec![[0.0; CHUNK]; terms.bands.len()];
    let (rows, stretches) = (area.rows.len, area.columns.len.div_ceil(CHUNK));
    // Row order suits the cache, but with varying angles, column order reuses a chunk's
    // interpolation weights.
    let has_geometry = !terms.grids.is_empty();
    for step in 0..rows * stretches {
        let (row, stretch) = if has_geometry {
            (step % rows, step / rows)
        } else {
            (step / stretches, step % stretches)
        };
        let left = stretch * CHUNK;
        let len = CHUNK.min(area.columns.len - left);
        if has_geometry {
            if row == 0 {
                geometry.move_to(terms, area.columns.part(left..left + len));
            }
            geometry.look(terms, area.rows.at(row), isa);
        }
        for ((band, counts), values) in terms.bands.iter().zip(counts).zip(&mut values) {
            load(*band, terms, counts, (row, left), &mut values[..len], isa);
            convert(*band, terms, &mut geometry, &mut values[..len], isa);
        }
        let values = match (&mut values[..], terms.difference) {
            ([a, b], Some(Difference::OfReflectance)) => {
                update!(isa, a = &mut a[..len], [b = b], pixel::index(a, b));
                &values[..1]
            }
            ([a, b], Some(Difference::Signed)) => {
                update!(isa, a = &mut a[..len], [b = b], pixel::difference(a, b));
                &values[..1]
            }
            (all, _) => all,
        };
        let mut lines = words.index_axis_mut(Axis(1), row);
        let mut lines = (lines.outer_iter_mut())
            .map(|line| &mut line.into_slice().expect("a row is contiguous")[left..][..len]);
        if terms.stretches.is_empty() {
            for (line, values) in lines.zip(values) {
                line.copy_from_slice(bytemuck::cast_slice(&values[..len]));
            }
        } else {
            apply_colours(terms, values, lines.next().expect("a picture is a plane"), isa);
        }
    }
}

/// Loads and calibrates counts. If the angles are unused or constant, this is the final value.
#[allow(clippy::useless_conversion, reason = "of the four types, one is f32 already")]
fn load(
    band: Band,
    terms: &Constants,
    counts: &Counts,
    (row, left): (usize, usize),
    values: &mut [f32],
    isa: Isa,
) {
    let needs_conversion = band.planck[0] > 0.0 || band.is_sunlit + band.has_table > 0;
    // The normalised difference handles non-finite values itself.
    let is_enough = terms.difference.is_some() && band.albedo == 0.0 && band.path == 0.0;
    with_counts!(counts, array => {
        let counts = &array.row(row).to_slice().expect("a row is contiguous")[left..];
        if needs_conversion || is_enough {
            each!(isa, values, [count = counts], band.signal(count.into()));
        } else if band.albedo == 0.0 {
            each!(isa, values, [count = counts], band.uncorrected(band.signal(count.into())));
        } else {
            each!(isa, values, [count = counts], band.value(band.signal(count.into())));
        }
    });
}

fn convert(band: Band, terms: &Constants, geometry: &mut Geometry, values: &mut [f32], isa: Isa) {
    if band.planck[0] > 0.0 {
        isa.fill(
            values,
            #[inline(always)]
            |values| values.iter_mut().for_each(|value| *value = band.kelvin(*value)),
        );
    } else if band.has_table != 0 {
        let Geometry { cells, cos_phi, path, mu_s, mu_v, .. } = geometry;
        let table = &terms.tables[band.table as usize..];
        each!(isa, path, [cell = cells, cos_phi = cos_phi], cell.look_up(table, cos_phi));
        update!(
            isa,
            signal = values,
            [path = path, mu_s = mu_s, mu_v = mu_v],
            band.corrected(signal, path, mu_s, mu_v)
        );
    } else if band.is_sunlit != 0 {
        update!(isa, signal = values, [mu_s = geometry.mu_s], Band::sunlit(signal, mu_s));
    }
}

fn apply_colours(terms: &Constants, values: &[[f32; CHUNK]], words: &mut [u32], isa: Isa) {
    let (mut shades, is_cyclic) = ([[0; CHUNK]; 3], terms.is_cyclic);
    for ((shades, values), &stretch) in shades.iter_mut().zip(values).zip(&terms.stretches) {
        each!(isa, shades, [value = values], stretch.shade(value, is_cyclic));
    }
    let [red, green, blue] = [0, 1, 2].map(|primary| &shades[primary % values.len()]);
    let ramp = terms.ramp.first_chunk().expect("a picture has a colour table");
    each!(
        isa,
        words,
        [red = red, green = green, blue = blue],
        pixel::colour(ramp, [red, green, blue])
    );
}

/// The sun and view geometry along one chunk of a row.
#[derive(Default)]
struct Geometry {
    /// For each grid and each column, the node before it and the fraction of the way to the next.
    taps: Vec<Vec<(u32, f32)>>,
    /// For each grid and each column.
    angles: Vec<Vec<f32>>,
    mu_s: Vec<f32>,
    mu_v: Vec<f32>,
    cos_phi: Vec<f32>,
    cells: Vec<Cell>,
    path: Vec<f32>,
}

impl Geometry {
    fn move_to(&mut self, terms: &Constants, columns: Line) {
        let taps = |grid: &Grid| (0..columns.len).map(|j| grid.tap(1, columns.at(j))).collect();
        self.taps = terms.grids.iter().map(taps).collect();
        self.angles = vec![vec![0.0; columns.len]; terms.grids.len()];
        for line in [&mut self.mu_s, &mut self.mu_v, &mut self.cos_phi, &mut self.path] {
            line.resize(columns.len, 0.0);
        }
        self.cells.resize(columns.len, Cell::default());
    }

    fn look(&mut self, terms: &Constants, row: usize, isa: Isa) {
        for ((grid, taps), angles) in terms.grids.iter().zip(&self.taps).zip(&mut self.angles) {
            interpolate(grid, &terms.nodes, row, taps, angles, isa);
        }
        let Self { angles, mu_s, mu_v, cos_phi, cells, .. } = self;
        if let [sun, ..] = &angles[..] {
            each!(isa, mu_s, [sun = sun], pixel::mu(sun));
        }
        if let [sun, view, a, b, c, d] = &angles[..] {
            each!(isa, mu_v, [view = view], pixel::mu(view));
            each!(isa, cos_phi, [a = a, b = b, c = c, d = d], pixel::cos_phi([a, b], [c, d]));
            each!(isa, cells, [sun = sun, view = view], Cell::at(sun, view));
        }
    }
}

/// A grid is coarse, so long runs of pixels lie between the same two nodes.
fn interpolate(
    grid: &Grid,
    nodes: &[f32],
    row: usize,
    taps: &[(u32, f32)],
    mut angles: &mut [f32],
    isa: Isa,
) {
    let ([rows, columns], (top, down)) = (grid.size, grid.tap(0, row));
    let node = |i: u32, j: u32| {
        nodes[(grid.start + i.min(rows - 1) * columns + j.min(columns - 1)) as usize]
    };
    let mut taps = taps;
    while let Some(&(left, _)) = taps.first() {
        let len = taps.partition_point(|&(node, _)| node == left);
        let [a, b] = [left, left + 1].map(|j| pixel::between(node(top, j), node(top + 1, j), down));
        let run = angles.split_off_mut(..len).expect("one angle per tap");
        each!(isa, run, [tap = taps], pixel::between(a, b, tap.1));
        taps = &taps[len..];
    }
}
