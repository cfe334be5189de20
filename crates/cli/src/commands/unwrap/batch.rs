//! Several inputs: side by side within the memory, on the ranks of MPI, and each only once.

use pellicle::Backend;
use pellicle::unwrap::{FileJob, Files, Method, memory_limit};
use pellicle_cluster::Ranks;
use pellicle_job::stamp::{self, Stamp};
use pellicle_job::{Resources, thread_pool};
use pellicle_runtime::{PROCESS_BYTES, with};

use super::{Arguments, Settings, files, finish};
use crate::batch::{Names, Outcome, Run, SharedMemory, ledger};
use crate::console::{Console, Failure};
use crate::memory::keep_within;

/// The stacks of a slot and of a thread of the pool, and the tiles that the second keeps.
const THREAD_BYTES: usize = 2 << 20;

pub fn run(
    arguments: &Arguments,
    plan: &[Files],
    prepare: &dyn Fn() -> Result<(), Failure>,
    mut settings: Settings,
    console: &Console,
) -> Result<(), Failure> {
    let ranks = arguments.mpi.then(Ranks::join).transpose()?;
    if let Some(ranks) = &ranks {
        settings.execution.threads.get_or_insert(ranks.share_of_cores());
        let share = memory_limit(&settings.options) / ranks.on_this_host();
        settings.options.memory.get_or_insert(share as u64);
    }
    let threads = settings.execution.thread_count()?;
    // A GPU or a simulated core has no memory to share.
    let is_on_cpu = match settings.execution.backend {
        Backend::Auto => settings.options.method != Method::Arm,
        backend => backend == Backend::Cpu,
    };
    let slots = if is_on_cpu { threads.min(plan.len()) } else { 1 };
    let pool = thread_pool(threads)?;
    let limit = memory_limit(&settings.options);
    keep_within(limit, threads);
    let memory = SharedMemory::new(limit.saturating_sub(PROCESS_BYTES + threads * THREAD_BYTES));
    let work = |index: usize| {
        let (files, progress) = (&plan[index], console.progress_among(plan.len()));
        let execution =
            with!(settings.execution, threads: Some(threads), progress: Some(&progress));
        let attempt = || {
            let job = pool.install(|| Settings { execution, ..settings }.open(files))?;
            let (causes, _share) = (causes(&job, files, settings), memory.take(job.bytes(threads)));
            let done = pool.install(|| finish(job, files, console))?;
            Ok(Outcome::Written(done, [causes, results(files)]))
        };
        Outcome::of(attempt)
    };
    let finished = |index: usize| {
        let files = Some(&plan[index]).filter(|_| !arguments.restart)?;
        let causes = || Some(causes(&settings.open(files).ok()?, files, settings));
        ledger::finished(&files.output, causes, results(files))
    };
    let names = plan.iter().map(|files| Names { input: &files.input, output: &files.output });
    let run = Run {
        plan: &Vec::from_iter(names),
        slots,
        prepare,
        finished: &finished,
        work: &work,
        fingerprint: stamp::hash(format!("{plan:?}")),
        verb: "unwrapped",
        backend: settings.execution.backend,
    };
    run.run(ranks.as_ref(), console)
}

/// The program, the options that affect the result, the inputs, and what their sidecars say of them.
fn causes(job: &FileJob, files: &Files, Settings { options, raw, execution }: Settings) -> Stamp {
    let (options, execution) = (with!(options, memory: None), with!(execution, threads: None));
    stamp::hash((
        stamp::of_program(),
        format!("{job:?}{options:?}{raw:?}{execution:?}"),
        stamp::of_files(files::inputs(files)),
    ))
}

fn results(files: &Files) -> Stamp {
    stamp::of_files(files::outputs(files).map(|(_, path)| path))
}
