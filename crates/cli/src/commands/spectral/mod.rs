mod arguments;

pub use arguments::Command;
use arguments::Shared;
use pellicle::spectral::{Product, Scene, SpectralOptions, Summary};
use pellicle::tools::{Staged, spectral_preview, stage, stage_spectral};
use serde_json::json;

use crate::console::{Console, Failure};
use crate::job::NoCore;
use crate::outputs::{check_names, check_overlap, has_extension};
use crate::report::describe_written;

pub fn run(command: Command, console: &Console) -> Result<(), Failure> {
    let (mut options, Shared { input, job, scene: about }) = command.split();
    let mut execution = job.execution(&NoCore)?;
    check_names(job.outputs())?;
    options.picture |= has_extension(&job.output, &["png"]);
    check_tone(&options, job.preview.is_some())?;
    let scene_options = about.options()?;
    let scene = Scene::open(&input, &scene_options)?;
    check_overlap(scene.files().chain(about.inputs()), job.outputs(), "give it another name")?;

    let parts = job.outputs().count();
    let progress = [0, parts - 1].map(|index| console.progress_of_part(index, parts));
    let _writing = console.hold_exit();
    execution.progress = Some(&progress[0]);
    let (product, summary) = stage_spectral(&scene, &options, &job.output, &execution)?;
    let mut staged = vec![product];
    if let Some(path) = &job.preview {
        execution.progress = Some(&progress[1]);
        let preview = spectral_preview(&scene, &options, &execution)?;
        staged.push(stage(path, &preview, &scene_options.raw)?);
    }
    console.check_interrupt()?;
    Staged::commit_all(staged)?;

    let Summary { shape, dtype, bands, ranges, report, .. } = summary;
    console.remark(&report.notes, &report.warnings);
    let (mut text, mut json) =
        describe_written(&job.output, &shape, dtype, !ranges.is_empty(), &report);
    text += &format!("; {} of {}", options.product, bands.join(", "));
    text.extend(scene.sensor().map(|sensor| format!(" of {sensor}")));
    let ends = Vec::from_iter(ranges.iter().map(|[low, high]| format!("{low:.4} to {high:.4}")));
    text.extend((!ends.is_empty()).then(|| format!(", shown from {}", ends.join(", "))));
    (json["bands"], json["sensor"], json["ranges"]) =
        (json!(bands), json!(scene.sensor()), json!(ranges));
    console.report(&text, &json)
}

fn check_tone(options: &SpectralOptions, has_preview: bool) -> Result<(), Failure> {
    let &SpectralOptions { product, picture, colour_map, range, stretch, gain, gamma, .. } =
        options;
    let is_toned =
        colour_map.is_some() || range.or(stretch).is_some() || gain != [1.0; 3] || gamma != 1.0;
    let why = match product {
        Product::Composite => return Ok(()),
        // The preview of several bands is one too.
        Product::Reflectance if has_preview && options.bands.len() != 1 => return Ok(()),
        _ if gain != [gain[0]; 3] => "three gains are for a composite: give one",
        _ if is_toned && !picture && !has_preview => {
            "--colour-map, --range, --stretch, --gain and --gamma are for a picture: add --picture or --preview"
        }
        _ => return Ok(()),
    };
    Err(Failure::Usage(why.into()))
}
