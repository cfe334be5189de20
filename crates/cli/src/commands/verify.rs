use std::path::PathBuf;

use clap::Subcommand;
use pellicle::Execution;
use pellicle::tools::verify::{self, Check};
use serde_json::{Value, json};

use crate::console::{Console, Failure};
use crate::job::{CoreArguments, describe_backend, describe_cost, report_json};

#[derive(Subcommand)]
pub enum Command {
    /// The transform, its inverse and convolution: reference, each set of instructions, and cores
    Dprt {
        /// The image [default: a generated one]
        #[arg(value_name = "IN")]
        input: Option<PathBuf>,
        /// The side of the generated image
        #[arg(long, default_value_t = 61, conflicts_with = "input")]
        n: usize,
        /// Threads [default: all]
        #[arg(long, value_name = "N")]
        threads: Option<usize>,
        #[command(flatten)]
        core: CoreArguments,
    },
}

pub fn run(
    Command::Dprt { input, n, threads, core }: Command,
    console: &Console,
) -> Result<(), Failure> {
    let (image, source) = match &input {
        Some(path) => (pellicle::read(path)?, path.display().to_string()),
        None => (verify::test_image(n)?, format!("a generated {n} x {n} image")),
    };
    let progress = console.progress();
    let mut execution = Execution::default();
    (execution.threads, execution.rtl) = (threads, core.options());
    execution.progress = Some(&progress);
    let verification = verify::dprt(&image, core.simulator, &execution)?;

    let checks = &verification.checks;
    let failed = checks.iter().filter(|check| check.difference.is_some()).count();
    let lines: String = checks.iter().map(line).collect();
    let verdict = if failed == 0 { "All backends agree." } else { "" };
    let json = json!({
        "agree": failed == 0,
        "compute_seconds": checks.iter().map(|check| check.report.compute_seconds).sum::<f64>(),
        "checks": Vec::from_iter(checks.iter().map(check_json)),
        "notes": verification.notes,
    });
    console.tell("note", &verification.notes);
    console.report(&format!("DPRT of {source}\n{lines}{verdict}"), &json)?;
    match failed {
        0 => Ok(()),
        _ => Err(Failure::Job(format!(
            "{failed} of {} results are wrong; please report this",
            checks.len()
        ))),
    }
}

fn line(check: &Check) -> String {
    let verdict = match (&check.difference, check.against) {
        (Some(difference), _) => format!("DIFFERS: {difference}"),
        (None, Some(against)) => format!("equals the {against}"),
        (None, None) => String::new(),
    };
    let (backend, cost) = (describe_backend(&check.report), describe_cost(&check.report));
    format!("  {:<9} {backend:<16} {verdict:<21} {cost}\n", check.job)
}

fn check_json(check: &Check) -> Value {
    let mut json = report_json(&check.report);
    json["job"] = check.job.into();
    json["difference"] = check.difference.clone().into();
    json
}
