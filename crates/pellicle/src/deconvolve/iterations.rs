//! `auto` iterations: a number for each channel.

use std::collections::BTreeMap;

use pellicle_cluster::Input;
use pellicle_deconv::tiles::{Job, Window};
use pellicle_job::{Report, Reporting, Resources};
use pellicle_runtime::{Isa, message, require_memory};

use crate::{Error, Execution};

fn set(job: &mut Job, counts: impl IntoIterator<Item = usize>) {
    job.stacks.iter_mut().zip(counts).for_each(|(stack, count)| stack.iterations = count);
    job.iterations.count = job.stacks.iter().map(|stack| stack.iterations).max().unwrap_or(1);
}

/// Takes the median over three time points of each channel, within `limit` bytes. `channels` has that of each stack.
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
        let progress = execution.reporter().between(0.0, 0.0);
        let read = |window: &Window| input.read(window);
        let mut spread = Vec::from([1, 3, 5].map(|sixths| own.len() * sixths / 6));
        spread.dedup();
        let others = (0..own.len()).filter(|at| !spread.contains(at));
        let stops = spread.iter().copied().chain(others).filter_map(|at| {
            let stack = &job.stacks[own[at]];
            execution
                .install(|| job.choose_iterations(stack, &read, limit, (isa, progress)))
                .transpose()
        });
        let mut stops = stops.take(3).collect::<Result<Vec<_>, _>>()?;
        stops.sort_by_key(|stop| stop.count);
        let Some(stop) = stops.get(stops.len() / 2) else {
            counts.insert(channel, 1);
            continue;
        };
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
