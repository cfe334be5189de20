//! Coregistration: finds the warp between two images by correlating their amplitudes, which fringes
//! do not affect.
//!
//! Thumbnails give a coarse offset. Patches on a grid then give integer offsets, and after 2x
//! oversampling their fractions. A polynomial is fitted to the offsets that agree. The cost is one
//! pass over each image plus the FFTs of a bounded number of patches.

mod coarse;
mod correlation;
mod fit;
mod patches;

use patches::Patches;
use pellicle_runtime::{Isa, Progress};

use super::carrier::{Carrier, Centre};
use super::statistics::Statistics;
use super::{Slc, Warp};
use crate::Error;

/// The longest side of a thumbnail. At this size, a scale difference of 0.5% is about one cell.
const THUMBNAIL: usize = 256;

/// How the secondary is resampled.
pub struct Registration {
    /// The map from the reference to the secondary.
    pub warp: Warp,
    /// The quality of the fit, if the warp was estimated.
    pub quality: Option<Quality>,
    pub(super) carrier: Carrier,
}

/// How well the tie points support a warp.
#[derive(Clone, Copy, Debug)]
pub struct Quality {
    /// The patches that were tried.
    pub patches: usize,
    /// Those that agree with the warp.
    pub agreeing: usize,
    /// The number of agreeing patches that barely overlap each other.
    pub apart: usize,
    /// The RMS residual of the agreeing patches, in pixels.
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
    let statistics = [
        Statistics::of(images[0], cell, isa, progress.part(0, 3))?,
        Statistics::of(images[1], cell, isa, progress.part(1, 3))?,
    ];
    let carriers = [Centre::PerRow, Centre::Constant, Centre::Zero]
        .map(|centre| statistics.each_ref().map(|statistics| Carrier::of(statistics, centre)));

    let middle = [reference.0, reference.1].map(|side| side as f64 / 2.0);
    let guesses = match given.map(|warp| warp.place(middle[0], middle[1])) {
        Some(place) => vec![[0, 1].map(|axis| (place[axis] - middle[axis]).round() as isize)],
        None => vec![coarse::offset(&statistics, cell), [0, 0]],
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
