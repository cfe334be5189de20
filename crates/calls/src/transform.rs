//! The DPRT, its inverse, and convolution.

use pellicle::Execution;
use pellicle::dprt::{self, ConvolveOptions, InverseOptions};

use crate::{Answer, Failure, Request, set};

pub fn forward(mut request: Request, execution: &Execution) -> Result<Answer, Failure> {
    let image = request.array("image")?;
    request.finish()?;
    Ok(dprt::forward(&image, execution)?.into())
}

pub fn inverse(mut request: Request, execution: &Execution) -> Result<Answer, Failure> {
    let (transform, mut options) = (request.array("transform")?, InverseOptions::default());
    set!(request, options, size);
    options.dtype = request.choice("dtype")?;
    request.finish()?;
    Ok(dprt::inverse(&transform, &options, execution)?.into())
}

pub fn convolve(mut request: Request, execution: &Execution) -> Result<Answer, Failure> {
    let (image, kernel, mut options) =
        (request.array("image")?, request.array("kernel")?, ConvolveOptions::default());
    set!(request, options, correlate);
    request.choose("mode", &mut options.mode)?;
    request.finish()?;
    Ok(dprt::convolve(&image, &kernel, &options, execution)?.into())
}
