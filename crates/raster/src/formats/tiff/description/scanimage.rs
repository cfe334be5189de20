//! ScanImage's settings, as lines of `name = value`. Its pages run through the channels, then the
//! frames of a slice, then the slices, then the volumes.

use super::{Description, Outcome, Pages};
use crate::formats::tiff::directory::{self, MAX_METADATA_BYTES};
use crate::formats::tiff::tag;
use crate::metadata::Step;

/// It follows the header of a BigTIFF, from 2016 on.
const MAGIC: u64 = 0x0703_0301;

pub fn read(pages: &Pages, description: &mut Description) -> Outcome {
    let header = header(pages);
    let texts = header.as_deref().into_iter().chain(pages.directory().texts(tag::SOFTWARE));
    let is_own = |text: &&str| {
        text.starts_with("SI.") || text.starts_with("state.") || text.contains("scanimage.SI")
    };
    let Some(text) = texts.chain(pages.descriptions()).find(is_own) else { return Ok(false) };
    description.may_link_to_end = true;
    // Each version has its own prefix, and some have their own names.
    let lookup = |names: &[&str]| {
        names.iter().find_map(|name| {
            let mut settings = text.split(['\n', '\r']).filter_map(|line| line.split_once('='));
            let is_named =
                |own: &str| own.trim().strip_suffix(name).is_some_and(|rest| rest.ends_with('.'));
            settings.find(|(own, _)| is_named(own)).map(|(_, value)| value.trim())
        })
    };
    let count = |names: &[&str]| lookup(names)?.parse::<usize>().ok().filter(|&count| count > 0);
    let is_on = |name| lookup(&[name]).map(|value| matches!(value, "true" | "1"));

    let saved = lookup(&["hChannels.channelSave", "channelsSave"]).map(|list| {
        list.split(|character: char| !character.is_ascii_digit())
            .filter(|id| !id.is_empty())
            .count()
    });
    let Some(channels) = saved.or(count(&["acq.numberOfChannelsSave"])).filter(|&count| count > 0)
    else {
        return Ok(false);
    };
    let frames = pages.count() / channels;
    let is_fast = is_on("hFastZ.enable").or(is_on("fastZEnable")) == Some(true);
    let averaged = count(&["logAverageFactor"]).unwrap_or(1);
    let repeats = count(&["hStackManager.framesPerSlice"]).map(|count| count.div_ceil(averaged));
    let slices = count(&[
        "actualNumSlices",
        "hStackManager.numSlices",
        "stackNumSlices",
        "acq.numberOfZSlices",
    ]);
    let slices = match slices {
        _ if is_on("hStackManager.enable") == Some(false) => 1,
        Some(slices) => slices,
        None => repeats.map_or(1, |repeats| (frames / repeats).max(1)),
    };
    let repeats = repeats.unwrap_or(if is_fast { 1 } else { (frames / slices).max(1) });
    // Frames that are taken while the focus flies back lie between the volumes.
    let has_flyback =
        is_fast && count(&["numDiscardFlybackFrames", "fastZNumDiscardFrames"]).is_some();

    if slices == 1 {
        description.try_axes(&[('T', frames), ('C', channels)], pages);
    } else if has_flyback {
        description.stack.is_ambiguous = true;
    } else if repeats == 1 {
        description.try_axes(&[('T', frames / slices), ('Z', slices), ('C', channels)], pages);
    } else {
        description.try_axes(&[('Z', slices), ('T', repeats), ('C', channels)], pages);
    }
    // The number of frames came from the pages, so it cannot show that none is missing.
    description.is_complete = false;
    if description.stack.axes.contains('Z') {
        let step = lookup(&["actualStackZStepSize", "stackZStepSize", "acq.zStepSize"]);
        let step = step.and_then(|step| step.parse::<f64>().ok());
        description.spacing.z = step.and_then(|step| Step::new(step.abs(), Some("µm")));
    }
    Ok(true)
}

fn header(Pages { file, .. }: &Pages) -> Option<String> {
    let fields = file.read(16, 12).ok().filter(|fields| file.unsigned(&fields[..4]) == MAGIC)?;
    let len = file.unsigned(&fields[8..]).min(MAX_METADATA_BYTES);
    Some(directory::text(&file.read(32, len).ok()?))
}
