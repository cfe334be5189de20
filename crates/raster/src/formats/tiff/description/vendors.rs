//! The binary tags of MetaMorph's STK, Zeiss's LSM and Olympus's FluoView.

use super::{Description, Outcome, Pages};
use crate::error::Problem;
use crate::formats::tiff::directory::{self, File};
use crate::formats::tiff::{REMEDY, tag};
use crate::metadata::{Spacing, Step};

/// A stack has one directory. Its planes lie end to end, and a tag has six numbers for each.
pub fn read_metamorph(pages: &Pages, description: &mut Description) -> Outcome {
    let Pages { file, .. } = pages;
    let Some(entry) = pages.directory().entry(tag::METAMORPH_PLANES) else { return Ok(false) };
    let count = usize::try_from(entry.count).map_err(|_| Problem::Truncated)?;
    if count > 1 && count != pages.count() {
        if pages.first.contiguous.is_none() || pages.count() > 1 {
            return Err(Problem::unsupported(
                "MetaMorph stacks that are compressed or have several pages",
                "save it uncompressed, or from Fiji as a TIFF",
            ));
        }
        if count > pages.capacity {
            // With no trace of a second plane, the tag was copied from another file.
            return if pages.has_more { Err(Problem::Truncated) } else { Ok(false) };
        }
    } else if pages.count() > 1 {
        return Ok(false);
    }
    let table = file.read(file.pointer(entry), 24 * entry.count).unwrap_or_default();
    let planes: Vec<_> = table.chunks_exact(24).collect();
    let distance = |plane: &[u8]| fraction(file, &plane[..8]).abs();
    let is_known = planes.len() == count;
    let is_depth = is_known && planes.iter().all(|plane| distance(plane) > 0.0);
    let is_time = is_known && planes.windows(2).all(|pair| pair[0][8..16] != pair[1][8..16]);
    description.set_axes([(if is_depth { 'Z' } else { 'T' }, count)]);
    if !is_depth && !is_time {
        description.stack.axes.clear();
    }
    if let Some(spacing) = metamorph_pixel_size(pages) {
        description.spacing = spacing;
        if is_depth && count > 1 {
            let unit = description.spacing.x.as_ref().and_then(|step| step.unit.clone());
            description.spacing.z = Step::new(distance(planes[0]), unit.as_deref());
        }
    }
    Ok(count > 1)
}

/// The settings are pairs of a key and either a value or its offset.
fn metamorph_pixel_size(pages: &Pages) -> Option<Spacing> {
    const IS_CALIBRATED: u64 = 3;
    const WIDTH: u64 = 4;
    const HEIGHT: u64 = 5;
    const UNIT: u64 = 6;
    let (file, entry) = (pages.file, pages.directory().entry(tag::METAMORPH_SETTINGS)?);
    let table = file.read(file.pointer(entry), 8 * entry.count.min(4096)).ok()?;
    let setting = |key| {
        let pair = table.chunks_exact(8).find(|pair| file.unsigned(&pair[..4]) == key)?;
        Some(file.unsigned(&pair[4..]))
    };
    setting(IS_CALIBRATED).filter(|&is_calibrated| is_calibrated != 0)?;
    let unit_len = file.unsigned(&file.read(setting(UNIT)?, 4).ok()?);
    let unit = directory::text(&file.read(setting(UNIT)? + 4, unit_len.min(64)).ok()?);
    let step = |key| Step::new(fraction(file, &file.read(setting(key)?, 8).ok()?), Some(&unit));
    Some(Spacing { x: step(WIDTH), y: step(HEIGHT), ..Spacing::default() })
}

/// Each plane has its channels as bands, and a thumbnail after it.
pub fn read_lsm(pages: &Pages, description: &mut Description) -> Outcome {
    const MAGIC: [u64; 2] = [0x0300_494c, 0x0400_494c];
    let Some(info) = binary_tag(pages, tag::LSM_INFO, 272) else { return Ok(false) };
    let field = |offset: usize, len: usize| {
        info.get(offset..offset + len).map(|bytes| pages.file.unsigned(bytes))
    };
    if !field(0, 4).is_some_and(|magic| MAGIC.contains(&magic)) {
        return Ok(false);
    }
    if pages.file.len() > u32::MAX.into() {
        // Its offsets wrap around.
        return Err(Problem::unsupported("LSM files of over 4 GiB", REMEDY));
    }
    // Older files have a shorter structure.
    let size = field(4, 4).unwrap_or(0) as usize;
    let length = |offset| field(offset, 4).filter(|_| offset < size).unwrap_or(1).max(1) as usize;
    let step = |offset, factor: f64, unit| {
        Step::new(f64::from_bits(field(offset, 8)?) * factor, Some(unit))
    };
    let mut axes = vec![('M', length(268)), ('P', length(264))];
    description.spacing = Spacing { x: step(40, 1e6, "µm"), ..Spacing::default() };
    match field(88, 2) {
        // Planes of x and y.
        Some(0 | 3 | 6 | 7) => {
            axes.extend([('T', length(24)), ('Z', length(16))]);
            description.spacing.y = step(48, 1e6, "µm");
            description.spacing.z = step(56, 1e6, "µm").filter(|_| length(16) > 1);
        }
        // Planes of x and z.
        Some(1 | 4 | 8 | 9) => {
            axes.push(('T', length(24)));
            description.spacing.y = step(56, 1e6, "µm");
        }
        _ => {}
    }
    description.try_axes(&axes, pages);
    description.spacing.time = step(112, 1.0, "s").filter(|_| description.stack.axes.contains('T'));
    Ok(true)
}

/// Its header lists ten axes, the fastest first, each with a name, a length, a step and a unit.
pub fn read_fluoview(pages: &Pages, description: &mut Description) -> Outcome {
    const FIRST_AXIS: usize = 284;
    const AXIS_BYTES: usize = 100;
    let header = binary_tag(pages, tag::FLUOVIEW_HEADER, (FIRST_AXIS + 10 * AXIS_BYTES) as u64);
    let Some(table) = header.as_ref().and_then(|header| header.get(FIRST_AXIS..)) else {
        return Ok(false);
    };
    let mut axes = Vec::new();
    let spacing = &mut description.spacing;
    for (index, axis) in table.chunks_exact(AXIS_BYTES).enumerate() {
        let length = pages.file.unsigned(&axis[16..20]) as usize;
        let size = f64::from_bits(pages.file.unsigned(&axis[28..36])).abs();
        let step = Step::new(size, Some(directory::text(&axis[36..]).trim()));
        let (name, slot) = match directory::text(&axis[..16]).trim().to_ascii_uppercase().as_str() {
            _ if index == 0 => ('X', Some(&mut spacing.x)),
            _ if index == 1 => ('Y', Some(&mut spacing.y)),
            _ if length <= 1 => continue,
            "Z" => ('Z', Some(&mut spacing.z)),
            "T" | "TIME" => ('T', Some(&mut spacing.time)),
            "CH" | "WAVELENGTH" => ('C', None),
            "XY" => ('R', None),
            _ => ('Q', None),
        };
        if let Some(slot) = slot {
            *slot = step;
        }
        if index >= 2 {
            axes.insert(0, (name, length));
        }
    }
    description.try_axes(&axes, pages);
    Ok(true)
}

/// Up to `max_len` bytes of the structure that a tag points to, whose count writers get wrong.
fn binary_tag(pages: &Pages, code: u16, max_len: u64) -> Option<Vec<u8>> {
    let start = pages.file.pointer(pages.directory().entry(code)?);
    pages.file.read(start, max_len.min(pages.file.len().checked_sub(start)?)).ok()
}

fn fraction(file: &File, bytes: &[u8]) -> f64 {
    let [above, below] =
        [&bytes[..4], &bytes[4..]].map(|bytes| f64::from(file.unsigned(bytes) as i32));
    above / below
}
