//! Deconvolves one tile: each of its bands, with each PSF of the grid that reaches it.

use ndarray::{Array3, ArrayView3, ArrayViewMut3, s};
use pellicle_runtime::Progress;

use super::{Job, Region, TaskInput, hot};
use crate::Error;
use crate::richardson_lucy::{Backend, Iterations, richardson_lucy};

impl Job {
    /// Does a task whose pixels have been [cleaned](Self::clean), and returns what it is to [write](Self::write).
    pub fn deconvolve(
        &self,
        task: usize,
        TaskInput { mut pixels, estimate }: TaskInput,
        backend: Backend,
        progress: Progress,
    ) -> Result<Array3<f32>, Error> {
        let (hot, (_, height, width)) = (hot::take(pixels.view_mut()), pixels.dim());
        let mut sharp = match self.exchange {
            0 => self.deconvolve_parts(task, pixels, backend, progress)?,
            _ => self.advance(task, TaskInput { pixels, estimate }, backend, progress)?,
        };
        let core = self.core_region(task);
        let [front, top, left] = self.within(self.spans(&core), &core).map(|own| own.start);
        for (at, value) in hot.into_iter().filter(|_| self.is_last(task)) {
            let place = (
                (at / width / height).wrapping_sub(front * self.stack(task).psfs.len()),
                (at / width % height).wrapping_sub(top),
                (at % width).wrapping_sub(left),
            );
            if let Some(own) = sharp.get_mut(place) {
                *own = value;
            }
        }
        Ok(sharp)
    }

    pub(super) fn iterations_of(&self, task: usize) -> Iterations {
        Iterations { count: self.stack(task).iterations, ..self.iterations }
    }

    fn deconvolve_parts(
        &self,
        task: usize,
        pixels: Array3<f32>,
        backend: Backend,
        progress: Progress,
    ) -> Result<Array3<f32>, Error> {
        let (core, psfs) = (self.core_region(task), &self.stack(task).psfs);
        let (parts, bands, read) = (self.parts(&core), psfs.len(), self.spans(&core));
        let shape = (bands * core[0].len(), core[1].len(), core[2].len());
        let mut result = None;
        for (index, (node, part)) in parts.iter().enumerate() {
            for (band, first) in psfs.iter().enumerate() {
                let (spans, own) = (self.spans(part), pixels.slice(s![band..;bands, .., ..]));
                let volume = self.join(spans, 1, |region| {
                    let [planes, rows, columns] = self.within(read, &region);
                    Ok(own.slice_move(s![planes, rows, columns]).into())
                })?;
                let sharp = richardson_lucy(
                    volume.view(),
                    &self.psfs[first + node[0] * self.cuts[2].nodes + node[1]],
                    self.boundary(spans),
                    self.iterations_of(task),
                    backend,
                    progress.part(index * bands + band, parts.len() * bands),
                )?;
                if parts.len() == 1 && sharp.dim() == shape {
                    return Ok(sharp);
                }
                let [planes, rows, columns] = self.within(spans, part);
                let result = result.get_or_insert_with(|| Array3::zeros(shape));
                let (top, left) = (part[1].start - core[1].start, part[2].start - core[2].start);
                let sums = result.slice_mut(s![band..;bands, top.., left..]);
                self.blend(sums, sharp.slice(s![planes, rows, columns]), *node, part);
            }
        }
        Ok(result.expect("a core has a part"))
    }

    fn blend(
        &self,
        mut sums: ArrayViewMut3<f32>,
        sharp: ArrayView3<f32>,
        node: [usize; 2],
        part: &Region,
    ) {
        let weights = Vec::from_iter(part[2].clone().map(|at| self.cuts[2].weight(node[1], at)));
        for (mut sums, sharp) in sums.outer_iter_mut().zip(sharp.outer_iter()) {
            for ((mut sums, sharp), row) in
                sums.outer_iter_mut().zip(sharp.outer_iter()).zip(part[1].clone())
            {
                let of_row = self.cuts[1].weight(node[0], row);
                for ((sum, value), weight) in sums.iter_mut().zip(sharp).zip(&weights) {
                    *sum += of_row * weight * value;
                }
            }
        }
    }
}
