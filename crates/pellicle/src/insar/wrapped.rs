//! The steps up to the interferogram.

use std::f64::consts::TAU;

use pellicle_interfero::insar::{
    Backend, Interferogram, Pair, Quality, Registration, Slc, Source, Speckle, {self},
};
use pellicle_job::Reporting;
use pellicle_runtime::{Isa, Message, Progress, message};

use super::image::ReadTimer;
use super::{Image, InsarOptions, Step, Warp};
use crate::{Error, Report};

/// The largest acceptable scatter of the patch offsets, in pixels. A warp is no more accurate than its scatter unless
/// it has very many patches.
const MAX_SCATTER: f64 = 0.25;
const MIN_APART: usize = 6;
/// What elevation models hold where they have no height, often with no nodata value to say so.
const VOIDS: [f64; 6] = [-99999.0, -32768.0, -32767.0, -9999.0, 32767.0, 65535.0];

pub struct Formed {
    pub interferogram: Interferogram,
    pub warp: Option<Warp>,
    pub ramp: Option<[f64; 2]>,
    pub speckles: [Speckle; 2],
}

pub struct Chain<'a> {
    pub images: [&'a Image<'a>; 2],
    pub options: &'a InsarOptions<'a>,
    pub read_timer: &'a ReadTimer,
    pub backend: Backend,
    pub isa: Isa,
}

impl Chain<'_> {
    pub fn form(&self, report: &mut Report, progress: Progress) -> Result<Formed, Error> {
        let Self { images, options, read_timer, backend, .. } = *self;
        let reference = images[0].as_complex("reference", read_timer)?;
        let secondary = images[1].as_complex("secondary", read_timer)?;
        let phase = self.phase()?;
        let speckles = [Speckle::of(&reference)?, Speckle::of(&secondary)?];
        let reference = &speckles[0].without_fill(reference);
        let secondary = &speckles[1].without_fill(secondary);
        let registration =
            self.register([reference, secondary], report, progress.between(0.0, 0.3))?;
        let pair = Pair {
            reference,
            secondary,
            registration: registration.as_ref(),
            phase: phase.as_ref(),
            backend,
        };
        let ramp = match options.ramp {
            Step::Given(ramp) => Some(ramp),
            Step::Estimate if options.estimate_ramp || options.phase.is_none() => {
                let [down, across] = insar::estimate_ramp(&pair, progress.between(0.3, 0.65))?;
                report.note(format!(
                    "a ramp of {down:.6} cycles a row and {across:.6} a column was estimated from the \
                     data and removed, and with it any deformation that is as wide as the image"
                ));
                Some([down, across])
            }
            _ => None,
        };
        let interferogram = pair.interferogram(
            options.looks,
            ramp.unwrap_or_default(),
            progress.between(0.65, 1.0),
        )?;
        if interferogram.product.iter().all(|z| (z.re, z.im) == (0.0, 0.0)) {
            return Err(self.refuse(
                "do not overlap: no pixel has data in both",
                "check the images, and any warp, phase or height that you gave",
            ));
        }
        let warp = registration
            .map(|Registration { warp: insar::Warp([rows, columns]), .. }| Warp { rows, columns });
        Ok(Formed { interferogram, warp, ramp, speckles })
    }

    /// The sum of the given phase and the phase of the heights.
    fn phase(&self) -> Result<Option<Source<'_, f32>>, Error> {
        let Self { images, options, read_timer, .. } = *self;
        let grids = (images[0], options.looks);
        let given = options.phase.map(|phase| phase.as_real("phase", 1.0, &[], grids, read_timer));
        let of_heights = options.height.map(|(heights, ambiguity)| {
            heights.as_real("height", TAU / ambiguity, &VOIDS, grids, read_timer)
        });
        Ok(match (given.transpose()?, of_heights.transpose()?) {
            (Some(a), Some(b)) => {
                let read = move |rows: std::ops::Range<usize>| {
                    Ok((a.read)(rows.clone())?
                        .into_iter()
                        .zip((b.read)(rows)?)
                        .map(|(a, b)| a + b)
                        .collect())
                };
                Some(Source { shape: images[0].shape, read: Box::new(read) })
            }
            (a, b) => a.or(b),
        })
    }

    fn register(
        &self,
        images: [&Slc; 2],
        report: &mut Report,
        progress: Progress,
    ) -> Result<Option<Registration>, Error> {
        let given = match self.options.warp {
            Step::Estimate => None,
            Step::Given(Warp { rows, columns }) => Some(insar::Warp([rows, columns])),
            Step::Skip if images[0].shape == images[1].shape => return Ok(None),
            Step::Skip => {
                let [a, b] = images.map(|image| format!("{} x {}", image.shape.0, image.shape.1));
                return Err(self.refuse(
                    &format!("are of different sizes, {a} and {b}"),
                    message!("leave out ", [coregister = false]),
                ));
            }
        };
        let registration =
            insar::coregister(images, given, self.isa, progress)?.ok_or_else(|| {
                self.refuse(
                    "do not overlap, or are too small or too incoherent to be matched",
                    message!(
                        "check that they show the same ground, or give ",
                        [warp],
                        " or ",
                        [coregister = false]
                    ),
                )
            })?;
        if let Some(Quality { patches, agreeing, apart, scatter }) = registration.quality {
            let (row, column) = (images[0].shape.0 as f64 / 2.0, images[0].shape.1 as f64 / 2.0);
            let [y, x] = registration.warp.place(row, column);
            report.note(format!(
                "the secondary is offset by {:.3} rows and {:.3} columns at the centre; \
                 {agreeing} of {patches} patches agree, with a scatter of {scatter:.3} pixels",
                y - row,
                x - column
            ));
            if scatter > MAX_SCATTER || 5 * agreeing < patches || apart < MIN_APART {
                report.warn(message!(
                    "the estimated warp is unreliable, since its patches are too few or disagree: \
                     check the coherence, or give ",
                    [warp]
                ));
            }
        }
        Ok(Some(registration))
    }

    fn refuse(&self, cause: &str, remedy: impl Into<Message>) -> Error {
        let (reference, secondary) =
            (self.images[0].name("reference"), self.images[1].name("secondary"));
        Error::input(message!("{reference} and {secondary} {cause}; ", remedy))
    }
}
