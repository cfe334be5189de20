//! `auto` iterations: a number for each channel.

use std::collections::BTreeMap;

use pellicle_cluster::Input;
use pellicle_deconv::tiles::Job;
use pellicle_job::{Report, Reporting, Resources};
use pellicle_runtime::{Isa, message, require_memory};
use serde_json::Value;

use crate::{Error, Execution};

fn set(job: &mut Job, counts: impl IntoIterator<Item = usize>) {
    job.stacks.iter_mut().zip(counts).for_each(|(stack, count)| stack.iterations = count);
    job.iterations.count = job.stacks.iter().map(|stack| stack.iterations).max().unwrap_or(1);
}

/// Gives the stacks the numbers of an earlier run. Returns whether it recorded any.
pub fn adopt(job: &mut Job, recorded: &Value) -> bool {
    let number = |value: &Value| {
        Some(value.as_u64().filter(|count| (1..=100_000).contains(count))? as usize)
    };
    let of_stack =
        |stack: usize| number(&recorded["counts"][stack]).or(number(&recorded["iterations"]));
    let counts = (0..job.stacks.len()).map(of_stack).collect::<Option<Vec<_>>>();
    counts.map(|counts| set(job, counts)).is_some()
}

/// Tries the middle time point of each channel, within `limit` bytes. `channels` has that of each stack.
pub fn choose(
    job: &mut Job,
    (input, channels): (&Input, &[usize]),
    limit: f64,
    execution: &Execution,
    report: &mut Report,
) -> Result<(), Error> {
    require_memory(job.choosing_bytes(limit) as usize)?;
    let mut stacks = BTreeMap::<usize, Vec<usize>>::new();
    channels
        .iter()
        .enumerate()
        .for_each(|(stack, &own)| stacks.entry(own).or_default().push(stack));
    let (mut counts, isa) = (BTreeMap::new(), execution.isa().unwrap_or_else(|_| Isa::best()));
    for (number, (&channel, own)) in (1..).zip(&stacks) {
        let (stack, progress) =
            (&job.stacks[own[own.len() / 2]], execution.reporter().between(0.0, 0.0));
        let read = |window: &pellicle_deconv::tiles::Window| input.read(window);
        let stop =
            execution.install(|| job.choose_iterations(stack, &read, limit, (isa, progress)))?;
        let whose = if stacks.len() > 1 { format!(" for channel {number}") } else { String::new() };
        let count = stop.count;
        report.note(match stop.is_by_noise {
            true => {
                message!("{count} iteration(s) were chosen{whose}, since more would fit the noise")
            }
            false => message!(
                "{count} iterations were chosen{whose}, which is the most that ",
                [iterations = "auto"],
                " takes: the noise is low, or the image has been smoothed"
            ),
        });
        counts.insert(channel, count);
    }
    set(job, channels.iter().map(|channel| counts[channel]));
    Ok(())
}
