//! The XML for one image whose planes are all in this file.

use crate::Dtype;
use crate::error::Problem;
use crate::formats::tiff::description::Arrangement;
use crate::metadata::{Microscope, Spacing, Stack, Step, xml_text};

const NAMESPACE: &str = "http://www.openmicroscopy.org/Schemas/OME/2016-06";
const REMEDY: &str = "name the output .tif or .npy";

pub fn pixel_type(dtype: Dtype) -> Option<String> {
    Some(match dtype {
        Dtype::U64 | Dtype::I64 => return None,
        Dtype::F32 => "float".to_owned(),
        Dtype::F64 => "double".to_owned(),
        Dtype::Complex64 => "complex".to_owned(),
        Dtype::Complex128 => "double-complex".to_owned(),
        integer => integer.to_string(),
    })
}

pub fn write(
    arrangement: &Arrangement,
    spacing: &Spacing,
    stack: &Stack,
) -> Result<String, Problem> {
    let Arrangement { rows, columns, band_count, dtype, .. } = *arrangement;
    let pixel_type = pixel_type(dtype)
        .ok_or_else(|| Problem::unsupported(format!("{dtype} samples in OME-TIFF"), REMEDY))?;
    let axes = axes_of(arrangement, stack.is_ambiguous).ok_or_else(|| {
        Problem::unsupported("more axes than time, depth and channel in OME-TIFF", REMEDY)
    })?;
    let length_of = |axis| axes.iter().find(|(own, _)| *own == axis).map(|&(_, length)| length);
    let absent = "CZT".chars().filter(|&axis| length_of(axis).is_none());
    let order: String = axes.iter().rev().map(|&(axis, _)| axis).chain(absent).collect();
    let [frames, slices, channels] = ['T', 'Z', 'C'].map(|axis| length_of(axis).unwrap_or(1));

    let mut xml = format!(
        r#"<?xml version="1.0" encoding="UTF-8"?><OME xmlns="{NAMESPACE}">{}"#,
        image_start(&stack.microscope)
    );
    xml += &format!(r#"<Pixels ID="Pixels:0" DimensionOrder="XY{order}" Type="{pixel_type}""#);
    for (axis, size) in "XYZCT".chars().zip([columns, rows, slices, channels * band_count, frames])
    {
        xml += &format!(r#" Size{axis}="{size}""#);
    }
    if let Some(bands) = arrangement.bands {
        xml += &format!(r#" Interleaved="{}""#, bands.interleaved);
    }
    xml += &spacing_attributes(spacing);
    xml += ">";
    for channel in 0..channels {
        let names = if stack.channels.len() == channels { &stack.channels[channel] } else { "" };
        xml += &format!(
            r#"<Channel ID="Channel:0:{channel}"{names} SamplesPerPixel="{band_count}"/>"#
        );
    }
    let pages = frames * slices * channels;
    xml += &format!(r#"<TiffData IFD="0" PlaneCount="{pages}"/>"#);
    let planes = stack.microscope.planes.iter().filter(|_| stack.microscope.planes.len() == pages);
    for (page, attributes) in planes.enumerate().filter(|(_, attributes)| !attributes.is_empty()) {
        let (mut place, mut rest) = ([0; 3], page);
        for &(axis, length) in axes.iter().rev() {
            place["ZCT".find(axis).expect("it is one of them")] = rest % length;
            rest /= length;
        }
        let [z, c, t] = place;
        xml += &format!(r#"<Plane TheZ="{z}" TheC="{c}" TheT="{t}"{attributes}/>"#);
    }
    Ok(xml + "</Pixels></Image></OME>")
}

/// The instrument, and the image up to its pixels.
fn image_start(
    Microscope { objective, objective_settings, stage_label, .. }: &Microscope,
) -> String {
    let mut xml = r#"<Image ID="Image:0">"#.to_owned();
    if !objective.is_empty() || !objective_settings.is_empty() {
        xml = format!(
            r#"<Instrument ID="Instrument:0"><Objective ID="Objective:0"{objective}/></Instrument>{xml}"#
        );
        xml += r#"<InstrumentRef ID="Instrument:0"/>"#;
        xml += &format!(r#"<ObjectiveSettings ID="Objective:0"{objective_settings}/>"#);
    }
    if !stage_label.is_empty() {
        xml += &format!("<StageLabel{stage_label}/>");
    }
    xml
}

/// The axes longer than 1. Those that OME has no name for take the names that are left: depth, then
/// time, then channel, given out in ImageJ's order.
fn axes_of(arrangement: &Arrangement, is_ambiguous: bool) -> Option<Vec<(char, usize)>> {
    let names = arrangement.axes.unwrap_or_default().chars().chain(std::iter::repeat('?'));
    let mut axes: Vec<(char, usize)> = Vec::new();
    for (name, &length) in names.zip(arrangement.lengths).filter(|&(_, &length)| length > 1) {
        let is_free = "TZC".contains(name) && axes.iter().all(|&(own, _)| own != name);
        axes.push((if is_free { name } else { '?' }, length));
    }
    let unnamed = axes.iter().filter(|&&(name, _)| name == '?').count();
    // Pages that are not known to be one stack must not come back as a volume.
    let preferred = if is_ambiguous { "TZC" } else { "ZTC" };
    let is_free = |name: &char| axes.iter().all(|(own, _)| own != name);
    let mut free: Vec<_> = preferred.chars().filter(is_free).take(unnamed).collect();
    free.sort_by_key(|&name| "CZT".find(name));
    for (name, _) in axes.iter_mut().filter(|(name, _)| *name == '?') {
        *name = free.pop()?;
    }
    Some(axes)
}

/// A size in a unit that the schema lacks is left out.
fn spacing_attributes(spacing: &Spacing) -> String {
    let length = |step: &Option<Step>| Some((step.as_ref()?.size, step.as_ref()?.length_unit()?));
    let steps = [
        ("PhysicalSizeX", length(&spacing.x)),
        ("PhysicalSizeY", length(&spacing.y)),
        ("PhysicalSizeZ", length(&spacing.z)),
        (
            "TimeIncrement",
            spacing.time.as_ref().and_then(|step| Some((step.size, step.time_unit()?))),
        ),
    ];
    let attributes = |(name, step): (&str, Option<(f64, &str)>)| {
        let (size, unit) = step?;
        Some(format!(r#" {name}="{:?}" {name}Unit="{}""#, size.abs(), xml_text(unit)))
    };
    steps.into_iter().filter_map(attributes).collect()
}
