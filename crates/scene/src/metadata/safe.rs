//! A Sentinel-2 product in the SAFE format, of Level 1C or 2A.

use std::path::{Path, PathBuf};

use ndarray::{Array2, Zip};
use pellicle_raster::text::fault;
use pellicle_raster::{Metadata, Raster};
use pellicle_runtime::{Error, with};
use pellicle_spectral::SignalKind;
use roxmltree::{Document, Node};

use super::package::Package;
use super::{Band, Calibration, Scene};
use crate::mask::{Flags, Mask};
use crate::sensor::{SENTINEL_2, Sensor, band_key};
use crate::{Angle, SceneOptions};

const REMEDY: &str = "download or copy it again";
/// The first processing baseline whose counts have an offset.
const BASELINE_WITH_OFFSET: f64 = 4.0;

fn all<'a, 'b>(node: Node<'a, 'b>, name: &'a str) -> impl Iterator<Item = Node<'a, 'b>> {
    node.descendants().filter(move |node| node.tag_name().name() == name)
}

fn number(node: Node) -> Option<f64> {
    node.text()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn first_number(node: Node, name: &str) -> Option<f64> {
    number(all(node, name).next()?)
}

/// The band of a file such as `T33UUP_20230101T101411_B04_10m`, and its resolution if it states one.
fn band_of(file: &str) -> (String, u32) {
    let mut words = file.rsplit('_');
    let last = words.next().unwrap_or_default();
    match last.strip_suffix('m').and_then(|metres| metres.parse().ok()) {
        Some(metres) => (band_key(words.next().unwrap_or_default()), metres),
        None => (band_key(last), 0),
    }
}

/// A band is taken at the resolution of its file among the `chosen`, or else at its finest.
pub(super) fn scene(
    package: &Package,
    chosen: &[PathBuf],
    options: &SceneOptions,
) -> Result<Scene<'static>, Error> {
    let (path, text) = (package.path_of(&package.name()), package.text(&package.name(), REMEDY)?);
    let damaged =
        |why: String| fault(&path, format!("it is truncated or damaged ({why}): {REMEDY}"));
    let document = Document::parse(&text).map_err(|why| damaged(why.to_string()))?;
    let root = document.root_element();
    let is_corrected = root.tag_name().name().contains("2A");
    // Level 2A of before 2018 had these names.
    let named = all(root, "IMAGE_FILE").chain(all(root, "IMAGE_FILE_2A"));
    let listed = named.filter_map(|node| {
        let is_tiff = node.parent()?.attribute("imageFormat") == Some("GeoTIFF");
        let name = node.text()?.trim();
        Some((band_of(name), format!("{name}.{}", if is_tiff { "tif" } else { "jp2" })))
    });
    let listed = Vec::from_iter(listed);
    let file_of = |key: &str, options: &SceneOptions| {
        let own = listed.iter().filter(|((band, _), _)| band == key);
        let files = own.map(|((_, metres), name)| {
            let is_chosen =
                chosen.iter().any(|path| path.file_name() == Path::new(name).file_name());
            let file = package.file(name, options);
            ((!is_chosen, file.is_missing(), *metres), file)
        });
        Some(files.min_by_key(|(order, _)| *order)?.1)
    };

    let names =
        ["QUANTIFICATION_VALUE", "BOA_QUANTIFICATION_VALUE", "L2A_BOA_QUANTIFICATION_VALUE"];
    let unit = names.iter().find_map(|name| first_number(root, name)).filter(|&unit| unit > 0.0);
    let unit = unit.ok_or_else(|| damaged("it has no quantification value".into()))?;
    let has_offsets = first_number(root, "PROCESSING_BASELINE") >= Some(BASELINE_WITH_OFFSET);
    let sensor = match &options.sensor {
        Some(name) => Sensor::open(name)?,
        None => Sensor::built_in(SENTINEL_2).expect("it is ours"),
    };
    let order = Sensor::built_in(SENTINEL_2).expect("it is ours").bands;
    let (mut bands, mut files) = (Vec::new(), Vec::new());
    for mut about in sensor.bands {
        let key = band_key(&about.name);
        let place = order.iter().position(|band| band_key(&band.name) == key);
        let Some((place, file)) = place.zip(file_of(&key, options)) else { continue };
        let is_own = |node: &Node| {
            ["band_id", "bandId"].iter().any(|&id| node.attribute(id) == Some(&place.to_string()))
        };
        let offset = all(root, if is_corrected { "BOA_ADD_OFFSET" } else { "RADIO_ADD_OFFSET" })
            .find(is_own);
        let calibration = match offset.and_then(number).or((!has_offsets).then_some(0.0)) {
            Some(offset) => {
                Ok(Calibration::new(unit.recip(), offset / unit, SignalKind::Linear, Some(0.0)))
            }
            None => Err(format!("the metadata lacks its offset: {REMEDY}").into()),
        };
        let centre = all(root, "Spectral_Information")
            .find(is_own)
            .and_then(|own| first_number(own, "CENTRAL"));
        if let Some(nanometres @ 400.0..2500.0) = centre.filter(|_| options.sensor.is_none()) {
            about.wavelength = Some(nanometres / 1e3);
        }
        files.push(file);
        bands.push(Band::new(about, (files.len() - 1, 0), calibration));
    }
    let granule = listed.first().and_then(|(_, name)| name.split_once("/IMG_DATA/"));
    let Some((granule, _)) = granule.filter(|_| !bands.is_empty()) else {
        return Err(damaged("it lists no band of this sensor".into()));
    };

    let mut scene =
        Scene::of_product(package, sensor.name, (bands, files), is_corrected, options.clone());
    if let Some(file) = file_of("SCL", &with!(options.clone(), nodata: None)) {
        scene.clouds = Some(Mask { file: scene.files.len(), plane: 0, flags: Flags::SceneClasses });
        scene.files.push(file);
    }
    // Only the Rayleigh correction needs them, and it says which are missing.
    if let Ok(text) = package.text(&format!("{granule}/MTD_TL.xml"), REMEDY)
        && let Ok(tile) = Document::parse(&text)
    {
        let SceneOptions { sun_zenith, sun_azimuth, view_zenith, view_azimuth, .. } =
            &mut scene.options;
        for (name, own) in [
            ("Sun_Angles_Grid", [sun_zenith, sun_azimuth]),
            ("Viewing_Incidence_Angles_Grids", [view_zenith, view_azimuth]),
        ] {
            for (own, angle) in own.into_iter().zip(angles(tile.root(), name).into_iter().flatten())
            {
                own.get_or_insert(angle);
            }
        }
    }
    Ok(scene)
}

fn values(grids: Node, name: &str) -> Option<Array2<f64>> {
    let rows = Vec::from_iter(all(all(grids, name).next()?, "VALUES").filter_map(|row| row.text()));
    let values = rows.iter().flat_map(|row| row.split_whitespace()).map(|value| value.parse().ok());
    let values = values.collect::<Option<Vec<_>>>()?;
    Array2::from_shape_vec((rows.len(), values.len().checked_div(rows.len())?), values).ok()
}

/// The zenith and the azimuth of the mean direction over these grids. The view has one for each band and detector.
fn angles(tile: Node, name: &str) -> Option<[Angle; 2]> {
    let mut sums: Option<Array2<[f64; 3]>> = None;
    for grids in all(tile, name) {
        let (zenith, azimuth) = (values(grids, "Zenith")?, values(grids, "Azimuth")?);
        let sums = sums.get_or_insert_with(|| Array2::default(zenith.dim()));
        if [zenith.dim(), azimuth.dim()] != [sums.dim(); 2] {
            return None;
        }
        Zip::from(sums).and(&zenith).and(&azimuth).for_each(|sum, zenith, azimuth| {
            let ((aside, up), (east, north)) =
                (zenith.to_radians().sin_cos(), azimuth.to_radians().sin_cos());
            if (aside + east).is_finite() {
                *sum = [sum[0] + aside * east, sum[1] + aside * north, sum[2] + up];
            }
        });
    }
    let (sums, first) = (sums?, all(tile, name).next()?);
    let (across, down) = (first_number(first, "COL_STEP")?, first_number(first, "ROW_STEP")?);
    let epsg = all(tile, "HORIZONTAL_CS_CODE")
        .next()?
        .text()?
        .trim()
        .strip_prefix("EPSG:")?
        .parse()
        .ok()?;
    // The first node lies on the tile's corner.
    let corner =
        [first_number(tile, "ULX")? - across / 2.0, first_number(tile, "ULY")? + down / 2.0];
    let metadata = Metadata::default().on_grid(corner, [across, -down], epsg);
    let grid = |angle: fn([f64; 3]) -> f64| {
        let nodes =
            sums.mapv(|sum| if sum == [0.0; 3] { f64::NAN } else { angle(sum).to_degrees() });
        Angle::Grid(Raster::new(nodes).with_metadata(metadata.clone()).into())
    };
    Some([
        grid(|[east, north, up]| east.hypot(north).atan2(up)),
        grid(|[east, north, _]| east.atan2(north)),
    ])
}
