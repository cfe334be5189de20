//! Which planes of a raster form a volume, and which channel that is.

use ndarray::Dimension;
use pellicle_runtime::message;

use super::DeconvolveOptions;
use crate::{Error, Metadata};

/// The axes before the rows, each with its letter and its length.
pub struct Axes(Vec<(char, usize)>);

pub struct Volume {
    /// The planes, in order of depth.
    pub planes: Vec<usize>,
    pub channel: usize,
}

/// The image's metadata with the axes and the voxel that were given. A file can hold a voxel's depth only
/// if it names that axis, which `must_name_axes` asks for in any case.
pub fn metadata_of_result(
    shape: &[usize],
    metadata: &Metadata,
    options: &DeconvolveOptions,
    must_name_axes: bool,
) -> Result<Metadata, Error> {
    let mut axes = Axes::of(shape, metadata);
    let mut metadata = metadata.for_new_values();
    if let Some(letters) = &options.axes {
        let had_bands = axes.bands() > 1;
        axes = axes.named(letters, &metadata)?;
        if had_bands && axes.bands() == 1 {
            metadata = metadata.for_one_band();
        }
    }
    if let Some(voxel) = options.voxel {
        metadata = metadata.with_voxel(voxel);
    }
    let is_named = must_name_axes || options.axes.is_some() || options.voxel.is_some();
    if let Some(letters) = axes.letters().filter(|_| is_named) {
        metadata = metadata.with_axes(&letters);
    }
    Ok(metadata)
}

impl Axes {
    pub fn of(shape: &[usize], metadata: &Metadata) -> Self {
        Self(metadata.axes(shape.len()).into_iter().zip(shape.iter().copied()).collect())
    }

    /// With the user's letters. The bands of a pixel may be given as `C` or `S`, or left out. Bands that
    /// are stored one after another may be slices or frames too: tifffile saves any three or four planes so.
    pub fn named(mut self, letters: &str, metadata: &Metadata) -> Result<Self, Error> {
        let upper = letters.to_uppercase().replace('S', "C");
        let mut given = Vec::from_iter(upper.replacen("YX", "", 1).chars());
        let mut pages = self.0.iter().filter(|(letter, _)| *letter != 'S').count();
        let after = upper.split_once("YX").map_or("", |(_, after)| after);
        if !(after.is_empty() || after == "C" && pages < self.0.len()) {
            return Err(Error::input(message!(
                [axes = letters],
                " does not end in YX, and the last two axes are rows and columns: move the others \
                 to the front"
            )));
        }
        if pages < self.0.len() && given.len() > pages {
            given.pop_if(|letter| *letter == 'C');
        }
        if given.len() == self.0.len() && metadata.has_separate_bands() {
            pages = self.0.len();
        }
        let is_once = |letter| given.iter().filter(|&&one| one == letter).count() <= 1;
        if given.len() != pages
            || !given.iter().all(|&letter| "TZC".contains(letter))
            || !is_once('Z')
        {
            return Err(Error::input(message!(
                [axes = letters],
                " does not fit the image: give T, Z or C for each axis before the rows, of which it \
                 has {pages}, with one Z at most, and then YX"
            )));
        }
        self.0.iter_mut().zip(given).for_each(|((letter, _), given)| *letter = given);
        Ok(self)
    }

    /// The letters of the axes before the bands, with an unnamed depth as `Z`, if every axis then has a letter.
    fn letters(&self) -> Option<String> {
        let depth = self.depth();
        let letters = self.0.iter().enumerate();
        let letters =
            letters.map(|(at, &(letter, _))| if Some(at) == depth { 'Z' } else { letter });
        let letters: String = letters.filter(|&letter| letter != 'S').collect();
        (!letters.contains('?')).then_some(letters)
    }

    fn longer_than_one(&self, letters: &str) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.0.len()).filter(move |&at| self.0[at].1 > 1 && letters.contains(self.0[at].0))
    }

    /// The depth axis: the one named Z, or else the last that has no other meaning.
    pub fn depth(&self) -> Option<usize> {
        if self.0.iter().any(|&(letter, _)| letter == 'Z') {
            return self.longer_than_one("Z").next();
        }
        (0..self.0.len()).rfind(|&at| self.0[at].1 > 1 && !"TCS".contains(self.0[at].0))
    }

    /// The one axis of pages, if there is just one, with what it is called.
    pub fn only(&self) -> Option<(usize, &'static str)> {
        let mut long = self.longer_than_one("TC");
        let only = long.next().filter(|_| long.next().is_none())?;
        Some((only, if self.0[only].0 == 'T' { "time points" } else { "channels" }))
    }

    pub fn length(&self, axis: usize) -> usize {
        self.0[axis].1
    }

    pub fn bands(&self) -> usize {
        self.longer_than_one("S").map(|at| self.length(at)).product()
    }

    /// The number of channels, including the bands.
    pub fn channels(&self) -> usize {
        self.longer_than_one("CS").map(|at| self.length(at)).product()
    }

    /// The number of channels that hold light, which alpha does not.
    pub fn colours(&self, metadata: &Metadata) -> usize {
        self.channels() / self.bands() * (self.bands() - usize::from(metadata.has_alpha()))
    }

    /// In row-major order, so the bands of a pixel follow each other.
    pub fn volumes(&self, depth: Option<usize>) -> Vec<Volume> {
        let mut lengths = Vec::from_iter(self.0.iter().map(|&(_, length)| length));
        let planes = depth.map_or(1, |depth| std::mem::replace(&mut lengths[depth], 1));
        let apart = depth.map_or(0, |depth| lengths[depth + 1..].iter().product());
        let number = |index: &[usize], is_counted: fn(char) -> bool| {
            let counted = self.0.iter().zip(index).filter(|((letter, _), _)| is_counted(*letter));
            counted.fold(0, |number, ((_, length), at)| number * length + at)
        };
        let volume = |index: ndarray::IxDyn| {
            let first = number(index.slice(), |_| true);
            let channel = number(index.slice(), |letter| "CS".contains(letter));
            Volume { planes: (0..planes).map(|plane| first + plane * apart).collect(), channel }
        };
        ndarray::indices(lengths).into_iter().map(volume).collect()
    }
}
