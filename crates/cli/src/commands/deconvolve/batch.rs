//! Several images: one after another, on the ranks of MPI, and each only once.

use pellicle_cluster::Ranks;
use pellicle_job::stamp::{self, Stamp};
use pellicle_runtime::with;

use super::files::{self, Files};
use super::{Arguments, Settings, describe_estimate, finish};
use crate::batch::{Done, Names, Outcome, Run, ledger};
use crate::console::{Console, Failure};
use crate::flags::spell;

pub fn run(
    arguments: &Arguments,
    plan: &[Files],
    mut settings: Settings,
    console: &Console,
) -> Result<(), Failure> {
    let ranks = arguments.mpi.then(Ranks::join).transpose()?;
    if let Some(ranks) = &ranks {
        settings.execution.threads.get_or_insert(ranks.share_of_cores());
        settings.options.memory = Some(settings.options.memory_limit(ranks.on_this_host()));
    }
    let (settings, is_dry) = (&settings, arguments.dry_run);
    let work = |index: usize| {
        let (files, progress) = (&plan[index], console.progress_among(plan.len()));
        Outcome::of(|| {
            let causes = causes(files, settings);
            let job = settings.open(files, &progress, None)?;
            if is_dry {
                let [notes, warnings] = job.planned().remarks(spell);
                let text =
                    format!("{}: {}", files.input.display(), describe_estimate(&job.estimate()));
                let mut json = serde_json::Value::from(job.planned().details.clone());
                json["input"] = files.input.to_string_lossy().into();
                return Ok(Outcome::Planned(Done {
                    text,
                    json: json.to_string(),
                    notes,
                    warnings,
                }));
            }
            Ok(Outcome::Written(
                finish(job, files, &settings.raw, console)?,
                [causes, results(files)],
            ))
        })
    };
    let finished = |index: usize| {
        let files = Some(&plan[index]).filter(|_| !settings.options.restart && !is_dry)?;
        ledger::finished(&files.output, || Some(causes(files, settings)), results(files))
    };
    let names = plan.iter().map(|files| Names { input: &files.input, output: &files.output });
    let run = Run {
        plan: &Vec::from_iter(names),
        slots: 1,
        prepare: &|| files::prepare(arguments, plan),
        finished: &finished,
        work: &work,
        fingerprint: stamp::hash(format!("{plan:?}")),
        verb: if is_dry { "planned" } else { "deconvolved" },
        backend: settings.execution.backend,
    };
    run.run(ranks.as_ref(), console)
}

/// The program, the options that affect the result, and the inputs.
fn causes(files: &Files, Settings { options, raw, execution }: &Settings) -> Stamp {
    let options = with!(options.clone(), memory: None, restart: false);
    let execution = with!(*execution, threads: None);
    let settings = format!("{files:?}{options:?}{raw:?}{execution:?}");
    stamp::hash((stamp::of_program(), settings, stamp::of_files(files.inputs())))
}

fn results(files: &Files) -> Stamp {
    stamp::of_files(files.outputs().map(|(_, path)| path))
}
