//! The files that GDAL keeps beside an image of any format, and the XML that it writes.

mod elements;
mod esri;
mod files;
mod rpc;
mod world;
pub mod xml;

use std::path::Path;

pub use elements::{aux_xml, elements, read_elements};
pub use files::companions;
pub use xml::with_xml;

use crate::Metadata;
use crate::error::Problem;
use crate::format::{Format, extension_of};
use crate::metadata::{Georeferencing, Sidecar, Step};

/// Adds what they say to what an image of this shape itself says. As in GDAL, an `.aux.xml`
/// overrules the image, and the image overrules a world file.
pub fn apply_sidecars(
    path: &Path,
    shape: &[usize],
    metadata: &mut Metadata,
) -> Result<(), Problem> {
    if extension_of(path) == "vrt" {
        return Ok(());
    }
    if Format::of(path) == Format::Tiff
        && let Some(file) = files::camera_models(path).next()
    {
        metadata.georeferencing.rational_polynomials = files::read(&file, rpc::read)?;
    }
    let world = apply_world_file(path, &mut metadata.georeferencing);
    if let Some(sidecar) = files::with_suffix(path, "aux.xml") {
        files::read(&sidecar, |text| apply_aux_xml(text, Format::of_input(path), shape, metadata))?;
    }
    let place = &mut metadata.georeferencing;
    if place.grid().is_none() {
        return world;
    }
    if Format::of(path) == Format::Tiff && place.srs().is_none() {
        let sidecar = files::with_extension(path, "xml");
        let code = sidecar
            .and_then(|file| files::read(&file, |text| Ok(esri::code_in_metadata(text))).ok()?);
        if let Some(code) = code {
            *place = place.clone().with_epsg(code);
        }
    }
    Ok(())
}

fn apply_world_file(path: &Path, place: &mut Georeferencing) -> Result<(), Problem> {
    let extensions = world::extensions(&extension_of(path));
    let mut found =
        extensions.iter().filter_map(|extension| files::with_extension(path, extension));
    if place.grid().is_none()
        && let Some(file) = found.next()
    {
        place.move_to(Georeferencing::on_grid(files::read(&file, world::read)?, None));
    }
    Ok(())
}

fn apply_aux_xml(
    text: &str,
    format: Format,
    shape: &[usize],
    metadata: &mut Metadata,
) -> Result<(), Problem> {
    // GDAL leaves an empty one where it had nothing to say, or no room to.
    if text.trim().is_empty() {
        return Ok(());
    }
    let axis = |from_end| shape.iter().nth_back(from_end).copied().unwrap_or(1);
    let bands = metadata.bands.map_or(1, |_| axis(2));
    let per_inch = |step: &Option<Step>| {
        step.as_ref()
            .filter(|step| step.unit.as_deref() == Some("inch"))
            .map(|step| step.size.recip())
    };
    let resolution = per_inch(&metadata.spacing.x).zip(per_inch(&metadata.spacing.y));
    let scan = resolution.map(|(x, y)| esri::Scan { rows: axis(1), dots_per_inch: [x, y] });
    let own = metadata.georeferencing.clone();
    with_xml(text, |root| {
        if !xml::is_named(root, "PAMDataset") && !xml::is_named(root, "GeodataXform") {
            return Err(xml::invalid("it has no `PAMDataset`".into()));
        }
        elements::read_dataset(root, bands, metadata)?;
        esri::read_transform(root, scan, &mut metadata.georeferencing)
    })?;
    // GDAL takes the grid of a raw file from its header alone, and from ENVI's the system too.
    // The radar formats can only hint at a system.
    if format == Format::Raw && own.grid().is_some() {
        let is_radar = |kind| metadata.origin.sidecars.contains_key(kind);
        if own.srs().is_some() && ![Sidecar::Isce, Sidecar::RoiPac].iter().any(is_radar) {
            let rational_polynomials = metadata.georeferencing.rational_polynomials.clone();
            metadata.georeferencing = Georeferencing { rational_polynomials, ..own };
        } else {
            metadata.georeferencing.move_to(own);
        }
    }
    Ok(())
}
