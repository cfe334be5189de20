//! ImageJ's lines of `key=value`. Its axes are time, depth and channel, and it leaves out defaults.

use super::{Arrangement, Description, Function, Outcome, Pages, calibration};
use crate::error::Problem;
use crate::formats::tiff::page::{RGB, WHITE_IS_ZERO};
use crate::metadata::{Spacing, Step};
use crate::{Dtype, Metadata, layout};

const AXES: [(char, &str); 3] = [('T', "frames"), ('Z', "slices"), ('C', "channels")];
const MODES: [&str; 3] = ["composite", "color", "grayscale"];

pub fn read(pages: &Pages, description: &mut Description) -> Outcome {
    let is_own = |text: &&str| text.starts_with("ImageJ=") || text.starts_with("SCIFIO=");
    let Some(text) = pages.descriptions().find(is_own) else { return Ok(false) };
    let lookup = |key: &str| {
        let mut settings = text.rsplit(['\n', '\r']).filter_map(|line| line.split_once('='));
        let (_, value) = settings.find(|(own, _)| own.trim() == key)?;
        Some(unescape(value.trim())).filter(|value| !value.is_empty())
    };
    description.stack.mode =
        MODES.into_iter().find(|&mode| lookup("mode").as_deref() == Some(mode));
    let (pixels, photometric) = (pages.first.pixels, pages.first.photometric);
    if photometric != Some(RGB) || pixels.dtype != Dtype::U8 {
        description.function =
            Function::read(lookup, pixels.dtype, photometric == Some(WHITE_IS_ZERO))?;
    }
    read_axes(pages, description, lookup)?;
    calibration::read(&mut description.spacing, lookup);
    fill_defaults(&mut description.spacing, description.stack.axes.contains('Z'), lookup);
    Ok(!description.stack.axes.is_empty())
}

fn read_axes(
    pages: &Pages,
    description: &mut Description,
    lookup: impl Fn(&str) -> Option<String>,
) -> Result<(), Problem> {
    let count = |key| lookup(key)?.parse::<usize>().ok().filter(|&count| count > 0);
    let mut axes = AXES.map(|(axis, key)| (axis, count(key).unwrap_or(1)));
    let product = |axes: [(char, usize); 3]| layout::product(&axes.map(|(_, length)| length));
    let mut images = count("images").or(product(axes)).unwrap_or(usize::MAX);
    // Bio-Formats counts the bands of a page as channels.
    let bands = pages.first.pixels.bands;
    if bands > 1 && axes[2].1 == bands && product(axes) == pages.count().checked_mul(bands) {
        axes[2].1 = 1;
        images = pages.count();
    }
    if product(axes) == Some(pages.count()) && images < pages.count() {
        images = pages.count();
    }
    let has_other_axes = axes[0].1 > 1 || axes[2].1 > 1;
    let axes_fit = product(axes) == Some(images);
    if !axes_fit {
        axes = [('T', 1), ('Z', images), ('C', 1)];
    }
    // Micro-Manager and SCIFIO name the axes from the fastest on, if their order is not ImageJ's.
    let order = lookup("order").unwrap_or_default().to_ascii_uppercase();
    if order.len() == 3 && "TZC".chars().all(|axis| order.contains(axis)) {
        axes.sort_by_key(|&(axis, _)| std::cmp::Reverse(order.find(axis)));
    }

    if pages.count() > 1 && (pages.count() + 1..=pages.first_capacity).contains(&images) {
        return Err(Problem::unsupported(
            "pages after an ImageJ stack that has one directory",
            "save each series as a file of its own",
        ));
    }
    // There can be more images than pages: past 4 GB, ImageJ writes only the first directory.
    if images == pages.count() || (pages.count()..=pages.capacity).contains(&images) {
        if images > 1 || pages.count() == 1 {
            description.set_axes(axes);
        }
        if has_other_axes && !axes_fit {
            description.stack.axes.clear();
            description.stack.is_ambiguous = true;
        }
    } else if images > pages.count() && pages.has_more {
        return Err(Problem::Truncated);
    } else {
        // The text was copied from another file, or the acquisition was stopped.
        description.stack.is_ambiguous |= has_other_axes || (2..pages.count()).contains(&images);
    }
    Ok(())
}

/// ImageJ writes neither a spacing of 1 nor its usual unit of time.
fn fill_defaults(spacing: &mut Spacing, has_depth: bool, lookup: impl Fn(&str) -> Option<String>) {
    let unit = lookup("zunit").or_else(|| lookup("unit"));
    let unit = unit.filter(|unit| !unit.starts_with(calibration::NO_UNIT));
    if has_depth && unit.is_some() && lookup("spacing").is_none() {
        spacing.z = Step::new(1.0, unit.as_deref());
    }
    if let Some(step) = &mut spacing.time {
        step.unit.get_or_insert_with(|| "sec".to_owned());
    }
}

/// ImageJ writes all but plain ASCII as Java does, such as `\u00B5` for µ.
fn escape(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\u{unit:04X}"),
    };
    text.encode_utf16().map(escape).collect()
}

fn unescape(text: &str) -> String {
    let mut pieces = text.split("\\u");
    let mut units: Vec<_> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        match piece.get(..4).and_then(|digits| u16::from_str_radix(digits, 16).ok()) {
            Some(unit) => units.extend([unit].into_iter().chain(piece[4..].encode_utf16())),
            None => units.extend("\\u".encode_utf16().chain(piece.encode_utf16())),
        }
    }
    String::from_utf16_lossy(&units)
}

pub fn write(arrangement: &Arrangement, metadata: &Metadata) -> Option<String> {
    let Metadata { spacing, stack, .. } = metadata;
    let axes = arrangement.hyperstack_axes()?;
    let in_order = axes.chars().is_sorted_by_key(|axis| "TZC".find(axis));
    let has_pixel_type = arrangement.bands.is_none_or(|bands| {
        bands.colour
            && bands.interleaved
            && arrangement.band_count == 3
            && arrangement.dtype == Dtype::U8
    });
    if !in_order || !has_pixel_type || arrangement.dtype.is_complex() {
        return None;
    }

    let images: usize = arrangement.lengths.iter().product();
    let mut text = format!("ImageJ=1.11a\nimages={images}\n");
    for (axis, key) in AXES.into_iter().filter(|&(axis, _)| axes.contains(axis)) {
        text += &format!("{key}={}\n", arrangement.length_of(axis));
    }
    if axes.len() > 1 {
        text += "hyperstack=true\n";
    }
    if let Some(mode) = stack.mode.filter(|_| axes.contains('C')) {
        text += &format!("mode={mode}\n");
    }
    for (key, value) in calibration::entries(spacing) {
        text += &format!("{key}={}\n", escape(&calibration::plain_text(&value)));
    }
    // Left out, the spacing would be taken for 1 of the pixels' unit.
    if axes.contains('Z') && spacing.z.is_none() && text.contains("\nunit=") {
        text += &format!("zunit={}\n", calibration::NO_UNIT);
    }
    if let Some([scale, offset]) = metadata.scaling(0)
        && arrangement.bands.is_none()
        && matches!(arrangement.dtype, Dtype::U8 | Dtype::U16)
    {
        text += &format!("cf=0\nc0={offset:?}\nc1={scale:?}\nvunit=Gray Value\n");
    }
    Some(text)
}
