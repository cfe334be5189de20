//! The DPRT, its inverse, and convolution.

use pellicle::{Error, Execution, dprt};

use crate::{Answer, Request};

pub fn forward(mut request: Request, execution: &Execution) -> Result<Answer, Error> {
    let image = request.array("image")?;
    Ok(request.answer_with(dprt::forward(&image, execution)?))
}

pub fn inverse(mut request: Request, execution: &Execution) -> Result<Answer, Error> {
    let transform = request.array("transform")?;
    Ok(request.answer_with(dprt::inverse(&transform, &request.options()?, execution)?))
}

pub fn convolve(mut request: Request, execution: &Execution) -> Result<Answer, Error> {
    let image = request.array("image")?;
    let kernel = request.array("kernel")?;
    Ok(request.answer_with(dprt::convolve(&image, &kernel, &request.options()?, execution)?))
}
