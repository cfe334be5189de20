//! The warp between two images, from the correlation of their amplitudes, which fringes leave alone.
//!
//! Thumbnails give a rough offset. Patches on a grid then give whole offsets, and twice oversampled
//! their fractions. A polynomial is fitted to those that agree.

mod correlation;
mod fit;
mod patches;
mod rough;

use patches::Patches;
use pellicle_runtime::{Isa, Progress};

use super::carrier::{Carrier, Centre};
use super::survey::Survey;
use super::{Slc, Warp};
use crate::Error;

/// The longest side of a thumbnail. Its cells then hide a stretch of half a per cent.
const THUMBNAIL: usize = 256;

/// How the secondary is resampled.
pub struct Registration {
    /// Where to.
    pub warp: Warp,
    /// If the warp was estimated.
    pub quality: Option<Quality>,
    pub(super) carrier: Carrier,
}

/// How well a warp is attested.
#[derive(Clone, Copy, Debug)]
pub struct Quality {
    /// The patches that were tried.
    pub patches: usize,
    /// Those that agree with the warp.
    pub agreeing: usize,
    /// As many of those as hardly overlap.
    pub apart: usize,
    /// Their distance from it, in pixels, as a root mean square.
    pub scatter: f64,
}

/// Finds the warp, unless it is `given`, and the centre of the spectrum. `None` if the images show
/// nothing in common.
pub fn coregister(
    images: [&Slc; 2],
    given: Option<Warp>,
    isa: Isa,
    progress: Progress,
) -> Result<Option<Registration>, Error> {
    let [reference, secondary] = images.map(|image| image.shape);
    let cell = |a: usize, b: usize| a.max(b).div_ceil(THUMBNAIL);
    let cell = (cell(reference.0, secondary.0), cell(reference.1, secondary.1));
    let surveys = [
        Survey::of(images[0], cell, isa, progress.part(0, 3))?,
        Survey::of(images[1], cell, isa, progress.part(1, 3))?,
    ];
    let carriers = [Centre::Following, Centre::Steady, Centre::Zero]
        .map(|centre| surveys.each_ref().map(|survey| Carrier::of(survey, centre)));

    let middle = [reference.0, reference.1].map(|side| side as f64 / 2.0);
    let guesses = match given.map(|warp| warp.place(middle[0], middle[1])) {
        Some(place) => vec![[0, 1].map(|axis| (place[axis] - middle[axis]).round() as isize)],
        None => vec![rough::offset(&surveys, cell), [0, 0]],
    };
    for guess in guesses {
        let Some(patches) = Patches::new([reference, secondary], guess, cell) else { continue };
        let measured = patches.measure(images, &carriers, progress.part(2, 3))?;
        // The right centre gives the highest correlation.
        let score =
            |choice: usize| measured.iter().map(|ties| ties[choice].correlation).sum::<f64>();
        let best = (0..carriers.len())
            .fold(0, |best, next| if score(next) > score(best) { next } else { best });
        let (ties, carrier) = (measured.iter().map(|ties| ties[best]), carriers[best][1].clone());
        if let Some(warp) = given {
            return Ok(Some(Registration { warp, quality: None, carrier }));
        }
        if let Some((warp, quality)) =
            fit::fit(&Vec::from_iter(ties), patches.count(), patches.side, middle)
        {
            return Ok(Some(Registration { warp, quality: Some(quality), carrier }));
        }
    }
    let [[_, carrier], ..] = carriers;
    Ok(given.map(|warp| Registration { warp, quality: None, carrier }))
}
