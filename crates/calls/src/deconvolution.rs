//! Richardson-Lucy, and models of the PSF.

use pellicle::{Error, Execution};

use crate::{Answer, Request};

pub fn deconvolve(mut request: Request, execution: &Execution) -> Result<Answer, Error> {
    let image = request.array("image")?;
    let psfs = request.arrays("psf");
    let outcome = pellicle::deconvolve::deconvolve(&image, &psfs, &request.options()?, execution)?;
    Ok(request.answer_with(outcome))
}

pub fn psf(request: Request, execution: &Execution) -> Result<Answer, Error> {
    Ok(request.answer_with(pellicle::psf::psf(&request.options()?, execution)?))
}
