//! The objective, the channels and the stage of one image.

use roxmltree::Node;

use super::read::{Axes, child, number};
use crate::metadata::{Microscope, Optics, Step, xml_text};

const CHANNEL: &[&str] = &[
    "Name",
    "Color",
    "Fluor",
    "ExcitationWavelength",
    "ExcitationWavelengthUnit",
    "EmissionWavelength",
    "EmissionWavelengthUnit",
    "AcquisitionMode",
];
const OBJECTIVE: &[&str] =
    &["Manufacturer", "Model", "Immersion", "LensNA", "NominalMagnification"];
const OBJECTIVE_SETTINGS: &[&str] = &["Medium", "RefractiveIndex"];
const STAGE_LABEL: &[&str] = &["Name", "X", "XUnit", "Y", "YUnit", "Z", "ZUnit"];
const PLANE: &[&str] = &[
    "DeltaT",
    "DeltaTUnit",
    "ExposureTime",
    "ExposureTimeUnit",
    "PositionX",
    "PositionXUnit",
    "PositionY",
    "PositionYUnit",
    "PositionZ",
    "PositionZUnit",
];

/// The tag holds ASCII, so all but the plainest characters are written by their numbers.
fn attributes(element: Option<Node>, names: &[&str]) -> String {
    let attribute =
        |name: &&str| Some(format!(r#" {name}="{}""#, xml_text(element?.attribute(*name)?)));
    names.iter().filter_map(attribute).collect()
}

pub fn channel_attributes(channel: Option<Node>) -> String {
    attributes(channel, CHANNEL)
}

/// Some writers put 0 for a value that is not known.
fn positive(element: Option<Node>, name: &str) -> Option<f64> {
    element?
        .attribute(name)?
        .trim()
        .parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && *value > 0.0)
}

/// The usual index of a medium, in visible light.
fn index_of(medium: &str) -> Option<f64> {
    match medium {
        "Air" => Some(1.0),
        "Water" | "WaterDipping" => Some(1.333),
        "Glycerol" => Some(1.47),
        "Oil" => Some(1.515),
        _ => None,
    }
}

/// The one that the image names, or else the only one.
fn objective<'a, 'i>(pixels: Node<'a, 'i>, settings: Option<Node>) -> Option<Node<'a, 'i>> {
    let instruments = pixels.document().root_element().children();
    let instruments = instruments.filter(|node| node.has_tag_name("Instrument"));
    let all =
        instruments.flat_map(|node| node.children()).filter(|node| node.has_tag_name("Objective"));
    let (all, wanted) =
        (Vec::from_iter(all), settings.and_then(|settings| settings.attribute("ID")));
    let named = all.iter().find(|own| wanted.is_some() && own.attribute("ID") == wanted);
    named.or(all.first().filter(|_| all.len() == 1)).copied()
}

/// `channels` are those of the array, and `planes` its pages' indices in the whole image, rising.
pub fn read(pixels: Node, axes: &Axes, channels: &[Option<Node>], planes: &[usize]) -> Microscope {
    let of_image = |name| child(pixels.parent()?, name);
    let settings = of_image("ObjectiveSettings");
    let objective = objective(pixels, settings);
    let medium = |element: Option<Node>, name| index_of(element?.attribute(name)?);
    let index = positive(settings, "RefractiveIndex")
        .or(medium(settings, "Medium"))
        .or(medium(objective, "Immersion"));
    let wavelength = |channel: Option<Node>, name: &str| {
        let unit = channel?.attribute(format!("{name}Unit").as_str()).unwrap_or("nm");
        Step::new(positive(channel, name)?, Some(unit))?.nanometres()
    };
    let optics = |&channel: &Option<Node>| Optics {
        aperture: positive(objective, "LensNA"),
        index,
        emission: wavelength(channel, "EmissionWavelength"),
        excitation: wavelength(channel, "ExcitationWavelength"),
        mode: channel.and_then(|own| own.attribute("AcquisitionMode")).map(str::to_owned),
    };

    let mut of_pages = Vec::new();
    for plane in pixels.children().filter(|node| node.has_tag_name("Plane")) {
        let index = axes.iter().try_fold(0, |index, &(axis, length)| {
            Some(index * length + number(plane, &format!("The{axis}")).filter(|&at| at < length)?)
        });
        if let Some(page) = index.and_then(|index| planes.binary_search(&index).ok()) {
            of_pages.resize(planes.len(), String::new());
            of_pages[page] = attributes(Some(plane), PLANE);
        }
    }
    Microscope {
        optics: channels.iter().map(optics).collect(),
        objective: attributes(objective, OBJECTIVE),
        objective_settings: attributes(settings, OBJECTIVE_SETTINGS),
        stage_label: attributes(
            of_image("StageLabel").filter(|own| own.has_attribute("Name")),
            STAGE_LABEL,
        ),
        planes: of_pages,
    }
}
