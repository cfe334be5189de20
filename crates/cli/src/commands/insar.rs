use std::path::{Path, PathBuf};

use clap::Args;
use pellicle::insar::{Image, InsarOptions, Products, insar};
use pellicle::{Raster, RawOptions, read_with};
use pellicle_job::preview::{Palette, fringes, picture};
use pellicle_raster::{real_path, split_band};
use pellicle_runtime::options::Given;

use crate::console::{Console, Failure};
use crate::job::{self, JobArguments};
use crate::outputs::{self, check_names, check_overlap, make_folder};
use crate::report::{describe_output, describe_unwrapping};

/// Each is a TIFF in the folder.
const PRODUCTS: [&str; 7] = [
    "interferogram",
    "coherence",
    "removed",
    "filtered",
    "unwrapped",
    "components",
    "displacement",
];

const PREVIEW: &str = "preview.png";

#[derive(Args)]
#[command(mut_arg("output", |arg| arg.value_name("DIR").help("The folder for the results, which is created if necessary")))]
#[command(mut_arg("preview", |arg| arg.help("Where the picture goes [default: DIR/preview.png]")))]
pub struct Arguments {
    /// A single-look complex image: .tif, .npy, or raw such as .slc. Rows are azimuth
    pub reference: PathBuf,
    /// A second image of the same ground, which is resampled to the reference
    pub secondary: PathBuf,
    #[command(flatten)]
    pub job: JobArguments,
}

/// The files that are read.
fn inputs<'a>(arguments: &'a Arguments, given: &'a Given) -> impl Iterator<Item = &'a Path> {
    let layers =
        ["subtract_phase", "height", "mask"].into_iter().filter_map(|name| given.path(name));
    [arguments.reference.as_path(), &arguments.secondary]
        .into_iter()
        .chain(layers)
        .map(|path| split_band(path).0)
}

pub fn run(arguments: &Arguments, given: &Given, console: &Console) -> Result<(), Failure> {
    let folder = &arguments.job.output;
    let paths = PRODUCTS.map(|name| folder.join(name).with_extension("tif"));
    let preview = arguments.job.preview.clone().unwrap_or(folder.join(PREVIEW));
    let named = || {
        paths.iter().map(|path| ("-o", path.as_path())).chain([("--preview", preview.as_path())])
    };

    let is_new = !folder.exists();
    make_folder(folder)?;
    let outcome = check_overlap(inputs(arguments, given), named(), "use another folder")
        .and_then(|()| check_names(named()))
        .and_then(|()| {
            write(arguments, given, &compute(arguments, given, console)?, &paths, &preview, console)
        });
    if outcome.is_err() && is_new {
        // It is empty, and was made only to learn early that it can be.
        let _ = std::fs::remove_dir(folder);
    }
    outcome
}

fn compute(arguments: &Arguments, given: &Given, console: &Console) -> Result<Products, Failure> {
    let progress = console.progress();
    let raw =
        job::options::<RawOptions>(given)?.among([&arguments.reference, &arguments.secondary]);
    let mut options: InsarOptions = job::options(given)?;
    let mut execution = job::execution(given)?;
    execution.progress = Some(&progress);
    let reference = Image::open(&arguments.reference, &raw)?;
    let secondary = Image::open(&arguments.secondary, &raw)?;

    // With no sidecar, a raw file is on the reference's grid or on the result's.
    let size_after = |(down, across): (usize, usize)| {
        let (rows, columns) = reference.shape();
        (rows / down.max(1), columns / across.max(1))
    };
    let shaped = |looks| raw.for_layer(size_after(looks));
    let on_either_grid = |path: &Path| match Image::open(path, &shaped((1, 1))) {
        Ok(image) if image.shape() == reference.shape() => Ok(image),
        first => match Image::open(path, &shaped(options.looks)) {
            Ok(image) if image.shape() == size_after(options.looks) => Ok(image),
            _ => first,
        },
    };
    let open = |option: &str| given.path(option).map(on_either_grid).transpose();
    let (phase, height) = (open("subtract_phase")?, open("height")?);
    let read_mask = |path: &Path| {
        let has_size =
            |mask: &Raster, (rows, columns)| mask.samples.shape().ends_with(&[rows, columns]);
        match read_with(path, &shaped(options.looks)) {
            Ok(mask)
                if has_size(&mask, size_after(options.looks))
                    || has_size(&mask, reference.shape()) =>
            {
                Ok(mask)
            }
            first => match read_with(path, &shaped((1, 1))) {
                Ok(mask) if has_size(&mask, reference.shape()) => Ok(mask),
                _ => first,
            },
        }
    };
    let mask = given.path("mask").map(read_mask).transpose()?;
    (options.phase, options.mask) = (phase.as_ref(), mask.as_ref());
    options.height = height.as_ref().zip(given.value("height_of_ambiguity")?);
    Ok(insar(&reference, &secondary, &options, &execution)?)
}

fn write(
    arguments: &Arguments,
    given: &Given,
    products: &Products,
    paths: &[PathBuf; 7],
    preview: &Path,
    console: &Console,
) -> Result<(), Failure> {
    let Products {
        interferogram,
        coherence,
        removed,
        filtered,
        unwrapped,
        components,
        displacement,
        report,
        ..
    } = products;
    let optional = [removed, filtered, unwrapped, components, displacement].map(Option::as_ref);
    let all = || {
        paths
            .iter()
            .map(PathBuf::as_path)
            .zip([Some(interferogram), Some(coherence)].into_iter().chain(optional))
    };
    let shown = match unwrapped {
        Some(unwrapped) => picture(unwrapped, Palette::Cyclic)?,
        None => fringes(filtered.as_ref().unwrap_or(interferogram))?,
    };
    let files = Vec::from_iter(
        all().filter_map(|(path, raster)| Some((path, raster?))).chain([(preview, &shown)]),
    );
    // No input has the name of a product, but one may have that of the usual picture.
    let usual_preview = arguments.job.output.join(PREVIEW);
    let is_in_use = inputs(arguments, given)
        .chain([preview])
        .any(|path| real_path(path) == real_path(&usual_preview));
    let skipped = all().filter(|(_, raster)| raster.is_none()).map(|(path, _)| path);
    let obsolete: Vec<&Path> =
        skipped.chain((!is_in_use).then_some(usual_preview.as_path())).collect();
    let dtype = outputs::write_and_remove(
        &files,
        &obsolete,
        &job::options::<RawOptions>(given)?.for_tiff(),
        console,
    )?;

    console.remark_on(report);
    let (mut text, mut json) = describe_output(&arguments.job.output, interferogram, dtype, report);
    if unwrapped.is_some() {
        text += &describe_unwrapping(products.residues, products.converged);
    }
    let names = files.iter().filter_map(|(path, _)| path.file_name()?.to_str());
    text += &format!("; {}", Vec::from_iter(names).join(", "));
    json["files"] = files.iter().map(|(path, _)| path.to_string_lossy()).collect();
    console.report(&text, &json)
}
