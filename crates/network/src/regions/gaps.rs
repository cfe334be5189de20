//! Moves regions by whole cycles on some dates, where no signal says how they lie against each other.
//!
//! A *move* is one date, or all dates from one on. The pairs that join those dates to the others divide the image into
//! regions by their signal. The [`contrast`] of the move's dates with the others has no steady motion in it and little
//! of the other dates' atmosphere, so it can be continued across the gaps far better than any pair can.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use pellicle_runtime::{Cancelled, Progress};
use rayon::prelude::*;

use super::contrast::{self, Contrast, Covariances};
use super::kriging::Kriging;
use super::layout::{Layout, Signal};
use super::ties::{self, Bridge, Pieces};
use super::votes::Votes;
use super::window::{self, Window};
use super::{Adjustment, NodeDates, stepping};
use crate::{Grid, Network, Samples};

const MAX_SWEEPS: usize = 8;

struct Move {
    /// The dates of its part of the network, and places in them.
    part: Rc<[usize]>,
    moved: Range<usize>,
    window: Rc<Window>,
    /// Those that join the moved dates to the others.
    pairs: Vec<usize>,
    layout: Rc<Layout>,
    kriging: Option<Rc<Kriging>>,
}

/// The moves whose signal has a gap.
pub struct Gaps<'a> {
    network: &'a Network,
    grid: Grid,
    samples: &'a [Samples],
    moves: Vec<Move>,
}

impl<'a> Gaps<'a> {
    pub fn new(
        network: &'a Network,
        grid: Grid,
        samples: &'a [Samples],
        dates: &NodeDates,
        progress: Progress,
    ) -> Result<Self, Cancelled> {
        let mut gaps = Self { network, grid, samples, moves: Vec::new() };
        let all = 0..network.days.len();
        for first in all.clone().filter(|&date| network.parts[date] == date) {
            let part = all.clone().filter(|&date| network.parts[date] == first).collect();
            gaps.add_moves(dates, part, progress)?;
        }
        Ok(gaps)
    }

    fn add_moves(
        &mut self,
        dates: &NodeDates,
        part: Rc<[usize]>,
        progress: Progress,
    ) -> Result<(), Cancelled> {
        let Self { network, grid, samples, .. } = *self;
        let singles = (0..part.len()).map(|place| place..place + 1);
        let steps = (2..part.len() - 1).map(|place| place..part.len());
        let mut solved = Vec::<(Rc<Layout>, Rc<Kriging>)>::new();
        let mut windows = HashMap::new();
        for (done, moved) in singles.chain(steps).enumerate() {
            progress.report(done, 2 * part.len())?;
            let is_moved = |date: usize| (part[moved.start]..=part[moved.end - 1]).contains(&date);
            let is_cut = |&pair: &usize| {
                let [first, second] = network.pairs[pair];
                network.parts[first] == part[0] && is_moved(first) != is_moved(second)
            };
            let pairs: Vec<usize> = (0..samples.len()).filter(is_cut).collect();
            let cut: Vec<&Samples> = pairs.iter().map(|&pair| &samples[pair]).collect();
            let signal = Signal::of(grid, &cut);
            if signal.is_whole(grid) {
                continue;
            }
            // The window advances by thirds, so that moves share it.
            let third = window::DATES / 3;
            let start = (moved.start / third).saturating_sub(1) * third;
            let start = start.min(part.len().saturating_sub(window::DATES));
            let window = windows.entry(start).or_insert_with(|| {
                let among = &part[start..part.len().min(start + window::DATES)];
                Rc::new(Window::new(network, grid, dates, among))
            });
            let ends: Vec<u32> =
                pairs.iter().filter_map(|&pair| window.bits_of(network.pairs[pair])).collect();
            let has_value = (0..grid.nodes())
                .map(|node| ends.iter().any(|&bits| window.has_values(bits, node)));
            let layout = Rc::new(Layout::new(grid, &cut, signal, has_value.collect()));
            let window = window.clone();
            let kriging = (layout.large > 1).then(|| {
                let mut earlier = solved.iter().rev().take(window::DATES);
                let earlier = earlier.find(|(own, kriging)| kriging.suits(own, &layout));
                earlier.map(|(_, kriging)| kriging.clone()).unwrap_or_else(|| {
                    let kriging = Rc::new(Kriging::new(grid, &layout));
                    solved.push((layout.clone(), kriging.clone()));
                    kriging
                })
            });
            self.moves.push(Move { part: part.clone(), moved, window, pairs, layout, kriging });
        }
        Ok(())
    }

    fn contrast<'d>(
        &self,
        Move { part, moved, window, .. }: &'d Move,
        dates: &'d NodeDates,
        covariances: &mut Covariances,
    ) -> Contrast<'d> {
        let is_moved: Vec<bool> =
            window.dates.iter().map(|date| part[moved.clone()].contains(date)).collect();
        let weights =
            contrast::weights(covariances.of(self.grid, dates, window), &window.days, &is_moved);
        Contrast { window, dates, weights }
    }

    fn votes(&self, one: &Move, pairs: &[Adjustment], dates: &NodeDates) -> Votes {
        let of_pair = |&pair: &usize| {
            let ([first, second], own) = (self.network.pairs[pair], &self.samples[pair]);
            let sign = if one.part[one.moved.clone()].contains(&second) { 1.0 } else { -1.0 };
            let constant = pairs[pair].constant;
            let labelled = (0..self.grid.nodes()).filter(|&node| own.labels[node] > 0);
            labelled.map(move |node| {
                let predicted = dates.turns[second][node] - dates.turns[first][node] + constant;
                (node, sign * (predicted - own.turns[node]))
            })
        };
        Votes::new(&one.layout, one.pairs.iter().map(of_pair))
    }

    /// Applies the `cycles` of each move, until none has any.
    fn sweep(
        &self,
        dates: &mut NodeDates,
        progress: Progress,
        cycles: impl Fn(&Move, &NodeDates, &mut Covariances) -> Vec<f32>,
    ) -> Result<(), Cancelled> {
        for _ in 0..MAX_SWEEPS {
            progress.report(1, 1)?;
            let (mut has_moved, mut covariances) = (false, Covariances::default());
            // Two dates alone have no others to go by.
            for one in self.moves.iter().filter(|one| one.layout.count > 1 && one.part.len() > 2) {
                let cycles = cycles(one, dates, &mut covariances);
                if cycles.iter().any(|&cycles| cycles != 0.0) {
                    for &date in &one.part[one.moved.clone()] {
                        one.layout.add(&cycles, &mut dates.turns[date]);
                    }
                    has_moved = true;
                }
            }
            if !has_moved {
                break;
            }
        }
        Ok(())
    }

    /// Moves the regions to where most pairs have them, and then the large ones to their likeliest cycles.
    pub fn bridge(
        &self,
        pairs: &[Adjustment],
        dates: &mut NodeDates,
        progress: Progress,
    ) -> Result<(), Cancelled> {
        self.sweep(dates, progress, |one, dates, _| {
            self.votes(one, pairs, dates).cycles(one.layout.count)
        })?;
        self.sweep(dates, progress, |one, dates, covariances| {
            let Some(kriging) = &one.kriging else { return Vec::new() };
            let votes = LazyCell::new(|| self.votes(one, pairs, dates));
            kriging
                .offsets(&self.contrast(one, dates, covariances))
                .cycles(|region| votes.shares(region))
        })
    }

    /// For each pair and node, whether its cycle is in doubt, relative to the node `reference`. It is empty for a pair
    /// with no doubt.
    pub fn doubts(
        &self,
        pairs: &[Adjustment],
        dates: &NodeDates,
        reference: usize,
        progress: Progress,
    ) -> Result<Vec<Vec<bool>>, Cancelled> {
        let (nodes, mut covariances) = (self.grid.nodes(), Covariances::default());
        let mut doubts = vec![Vec::new(); self.network.pairs.len()];
        let mut bridges = Vec::new();
        for one in &self.moves {
            progress.report(1, 1)?;
            let layout = &one.layout;
            // The cell of a masked node may still have pixels with values.
            let nearest = self.grid.nearest((0..nodes).filter(|&node| !layout.is_masked(node)));
            let region = |node: usize| layout.region(nearest[node].0);
            let certain = match region(reference) {
                Some(home) => self.certain(one, dates, &mut covariances, home),
                None => vec![false; layout.count],
            };
            let mut members = vec![Vec::new(); layout.count];
            let is_bridged = |&at: &usize| certain[at] && Some(at) != region(reference);
            for node in 0..nodes {
                if let Some(at) = layout.region(node).filter(is_bridged) {
                    members[at].push(node);
                }
            }
            members.retain(|nodes| !nodes.is_empty());
            bridges.extend(members.into_iter().map(|nodes| Bridge { pairs: &one.pairs, nodes }));
            let own: Vec<bool> =
                (0..nodes).map(|node| !region(node).is_some_and(|at| certain[at])).collect();
            for &pair in one.pairs.iter().filter(|_| own.contains(&true)) {
                doubts[pair].resize(nodes, false);
                doubts[pair].iter_mut().zip(&own).for_each(|(any, one)| *any |= one);
            }
        }
        if !self.moves.is_empty() {
            let (grid, all) = (self.grid, self.samples.par_iter().zip(pairs));
            let pieces = all.map(|(own, pair)| Pieces::new(grid, own, pair)).collect();
            ties::doubt_loose_pieces(self.network, pieces, reference, &bridges, &mut doubts);
        }
        Ok(doubts)
    }

    /// For each region of a move, whether it is certain to lie rightly against the region `home`.
    fn certain(
        &self,
        one: &Move,
        dates: &NodeDates,
        covariances: &mut Covariances,
        home: usize,
    ) -> Vec<bool> {
        let layout = &one.layout;
        let mut verdicts = vec![None; layout.count];
        verdicts[home] = Some(true);
        let has_value = |&node: &usize| layout.region(node).is_some() && layout.has_value[node];
        let nodes: Vec<usize> = (0..self.grid.nodes()).filter(has_value).collect();
        if layout.count == 1 || nodes.is_empty() {
            return verdicts.iter().map(Option::is_some).collect();
        }
        let contrast = self.contrast(one, dates, covariances);
        let step = |verdicts: &mut [Option<bool>]| {
            if verdicts.contains(&None) {
                stepping::judge(self.grid, layout, (&nodes, |node| contrast.turns(node)), verdicts);
            }
        };
        if home >= layout.large {
            step(&mut verdicts);
        }
        let seed = verdicts[..layout.large].iter().position(|&verdict| verdict == Some(true));
        if let Some((kriging, seed)) = one.kriging.as_ref().zip(seed) {
            let kriged = kriging.offsets(&contrast).certain(seed);
            verdicts.iter_mut().zip(kriged).for_each(|(verdict, one)| *verdict = Some(one));
        }
        step(&mut verdicts);
        verdicts.iter().map(|&verdict| verdict == Some(true)).collect()
    }
}
