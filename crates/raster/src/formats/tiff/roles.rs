//! Which directories are the image's pages, which are their masks, and which are only previews.

use super::directory::{Directory, File};
use super::pixels::Pixels;
use super::{REMEDY, tag};
use crate::error::Problem;

/// The bits of the NewSubfileType tag.
const REDUCED: u64 = 1;
const MASK: u64 = 4;

/// Indices into the chain of directories.
pub struct Roles {
    /// At least one.
    pub images: Vec<usize>,
    /// One for each of the images.
    pub masks: Vec<Option<usize>>,
}

impl Roles {
    pub fn of(file: &File, directories: &[Directory]) -> Result<Self, Problem> {
        let kinds: Vec<_> = directories.iter().map(|directory| kind_of(file, directory)).collect();
        // In a file of overviews, the first is the image.
        let main = kinds.iter().position(|&kind| kind == 0);
        let main = main.or_else(|| kinds.iter().position(|&kind| kind == REDUCED));
        let main = main.ok_or_else(|| Problem::damaged("it has no image"))?;
        let pixels = Pixels::read(file, &directories[main])?;
        check_subdirectories(file, &directories[main], &pixels)?;

        let own_pixels = |index: usize| Pixels::read(file, &directories[index]).ok();
        // An LSM file's thumbnails have one size, whatever that of its planes.
        let may_be_mislabelled =
            directories[0].entry(tag::LSM_INFO).is_none() && pixels.width * pixels.height > 1;
        let mut roles = Self { images: Vec::new(), masks: Vec::new() };
        for (index, &kind) in kinds.iter().enumerate() {
            let is_alike = || own_pixels(index).is_some_and(|own| own.matches(&pixels));
            if kind == 0 || index == main || kind == REDUCED && may_be_mislabelled && is_alike() {
                roles.images.push(index);
                roles.masks.push(None);
            } else if kind == MASK
                && own_pixels(index).is_some_and(|own| own.can_mask(&pixels))
                && let Some(mask) = roles.masks.last_mut()
            {
                mask.get_or_insert(index);
            }
        }
        Ok(roles)
    }
}

fn kind_of(file: &File, directory: &Directory) -> u64 {
    let value = |code| directory.integer(file, code).unwrap_or(None);
    let old = (value(tag::SUBFILE_TYPE) == Some(2)).then_some(REDUCED);
    value(tag::NEW_SUBFILE_TYPE).or(old).unwrap_or(0) & (REDUCED | MASK)
}

/// They usually hold a pyramid. Full-size images there would be left out of the array.
fn check_subdirectories(
    file: &File,
    directory: &Directory,
    pixels: &Pixels,
) -> Result<(), Problem> {
    for offset in directory.integers(file, tag::SUB_IFDS, 32).unwrap_or_default() {
        let Ok((below, _)) = file.directory(offset) else { continue };
        let is_full_size = |own: Pixels| own.width >= pixels.width && own.height >= pixels.height;
        if kind_of(file, &below) == 0 && Pixels::read(file, &below).is_ok_and(is_full_size) {
            return Err(Problem::unsupported("full-size images in SubIFDs", REMEDY));
        }
    }
    Ok(())
}
