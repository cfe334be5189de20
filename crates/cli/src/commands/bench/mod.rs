mod cuda;
mod deconvolve;
mod dprt;
mod unwrap;

use clap::{Args, ValueEnum};
use pellicle::{ErrorKind, Execution};
use pellicle_checks::bench;
use serde_json::json;

use crate::console::{Console, Failure};
use crate::flags::spell;

#[derive(Args)]
pub struct Arguments {
    /// What to measure [default: everything that this machine has]
    job: Option<Job>,
    /// Time only these image sizes [default: the sizes in the manual, and the hardware cores]
    #[arg(long, value_delimiter = ',')]
    n: Vec<usize>,
    /// The number of CPU threads to time [default: 2 when compared with one thread, all when compared with the GPU]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The number of the GPU, as listed by `pellicle doctor`
    #[arg(long, value_name = "N", default_value_t = 0)]
    device: usize,
}

#[derive(Clone, Copy, ValueEnum)]
enum Job {
    Dprt,
    Unwrap,
    Deconvolve,
    Cuda,
}

pub fn run(
    Arguments { job, n, threads, device }: Arguments,
    console: &Console,
) -> Result<(), Failure> {
    let mut execution = Execution::default();
    (execution.threads, execution.device) = (threads, device);
    let is_named = job.is_some();
    let jobs = match job {
        Some(job) => vec![job],
        None if bench::cuda::can_measure(&execution) => {
            vec![Job::Dprt, Job::Unwrap, Job::Deconvolve, Job::Cuda]
        }
        None => vec![Job::Dprt, Job::Unwrap, Job::Deconvolve],
    };
    let (mut text, mut json) = (Vec::new(), json!({}));
    for (index, job) in jobs.iter().enumerate() {
        let progress = console.progress_of_part(index, jobs.len());
        let mut execution = execution;
        execution.progress = Some(&progress);
        let sizes = |usual| if n.is_empty() { usual } else { &n[..] };
        match job {
            Job::Dprt => {
                let benchmark =
                    bench::dprt::measure(sizes(&bench::dprt::SIZES), n.is_empty(), &execution)?;
                console.remark(&benchmark.notes, &[]);
                text.push(dprt::text(&benchmark));
                json["dprt"] = json!(benchmark);
            }
            Job::Unwrap => {
                let benchmark =
                    bench::unwrap::measure(sizes(&bench::unwrap::SIZES), n.is_empty(), &execution)?;
                console.remark(&benchmark.notes, &[]);
                text.push(unwrap::times_text(&benchmark.cpu));
                json["unwrap"] = json!(benchmark.cpu);
                if !benchmark.cores.is_empty() {
                    text.push(unwrap::rates_text(&benchmark.cores));
                    json["unwrap_cores"] = json!(benchmark.cores);
                }
            }
            Job::Deconvolve => {
                let measure = |&side| bench::deconvolve::measure(side, &execution);
                let benchmarks = sizes(&[bench::deconvolve::SIDE])
                    .iter()
                    .map(measure)
                    .collect::<Result<Vec<_>, _>>()?;
                text.extend(benchmarks.iter().map(deconvolve::text));
                json["deconvolve"] = json!(benchmarks);
            }
            Job::Cuda => match bench::cuda::measure(&n, &execution) {
                Ok(benchmark) => {
                    text.push(cuda::text(&benchmark));
                    json["cuda"] = json!(benchmark);
                }
                Err(error) if !is_named && error.kind() == ErrorKind::Backend => {
                    console.remark(
                        &[format!("cuda was left out: {}", error.message().spell(spell))],
                        &[],
                    );
                }
                Err(error) => return Err(error.into()),
            },
        }
    }
    console.report(&text.join("\n"), &json)
}

fn or_dash(figure: Option<String>) -> String {
    figure.unwrap_or("-".into())
}
