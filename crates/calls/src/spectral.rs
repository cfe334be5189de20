//! Multispectral products.

use pellicle::spectral::{Angle, Scene, SceneOptions, SpectralOptions};
use pellicle::{Dtype, Error, Execution, Raster, Value};

use crate::{Answer, Request};

pub fn compute(mut request: Request, execution: &Execution) -> Result<Answer, Error> {
    request.given.insert("product", request.job.variant());
    let options: SpectralOptions = request.options()?;
    options.check_picture(false)?;
    let mut about: SceneOptions = request.options()?;
    for (name, angle) in [
        ("sun_zenith", &mut about.sun_zenith),
        ("sun_azimuth", &mut about.sun_azimuth),
        ("view_zenith", &mut about.view_zenith),
        ("view_azimuth", &mut about.view_azimuth),
    ] {
        if let Some(grid) = request.optional(name) {
            *angle = Some(Angle::Grid(Raster::new(grid.samples.convert(Dtype::F64)?).into()));
        }
    }
    if let Some(mask) = request.optional("mask") {
        about.mask_raster = Some(Raster::new(mask.samples.convert(Dtype::F32)?));
    }
    let scene = match request.given.get("path") {
        Some(paths) => Scene::open_bands(paths.items().iter().map(Value::to_string), &about)?,
        None => Scene::new(request.array("scene")?, &about)?,
    };
    Ok(request.answer_with(pellicle::spectral::compute(&scene, &options, execution)?))
}
