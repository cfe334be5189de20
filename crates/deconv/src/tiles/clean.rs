//! Prepares a tile's samples for the iteration, and counts the notable ones.

use ndarray::{Array3, s};
use pellicle_runtime::turns::max;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Job, Region, Stack, hot};

/// Counts of the kinds of sample in an image.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct SampleCounts {
    /// NaN, infinite or nodata.
    pub missing: u64,
    /// Below the offset.
    pub negative: u64,
    /// Above the offset.
    pub positive: u64,
    /// Too bright and too sharp to be real light.
    pub hot: u64,
    /// Tiles that have hot samples, guard bands included, or a range too wide for `f32`.
    pub wide_tiles: u64,
}

impl SampleCounts {
    /// The sum of two sets of counts.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            missing: self.missing + other.missing,
            negative: self.negative + other.negative,
            positive: self.positive + other.positive,
            hot: self.hot + other.hot,
            wide_tiles: self.wide_tiles + other.wide_tiles,
        }
    }
}

fn count(values: &[f32], is_one: impl Fn(f32) -> bool) -> u64 {
    values.iter().map(|&value| u64::from(is_one(value))).sum()
}

impl Job {
    /// Subtracts the offset from a tile that has been [read](Self::read_pixels). Afterwards each sample is
    /// non-negative, NaN if missing, or negated if hot. Returns the counts for the tile's core, in its last round.
    pub fn clean(&self, task: usize, pixels: &mut Array3<f32>) -> SampleCounts {
        let core = self.core_region(task);
        let counts =
            self.clean_around(self.stack(task), self.within(self.spans(&core), &core), pixels);
        if self.is_last(task) { counts } else { SampleCounts::default() }
    }

    pub(super) fn clean_around(
        &self,
        stack: &Stack,
        [planes, rows, columns]: Region,
        pixels: &mut Array3<f32>,
    ) -> SampleCounts {
        let (offset, bands, (_, height, width)) = (self.offset, stack.psfs.len(), pixels.dim());
        let clean_line = |(index, line): (usize, &mut [f32])| {
            for value in line.iter_mut() {
                *value = if (*value - offset).is_finite() { *value - offset } else { f32::NAN };
            }
            let is_own =
                rows.contains(&(index % height)) && planes.contains(&(index / height / bands));
            let own = if is_own { &line[columns.clone()] } else { &[] };
            let census = SampleCounts {
                missing: count(own, f32::is_nan),
                negative: count(own, |value| value < 0.0),
                positive: count(own, |value| value > 0.0),
                ..SampleCounts::default()
            };
            line.iter_mut().for_each(|value| *value = max(0.0, *value));
            census
        };
        let lines = pixels.as_slice_mut().expect("it is in standard layout").par_chunks_mut(width);
        let mut census =
            lines.enumerate().map(clean_line).reduce(SampleCounts::default, SampleCounts::and);

        // The flat start exists to match scikit-image, which does not detect hot samples.
        let psfs = if self.iterations.flat_start { &[][..] } else { &stack.psfs };
        for (band, &first) in psfs.iter().enumerate() {
            let mut volume = pixels.slice_mut(s![band..;bands, .., ..]);
            if hot::mark(volume.view_mut(), &self.psfs[first..first + self.nodes()]) {
                let own = volume.slice(s![planes.clone(), rows.clone(), columns.clone()]);
                census.hot += own.iter().filter(|&&value| value < 0.0).count() as u64;
                census.wide_tiles = 1;
            }
        }
        census
    }
}
