//! What ArcGIS writes beside an image: a `GeodataXform` in its `.aux.xml`, and metadata in `NAME.xml`.

use roxmltree::Node;

use super::elements::set_system;
use super::xml::{
    attribute, cannot_be, child, children, decimal, invalid, is_named, value, with_xml,
};
use crate::error::Problem;
use crate::metadata::{Georeferencing, Grid};

/// Of a TIFF that gives its resolution in inches, in which ArcGIS then measures control points.
#[derive(Clone, Copy)]
pub struct Scan {
    pub rows: usize,
    /// Along x and y.
    pub dots_per_inch: [f64; 2],
}

/// It is the root in files of ArcGIS 9, and in a domain of its own in later ones.
pub fn read_transform(
    root: Node,
    scan: Option<Scan>,
    place: &mut Georeferencing,
) -> Result<(), Problem> {
    let domain =
        children(root, "Metadata").find(|&list| attribute(list, "domain") == Some("xml:ESRI"));
    let nested = domain.and_then(|list| child(list, "GeodataXform"));
    let Some(node) = Some(root).filter(|&root| is_named(root, "GeodataXform")).or(nested) else {
        return Ok(());
    };
    if value(root, "GeoTransform").is_none() {
        let (sources, targets) = (doubles(node, "SourceGCPs")?, doubles(node, "TargetGCPs")?);
        let (x, y) = (doubles(node, "CoeffX")?, doubles(node, "CoeffY")?);
        if !sources.is_empty() {
            let points = control_points(&sources, &targets, scan)?;
            // Elsewhere they may be measured on the grid that the image has, which GDAL then keeps.
            if scan.is_some() || place.grid().is_none() {
                place.move_to(points);
            } else {
                return Ok(());
            }
        } else if let (Ok(x), Ok(y)) = (x.try_into(), y.try_into()) {
            // ArcGIS counts rows upwards, from the centre of the first pixel.
            let [x, y] = [x, y].map(|[start, column, row]: [f64; 3]| [start, column, -row]);
            place.move_to(Georeferencing::on_grid(Grid::from_centre(x, y), None));
        }
    }
    let wkt = child(node, "SpatialReference").and_then(|system| value(system, "WKT"));
    wkt.map_or(Ok(()), |wkt| set_system(place, wkt))
}

fn doubles(node: Node, name: &str) -> Result<Vec<f64>, Problem> {
    let all = child(node, name).into_iter().flat_map(|list| children(list, "Double"));
    let texts = all.map(|double| double.text().unwrap_or_default());
    texts.map(|text| decimal(text).ok_or_else(|| cannot_be(name, text))).collect()
}

fn control_points(
    sources: &[f64],
    targets: &[f64],
    scan: Option<Scan>,
) -> Result<Georeferencing, Problem> {
    if sources.len() != targets.len() || sources.len() % 2 == 1 {
        return Err(invalid("`SourceGCPs` and `TargetGCPs` do not pair up".into()));
    }
    let (sources, targets) = (sources.as_chunks::<2>().0, targets.as_chunks::<2>().0);
    let counts_upwards = sources.iter().all(|&[_, row]| row <= 0.0);
    let point = |(&[across, up], &[x, y]): (&[f64; 2], &[f64; 2])| match scan {
        Some(Scan { rows, dots_per_inch: [per_x, per_y] }) => {
            [across * per_x, rows as f64 - up * per_y, x, y, 0.0]
        }
        None => [across, if counts_upwards { -up } else { up }, x, y, 0.0],
    };
    Ok(Georeferencing::on_points(sources.iter().zip(targets).map(point)))
}

/// The EPSG code in `NAME.xml`. Any program may have written a file of that name.
pub fn code_in_metadata(text: &str) -> Option<u16> {
    let code = |root: Node| {
        let path = ["refSysInfo", "RefSystem", "refSysID", "identCode"];
        let root = Some(root).filter(|&root| is_named(root, "metadata"))?;
        value(path.into_iter().try_fold(root, child)?, "code")?.trim().parse().ok()
    };
    with_xml(text, |root| Ok(code(root))).ok()?.filter(|code| (1..32767).contains(code))
}
