//! Estimates the local slopes, and builds and solves the smooth surface's equations, on the CPU.

use pellicle_runtime::turns::{angle, cos, length, min, sin};
use pellicle_runtime::{Cancelled, Isa, Progress, only_if, zeroed};
use rayon::prelude::*;

use super::clamped;
use super::multigrid::Multigrid;
use crate::Scene;
use crate::relax::{LEVELLING, MIN_WEIGHT, SLOPE_WINDOW, Surface, converge};
use crate::sweep::checkerboard::{Checkerboard, first_column, take_alternate};
use crate::tiles::{BAND, Sheet, Tile, for_each_tile, sheet};

pub fn surface(scene: &Scene, isa: Isa, progress: Progress) -> Result<Surface, Cancelled> {
    let mut memory = Multigrid::memory(scene.shape);
    let mut multigrid = Multigrid::new(scene.shape, &mut memory, isa);
    let finest = multigrid.finest();
    let mut agreement = allocate_agreement(scene);
    let stride = finest.b[0].stride();

    let mut agreements = agreement.chunks_mut(BAND * scene.shape.1);
    let [down, across] = &mut finest.w;
    let mut planes = [down, across, &mut finest.b].map(|checkerboard: &mut Checkerboard| {
        checkerboard.each_mut().map(|plane| plane.rows_mut().chunks_mut(BAND * stride))
    });
    let bands = Vec::from_iter((0..scene.shape.0).step_by(BAND).map(|_| {
        let halves = planes
            .each_mut()
            .map(|both| both.each_mut().map(|bands| bands.next().unwrap_or_default()));
        (halves, agreements.next())
    }));
    let stage = progress.between(0.0, 0.4);
    for_each_tile(scene.shape, bands.into_par_iter(), isa, stage, |tile, (halves, agreement)| {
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
    let (band, mut agreement) = (BAND * scene.shape.1, allocate_agreement(scene));
    let mut images = [(); 3].map(|()| zeroed(scene.phase.len()));
    let mut agreements = agreement.chunks_mut(band);
    let [down, across, b] = images.each_mut().map(|image| image.chunks_mut(band));
    let bands =
        down.zip(across).zip(b).map(|((down, across), b)| ([down, across, b], agreements.next()));
    let bands = Vec::from_iter(bands).into_par_iter();
    for_each_tile(scene.shape, bands, isa, progress, |tile, (bands, agreement)| {
        let sheets = of_tile(tile, scene, agreement.as_deref_mut());
        sheets.iter().zip(bands).for_each(|(sheet, band)| sheet.store(band));
    })?;
    let [down, across, b] = images;
    Ok(Equations { w: [down, across], b, agreement })
}

fn allocate_agreement(scene: &Scene) -> Vec<f32> {
    zeroed(if scene.coherence.is_none() { scene.phase.len() } else { 0 })
}

/// The weights along each axis, and b.
fn of_tile<'t>(tile: &'t Tile, scene: &Scene, agreement: Option<&mut [f32]>) -> [Sheet<'t>; 3] {
    let g = tile.load(scene.phase, f32::NAN);
    let inside = tile.load_with(0.0, |_, _, values| values.fill(1.0));
    let coherence = scene.coherence.map(|coherence| {
        let coherence = tile.load(coherence, 0.0);
        sheet!(tile, [coherence = coherence], clamped(coherence))
    });
    let coherence = coherence.as_ref().unwrap_or(&inside);

    let [down, across] = [0, 1].map(|axis| {
        let step = sheet!(tile, [r = g, s = g.before(axis)], r - s);
        let q = sheet!(tile, [r = coherence, s = coherence.before(axis)], min(r, s) * min(r, s));
        let re = sheet!(tile, [q = q, step = step], {
            only_if(!step.is_nan(), q * (cos(step) + LEVELLING as f32))
        })
        .window_sum(SLOPE_WINDOW);
        let im = sheet!(tile, [q = q, step = step], only_if(!step.is_nan(), q * sin(step)))
            .window_sum(SLOPE_WINDOW);
        drop(q);
        let length = sheet!(tile, [re = re, im = im], length(re, im));
        let w =
            sheet!(tile, [length = length, step = step, r = inside, s = inside.before(axis)], {
                let mean = length * (1.0 / SLOPE_WINDOW.pow(2) as f32);
                only_if(!step.is_nan(), mean) + r * s * MIN_WEIGHT as f32
            });
        let weighted_slope = sheet!(tile, [w = w, re = re, im = im], w * angle(re, im));
        Slopes { w, weighted_slope, length }
    });

    if let Some(band) = agreement {
        let count = sheet!(tile, [r = g, up = g.before(0), left = g.before(1)], {
            only_if(!(r - up).is_nan(), 1.0) + only_if(!(r - left).is_nan(), 1.0)
        })
        .window_sum(SLOPE_WINDOW);
        sheet!(tile, [a = down.length, b = across.length, count = count], ((a + b) / count).sqrt())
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
