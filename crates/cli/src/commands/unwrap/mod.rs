mod amplitude;
mod arguments;
mod files;

use std::path::Path;

use amplitude::with_amplitude;
pub use arguments::Arguments;
use files::Files;
use pellicle::unwrap::{UnwrapOptions, Unwrapped, unwrap};
use pellicle::{Execution, RawOptions, read_with};
use pellicle_job::preview::{Palette, picture};
use pellicle_raster::Source;
use pellicle_runtime::options::Given;
use serde_json::{Value, json};

use crate::console::{Console, Failure};
use crate::flags::spell;
use crate::job::{self};
use crate::outputs;
use crate::report::{describe_output, describe_unwrapping};

pub fn run(arguments: &Arguments, given: &Given, console: &Console) -> Result<(), Failure> {
    let execution = job::execution(given)?;
    let options = job::options(given)?;
    let raw = job::options::<RawOptions>(given)?.among(&arguments.inputs);
    let plan = Files::plan(arguments, given)?;
    // The report is of one shape, however many files a glob has found.
    let is_batch = plan[0].output != arguments.job.output;
    let run = |index: usize, subject: &str| {
        let progress = console.progress_of_part(index, plan.len());
        let mut execution = execution;
        execution.progress = Some(&progress);
        run_one(&plan[index], arguments.band.as_deref(), subject, options, raw, &execution, console)
    };
    if !is_batch {
        let (text, json) = run(0, "")?;
        return console.report(&text, &json);
    }

    // One bad file does not stop a stack.
    let (mut results, mut failures) = (Vec::new(), Vec::new());
    for (index, files) in plan.iter().enumerate() {
        let subject = format!("{:?}: ", files.input);
        match run(index, &subject) {
            Ok((text, json)) => {
                console.line(&text)?;
                results.push(json);
            }
            Err(Failure::Job(why)) => {
                console.tell("error", [subject + &why]);
                failures.push(json!({ "input": files.input.to_string_lossy(), "error": why }));
            }
            Err(other) => return Err(other),
        }
    }
    let mut json = json!({
        "backend": results.first().map_or(json!(execution.backend.to_string()), |first| first["backend"].clone()),
        "compute_seconds": results.iter().filter_map(|one| one["compute_seconds"].as_f64()).fold(0.0, |sum, one| sum + one),
        "results": results,
        "failures": failures,
    });
    for key in ["cycles", "pixel_updates", "saturated"] {
        if let Some(total) = results.iter().filter_map(|one| one[key].as_u64()).reduce(|a, b| a + b)
        {
            json[key] = total.into();
        }
    }
    if results.iter().any(|one| one["emulated"] == true) {
        json["emulated"] = true.into();
    }
    console.report(&format!("unwrapped {} of {}", results.len(), plan.len()), &json)?;
    match failures.len() {
        0 => Ok(()),
        failed => Err(Failure::Job(format!("{failed} of {} inputs failed", plan.len()))),
    }
}

/// `subject` goes before each note and warning.
fn run_one(
    files: &Files,
    band: Option<&str>,
    subject: &str,
    options: UnwrapOptions,
    raw: RawOptions,
    execution: &Execution,
    console: &Console,
) -> Result<(String, Value), Failure> {
    let mut source = Source::open(&files.input, &raw)?;
    if let Some(band) = band {
        source = source.band(band)?;
    }
    let of_layers = raw.for_layer(source.size());
    let wrapped = source.join_quadrature().into_raster()?;
    files.check_results(&wrapped, &raw)?;
    let result = {
        let beside = |path: Option<&Path>| path.map(|path| read_with(path, &of_layers)).transpose();
        let (coherence, mask) =
            (beside(files.coherence.as_deref())?, beside(files.mask.as_deref())?);
        let estimate = beside(files.estimate.as_deref())?;
        let mut options = options;
        options.estimate = estimate.as_ref();
        (options.coherence, options.mask) = (coherence.as_ref(), mask.as_ref());
        unwrap(&wrapped, &options, execution)?
    };

    let bands = raw
        .writes_amplitude(&files.output, &result.raster.metadata)
        .then(|| with_amplitude(&wrapped, &result.raster))
        .transpose()?
        .flatten();
    let preview =
        files.preview.as_ref().map(|_| picture(&result.raster, Palette::Cyclic)).transpose()?;
    let mut written = vec![(&*files.output, bands.as_ref().unwrap_or(&result.raster))];
    written.extend(files.components.as_deref().zip(result.components.as_ref()));
    written.extend(files.preview.as_deref().zip(preview.as_ref()));
    let dtype = outputs::write(&written, &raw, console)?;

    let Unwrapped { report, residues, converged, .. } = &result;
    let [notes, warnings] = report
        .remarks(spell)
        .map(|lines| lines.iter().map(|line| format!("{subject}{line}")).collect::<Vec<_>>());
    console.remark(&notes, &warnings);
    let (mut text, mut json) = describe_output(&files.output, &result.raster, dtype, report);
    text += &describe_unwrapping(*residues, *converged);
    for key in ["rounds", "iterations", "saturated", "components"] {
        text.extend(report.details.get(key).map(|count| format!(", {key}: {count}")));
    }
    json["input"] = files.input.to_string_lossy().into();
    Ok((text, json))
}
