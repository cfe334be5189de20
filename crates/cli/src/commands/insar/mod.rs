mod arguments;

use std::path::{Path, PathBuf};

pub use arguments::Arguments;
use pellicle::insar::{Image, Products, Warp, insar};
use pellicle::tools::preview::{Palette, fringes, picture};
use pellicle::tools::real_path;
use pellicle::{Raster, RawOptions, read_with};
use serde_json::json;

use crate::console::{Console, Failure};
use crate::job::NoCore;
use crate::outputs::{self, check_names, check_overlap};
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

pub fn run(arguments: &Arguments, console: &Console) -> Result<(), Failure> {
    let folder = &arguments.job.output;
    let paths = PRODUCTS.map(|name| folder.join(name).with_extension("tif"));
    let preview = arguments.job.preview.clone().unwrap_or(folder.join(PREVIEW));
    let named = || {
        paths.iter().map(|path| ("-o", path.as_path())).chain([("--preview", preview.as_path())])
    };

    let is_new = !folder.exists();
    std::fs::create_dir_all(folder).map_err(|fault| {
        Failure::Job(format!("cannot make the folder {folder:?}: {fault}; check the path"))
    })?;
    let outcome = check_overlap(arguments.inputs(), named(), "use another folder")
        .and_then(|()| check_names(named()))
        .and_then(|()| write(arguments, &compute(arguments, console)?, &paths, &preview, console));
    if outcome.is_err() && is_new {
        // It is empty, and was made only to learn early that it can be.
        let _ = std::fs::remove_dir(folder);
    }
    outcome
}

fn compute(arguments: &Arguments, console: &Console) -> Result<Products, Failure> {
    let progress = console.progress();
    let raw = arguments.raw.options().among([&arguments.reference, &arguments.secondary]);
    let (mut options, mut execution) = (arguments.options()?, arguments.job.execution(&NoCore)?);
    execution.progress = Some(&progress);
    let reference = Image::open(&arguments.reference, &raw)?;
    let secondary = Image::open(&arguments.secondary, &raw)?;

    // With no sidecar, a raw file is on the reference's grid or on the result's.
    let size_after = |(down, across): (usize, usize)| {
        let (rows, columns) = reference.shape();
        (rows / down.max(1), columns / across.max(1))
    };
    let shaped = |looks| raw.for_layer(size_after(looks));
    let on_either_grid = |path: &PathBuf| match Image::open(path, &shaped((1, 1))) {
        Ok(image) if image.shape() == reference.shape() => Ok(image),
        first => match Image::open(path, &shaped(options.looks)) {
            Ok(image) if image.shape() == size_after(options.looks) => Ok(image),
            _ => first,
        },
    };
    let open = |path: &Option<PathBuf>| path.as_ref().map(on_either_grid).transpose();
    let (phase, height) = (open(&arguments.subtract_phase)?, open(&arguments.height)?);
    let read_mask = |path: &PathBuf| {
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
    let mask = arguments.mask.as_ref().map(read_mask).transpose()?;
    (options.phase, options.mask) = (phase.as_ref(), mask.as_ref());
    options.height = height.as_ref().zip(arguments.height_of_ambiguity);
    Ok(insar(&reference, &secondary, &options, &execution)?)
}

fn write(
    arguments: &Arguments,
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
    let is_in_use = arguments
        .inputs()
        .chain([preview])
        .any(|path| real_path(path) == real_path(&usual_preview));
    let skipped = all().filter(|(_, raster)| raster.is_none()).map(|(path, _)| path);
    let obsolete: Vec<&Path> =
        skipped.chain((!is_in_use).then_some(usual_preview.as_path())).collect();
    let dtype = outputs::write_and_remove(&files, &obsolete, &RawOptions::default(), console)?;

    console.remark(&report.notes, &report.warnings);
    let (mut text, mut json) = describe_output(&arguments.job.output, interferogram, dtype, report);
    if let Some(method) = arguments.options()?.method {
        describe_unwrapping((&mut text, &mut json), method, products.residues, products.converged);
    }
    let names = files.iter().filter_map(|(path, _)| path.file_name()?.to_str());
    text += &format!("; {}", Vec::from_iter(names).join(", "));
    json["files"] = files.iter().map(|(path, _)| path.to_string_lossy()).collect();
    if let Some(Warp { rows, columns }) = products.warp {
        json["warp"] = json!({ "rows": rows, "columns": columns });
    }
    if let Some(ramp) = products.ramp {
        json["ramp"] = json!(ramp);
    }
    if let Some(unit) = products.displacement_unit {
        json["displacement_unit"] = json!(unit.to_string());
    }
    console.report(&text, &json)
}
