//! Which files go with each input.

use std::path::{Path, PathBuf};

use pellicle::unwrap::Files;
use pellicle_raster::split_band;
use pellicle_runtime::options::Given;
use pellicle_runtime::with;

use super::Arguments;
use crate::batch::{Destination, expand};
use crate::console::Failure;
use crate::job;
use crate::outputs::{check_holds_floats, check_names, check_overlap, has_extension};

/// Those of the phase, of the components and of the preview.
fn destinations<'a>(
    arguments: &'a Arguments,
    given: &'a Given,
) -> Result<[Option<Destination<'a>>; 3], Failure> {
    let of = |option, path: Option<_>| {
        path.map(|path| Destination::of(option, path, arguments.inputs.len())).transpose()
    };
    Ok([
        of("-o", Some(&*arguments.job.output))?,
        of("--components", given.path("components"))?,
        of("--preview", arguments.job.preview.as_deref())?,
    ])
}

/// The files of every input. It touches none, so every rank of MPI may call it.
pub fn plan(arguments: &Arguments, given: &Given) -> Result<Vec<Files>, Failure> {
    if arguments.inputs.len() > 1 && job::trace(given).is_some() {
        return Err(Failure::Usage("--trace follows one run: give one input".into()));
    }
    let [output, components, preview] = destinations(arguments, given)?;
    let files_of = |input: &PathBuf| {
        let (file, _) = split_band(input);
        let format = if has_extension(file, &["npy"]) { "npy" } else { "tif" };
        let layer =
            |option: &str| given.path(option).map(|pattern| expand(pattern, file)).transpose();
        let result = |to: &Option<Destination>, suffix: &str| {
            to.as_ref().map(|to| to.for_input(file, suffix)).transpose()
        };
        Ok(with!(
            Files::default(),
            input: input.clone(),
            band: arguments.band.clone(),
            coherence: layer("coherence")?,
            mask: layer("mask")?,
            estimate: layer("estimate")?,
            output: result(&output, &format!("unw.{format}"))?.expect("it is required"),
            components: result(&components, &format!("conncomp.{format}"))?,
            preview: result(&preview, "unw.png")?,
            scratch: arguments.scratch.clone()
        ))
    };
    arguments.inputs.iter().map(files_of).collect()
}

/// Checks the names of the outputs, and creates their folders.
pub fn prepare(arguments: &Arguments, given: &Given, plan: &[Files]) -> Result<(), Failure> {
    let remedy = match plan.len() {
        1 => "give it another name",
        _ => "use a pattern that tells them apart, such as '{dir}/{name}.unw.tif'",
    };
    check_overlap(
        plan.iter().flat_map(inputs),
        plan.iter().flat_map(outputs).chain(job::trace(given)),
        remedy,
    )?;
    let destinations = destinations(arguments, given)?;
    for files in plan {
        check_holds_floats(&files.output, "radians")?;
        // It fails in its turn, and gets no folder.
        if !split_band(&files.input).0.exists() {
            continue;
        }
        for (destination, (_, path)) in destinations.iter().flatten().zip(outputs(files)) {
            destination.prepare(path)?;
        }
        check_names(outputs(files))?;
    }
    Ok(())
}

pub fn inputs(files: &Files) -> impl Iterator<Item = &Path> {
    let layers = [&files.coherence, &files.mask, &files.estimate].into_iter().flatten();
    layers.chain([&files.input]).map(PathBuf::as_path)
}

/// Each with its flag.
pub fn outputs(files: &Files) -> impl Iterator<Item = (&str, &Path)> {
    let outputs = [
        ("-o", Some(&*files.output)),
        ("--components", files.components.as_deref()),
        ("--preview", files.preview.as_deref()),
    ];
    outputs.into_iter().filter_map(|(option, path)| Some((option, path?)))
}
