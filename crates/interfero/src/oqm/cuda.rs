//! The field on a GPU, by `oqm.cu` in `kernels/`. Only the images that change are sent again.

use pellicle_gpu::{Buffer, Error, Gpu, Grid, launch};

use super::{Calibration, Exposure, Field};
use crate::Shape;

pub struct Cuda<'g> {
    gpu: &'g Gpu,
    shape: Shape,
    is_loaded: bool,
    images: [[Buffer<'g>; 4]; 4],
    balances: [Buffer<'g>; 4],
    terms: [Buffer<'g>; 4],
    maps: Buffer<'g>,
    turns: Buffer<'g>,
    amplitude: Buffer<'g>,
}

impl<'g> Cuda<'g> {
    pub fn new(calibration: &Calibration, gpu: &'g Gpu) -> Result<Self, Error> {
        let (shape, maps) = (calibration.shape, calibration.maps.map(|map| map.to_f32()));
        let mut cuda = gpu.allocate(|memory| {
            let maps = memory.take::<[[f32; 3]; 2]>(maps.len());
            let mut image = |()| memory.take::<f32>(shape.0 * shape.1);
            let [turns, amplitude] = [(); 2].map(&mut image);
            let [balances, terms, images @ ..] = [(); 6].map(|()| [(); 4].map(&mut image));
            Self { gpu, shape, is_loaded: false, images, balances, terms, maps, turns, amplitude }
        })?;
        cuda.maps.write(&maps)?;
        for (camera, buffer) in cuda.balances.iter_mut().enumerate() {
            buffer.write(calibration.balance(camera))?;
        }
        Ok(cuda)
    }

    pub fn field(&mut self, exposures: &[Exposure; 4], field: &mut Field) -> Result<(), Error> {
        let (gpu, shape) = (self.gpu, self.shape);
        for (buffers, Exposure { images, are_new }) in self.images.iter_mut().zip(exposures) {
            for ((buffer, image), &is_new) in buffers.iter_mut().zip(images).zip(are_new) {
                if is_new || !self.is_loaded {
                    buffer.write(image)?;
                }
            }
        }
        self.is_loaded = true;
        for (([m, s, r, d], b), terms) in self.images.iter().zip(&self.balances).zip(&self.terms) {
            launch!(gpu, "oqm_terms", Grid::pixels(shape); m, s, r, d, b, terms, shape)?;
        }
        let [a, b, c, d] = &self.terms;
        launch!(gpu, "oqm_field", Grid::pixels(shape);
            a, b, c, d, &self.maps, &self.turns, &self.amplitude, shape)?;
        self.turns.read_into(&mut field.turns)?;
        self.amplitude.read_into(&mut field.amplitude)
    }
}
