//! Which files go with each input.

use std::path::{Path, PathBuf};

use pellicle::unwrap::Files;
use pellicle_raster::{check_output, nifti_stem, split_band};
use pellicle_runtime::options::Given;
use pellicle_runtime::with;

use super::{Arguments, echoes};
use crate::batch::{Destination, expand};
use crate::console::Failure;
use crate::job;
use crate::outputs::{check_holds_floats, check_names, check_overlap, has_extension};

/// Those of the phase, of the components, of the field map and of the preview.
fn destinations<'a>(
    arguments: &'a Arguments,
    given: &'a Given,
    jobs: usize,
) -> Result<[Option<Destination<'a>>; 4], Failure> {
    let of =
        |option, path: Option<_>| path.map(|path| Destination::of(option, path, jobs)).transpose();
    Ok([
        of("-o", Some(&*arguments.job.output))?,
        of("--components", given.path("components"))?,
        of("--field-map", given.path("field_map"))?,
        of("--preview", arguments.job.preview.as_deref())?,
    ])
}

/// The files of every input. It touches none, so every rank of MPI may call it.
pub fn plan(arguments: &Arguments, given: &Given) -> Result<Vec<Files>, Failure> {
    if arguments.inputs.len() > 1 && job::trace(given).is_some() {
        return Err(Failure::Usage("--trace follows one run: give one input".into()));
    }
    let is_one_file = matches!(Destination::of("-o", &arguments.job.output, 1)?, Destination::File(path) if check_output(path).is_ok());
    let jobs = match if is_one_file { echoes::in_order(&arguments.inputs)? } else { None } {
        Some(echoes) => vec![echoes],
        None => arguments.inputs.iter().map(|input| vec![input.clone()]).collect(),
    };
    let [output, components, field_map, preview] = destinations(arguments, given, jobs.len())?;
    let files_of = |echoes: &Vec<PathBuf>| {
        let (input, (file, _)) = (&echoes[0], split_band(&echoes[0]));
        let format = match nifti_stem(file) {
            Some(_) if has_extension(file, &["gz"]) => "nii.gz",
            Some(_) => "nii",
            None if has_extension(file, &["npy"]) => "npy",
            None => "tif",
        };
        let mut magnitudes: Vec<PathBuf> = match given.path("magnitude") {
            Some(pattern) => echoes
                .iter()
                .map(|echo| expand(pattern, split_band(echo).0))
                .collect::<Result<_, _>>()?,
            None if given.get("planes").is_some() => Vec::new(),
            None => echoes
                .iter()
                .map(|echo| echoes::magnitude_beside(echo))
                .collect::<Option<_>>()
                .unwrap_or_default(),
        };
        magnitudes.dedup();
        let layer =
            |option: &str| given.path(option).map(|pattern| expand(pattern, file)).transpose();
        let result = |to: &Option<Destination>, suffix: &str| {
            to.as_ref().map(|to| to.for_input(file, suffix)).transpose()
        };
        Ok(with!(
            Files::default(),
            input: input.clone(),
            later_echoes: echoes[1..].to_vec(),
            magnitudes: magnitudes,
            field_map: result(&field_map, &format!("b0.{format}"))?,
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
    jobs.iter().map(files_of).collect()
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
    let destinations = destinations(arguments, given, plan.len())?;
    for files in plan {
        check_holds_floats(&files.output, "radians")?;
        files.field_map.iter().try_for_each(|path| check_holds_floats(path, "hertz"))?;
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
    layers
        .chain(&files.later_echoes)
        .chain(&files.magnitudes)
        .chain([&files.input])
        .map(PathBuf::as_path)
}

/// Each with its flag.
pub fn outputs(files: &Files) -> impl Iterator<Item = (&str, &Path)> {
    let outputs = [
        ("-o", Some(&*files.output)),
        ("--components", files.components.as_deref()),
        ("--field-map", files.field_map.as_deref()),
        ("--preview", files.preview.as_deref()),
    ];
    outputs.into_iter().filter_map(|(option, path)| Some((option, path?)))
}
