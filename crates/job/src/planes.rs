//! Stacks and colour images, a plane at a time.

use ndarray::{Array2, ArrayD, CowArray, Ix3};
use pellicle_raster::num_complex::Complex32;
pub use pellicle_raster::plane;
use pellicle_raster::{Source, Window};
use pellicle_runtime::{Error, Progress, require_memory};

/// The limit is the same as that of one file.
const MAX_RESULT_BYTES: u128 = 4 << 30;

/// The shape of a raster: planes, then rows and columns.
#[derive(Clone)]
pub struct Stack {
    leading: Vec<usize>,
    /// The rows and columns of a plane.
    pub size: (usize, usize),
}

impl Stack {
    /// Refuses a shape that has no pixels.
    pub fn of(shape: &[usize]) -> Result<Self, Error> {
        match shape {
            [leading @ .., rows, columns] if !shape.contains(&0) => {
                Ok(Self { leading: leading.into(), size: (*rows, *columns) })
            }
            _ => Err(Error::input(format!(
                "an array of shape {shape:?} is not an image: it needs rows, columns and pixels"
            ))),
        }
    }

    /// The number of planes.
    pub fn planes(&self) -> usize {
        self.leading.iter().product()
    }

    /// The length of every axis.
    pub fn shape(&self) -> Vec<usize> {
        [&self.leading[..], &[self.size.0, self.size.1]].concat()
    }

    /// The same number of planes, with another size. It fails if the result would be over the limit.
    pub fn resized(&self, size: (usize, usize), sample_bytes: usize) -> Result<Self, Error> {
        let factors = [self.planes(), size.0, size.1, sample_bytes];
        if factors.iter().fold(1u128, |bytes, &by| bytes.saturating_mul(by as u128))
            > MAX_RESULT_BYTES
        {
            return Err(Error::input(format!(
                "{} plane(s) of {} x {} samples of {sample_bytes} bytes are over the limit of \
                 {} GiB: split the image",
                self.planes(),
                size.0,
                size.1,
                MAX_RESULT_BYTES >> 30
            )));
        }
        Ok(Self { leading: self.leading.clone(), size })
    }

    /// Runs `job` on each plane's number, and joins the results, which are of this size.
    pub fn fill<T: Clone>(
        &self,
        progress: Progress,
        mut job: impl FnMut(usize, Progress) -> Result<Array2<T>, Error>,
    ) -> Result<ArrayD<T>, Error> {
        let shape = self.shape();
        if self.planes() == 1 {
            return Ok(job(0, progress)?.into_shape_clone(shape).expect("a plane of this size"));
        }
        let len = shape.iter().product();
        require_memory(len * size_of::<T>())?;
        let mut samples = Vec::with_capacity(len);
        for plane in 0..self.planes() {
            let result = job(plane, progress.part(plane, self.planes()))?;
            samples.extend_from_slice(
                result.as_standard_layout().as_slice().expect("standard layout"),
            );
        }
        Ok(ArrayD::from_shape_vec(shape, samples).expect("planes of this size"))
    }
}

/// The values of a window, or their magnitudes if they are complex.
pub fn magnitudes<'s>(
    source: &'s Source,
    window: &Window,
) -> Result<CowArray<'s, f32, Ix3>, Error> {
    if source.dtype().is_complex() {
        return Ok(source.values::<Complex32>(window)?.mapv(Complex32::norm).into());
    }
    Ok(source.values(window)?)
}
