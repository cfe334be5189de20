//! Which files go with each input.

use std::path::{Path, PathBuf};

use pellicle::{Dtype, Raster, RawOptions};
use pellicle_raster::{check_fits, split_band};
use pellicle_runtime::options::Given;

use super::Arguments;
use crate::batch::{Destination, expand};
use crate::console::Failure;
use crate::job;
use crate::outputs::{check_holds_floats, check_names, check_overlap, has_extension};

pub struct Files {
    pub input: PathBuf,
    pub coherence: Option<PathBuf>,
    pub mask: Option<PathBuf>,
    pub estimate: Option<PathBuf>,
    pub output: PathBuf,
    pub components: Option<PathBuf>,
    pub preview: Option<PathBuf>,
}

impl Files {
    /// The files of every input, checked and with their folders created.
    pub fn plan(arguments: &Arguments, given: &Given) -> Result<Vec<Self>, Failure> {
        let count = arguments.inputs.len();
        if count > 1 && job::trace(given).is_some() {
            return Err(Failure::Usage("--trace follows one run: give one input".into()));
        }
        let optional = |option, path: Option<_>| {
            path.map(|path| Destination::of(option, path, count)).transpose()
        };
        let output = Destination::of("-o", &arguments.job.output, count)?;
        let components = optional("--components", given.path("components"))?;
        let preview = optional("--preview", arguments.job.preview.as_deref())?;

        let files_of = |input: &PathBuf| {
            let (file, _) = split_band(input);
            let format = if has_extension(file, &["npy"]) { "npy" } else { "tif" };
            let layer =
                |option: &str| given.path(option).map(|pattern| expand(pattern, file)).transpose();
            let result = |to: &Option<Destination>, suffix: &str| {
                to.as_ref().map(|to| to.for_input(file, suffix)).transpose()
            };
            Ok(Self {
                input: input.clone(),
                coherence: layer("coherence")?,
                mask: layer("mask")?,
                estimate: layer("estimate")?,
                output: output.for_input(file, &format!("unw.{format}"))?,
                components: result(&components, &format!("conncomp.{format}"))?,
                preview: result(&preview, "unw.png")?,
            })
        };
        let plan = arguments.inputs.iter().map(files_of).collect::<Result<Vec<_>, Failure>>()?;

        let remedy = match count {
            1 => "give it another name",
            _ => "use a pattern that tells them apart, such as '{dir}/{name}.unw.tif'",
        };
        check_overlap(
            plan.iter().flat_map(Self::inputs),
            plan.iter().flat_map(Self::outputs).chain(job::trace(given)),
            remedy,
        )?;
        let destinations =
            Vec::from_iter([Some(output), components, preview].into_iter().flatten());
        for files in &plan {
            check_holds_floats(&files.output, "radians")?;
            // It fails in its turn, and gets no folder.
            if !split_band(&files.input).0.exists() {
                continue;
            }
            for (destination, (_, path)) in destinations.iter().zip(files.outputs()) {
                destination.prepare(path)?;
            }
            check_names(files.outputs())?;
        }
        Ok(plan)
    }

    /// Refuses outputs that cannot hold the results of `wrapped`.
    pub fn check_results(&self, wrapped: &Raster, raw: &RawOptions) -> Result<(), Failure> {
        let (shape, dtype) = pellicle::unwrap::result_of(wrapped)?;
        if let Some(path) = &self.components {
            check_fits(path, &shape, Dtype::U32)?;
        }
        if raw.writes_amplitude(&self.output, &wrapped.metadata) {
            let &[rows, columns] = shape.last_chunk().expect("it is an image");
            if shape.iter().product::<usize>() > rows * columns {
                return Err(Failure::Job(format!(
                    "{:?} holds one image and its amplitude, and the input is a stack: use .tif or .npy, or --band",
                    self.output
                )));
            }
            return Ok(check_fits(&self.output, &[2, rows, columns], Dtype::F32)?);
        }
        Ok(check_fits(&self.output, &shape, dtype)?)
    }

    fn inputs(&self) -> impl Iterator<Item = &Path> {
        let layers = [&self.coherence, &self.mask, &self.estimate].into_iter().flatten();
        layers.chain([&self.input]).map(PathBuf::as_path)
    }

    fn outputs(&self) -> impl Iterator<Item = (&str, &Path)> {
        let outputs = [
            ("-o", Some(&*self.output)),
            ("--components", self.components.as_deref()),
            ("--preview", self.preview.as_deref()),
        ];
        outputs.into_iter().filter_map(|(option, path)| Some((option, path?)))
    }
}
