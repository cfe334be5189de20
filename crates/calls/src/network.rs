//! A network of interferograms.

use pellicle::network::NetworkOptions;
use pellicle::{Error, Execution};

use crate::{Answer, Request};

pub fn network(mut request: Request, execution: &Execution) -> Result<Answer, Error> {
    let phase = request.array("phase")?;
    let (coherence, mask) = (request.optional("coherence"), request.optional("mask"));
    let dates: Vec<String> = request.given.value("dates")?.unwrap_or_default();
    let mut options: NetworkOptions = request.options()?;
    options.coherence = coherence.as_ref();
    options.mask = mask.as_ref();
    let done = pellicle::network::network(&phase, &dates, &options, execution)?;
    let results = [
        ("phase", done.phase),
        ("components", done.components),
        ("displacement", done.displacement),
        ("velocity", done.velocity),
        ("temporal_coherence", done.temporal_coherence),
        ("open_triangles", done.open_triangles),
    ];
    Ok(request.answer(results.map(|(name, raster)| (name, Some(raster))), &done.report))
}
