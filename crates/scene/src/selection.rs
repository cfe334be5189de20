//! Which bands a product takes.

use pellicle_runtime::{Error, Message, message};

use crate::metadata::Unit;
use crate::sensor::{Role, SensorBand, band_key};
use crate::{ColourMap, Index, Product, Scene, SpectralOptions};

const MAX_BANDS: usize = 1024;

/// The bands of a product, by their numbers in the scene.
pub fn bands(
    scene: &Scene,
    options: &SpectralOptions,
    warnings: &mut Vec<Message>,
) -> Result<Vec<usize>, Error> {
    let product = options.product;
    let mut bands =
        options.bands.iter().map(|name| find(scene, name)).collect::<Result<Vec<_>, _>>()?;
    let named = [&options.green, &options.red, &options.nir, &options.swir];
    if !bands.is_empty() && named.iter().any(|name| name.is_some()) {
        return Err(Error::input(message!(
            "give the bands either by ",
            [bands],
            " or by ",
            [green],
            ", ",
            [red],
            ", ",
            [nir],
            " and ",
            [swir]
        )));
    }
    if bands.is_empty() {
        bands = match product {
            Product::Reflectance => reflective(scene, warnings)?,
            Product::Composite => {
                check_placed(scene, |band| band.role == Some(Role::Red))?;
                for_colours(scene, &usual(scene)?).into()
            }
            Product::Index => of_index(scene, options)?,
            Product::Temperature => {
                vec![with_role(scene, Role::Thermal, message!([band], " or ", [sensor]))?]
            }
        };
    }
    let (counts, wanted) = match product {
        Product::Reflectance => (1..=MAX_BANDS, "at most 1024 bands".into()),
        Product::Composite => (3..=3, message!("three bands, as in ", [bands = [4, 3, 2]])),
        Product::Index => (2..=2, message!("two bands, as in ", [bands = [5, 4]])),
        Product::Temperature => (1..=1, "one band".into()),
    };
    if !counts.contains(&bands.len()) {
        let count = bands.len();
        return Err(Error::input(message!(
            "`{product}` takes ",
            wanted,
            ", but was given {count}"
        )));
    }
    let is_stretched = options.is_picture()
        && options.range.is_none()
        && options.colour_map != Some(ColourMap::Cyclic);
    for band in bands.iter().map(|&band| &scene.bands[band]) {
        let why = match product {
            Product::Reflectance if band.about.is_thermal() => {
                "is thermal: use `temperature` for it".into()
            }
            Product::Temperature if scene.sensor.is_some() && !band.about.is_thermal() => {
                "is not thermal: name one that is".into()
            }
            Product::Temperature
                if band.unit() == Unit::Counts && band.why_uncalibrated().is_none() =>
            {
                message!(
                    "holds counts of no known unit: give a ",
                    [sensor],
                    " with its gain, k1 and k2, or the ",
                    [scale],
                    " to kelvin"
                )
            }
            // The plan decides for an index, which the viewer offers in any case.
            _ if product == Product::Index || is_stretched => continue,
            _ => match band.why_uncalibrated() {
                Some(why) => return Err(Error::input(why)),
                None => continue,
            },
        };
        return Err(Error::input(message!("band ", band.name(), " ", why)));
    }
    Ok(bands)
}

/// Refuses if a band that `is_needed` lies in a plane that is not known.
fn check_placed(scene: &Scene, is_needed: impl Fn(&SensorBand) -> bool) -> Result<(), Error> {
    if scene.unplaced.iter().any(is_needed) { Err(scene.unknown_order()) } else { Ok(()) }
}

fn find(scene: &Scene, name: &str) -> Result<usize, Error> {
    check_placed(scene, |band| {
        band_key(&band.name) == band_key(name)
            || band.role.is_some() && band.role == Role::named(name)
    })?;
    let (key, keys) = (band_key(name), || scene.bands.iter().map(|band| band_key(band.name())));
    // Where names are numbers, a number that is no name must not be taken for a place.
    let has_numbers = keys().any(|key| key.parse::<usize>().is_ok());
    let place = || {
        key.parse::<usize>()
            .ok()?
            .checked_sub(1)
            .filter(|&at| at < scene.bands.len() && !has_numbers)
    };
    let by_role = || role_of(scene, Role::named(name)?);
    keys().position(|one| one == key).or_else(by_role).or_else(place).ok_or_else(|| {
        let who = scene
            .sensor
            .as_ref()
            .map_or("the scene".into(), |sensor| format!("this scene of {sensor}"));
        let mut names = Vec::from_iter(scene.bands());
        if names.len() > 16 {
            names.splice(8..names.len() - 2, ["..."]);
        }
        Error::input(format!("{who} has no band {name:?}: use one of {}", names.join(", ")))
    })
}

/// The first band that has this role.
pub fn role_of(scene: &Scene, role: Role) -> Option<usize> {
    scene.bands.iter().position(|band| band.about.role == Some(role))
}

fn with_role(scene: &Scene, role: Role, options: Message) -> Result<usize, Error> {
    check_placed(scene, |band| band.role == Some(role))?;
    role_of(scene, role).ok_or_else(|| {
        Error::input(match &scene.sensor {
            Some(sensor) => message!(
                "this scene of {sensor} has no ",
                role.name(),
                " band: use another scene, or ",
                options
            ),
            None => {
                message!("the scene does not say which band is ", role.name(), ": give ", options)
            }
        })
    })
}

fn of_index(scene: &Scene, options: &SpectralOptions) -> Result<Vec<usize>, Error> {
    let green = (Role::Green, &options.green, "green");
    let red = (Role::Red, &options.red, "red");
    let nir = (Role::Nir, &options.nir, "nir");
    let swir = (Role::Swir2, &options.swir, "swir");
    let pair = match options.index {
        Index::Ndvi => [nir, red],
        Index::Ndwi => [green, nir],
        Index::Nbr => [nir, swir],
    };
    if let Some((.., unused)) =
        [green, red, nir, swir].iter().find(|one| one.1.is_some() && !pair.contains(one))
    {
        return Err(Error::input(message!(
            Message::option(unused),
            " plays no part in ",
            options.index.to_string(),
            ": give the ",
            [index],
            " that it is for"
        )));
    }
    let [first, second] = pair.map(|(.., option)| Message::option(option));
    let remedy = message!(first, " and ", second, ", or ", [sensor]);
    let band = |(role, name, _): (Role, &Option<String>, &str)| match name {
        Some(name) => find(scene, name),
        None => with_role(scene, role, remedy.clone()),
    };
    pair.into_iter().map(band).collect()
}

/// The bands that are used by default, and whose files exist.
pub fn usual(scene: &Scene) -> Result<Vec<usize>, Error> {
    let all = Vec::from_iter((0..scene.bands.len()).filter(|&band| scene.bands[band].is_usual()));
    let there = Vec::from_iter(all.iter().copied().filter(|&band| !scene.is_missing(band)));
    match (all.first(), there.is_empty()) {
        (None, _) => Err(Error::input(message!(
            "the scene has no reflective band: use `temperature`, or give ",
            [bands]
        ))),
        (Some(&first), true) => scene.source_of(first).map(|_| there),
        _ => Ok(there),
    }
}

fn reflective(scene: &Scene, warnings: &mut Vec<Message>) -> Result<Vec<usize>, Error> {
    check_placed(scene, |band| matches!(band.role, Some(Role::Thermal | Role::Pan)))?;
    let missing = (0..scene.bands.len())
        .filter(|&band| scene.bands[band].is_usual() && scene.is_missing(band));
    warnings.extend(
        missing.filter_map(|band| Some(message!("left out ", scene.source_of(band).err()?))),
    );
    usual(scene)
}

/// Natural colour, or else infrared colour, or else the first three.
pub fn for_colours(scene: &Scene, among: &[usize]) -> [usize; 3] {
    let with_roles = |roles: [Role; 3]| {
        let found = roles.map(|role| {
            among.iter().copied().find(|&band| scene.bands[band].about.role == Some(role))
        });
        Some([found[0]?, found[1]?, found[2]?])
    };
    (with_roles([Role::Red, Role::Green, Role::Blue])
        .or_else(|| with_roles([Role::Nir, Role::Red, Role::Green])))
    .unwrap_or_else(|| [0, 1, 2].map(|index| among[index.min(among.len() - 1)]))
}
