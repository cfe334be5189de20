//! Moves regions by whole cycles on some dates, where no signal says how they lie against each other.
//!
//! A *move* is one date, or all dates from one on. The pairs that join those dates to the others divide the image into
//! regions by their signal. The [`contrast`] of the move's dates with the others has no steady motion in it and little
//! of the other dates' atmosphere, so it can be continued across the gaps far better than any pair can.

use std::ops::Range;
use std::rc::Rc;

use pellicle_runtime::{Cancelled, Progress};

use super::kriging::{Kriging, Regions};
use super::{NodeDates, contrast};
use crate::{Grid, Network, Samples};

const MAX_SWEEPS: usize = 8;
/// A move is compared with this many dates around it. The window advances by thirds, so moves share its covariance.
const WINDOW: usize = 24;

struct Move {
    /// Places in the dates of one part of the network.
    moved: Range<usize>,
    window: Range<usize>,
    regions: Rc<Regions>,
    kriging: Rc<Kriging>,
}

pub fn bridge(
    network: &Network,
    grid: Grid,
    samples: &[Samples],
    dates: &mut NodeDates,
    progress: Progress,
) -> Result<(), Cancelled> {
    let all = 0..network.days.len();
    let parts = all
        .clone()
        .map(|first| Vec::from_iter(all.clone().filter(|&date| network.parts[date] == first)));
    for part in parts.filter(|part| part.len() > 2) {
        let moves = moves(network, grid, samples, (dates, &part), progress)?;
        for _ in 0..MAX_SWEEPS {
            progress.report(1, 1)?;
            let (mut has_moved, mut covariances) = (false, contrast::Covariances::default());
            for Move { moved, window, regions, kriging } in &moves {
                let among = &part[window.clone()];
                let is_moved = Vec::from_iter(window.clone().map(|place| moved.contains(&place)));
                let days = Vec::from_iter(among.iter().map(|&date| network.days[date]));
                let weights =
                    contrast::weights(covariances.of(grid, dates, among), &days, &is_moved);
                let value = |node: usize| {
                    let terms = among.iter().zip(&weights);
                    terms.map(|(&date, weight)| weight * f64::from(dates.turns[date][node])).sum()
                };
                if let Some(cycles) = kriging.cycles(value) {
                    part[moved.clone()]
                        .iter()
                        .for_each(|&date| regions.add(&cycles, &mut dates.turns[date]));
                    has_moved = true;
                }
            }
            if !has_moved {
                break;
            }
        }
    }
    Ok(())
}

/// Those whose signal has a gap.
fn moves(
    network: &Network,
    grid: Grid,
    samples: &[Samples],
    (dates, part): (&NodeDates, &[usize]),
    progress: Progress,
) -> Result<Vec<Move>, Cancelled> {
    let singles = (0..part.len()).map(|place| place..place + 1);
    let steps = (2..part.len() - 1).map(|place| place..part.len());
    let (mut moves, mut solved) = (Vec::new(), Vec::<(Rc<Regions>, Rc<Kriging>)>::new());
    let mut connected = (0..0, Vec::new());
    for (done, moved) in singles.chain(steps).enumerate() {
        progress.report(done, 2 * part.len())?;
        let third = WINDOW / 3;
        let start = (moved.start / third).saturating_sub(1) * third;
        let start = start.min(part.len().saturating_sub(WINDOW));
        let window = start..part.len().min(start + WINDOW);
        if connected.0 != window {
            let among = &part[window.clone()];
            connected = (
                window.clone(),
                (0..grid.nodes()).map(|node| dates.are_connected(among, node)).collect(),
            );
        }

        let is_moved = |date: &usize| (part[moved.start]..=part[moved.end - 1]).contains(date);
        let affected = samples.iter().zip(&network.pairs).filter(|(_, [first, second])| {
            network.parts[*first] == part[0] && is_moved(first) != is_moved(second)
        });
        let [has_signal, mut is_known] = signal(grid, affected.map(|(own, _)| own));
        is_known
            .iter_mut()
            .zip(&connected.1)
            .for_each(|(is_known, is_connected)| *is_known &= is_connected);
        let Some(regions) = Regions::of(grid, &has_signal, &is_known).map(Rc::new) else {
            continue;
        };
        let mut earlier = solved.iter().rev().take(WINDOW);
        let earlier = earlier.find(|(own, kriging)| kriging.suits(own, &regions, &is_known));
        let kriging = earlier.map(|(_, kriging)| kriging.clone()).unwrap_or_else(|| {
            let kriging = Rc::new(Kriging::new(grid, &regions, &is_known));
            solved.push((regions.clone(), kriging.clone()));
            kriging
        });
        moves.push(Move { moved, window, regions, kriging });
    }
    Ok(moves)
}

/// By node: whether any of these pairs has a signal, and whether any has a label.
fn signal<'a>(grid: Grid, pairs: impl Iterator<Item = &'a Samples>) -> [Vec<bool>; 2] {
    let [mut has_signal, mut is_labelled, mut is_masked] =
        [false, false, true].map(|start| vec![start; grid.nodes()]);
    for own in pairs {
        has_signal.iter_mut().zip(&own.has_signal).for_each(|(any, one)| *any |= one);
        is_labelled.iter_mut().zip(&own.labels).for_each(|(any, &label)| *any |= label > 0);
        is_masked.iter_mut().zip(&own.turns).for_each(|(all, turns)| *all &= turns.is_nan());
    }
    // A window that only touches a signal shows it too.
    has_signal = grid.eroded(&has_signal, &is_masked);
    has_signal.iter_mut().zip(&is_labelled).for_each(|(any, one)| *any |= one);
    [has_signal, is_labelled]
}
