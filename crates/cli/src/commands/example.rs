use std::path::PathBuf;

use clap::{Args, ValueEnum};
use ndarray::{ArrayD, Axis};
use pellicle::{Raster, RawOptions};
use pellicle_checks::generated::examples;
use pellicle_job::preview::{Palette, fringes, picture};
use serde_json::json;

use crate::console::{Console, Failure};
use crate::outputs;

#[derive(Args)]
pub struct Arguments {
    /// The job to write inputs for
    name: Example,
    /// The folder to write into, which is created if necessary
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Example {
    /// A radar interferogram, with its coherence and its true phase
    Unwrap,
    /// A fluorescence stack, with its PSF
    Deconvolve,
    /// An image of the size that the DPRT core takes by default
    Dprt,
}

type Files = Vec<(&'static str, Raster<'static>)>;

/// The files, and a command that uses them.
fn generate(example: Example) -> Result<(Files, &'static str), pellicle::Error> {
    Ok(match example {
        Example::Unwrap => {
            let examples::Interferogram { samples, coherence, truth } = examples::interferogram()?;
            let files = vec![
                ("interferogram.png", fringes(&samples)?),
                ("interferogram.tif", samples),
                ("coherence.tif", coherence),
                ("truth.tif", truth),
            ];
            (
                files,
                "unwrap interferogram.tif --coherence coherence.tif -o phase.tif --preview phase.png",
            )
        }
        Example::Deconvolve => {
            let examples::Stack { counts, psf } = examples::stack()?;
            let planes = ArrayD::<u16>::try_from(counts.samples.clone())?;
            let brightest = planes.fold_axis(Axis(0), 0, |&max, &count| count.max(max));
            let files = vec![
                ("stack.png", picture(&Raster::new(brightest), Palette::Photograph)?),
                ("stack.tif", counts),
                ("psf.tif", psf),
            ];
            (
                files,
                "deconvolve stack.tif --psf psf.tif --offset 100 --accelerate -o sharp.tif --preview sharp.png",
            )
        }
        Example::Dprt => (
            vec![("image.png", examples::shapes())],
            "dprt forward image.png -o transform.npy --backend rtl",
        ),
    })
}

pub fn run(Arguments { name, output }: &Arguments, console: &Console) -> Result<(), Failure> {
    let (files, command) = generate(*name)?;
    let paths: Vec<PathBuf> = files.iter().map(|(name, _)| output.join(name)).collect();
    let written: Vec<_> =
        paths.iter().zip(&files).map(|(path, (_, raster))| (path.as_path(), raster)).collect();
    // The user did not choose these names, and may have files of their own under them.
    for &(path, raster) in written.iter().filter(|(path, _)| path.exists()) {
        if !pellicle::read(path).is_ok_and(|found| found.samples == raster.samples) {
            return Err(Failure::Job(format!(
                "{path:?} exists, and is not the example's: use another folder"
            )));
        }
    }
    outputs::make_folder(output)?;
    outputs::write(&written, &RawOptions::default(), console)?;

    let names: Vec<&str> = files.iter().map(|(name, _)| *name).collect();
    let command = format!("pellicle {command}");
    let text =
        format!("wrote {}: {}\nin that folder, try: {command}", output.display(), names.join(", "));
    console.report(
        &text,
        &json!({ "output": output.to_string_lossy(), "files": names, "command": command }),
    )
}
