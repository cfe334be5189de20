//! A small picture of a product.

use pellicle_job::Resources;
use pellicle_runtime::with;
use pellicle_scene::mosaic::{gather, step_for};
use pellicle_scene::plan::{Plan, compute_packed};
use pellicle_scene::reader::Reader;
use pellicle_scene::selection;
use pellicle_spectral::Area;

use super::{Product, Scene, SpectralOptions};
use crate::{Error, Execution, Raster};

const PIXELS: usize = 1 << 22;

/// Renders a product as a picture of at most 4 million pixels. Several bands of reflectance are shown as a composite.
///
/// # Errors
/// Those of [`compute`](super::compute).
pub fn preview(
    scene: &Scene,
    options: &SpectralOptions,
    execution: &Execution,
) -> Result<Raster<'static>, Error> {
    let scene = &scene.0;
    let mut options = with!(options.clone(), picture: true);
    let mut bands = selection::bands(scene, &options, &mut Vec::new())?;
    if options.product == Product::Reflectance && bands.len() > 1 {
        (options.product, bands) =
            (Product::Composite, selection::for_colours(scene, &bands).into());
    }
    execution.install(|| {
        let grid = scene.finest(&bands)?;
        let (reader, area) =
            (Reader::new(scene, &bands, grid)?, Area::over(grid.size, step_for(grid.size, PIXELS)));
        let read = |area| gather(&reader, area, execution.reporter());
        let plan = Plan::new(scene, bands, grid, &options, read)?;
        Ok(plan
            .pixel_format()
            .raster(compute_packed(plan.pass(), &read(area)?, area))
            .with_metadata(plan.metadata()))
    })
}
