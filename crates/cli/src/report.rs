//! A job's report, as text and as JSON.

use std::path::Path;

use pellicle::{Dtype, GpuReport, Raster, Report};
use serde_json::Value;

use crate::console::duration;
use crate::flags::spell;

/// What was written, and how it came about.
pub fn describe_output(
    path: &Path,
    raster: &Raster,
    dtype: Dtype,
    report: &Report,
) -> (String, Value) {
    describe_written(path, raster.samples.shape(), dtype, raster.metadata.is_colour(), report)
}

/// Describes a result that was written without being wholly in memory.
pub fn describe_written(
    path: &Path,
    shape: &[usize],
    dtype: Dtype,
    is_colour: bool,
    report: &Report,
) -> (String, Value) {
    let size = describe_shape(shape);
    let colour = if is_colour { " colour" } else { "" };
    let text = format!(
        "wrote {}: {size} {dtype}{colour}, on {} in {}",
        path.display(),
        describe_backend(report),
        describe_cost(report)
    );
    let mut json = report.to_json(spell);
    json["output"] = path.to_string_lossy().into();
    json["shape"] = shape.into();
    json["dtype"] = dtype.to_string().into();
    (text, json)
}

/// What every command that unwraps says of it.
pub fn describe_unwrapping(residues: usize, converged: bool) -> String {
    format!("; residues: {residues}, {}", if converged { "converged" } else { "not converged" })
}

pub fn describe_shape(shape: &[usize]) -> String {
    Vec::from_iter(shape.iter().map(usize::to_string)).join(" x ")
}

/// Such as `cpu (avx2)`.
pub fn describe_backend(report: &Report) -> String {
    match (report.instructions, &report.gpu, report.simulator) {
        (Some(instructions), ..) => format!("{} ({instructions})", report.backend),
        (_, Some(GpuReport { emulated: true, .. }), _) => format!("{} (emulated)", report.backend),
        (_, Some(gpu), _) => format!("{} ({})", report.backend, gpu.name),
        (.., Some(simulator)) => format!("{} ({simulator})", report.backend),
        _ => report.backend.to_string(),
    }
}

pub fn describe_cost(report: &Report) -> String {
    let time = duration(report.compute_seconds);
    if let Some(GpuReport {
        kernel_seconds: Some(kernels),
        transfer_seconds: Some(transfers),
        ..
    }) = report.gpu
    {
        return format!(
            "{time}, {} in kernels, {} in transfers",
            duration(kernels),
            duration(transfers)
        );
    }
    match (report.cycles, report.pixel_updates) {
        (Some(cycles), Some(updates)) => {
            format!("{time}, {cycles} clocks, {updates} pixel updates")
        }
        (Some(cycles), None) => format!("{time}, {cycles} clocks"),
        (None, _) => time,
    }
}
