//! Estimates the local slopes, and builds and solves the smooth surface's equations, on the CPU.

use pellicle_runtime::turns::{angle, length};
use pellicle_runtime::{Cancelled, Isa, Progress, only_if, zeroed};
use rayon::prelude::*;

use super::cells::{Cells, SUMS};
use super::multigrid::Multigrid;
use crate::Scene;
use crate::relax::{MIN_WEIGHT, SLOPE_SHARE, Surface, TAPER, converge, node_shape};
use crate::sweep::checkerboard::{Checkerboard, first_column, take_alternate};
use crate::tiles::{BAND, Sheet, Tile, for_each_tile, sheet};

pub fn surface(scene: &Scene, isa: Isa, progress: Progress) -> Result<Surface, Cancelled> {
    let shape = node_shape(scene.shape);
    let mut memory = Multigrid::memory(shape);
    let mut multigrid = Multigrid::new(shape, &mut memory, isa);
    let finest = multigrid.finest();
    let mut agreement = allocate_agreement(scene);
    let stride = finest.b[0].stride();

    let mut agreements = agreement.chunks_mut(BAND * shape.1);
    let [down, across] = &mut finest.w;
    let mut planes = [down, across, &mut finest.b].map(|checkerboard: &mut Checkerboard| {
        checkerboard.each_mut().map(|plane| plane.rows_mut().chunks_mut(BAND * stride))
    });
    let bands = Vec::from_iter((0..shape.0).step_by(BAND).map(|_| {
        let halves = planes
            .each_mut()
            .map(|both| both.each_mut().map(|bands| bands.next().unwrap_or_default()));
        (halves, agreements.next())
    }));
    let stage = progress.between(0.0, 0.4);
    for_each_tile(shape, bands.into_par_iter(), isa, stage, |tile, (halves, agreement)| {
        let sheets = of_tile(tile, scene, agreement.as_deref_mut());
        for (sheet, halves) in sheets.iter().zip(halves) {
            for (colour, half) in halves.iter_mut().enumerate() {
                for (row, values) in tile.rows.clone().zip(half.chunks_mut(stride)) {
                    let place = &mut values[tile.columns.start / 2..];
                    take_alternate(sheet.row(row), first_column(row, colour), place, isa);
                }
            }
        }
    })?;

    multigrid.coarsen();
    let (rounds, converged) =
        converge(progress.between(0.4, 1.0), |_| Ok::<_, Cancelled>(multigrid.round()))?;
    Ok(Surface { heights: multigrid.heights(), agreement, rounds, converged, saturated: 0 })
}

/// The surface's equations in row-major order, for the fixed-point multigrid.
pub struct Equations {
    pub w: [Vec<f32>; 2],
    pub b: Vec<f32>,
    pub agreement: Vec<f32>,
}

pub fn equations(scene: &Scene, isa: Isa, progress: Progress) -> Result<Equations, Cancelled> {
    let shape = node_shape(scene.shape);
    let (band, mut agreement) = (BAND * shape.1, allocate_agreement(scene));
    let mut images = [(); 3].map(|()| zeroed(shape.0 * shape.1));
    let mut agreements = agreement.chunks_mut(band);
    let [down, across, b] = images.each_mut().map(|image| image.chunks_mut(band));
    let bands =
        down.zip(across).zip(b).map(|((down, across), b)| ([down, across, b], agreements.next()));
    let bands = Vec::from_iter(bands).into_par_iter();
    for_each_tile(shape, bands, isa, progress, |tile, (bands, agreement)| {
        let sheets = of_tile(tile, scene, agreement.as_deref_mut());
        sheets.iter().zip(bands).for_each(|(sheet, band)| sheet.store(band));
    })?;
    let [down, across, b] = images;
    Ok(Equations { w: [down, across], b, agreement })
}

fn allocate_agreement(scene: &Scene) -> Vec<f32> {
    let (rows, columns) = node_shape(scene.shape);
    zeroed(if scene.coherence.is_none() { rows * columns } else { 0 })
}

/// The weights along each axis, and b.
fn of_tile<'t>(tile: &'t Tile, scene: &Scene, agreement: Option<&mut [f32]>) -> [Sheet<'t>; 3] {
    let mut cells = Cells::new(scene, tile.isa);
    // The window, and then the edge to the next node.
    tile.reach(2 + 1);
    let [down_re, down_im, down_paths, across_re, across_im, across_paths, count] =
        tile.load_many::<SUMS>(|row, nodes, sums| cells.add_up(row, nodes, sums));
    let inside = tile.load_with(0.0, |_, _, values| values.fill(1.0));

    tile.reach(1);
    let sums = [(0, down_re, down_im, down_paths), (1, across_re, across_im, across_paths)];
    let [down, across] = sums.map(|(axis, re, im, paths)| {
        let (re, im) = (re.tapered_sum(TAPER as f32), im.tapered_sum(TAPER as f32));
        let length = sheet!(tile, [re = re, im = im], length(re, im));
        let w =
            sheet!(tile, [length = length, paths = paths, r = inside, s = inside.before(axis)], {
                length * paths * SLOPE_SHARE as f32 + r * s * MIN_WEIGHT as f32
            });
        let weighted_slope = sheet!(tile, [w = w, re = re, im = im], w * angle(re, im));
        Slopes { w, weighted_slope, length }
    });

    if let Some(band) = agreement {
        let count = count.tapered_sum(TAPER as f32);
        sheet!(tile, [a = down.length, b = across.length, count = count], {
            only_if(count > 0.0, ((a + b) / count).sqrt())
        })
        .store(band);
    }
    let b = sheet!(
        tile,
        [
            up = down.weighted_slope,
            below = down.weighted_slope.after(0),
            left = across.weighted_slope,
            right = across.weighted_slope.after(1),
        ],
        (up - below) + (left - right)
    );
    [down.w, across.w, b]
}

/// Along one axis.
struct Slopes<'t> {
    w: Sheet<'t>,
    /// The weight times the slope.
    weighted_slope: Sheet<'t>,
    /// The magnitude of the window's sum of phasors.
    length: Sheet<'t>,
}
