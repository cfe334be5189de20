//! The image, its mask and its coherence: which plane of each goes with which.

use std::borrow::Cow;
use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use ndarray::{Axis, CowArray, Ix3};
use pellicle_job::Reporting;
use pellicle_job::planes::{Stack, magnitudes};
use pellicle_raster::{Source, Value, Window, with_samples};
use pellicle_runtime::message;
use pellicle_unwrap::pieces::Area;
use rayon::prelude::*;

use super::phase::{CHUNK, any};
use super::sample::{Sample, with_sample};
use super::{UnwrapOptions, scanner};
use crate::{Dtype, Error, Metadata, Raster, Report};

/// Estimators and resampling overshoot 0 and 1, but not by more than this.
const COHERENCE_RANGE: std::ops::RangeInclusive<f32> = -0.25..=1.5;

/// A raster, seen as the planes that hold its values.
pub struct Layer<'a> {
    source: Source<'a>,
    pub stack: Stack,
    /// The part of each plane that is read.
    pub area: Area,
    bands: Bands,
    /// The planes of one volume, if that is what it is unwrapped by.
    depth: Option<usize>,
    /// The stored values in a cycle, if they were taken for a scanner's.
    scanner_cycle: Option<f64>,
    /// Whether the whole of the first plane has an amplitude, and whether any value at all is over 1.
    facts: Arc<[OnceLock<bool>; 2]>,
}

/// What the planes of a source are.
#[derive(Clone, Copy, PartialEq)]
enum Bands {
    /// Each is an image of its own.
    Images,
    /// Radar amplitude, and then the values.
    AmplitudeFirst,
    /// Grey or colours, perhaps with alpha, as a paint program saves a mask.
    Picture,
}

impl<'a> Layer<'a> {
    /// An image of phase.
    pub fn of(raster: &'a Raster<'a>) -> Result<Self, Error> {
        Self::of_source(lend(raster)?)
    }

    pub fn of_source(source: Source<'a>) -> Result<Self, Error> {
        let mut source = source.join_quadrature();
        if let [first, second, ..] = &source.quadrature_names()[..] {
            return Err(Error::input(message!(
                "the image has several pairs of I and Q bands: pick one with ",
                [band],
                ", such as {first:?} or {second:?}"
            )));
        }
        if matches!(source.shape(), [2, _, _]) && source.metadata().has_alpha() {
            source = source.plane(0);
        }
        Self::new(source, false)
    }

    fn new(source: Source<'a>, may_be_picture: bool) -> Result<Self, Error> {
        let (metadata, shape) = (source.metadata(), source.shape());
        let is_picture = (metadata.is_colour() || metadata.has_alpha())
            && (matches!(source.dtype(), Dtype::U8 | Dtype::U16) || shape[0] == 2);
        let bands = match shape {
            [2, _, _] if metadata.has_amplitude_band() => Bands::AmplitudeFirst,
            [2..=4, _, _] if may_be_picture && is_picture => Bands::Picture,
            _ => Bands::Images,
        };
        let stack = Stack::of(if bands == Bands::Images { shape } else { &shape[1..] })?;
        let area = [0..stack.size.0, 0..stack.size.1];
        Ok(Self {
            source,
            stack,
            area,
            bands,
            depth: None,
            scanner_cycle: None,
            facts: Arc::default(),
        })
    }

    /// The same planes, of which only `area` is read.
    pub fn cropped(&self, area: &Area) -> Layer<'_> {
        let (stack, facts) = (self.stack.clone(), self.facts.clone());
        Layer { source: self.source.view(), stack, area: area.clone(), facts, ..*self }
    }

    /// The rows and columns of its area.
    pub fn size(&self) -> (usize, usize) {
        (self.area[0].len(), self.area[1].len())
    }

    pub fn result_dtype(&self) -> Dtype {
        if matches!(self.source.dtype(), Dtype::F64 | Dtype::Complex128) {
            Dtype::F64
        } else {
            Dtype::F32
        }
    }

    /// Samples that are stored as `value` are missing too.
    pub fn with_nodata(self, value: Option<f64>) -> Self {
        Self { source: self.source.with_nodata(value), ..self }
    }

    /// Takes a scanner's units in NIfTI for one cycle, unless the options say what the values are.
    pub fn in_radians(self, options: &UnwrapOptions) -> Result<Self, Error> {
        let is_open =
            options.period.is_none() && !options.unwrapped && !self.source.dtype().is_complex();
        if !is_open || !self.source.metadata().is_nifti() {
            return Ok(self);
        }
        Ok(match scanner::scaling(&self.source)? {
            Some(scaling) => Self {
                source: self.source.with_scaling(scaling),
                scanner_cycle: Some(TAU / scaling[0].abs()),
                ..self
            },
            None => self,
        })
    }

    pub fn note_scanner_units(&self, report: &mut Report) {
        if let Some(cycle) = self.scanner_cycle {
            report.note(format!(
                "the stored values span {}, which was taken for one cycle",
                cycle as f32
            ));
        }
    }

    /// What goes beside it may then have the planes of one volume.
    pub fn with_depth(self, depth: usize) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// The values that go with plane `index` of the image, or their magnitudes if they are complex.
    pub fn magnitudes(&self, index: usize) -> Result<Vec<f32>, Error> {
        let values =
            magnitudes(&self.source, &self.rows(&[self.plane_of_values(index)], 0..self.size().0))?;
        Ok(values.as_slice().expect("standard layout").to_vec())
    }

    pub fn source(&self) -> &Source<'a> {
        &self.source
    }

    /// The metadata for a result that has one plane for each plane of the stack.
    pub fn result_metadata(&self) -> Metadata {
        match self.bands {
            Bands::Images => self.source.metadata().for_new_values(),
            _ => self.source.metadata().for_one_band(),
        }
    }

    /// Wraps a mask, a coherence or an estimate for this image, aligned with its grid.
    pub fn beside(&self, raster: &'a Raster<'a>, what: &str) -> Result<Self, Error> {
        self.beside_source(lend(raster)?, what)
    }

    pub fn beside_source(&self, source: Source<'a>, what: &str) -> Result<Self, Error> {
        if source.metadata().has_other_voxels(self.source.metadata()) {
            return Err(Error::input(format!(
                "the {what} has another orientation or position than the image: resample it to the image's voxels"
            )));
        }
        let aligned = source.aligned_to(self.source.metadata(), self.stack.size);
        let mut other =
            Self::new(aligned.map_err(|why| Error::input(message!("the {what}: ", why)))?, true)?;
        let ((rows, columns), size) = (self.stack.size, other.stack.size);
        if size != self.stack.size {
            return Err(Error::input(format!(
                "the {what} is {} x {} and the image {rows} x {columns}: give one of the same shape",
                size.0, size.1
            )));
        }
        if ![self.depth.unwrap_or(1), self.stack.planes(), 1].contains(&other.stack.planes()) {
            let band = if what == "coherence" { other.coherence_band()? } else { None };
            let Some(band) = band else {
                return Err(Error::input(format!(
                    "the {what} has {} planes and the image {}: give one for each plane, or one band, as in FILE:2",
                    other.stack.planes(),
                    self.stack.planes()
                )));
            };
            other = Self::new(other.source.plane(band), false)?;
        }
        Ok(other)
    }

    /// The only band that is named as a coherence; or of two, the only one that could be one.
    fn coherence_band(&self) -> Result<Option<usize>, Error> {
        let only = |bands: Vec<usize>| (bands.len() == 1).then(|| bands[0]);
        let is_named = |name: &str| {
            let name = name.to_lowercase();
            name.split(|letter: char| !letter.is_alphabetic()).any(|word| {
                matches!(word, "coh" | "coherence" | "cor" | "corr" | "correlation" | "cc")
            })
        };
        let names = self.source.band_names();
        let named = only((0..names.len()).filter(|&band| is_named(&names[band])).collect());
        if named.is_some() || self.source.planes() != 2 {
            return Ok(named);
        }
        let mut possible = Vec::new();
        for band in 0..2 {
            if !self
                .has_value(band, |value| value.is_finite() & !COHERENCE_RANGE.contains(&value))?
            {
                possible.push(band);
            }
        }
        Ok(only(possible))
    }

    /// Whether the magnitude of any sample in a plane of the source passes `test`, in the area or not.
    fn has_value(&self, plane: usize, test: impl Fn(f32) -> bool + Sync) -> Result<bool, Error> {
        let ((rows, columns), [_, unit_rows, unit_columns]) = (self.stack.size, self.source.unit());
        let width = (CHUNK / unit_rows).max(1).next_multiple_of(unit_columns).min(columns);
        let height = CHUNK.div_ceil(width).next_multiple_of(unit_rows);
        for top in (0..rows).step_by(height) {
            for left in (0..columns).step_by(width) {
                let (rows, columns) =
                    (top..rows.min(top + height), left..columns.min(left + width));
                let values = magnitudes(&self.source, &Window { planes: &[plane], rows, columns })?;
                if any(values.as_slice().expect("standard layout"), &test) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Finds one of `facts` once, for all pieces.
    fn fact(
        &self,
        number: usize,
        find: impl FnOnce() -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        let known = self.facts[number].get().copied().map_or_else(find, Ok)?;
        Ok(*self.facts[number].get_or_init(|| known))
    }

    /// Some programs leave a whole band of amplitude zero, and it then says nothing.
    pub fn has_amplitude(&self) -> Result<bool, Error> {
        match self.bands {
            Bands::AmplitudeFirst => self.fact(0, || self.has_value(0, |value| value.abs() > 0.0)),
            _ => Ok(self.source.dtype().is_complex()),
        }
    }

    pub fn amplitude(&self, values: &mut [f32]) -> Result<(), Error> {
        self.by_rows(values, |rows, values| {
            let read = magnitudes(&self.source, &self.rows(&[0], rows))?;
            values.copy_from_slice(read.as_slice().expect("standard layout"));
            Ok(())
        })
    }

    /// The value of one pixel of plane `index`, or its magnitude.
    pub fn level(&self, index: usize, pixel: usize) -> Result<f64, Error> {
        let (row, column) = (pixel / self.size().1, pixel % self.size().1);
        with_sample!(self, T => Ok(self.values::<T>(index, row..row + 1)?[[0, 0, column]].level()))
    }

    /// The source's plane that goes with plane `index` of the image.
    fn plane_of_values(&self, index: usize) -> usize {
        if self.bands == Bands::AmplitudeFirst { 1 } else { index % self.stack.planes() }
    }

    fn rows<'p>(&self, planes: &'p [usize], rows: Range<usize>) -> Window<'p> {
        let top = self.area[0].start;
        Window { planes, rows: top + rows.start..top + rows.end, columns: self.area[1].clone() }
    }

    /// Some rows of the plane that goes with plane `index` of the image.
    pub fn values<T: Value>(
        &self,
        index: usize,
        rows: Range<usize>,
    ) -> Result<CowArray<'_, T, Ix3>, Error> {
        Ok(self.source.values(&self.rows(&[self.plane_of_values(index)], rows))?)
    }

    /// Runs `job` in parallel on a few rows at a time, and on their part of `pixels`. Converted samples then
    /// stay in the cache, and no second plane is held.
    pub fn by_rows<T: Send>(
        &self,
        pixels: &mut [T],
        job: impl Fn(Range<usize>, &mut [T]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        // A file's blocks are each decoded once.
        let ((height, width), top) = (self.size(), self.area[0].start);
        let step = CHUNK.div_ceil(width).next_multiple_of(self.source.unit()[1]);
        let (first, rest) = pixels.split_at_mut((step - top % step).min(height) * width);
        let starts = (first.len() / width..).step_by(step);
        let bands = Vec::from_iter(
            [(0, first)].into_iter().chain(starts.zip(rest.chunks_mut(step * width))),
        );
        bands
            .into_par_iter()
            .try_for_each(|(start, pixels)| job(start..start + pixels.len() / width, pixels))
    }

    /// Masks `turns` where this image has an amplitude of zero, as SNAPHU does.
    pub fn mask_by_amplitude(&self, turns: &mut [f32]) -> Result<(), Error> {
        let is_masked = self.bands == Bands::AmplitudeFirst && self.has_amplitude()?;
        if is_masked { self.mask_by_planes(&[0], turns) } else { Ok(()) }
    }

    /// Masks `turns` where this mask is zero: black or transparent, if it is a picture.
    pub fn mask(&self, index: usize, turns: &mut [f32]) -> Result<(), Error> {
        if self.bands != Bands::Picture {
            return self.mask_by_planes(&[self.plane_of_values(index)], turns);
        }
        let mut bands: Vec<usize> = (0..self.source.planes()).collect();
        if self.source.metadata().has_alpha() {
            self.mask_by_planes(bands.pop().as_slice(), turns)?;
        }
        self.mask_by_planes(&bands, turns)
    }

    /// Masks `turns` where none of these planes has a value other than 0.
    fn mask_by_planes(&self, planes: &[usize], turns: &mut [f32]) -> Result<(), Error> {
        self.by_rows(turns, |rows, turns| {
            let values = magnitudes(&self.source, &self.rows(planes, rows))?;
            let mut valid = vec![false; turns.len()];
            for values in values.as_slice().expect("standard layout").chunks(turns.len()) {
                valid.iter_mut().zip(values).for_each(|(valid, value)| *valid |= value.abs() > 0.0);
            }
            for (turns, valid) in turns.iter_mut().zip(valid) {
                *turns = if valid { *turns } else { f32::NAN };
            }
            Ok(())
        })
    }

    /// The coherence, from 0 to 1. Missing samples count as 0, and those that are masked in `turns` are not checked.
    pub fn coherence(&self, index: usize, turns: &[f32]) -> Result<Cow<'_, [f32]>, Error> {
        let plane = self.plane_of_values(index);
        if let Some(crate::Samples::F32(samples)) =
            self.source.array().filter(|_| self.source.is_plain())
            && let Some(values) = pellicle_job::planes::plane(samples.view(), plane).to_slice()
            && values.len() == turns.len()
            && !any(values, |value| !(0.0..=1.0).contains(&value))
        {
            return Ok(values.into());
        }
        if self.bands == Bands::Picture && !self.is_grey()? {
            return Err(Error::input(
                "the coherence is a colour picture: export its values, in one band",
            ));
        }

        let mut values = pellicle_runtime::zeroed(turns.len());
        self.by_rows(&mut values, |rows, values| {
            let turns = &turns[rows.start * self.size().1..];
            let read = magnitudes(&self.source, &self.rows(&[plane], rows))?;
            let pairs = read.as_slice().expect("standard layout").iter().zip(turns);
            for (value, (&read, turns)) in values.iter_mut().zip(pairs) {
                *value = if turns.is_nan() | !read.is_finite() { 0.0 } else { read };
            }
            Ok(())
        })?;
        let in_bytes = self.source.dtype() == Dtype::U8
            && !self.source.has_scaling()
            && (any(&values, |value| value > 1.0)
                || self.size() != self.stack.size
                    && self.fact(1, || self.has_value(plane, |value| value > 1.0))?);
        let full = if in_bytes { 255.0 } else { 1.0 };
        let is_outside = |value: f32| !COHERENCE_RANGE.contains(&(value / full));
        if any(&values, is_outside) {
            let value = values.iter().find(|&&value| is_outside(value)).expect("there is one");
            return Err(Error::input(format!(
                "the coherence holds {value}: scale it to lie from 0 to 1, or to 255 in bytes"
            )));
        }
        values.par_chunks_mut(CHUNK).for_each(|values| {
            values.iter_mut().for_each(|value| *value = (*value / full).clamp(0.0, 1.0));
        });
        Ok(values.into())
    }

    fn is_grey(&self) -> Result<bool, Error> {
        if !self.source.metadata().is_colour() {
            return Ok(true);
        }
        let band = |band| self.source.stored(&self.rows(&[band], 0..self.size().0));
        let red = band(0)?;
        Ok(band(1)? == red && band(2)? == red)
    }
}

/// An array of (rows, columns, 1) is one plane with its band last, and not so many planes of one column.
fn lend<'a>(raster: &'a Raster<'a>) -> Result<Source<'a>, Error> {
    if !has_band_last(raster) {
        return Ok(Source::lent(raster)?);
    }
    let plane = with_samples!(&raster.samples, array => Raster::new(array.index_axis(Axis(2), 0)));
    Ok(Source::new(plane.with_metadata(raster.metadata.clone()))?)
}

/// The same for a file, which is then read whole.
pub fn without_last_band(source: Source<'static>) -> Result<Source<'static>, Error> {
    if !matches!(source.shape(), [(2..), (2..), 1]) || source.has_mask() {
        return Ok(source);
    }
    let Raster { samples, metadata, .. } = source.into_raster()?;
    let plane = with_samples!(samples, array => Raster::new(array.into_owned().index_axis_move(Axis(2), 0)));
    Ok(Source::new(plane.with_metadata(metadata))?)
}

pub fn has_band_last(raster: &Raster) -> bool {
    matches!(raster.samples.shape(), [(2..), (2..), 1]) && raster.mask.is_none()
}
