//! The angles of the sun and the sensor over a scene, and where one grid lies on another.

use ndarray::{Array2, Axis};
use pellicle_raster::{Metadata, Raster, Source, Window};
use pellicle_runtime::{Error, Message, message};
use pellicle_spectral::{Angles, Field, MAX_ZENITH};

use crate::image::Image;
use crate::{Angle, SceneOptions};

const MAX_NODES: usize = 1 << 22;
/// Beyond this zenith angle, the correction so outweighs dark ground that an error of 2% in it is visible.
const LOW_ZENITH: f64 = 75.0;

/// Down and across: where the first pixel's centre lies among the pixels of `other`, which span from one
/// whole number to the next, and the step. `None` unless both are georeferenced, and neither is turned.
pub(crate) fn places_by_ground(ours: &Metadata, other: &Metadata) -> Option<[[f64; 2]; 2]> {
    let upright = |metadata: &Metadata| match metadata.transform()? {
        [[left, across, 0.0], [top, 0.0, down]] if across * down != 0.0 => {
            Some([[top, down], [left, across]])
        }
        _ => None,
    };
    let (ours, other) = (upright(ours)?, upright(other)?);
    Some([0, 1].map(|axis| {
        let ([start, size], [its_start, its_size]) = (ours[axis], other[axis]);
        [(start + size / 2.0 - its_start) / its_size, size / its_size]
    }))
}

/// How much of the angles a product needs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Need {
    Nothing,
    Sun,
    All,
}

pub(crate) fn angles(
    options: &SceneOptions,
    grid: &Image,
    need: Need,
    warnings: &mut Vec<Message>,
) -> Result<Angles, Error> {
    let zero = || Field::constant(0.0);
    let mut angles = Angles {
        sun_zenith: zero(),
        sun_azimuth: zero(),
        view_zenith: zero(),
        view_azimuth: zero(),
    };
    let given = |name: &str, angle: &Option<Angle>, why: &str| match angle {
        Some(angle) => field(angle, name.ends_with("zenith"), grid)
            .map_err(|why| Error::input(message!(Message::option(name), ": {why}"))),
        None => Err(Error::input(message!(
            "{why}, and the scene does not say: give ",
            Message::option(name)
        ))),
    };
    if need == Need::Nothing {
        return Ok(angles);
    }
    angles.sun_zenith =
        given("sun_zenith", &options.sun_zenith, "this needs the height of the sun")?;
    let [highest, lowest] = extremes(&angles.sun_zenith);
    if highest >= 90.0 {
        return Err(Error::input(format!(
            "the sun is below the horizon (elevation {:.1} degrees), so nothing is reflected: only \
             `temperature` can be computed from a night scene",
            90.0 - highest
        )));
    }
    if need == Need::Sun {
        warnings.extend(
            (lowest >= 90.0)
                .then(|| "where the sun is below the horizon, there is no value".into()),
        );
        return Ok(angles);
    }
    if options.view_zenith.is_some() {
        angles.view_zenith = given("view_zenith", &options.view_zenith, "")?;
    }
    for (who, zenith) in [("sun", &angles.sun_zenith), ("sensor", &angles.view_zenith)] {
        let [highest, lowest] = extremes(zenith);
        if highest > MAX_ZENITH {
            return Err(Error::input(message!(
                "the {who} is {highest:.1} degrees from the zenith, and the Rayleigh correction \
                 holds only to {MAX_ZENITH}: leave out ",
                [rayleigh]
            )));
        }
        warnings.extend((lowest > LOW_ZENITH).then(|| {
            format!(
                "the {who} is up to {lowest:.1} degrees from the zenith: the correction is large \
                 and less accurate there, and past {MAX_ZENITH} degrees there is no value"
            )
            .into()
        }));
    }
    if extremes(&angles.view_zenith)[1] > 0.0 {
        let why = "a view from the side needs both azimuths";
        angles.sun_azimuth = given("sun_azimuth", &options.sun_azimuth, why)?;
        angles.view_azimuth = given("view_azimuth", &options.view_azimuth, why)?;
    }
    Ok(angles)
}

fn extremes(field: &Field) -> [f64; 2] {
    field.nodes.fold([f64::MAX, f64::MIN], |[min, max], &node| [min.min(node), max.max(node)])
}

fn field(angle: &Angle, is_zenith: bool, scene: &Image) -> Result<Field, String> {
    let field = match angle {
        Angle::Constant(degrees) => Field::constant(*degrees),
        Angle::Grid(grid) => {
            let nodes = nodes(grid)?;
            Field { places: places(nodes.dim(), &grid.metadata, scene)?, nodes: nodes.into() }
        }
    };
    let range = if is_zenith { 0.0..=180.0 } else { -360.0..=360.0 };
    match field.nodes.iter().find(|&node| !range.contains(node)) {
        Some(node) => Err(format!(
            "{node} is out of range: give degrees, from {} to {}",
            range.start(),
            range.end()
        )),
        None => Ok(field),
    }
}

fn nodes(grid: &Raster) -> Result<Array2<f64>, String> {
    let &[rows @ (1..), columns @ (1..)] = grid.samples.shape() else {
        return Err(format!(
            "a grid is one plane, but this has the shape {:?}",
            grid.samples.shape()
        ));
    };
    if rows * columns > MAX_NODES {
        return Err(format!(
            "{rows} x {columns} nodes are over the limit of {MAX_NODES}: give a coarser grid"
        ));
    }
    let source = Source::lent(grid).map_err(|why| why.to_string())?;
    let values =
        source.values(&Window::whole(&[0], source.size())).map_err(|why| why.to_string())?;
    let mut nodes: Array2<f64> = values.into_owned().remove_axis(Axis(0));
    // A grid of view angles is empty beside the swath. A copy, unlike a mean, suits azimuths too.
    for axis in [Axis(1), Axis(0)] {
        for _ in ["forwards", "backwards"] {
            nodes.accumulate_axis_inplace(axis, |&before, node: &mut f64| {
                *node = if node.is_nan() { before } else { *node }
            });
            nodes.invert_axis(axis);
        }
    }
    if nodes[(0, 0)].is_nan() { Err("the grid has no value at any node".into()) } else { Ok(nodes) }
}

fn places(
    (rows, columns): (usize, usize),
    grid: &Metadata,
    scene: &Image,
) -> Result<[[f64; 2]; 2], String> {
    let lengths = [(scene.size.0, rows), (scene.size.1, columns)]
        .map(|(a, b)| ((a - 1) as f64, (b - 1) as f64));
    let Some(places) = places_by_ground(&scene.metadata, grid) else {
        return Ok(lengths.map(|(pixels, nodes)| [0.0, nodes / pixels.max(1.0)]));
    };
    let places = places.map(|[first, step]| [first - 0.5, step]);
    let covers = |(&[first, step], (pixels, nodes)): (&[f64; 2], (f64, f64))| {
        [first, first + step * pixels].iter().all(|place| (-1.0..=nodes + 1.0).contains(place))
    };
    if places.iter().zip(lengths).all(covers) && !scene.metadata.is_in_another_system(grid) {
        return Ok(places);
    }
    Err("by its georeferencing, the grid does not cover the scene: give one that does, in the same system".into())
}
