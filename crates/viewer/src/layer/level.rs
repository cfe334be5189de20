//! Some bands of one file, at the coarsest of its resolutions that a view can be made from.

use std::ops::Range;

use pellicle_runtime::Error;
use pellicle_scene::Scene;
use pellicle_scene::image::Image;
use pellicle_scene::mosaic::Window;
use pellicle_scene::reader::Reader;
use pellicle_spectral::Counts;

use super::average::Blend;

/// A window of wide strips has fewer rows, to stay within this.
const WINDOW_BYTES: usize = 48 << 20;
/// As it is decoded, and then as a float.
const BYTES_PER_COUNT: usize = 8;

pub(super) struct Level<'s> {
    /// One of its pixels spans this many of the grid's, each way.
    pub factor: usize,
    pub size: (usize, usize),
    /// Of a window. They are multiples of the view's step.
    pub sides: (usize, usize),
    /// Of each band.
    pub fills: Vec<[f32; 2]>,
    origin: Origin<'s>,
}

enum Origin<'s> {
    Scene(Reader<'s>),
    /// An overview in the file, and the bands' planes.
    Reduced(Box<Image<'static>>, Vec<usize>),
}

impl<'s> Level<'s> {
    pub fn new(
        scene: &'s Scene<'s>,
        grid: &Image,
        bands: &Range<usize>,
        step: usize,
        blend: Blend,
    ) -> Result<Self, Error> {
        let (reader, source) = (
            Reader::new(scene, &Vec::from_iter(bands.clone()), grid)?,
            scene.source_of(bands.start)?,
        );
        // A file's overviews hold means, which phase has no use for; and they know nothing of a mask.
        let may_reduce = blend == Blend::Mean
            && !scene.is_masked()
            && !reader.resamples()
            && source.parts() == 1;
        let mut factors = (1..=step.ilog2()).rev().map(|power| 1 << power).filter(|_| may_reduce);
        let (factor, size, mut sides, unit, origin) =
            match factors.find_map(|factor| Some((factor, source.reduced(factor)?))) {
                Some((factor, image)) => {
                    let ([_, rows, columns], planes) =
                        (image.unit(), bands.clone().map(|band| scene.bands[band].plane));
                    let sides = (rows.next_multiple_of(256), columns.next_multiple_of(1024));
                    (
                        factor,
                        Self::size_of(grid, factor),
                        sides,
                        rows,
                        Origin::Reduced(image.into(), planes.collect()),
                    )
                }
                None => (1, grid.size, reader.window(), source.unit()[1], Origin::Scene(reader)),
            };
        while sides.0 * sides.1.min(size.1) * bands.len() * BYTES_PER_COUNT > WINDOW_BYTES
            && sides.0 / 2 >= unit
        {
            sides.0 /= 2;
        }
        let sides =
            (sides.0.next_multiple_of(step / factor), sides.1.next_multiple_of(step / factor));
        let fills = bands.clone().map(|band| scene.fills(band)).collect::<Result<_, _>>()?;
        Ok(Self { factor, size, sides, fills, origin })
    }

    fn size_of(grid: &Image, factor: usize) -> (usize, usize) {
        (grid.size.0.div_ceil(factor), grid.size.1.div_ceil(factor))
    }

    /// The memory that reading one window takes.
    pub fn window_bytes(&self) -> usize {
        self.sides.0.min(self.size.0)
            * self.sides.1.min(self.size.1)
            * self.fills.len()
            * BYTES_PER_COUNT
    }

    pub fn read(&self, (rows, columns): &Window) -> Result<Vec<Counts<'_>>, Error> {
        let (image, planes) = match &self.origin {
            Origin::Scene(reader) => return reader.read(rows.clone(), columns.clone()),
            Origin::Reduced(image, planes) => (image, planes),
        };
        // An overview whose size was rounded down lacks the last row or column, which then repeats the one before.
        let within = |range: &Range<usize>, length: usize| {
            range.start.min(length - 1)..range.end.min(length)
        };
        let (down, across) = (within(rows, image.size.0), within(columns, image.size.1));
        let counts = image.read(planes, down.clone(), across.clone())?;
        if (&down, &across) == (rows, columns) {
            return Ok(counts);
        }
        let padded = |counts: Counts| {
            let at = |(row, column): (usize, usize)| {
                counts.get(row.min(down.len() - 1), column.min(across.len() - 1))
            };
            Counts::F32(ndarray::Array2::from_shape_fn((rows.len(), columns.len()), at).into())
        };
        Ok(counts.into_iter().map(padded).collect())
    }
}
