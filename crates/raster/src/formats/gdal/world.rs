//! World files: six lines, which give the steps of a grid and the centre of its first pixel.

use std::path::Path;

use super::xml::{cannot_be, decimal, invalid};
use crate::error::Problem;
use crate::format::Format;
use crate::metadata::Grid;

/// What replaces the extension of an image, in the order in which GDAL looks.
pub fn extensions(image: &str) -> Vec<String> {
    let short = match Format::of(&Path::new("image").with_added_extension(image)) {
        Format::Tiff => "tfw",
        Format::Png => "pgw",
        Format::Jpeg => "jgw",
        Format::Jpeg2000 => "j2w",
        Format::Pgm => return vec!["wld".into()],
        Format::Npy | Format::Raw | Format::Container | Format::Grid | Format::Nifti { .. } => {
            return Vec::new();
        }
    };
    let mut extensions = vec![short.into(), format!("{image}w")];
    extensions.extend((short == "jgw").then(|| "jpw".into()));
    extensions.push("wld".into());
    extensions
}

pub fn read(text: &str) -> Result<Grid, Problem> {
    // A remark may follow a number, and anything may follow the sixth.
    let words = text.split(['\r', '\n']).filter_map(|line| line.split_whitespace().next());
    let number = |(line, word): (usize, &str)| {
        decimal(word.trim_end_matches('\u{1a}'))
            .ok_or_else(|| cannot_be(&format!("line {line}"), word))
    };
    let numbers: Vec<f64> = (1..=6).zip(words).map(number).collect::<Result<_, _>>()?;
    let [x_per_column, y_per_column, x_per_row, y_per_row, x, y] = numbers[..] else {
        return Err(invalid(format!("it has {} lines, and a world file has 6", numbers.len())));
    };
    if x_per_column * y_per_row == x_per_row * y_per_column {
        return Err(invalid("its pixels have no area".into()));
    }
    Ok(Grid::from_centre([x, x_per_column, x_per_row], [y, y_per_column, y_per_row]))
}
