//! The shape of a file that has no sidecar, from its length, the caller's options and its samples.

use std::fs::File;

use pellicle_runtime::message;

use super::description::{BYTES, COMPLEX, Description, FLOATS, Stored};
use super::evidence::Lines;
use super::{RawOptions, extension};
use crate::error::Problem;

const SUGGESTIONS: usize = 4;
/// Fewer comparisons of lines say nothing.
const MIN_VOTES: usize = 200;

/// With one band, unless the rows are known and the length shows two.
pub fn describe(extension: &str, len: u64, options: &RawOptions) -> Result<Description, Problem> {
    let usual = extension::stored_type(extension);
    let untyped =
        if options.is_layer { Problem::NoLayerType } else { Problem::UnreadableExtension };
    let stored = options.stored.or(usual).ok_or(untyped)?;
    let width = options.width.filter(|&width| width > 0).ok_or(Problem::NoWidth)?;
    if let Some(rows) = options.rows {
        let mut choices = vec![(stored, 1)];
        choices.extend(usual.map(|usual| (usual, 1)));
        if extension::is_coherence(extension) {
            choices.push((BYTES, 1));
        }
        if extension::is_mask(extension) {
            choices.push((FLOATS, 1));
        }
        if choices.contains(&(FLOATS, 1)) {
            choices.push((FLOATS, 2));
        }
        if let Some(description) = Description::first_of(&choices, rows, width, len) {
            return Ok(description);
        }
    }
    Ok(Description::new(stored, 1, rows_of(len, width, stored)?, width))
}

fn rows_of(len: u64, width: usize, stored: Stored) -> Result<usize, Problem> {
    let pixel_bytes = stored.bytes() as u64;
    let pixels = len.is_multiple_of(pixel_bytes).then_some(len / pixel_bytes);
    if let Some(pixels) = pixels.filter(|pixels| pixels.is_multiple_of(width as u64)) {
        return Ok(usize::try_from(pixels / width as u64).unwrap_or(usize::MAX));
    }
    let fitting = pixels.map(|pixels| widths_near(width as u64, pixels)).unwrap_or_default();
    let mut remedy = if fitting.is_empty() {
        "check the extension, and that the file is whole".into()
    } else {
        message!("check ", [width], ": ", fitting.join(", "), " would fit")
    };
    if stored == COMPLEX && len.is_multiple_of((width as u64).saturating_mul(4)) {
        remedy = message!(remedy, "; for GAMMA's SCOMPLEX, give ", [raw_type = "cint16"]);
    }
    Err(Problem::WrongWidth { len, width, samples: format!("{stored} samples"), remedy })
}

/// Tells whether the lines of a `.unw` or `.cor` are one band, as GAMMA writes them, or amplitude
/// and values in turn.
pub fn find_bands(file: &File, description: &mut Description) -> Result<(), Problem> {
    let Description { rows, width, big_endian, .. } = *description;
    if description.stored != FLOATS || rows % 2 == 1 {
        return Ok(());
    }
    let lines = Lines::read(file, rows as u64, width as u64, big_endian)?;
    let votes = lines.alternating + lines.continuous;
    // One band of pure noise has half of the votes, and a smooth one has fewer.
    let has_two = match 100 * lines.alternating / votes.max(1) {
        _ if votes < MIN_VOTES => !lines.is_negative && !big_endian,
        75.. => true,
        62.. if !lines.is_negative => return Err(Problem::UnknownBands),
        _ => false,
    };
    if has_two {
        description.bands = 2;
        description.rows = rows / 2;
    }
    Ok(())
}

/// The divisors of `pixels` that are nearest to `width`, in order.
fn widths_near(width: u64, pixels: u64) -> Vec<String> {
    let small = (2..=pixels.isqrt()).filter(|&divisor| pixels.is_multiple_of(divisor));
    let mut widths: Vec<u64> = small.flat_map(|divisor| [divisor, pixels / divisor]).collect();
    widths.dedup();
    widths.sort_by_key(|divisor| divisor.abs_diff(width));
    widths.truncate(SUGGESTIONS);
    widths.sort_unstable();
    widths.iter().map(u64::to_string).collect()
}
