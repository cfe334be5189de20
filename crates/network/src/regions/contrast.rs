//! The best linear estimate of an offset that some dates have and the others do not.
//!
//! No model of the motion is assumed. The covariance of the dates is measured in the image itself, so it holds whatever
//! the scene has: a steady rate, a season, an earthquake, or a date with a turbulent atmosphere. Generalised least
//! squares then gives the weights.

use std::collections::HashMap;

use super::NodeDates;
use super::dense::Dense;
use super::window::Window;
use crate::Grid;

/// The differences that measure a covariance span about one part in this many of the image's side.
const LAG_PARTS: usize = 24;
const MAX_DIFFERENCES: usize = 2000;
/// With fewer differences in which all dates are sound, those with stand-ins count too.
const MIN_SOUND: usize = 200;
/// The variance of a steady rate, as a multiple of that of all else. It is large, so that the weights cancel any.
const CREEP: f64 = 10.0;

/// A weighted sum of the dates of a window.
pub struct Contrast<'a> {
    pub window: &'a Window,
    pub dates: &'a NodeDates,
    pub weights: Vec<f64>,
}

impl Contrast<'_> {
    /// At a node that has values.
    pub fn turns(&self, node: usize) -> f64 {
        self.window
            .turns(self.dates, node)
            .zip(&self.weights)
            .map(|(turns, weight)| turns * weight)
            .sum()
    }

    /// The weight of the dates that have only a stand-in there.
    pub fn stand_in_weight(&self, node: usize) -> f64 {
        self.window.stand_ins(node).map(|place| self.weights[place].abs()).sum()
    }
}

/// For each window of dates, by its address.
#[derive(Default)]
pub struct Covariances(HashMap<usize, Vec<f64>>);

impl Covariances {
    pub fn of(&mut self, grid: Grid, dates: &NodeDates, window: &Window) -> &[f64] {
        self.0
            .entry(std::ptr::from_ref(window).addr())
            .or_insert_with(|| covariance(grid, dates, window))
    }
}

/// Of second differences in space, which are what the extrapolation of a slope gets wrong.
fn covariance(grid: Grid, dates: &NodeDates, window: &Window) -> Vec<f64> {
    let ((rows, columns), count) = (grid.shape, window.dates.len());
    let lag = (rows.max(columns) / LAG_PARTS).max(1);
    let mut triples = Vec::new();
    for node in (0..grid.nodes()).step_by((2 * grid.nodes() / MAX_DIFFERENCES) | 1) {
        let axes =
            [(node / columns + 2 * lag < rows, columns), (node % columns + 2 * lag < columns, 1)];
        let fitting = axes.into_iter().filter(|(fits, _)| *fits);
        triples
            .extend(fitting.map(|(_, stride)| [0, 1, 2].map(|steps| node + steps * lag * stride)));
    }
    let is_sound = |nodes: &[usize; 3]| nodes.iter().all(|&node| window.is_sound(node));
    if triples.iter().filter(|nodes| is_sound(nodes)).count() >= MIN_SOUND {
        triples.retain(is_sound);
    } else {
        triples.retain(|nodes| nodes.iter().all(|&node| window.has_values(0, node)));
    }
    let mut sums = vec![0.0; count * count];
    for nodes in triples {
        let [a, b, c] = nodes.map(|node| window.turns(dates, node));
        let mut series: Vec<f64> = a.zip(b).zip(c).map(|((a, b), c)| a - 2.0 * b + c).collect();
        let mean = series.iter().sum::<f64>() / count as f64;
        series.iter_mut().for_each(|value| *value -= mean);
        for (sums, one) in sums.chunks_mut(count).zip(&series) {
            sums.iter_mut().zip(&series).for_each(|(sum, other)| *sum += one * other);
        }
    }
    // The image has few independent differences, so white noise is added: as much as a typical date has.
    let at = |row: usize, column: usize| sums[row * count + column];
    let mut noise = Vec::from_iter((1..count - 1).map(|date| {
        let own = at(date - 1, date - 1) + 4.0 * at(date, date) + at(date + 1, date + 1);
        (own - 4.0 * (at(date - 1, date) + at(date, date + 1)) + 2.0 * at(date - 1, date + 1)) / 6.0
    }));
    let trace: f64 = (0..count).map(|date| at(date, date)).sum();
    noise.sort_by(f64::total_cmp);
    let white = noise.get(noise.len() / 2).unwrap_or(&trace) + 1e-9 * (1.0 + trace);
    (0..count).for_each(|date| sums[date * count + date] += white);
    sums
}

/// They add up to 0, since the dates have no common reference, and to 1 over the dates that are moved.
pub fn weights(covariance: &[f64], days: &[f64], is_moved: &[bool]) -> Vec<f64> {
    let count = is_moved.len();
    // A gap may hide a creeping fault, of which the image shows nothing else.
    let trace: f64 = (0..count).map(|date| covariance[date * count + date]).sum();
    let time = |date: usize| (days[date] - days[0]) / (days[count - 1] - days[0]) - 0.5;
    let creep = CREEP * trace;
    let dense = Dense::new(count, |row, column| {
        covariance[row * count + column] + creep * time(row) * time(column)
    });
    let own = dense.solve(is_moved.iter().map(|&is_moved| f64::from(is_moved)));
    let all = dense.solve(vec![1.0; count]);
    let share = own.iter().sum::<f64>() / all.iter().sum::<f64>();
    let weights = Vec::from_iter(own.iter().zip(all).map(|(own, all)| own - share * all));
    let moved: f64 = weights.iter().zip(is_moved).filter(|at| *at.1).map(|at| at.0).sum();
    weights.iter().map(|weight| weight / moved).collect()
}
