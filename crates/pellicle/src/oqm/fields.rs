//! The field of each frame of an acquisition.

use ndarray::Array1;
use pellicle_interfero::oqm::{Affine, Backend, Field, InputProblem, Microscope};
use pellicle_raster::num_complex::{Complex32, Complex64};
use pellicle_runtime::Progress;
use pellicle_runtime::turns::{angle, cos, sin};

use super::Acquisition;
use super::frames::Frames;
use crate::Error;

pub struct Fields<'a, 'b> {
    pub frames: Frames<'a>,
    microscope: Microscope<'b>,
    pub field: Field,
}

impl<'a, 'b> Fields<'a, 'b> {
    pub fn new(
        mut frames: Frames<'a>,
        maps: [Affine; 4],
        backend: Backend<'b>,
    ) -> Result<Self, Error> {
        let size = frames.stack.size;
        let microscope = Microscope::new(size, maps, &frames.exposures(0)?, backend)?;
        Ok(Self { frames, microscope, field: Field::new(size) })
    }

    /// Checks that the first frame of the `acquisition` can give a field.
    pub fn check(&mut self, acquisition: &Acquisition) -> Result<(), Error> {
        let Some(problem) = self.microscope.find_problem(&self.frames.exposures(0)?) else {
            return Ok(());
        };
        Err(Error::input(match problem {
            InputProblem::NoSignal(camera) => {
                format!(
                    "{} is far darker than another camera's: check the file",
                    acquisition.name_image(camera, 1)
                )
            }
            InputProblem::NoQuadrature => format!(
                "{} and the other three do not show one field a quarter turn apart: check the files, \
                 the order of the cameras and their matrices",
                acquisition.name_image(0, 0)
            ),
        }))
    }

    /// Computes this frame's field into `field`.
    pub fn take(&mut self, frame: usize) -> Result<(), Error> {
        self.microscope.field(&self.frames.exposures(frame)?, &mut self.field)
    }

    /// The phase of the mean field, in turns. Each frame is first rotated to match, because the optical path drifts.
    pub fn mean_phase(mut self, progress: Progress) -> Result<Vec<f32>, Error> {
        let count = self.frames.stack.planes();
        if count == 1 {
            self.take(0)?;
            return Ok(self.field.turns);
        }
        let mut sums = Array1::<Complex32>::zeros(self.field.turns.len());
        for frame in 0..count {
            self.take(frame)?;
            let phasor = |(&turns, &amplitude): (&f32, &f32)| match turns.is_nan() {
                true => Complex32::ZERO,
                false => Complex32::new(cos(turns), sin(turns)) * amplitude,
            };
            let field =
                Array1::from_iter(self.field.turns.iter().zip(&self.field.amplitude).map(phasor));
            let products = sums.iter().zip(&field).map(|(sum, own)| sum * own.conj());
            let drift: Complex64 = products.map(|z| Complex64::new(z.re.into(), z.im.into())).sum();
            sums.scaled_add(Complex32::cis(drift.arg() as f32), &field);
            progress.report(frame + 1, count)?;
        }
        Ok(sums
            .iter()
            .map(|z| if *z == Complex32::ZERO { f32::NAN } else { angle(z.re, z.im) })
            .collect())
    }
}
