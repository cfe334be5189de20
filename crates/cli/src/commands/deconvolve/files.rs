//! Which images the inputs hold, and which files go with each.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use pellicle_raster::{series_in, split_band};

use super::Arguments;
use crate::batch::{Destination, expand};
use crate::console::Failure;
use crate::outputs::{check_names, check_overlap, has_extension};

#[derive(Debug)]
pub struct Files {
    /// It may name a series.
    pub input: PathBuf,
    /// The files that hold its planes, if it does.
    members: Vec<PathBuf>,
    pub psfs: Vec<PathBuf>,
    pub output: PathBuf,
    pub preview: Option<PathBuf>,
}

impl Files {
    pub fn inputs(&self) -> impl Iterator<Item = &Path> {
        self.psfs.iter().chain(&self.members).chain([&self.input]).map(PathBuf::as_path)
    }

    /// Each with its flag.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, &Path)> {
        let preview = self.preview.as_deref().map(|path| ("--preview", path));
        [("-o", &*self.output)].into_iter().chain(preview)
    }
}

struct Image {
    input: PathBuf,
    members: Vec<PathBuf>,
    /// The file that its results are named after: one with no `.ome`, and with the number of any series.
    namesake: PathBuf,
    is_ome: bool,
}

/// Each once, though all files of its set are given. Pages whose axes the user names are taken as they lie.
fn images(inputs: &[PathBuf], are_axes_given: bool) -> Vec<Image> {
    let (mut images, mut seen) = (Vec::new(), HashSet::new());
    for input in inputs {
        let (file, part) = split_band(input);
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_ome =
            has_extension(file, &["ome"]) || has_extension(&file.with_extension(""), &["ome"]);
        let mut stem = Path::new(&*name).with_extension("");
        if has_extension(&stem, &["ome", "companion"]) {
            stem.set_extension("");
        }
        let image = |input: PathBuf, members, series: Option<&str>| {
            let mut name = stem.clone().into_os_string();
            name.extend(
                series.map(|series| format!("_{series}")).as_deref().map(std::ffi::OsStr::new),
            );
            let namesake = file.with_file_name(name).with_added_extension("tif");
            Image { input, members, namesake, is_ome }
        };
        let all = series_in(file);
        if part.is_some() || are_axes_given || all.is_empty() {
            let members = all.into_iter().flat_map(|series| series.files).collect();
            images.push(image(
                input.clone(),
                members,
                part.filter(|part| part.starts_with("series")),
            ));
            continue;
        }
        for series in all.into_iter().filter(|own| seen.insert((own.number, own.files.clone()))) {
            let label = (!series.is_alone).then(|| format!("series{}", series.number));
            images.push(image(series.path(file), series.files, label.as_deref()));
        }
    }
    images
}

fn destinations(
    arguments: &Arguments,
    count: usize,
) -> Result<[Option<Destination<'_>>; 2], Failure> {
    let preview =
        arguments.job.preview.as_deref().map(|path| Destination::of("--preview", path, count));
    Ok([Some(Destination::of("-o", &arguments.job.output, count)?), preview.transpose()?])
}

/// It writes no file, so every rank of MPI may call it.
pub fn plan(arguments: &Arguments, are_axes_given: bool) -> Result<Vec<Files>, Failure> {
    let images = images(&arguments.inputs, are_axes_given);
    let count = images.len();
    let [output, preview] = destinations(arguments, count).map_err(|why| match &arguments.inputs[..] {
        [file] => Failure::Job(format!(
            "{file:?} holds several images, {count} in all: give -o a folder, or name one, as in {:?}; or give \
             --axes ZYX if its pages are one stack",
            images[0].input
        )),
        _ => why,
    })?;
    let files_of = |Image { input, members, namesake, is_ome }| {
        let suffix = match is_ome {
            true => "sharp.ome.tif",
            false if has_extension(&input, &["npy"]) => "sharp.npy",
            false => "sharp.tif",
        };
        let result = |to: &Option<Destination>, suffix| {
            to.as_ref().map(|to| to.for_input(&namesake, suffix)).transpose()
        };
        Ok(Files {
            psfs: arguments
                .psf
                .iter()
                .map(|psf| expand(psf, &namesake))
                .collect::<Result<_, _>>()?,
            output: result(&output, suffix)?.expect("it is required"),
            preview: result(&preview, "sharp.png")?,
            input,
            members,
        })
    };
    images.into_iter().map(files_of).collect()
}

/// Checks the names of the outputs, and creates their folders.
pub fn prepare(arguments: &Arguments, plan: &[Files]) -> Result<(), Failure> {
    let remedy = match plan.len() {
        1 => "give it another name",
        _ => "use a pattern that tells them apart, such as '{dir}/{name}.sharp.tif'",
    };
    check_overlap(
        plan.iter().flat_map(Files::inputs),
        plan.iter().flat_map(Files::outputs),
        remedy,
    )?;
    let destinations = destinations(arguments, plan.len())?;
    for files in plan {
        for (destination, (_, path)) in destinations.iter().flatten().zip(files.outputs()) {
            destination.prepare(path)?;
        }
        check_names(files.outputs())?;
        let floats =
            ["tif", "tiff", "npy", "f32", "h5", "hdf5", "he5", "nc", "nc4", "grd", "nii", "gz"];
        if !has_extension(&files.output, &floats) {
            let why = "cannot hold the result: use .tif, .npy, .h5, .nc or .f32, and --preview for a picture";
            return Err(Failure::Job(format!("{:?} {why}", files.output)));
        }
    }
    Ok(())
}
