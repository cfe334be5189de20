//! Tiles that fit the memory, or those of an earlier run.

use pellicle_cluster::MemoryBudget;
use pellicle_cluster::journal::adopt_tiles;
use pellicle_deconv::richardson_lucy::Footprint;
use pellicle_deconv::tiles::{Job, MAX_TASKS, Wishes};
use pellicle_runtime::message;

use super::DeconvolveOptions;
use super::plan::{MIB, Setting};
use crate::Error;

/// Splits the image into tiles. It raises a default limit that is too low for the tiles that were asked for.
/// `at_least` is the memory that the job needs whatever its tiles.
pub fn cut(
    job: &mut Job,
    (budget, footprint): (&mut MemoryBudget, Footprint),
    at_least: f64,
    options: &DeconvolveOptions,
    setting: &Setting,
) -> Result<(), Error> {
    let DeconvolveOptions { tile, guard, exchange, .. } = *options;
    if exchange > Some(0) && !job.can_exchange() {
        return Err(Error::input(message!(
            "tiles cannot exchange overlaps with colour bands, periodic edges, a flat start or a grid of PSFs: leave out ",
            [exchange]
        )));
    }
    let (limit, bytes) = (budget.limit, |job: &Job| budget.needed(job, 1, footprint));
    let is_adopted = setting.recorded.is_some_and(|recorded| adopt(job, recorded, options));
    if !is_adopted {
        let is_fixed = tile.or(guard).is_some();
        let wishes = Wishes { tile, guard, exchange: exchange.or(is_fixed.then_some(0)) };
        // An array's estimate would lie in memory, so it is exchanged only if nothing else fits.
        if setting.is_in_memory {
            job.cut_to_fit(Wishes { exchange: exchange.or(Some(0)), ..wishes }, limit, bytes);
        }
        if !setting.is_in_memory || job.tasks() > MAX_TASKS || bytes(job) > limit {
            job.cut_to_fit(wishes, limit, bytes);
        }
    }
    if job.tasks() > MAX_TASKS {
        return Err(Error::input(message!(
            "that makes ",
            job.tasks().to_string(),
            " tiles, and the maximum is {MAX_TASKS}: give a larger ",
            [tile],
            " or ",
            [memory]
        )));
    }
    let needed = bytes(job).max(at_least);
    if needed > limit && options.memory.is_none() && (is_adopted || tile.is_some()) {
        budget.limit = needed;
    } else if needed > limit {
        let (needed, limit, guard) =
            ((needed / MIB).ceil(), (limit / MIB).floor(), job.cuts[1].guard);
        let (what, remedy) = match tile {
            _ if is_adopted => ("a tile of the earlier run".into(), message!([restart])),
            Some(side) => (format!("a tile of {side} pixels"), message!("leave out ", [tile])),
            None => ("even the smallest tile".into(), "crop the PSF".into()),
        };
        return Err(Error::input(message!(
            "{what}, with its guard band of {guard}, needs {needed} MiB of memory, and {limit} MiB \
             are allowed: give ",
            [memory = format!("{needed}M")],
            " or more, or ",
            remedy
        )));
    }
    Ok(())
}

/// Takes the recorded tiles, unless the options ask for others.
fn adopt(job: &mut Job, recorded: &serde_json::Value, options: &DeconvolveOptions) -> bool {
    let has_side = |job: &Job, side: usize| {
        job.cuts[1..].iter().all(|cut| cut.tiles == cut.length.div_ceil(side))
    };
    adopt_tiles(job, recorded)
        && options.tile.is_none_or(|side| has_side(job, side))
        && options.guard.is_none_or(|guard| guard == job.cuts[1].guard)
        && options.exchange.is_none_or(|exchange| exchange == job.exchange)
}
