//! The dates that a move is compared with, and stand-ins for those that are noise at a node.
//!
//! A date that is noise can be off by cycles. Its stand-in is its value at the nearest node where it is *sound*, plus
//! the difference between the two nodes, from a line through the dates that are sound at both.

use super::NodeDates;
use crate::{Grid, Network};

/// The most dates of a window.
pub const DATES: usize = 24;

pub struct Window {
    /// Those that are sound anywhere, and their days.
    pub dates: Vec<usize>,
    pub days: Vec<f64>,
    /// By node, a bit for each date: the most dates that sound pairs connect there, or none if the node has no values.
    sound: Vec<u32>,
    /// By date and node: the nearest node at which it is sound.
    sources: Vec<Vec<u16>>,
}

fn bits(mut set: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        lowest
    })
}

impl Window {
    pub fn new(network: &Network, grid: Grid, all: &NodeDates, among: &[usize]) -> Self {
        let mut members = vec![0_u32; network.days.len()];
        let mut largest_set = |among: &[usize], node: usize| {
            let sets = || among.iter().map(|&date| usize::from(all.sets[date][node]));
            sets().enumerate().for_each(|(place, set)| members[set] |= 1 << place);
            let taken = sets().map(|set| std::mem::take(&mut members[set]));
            taken.filter(|set| set.count_ones() > 1).max_by_key(|set| set.count_ones()).unwrap_or(0)
        };
        let mut sound: Vec<u32> = (0..grid.nodes()).map(|node| largest_set(among, node)).collect();
        let anywhere = sound.iter().fold(0, |any, one| any | one);
        let dates: Vec<usize> = bits(anywhere).map(|place| among[place]).collect();
        if dates.len() < among.len() {
            sound = (0..grid.nodes()).map(|node| largest_set(&dates, node)).collect();
        }
        let sources_of = |place: usize| {
            let nearest =
                grid.nearest((0..grid.nodes()).filter(|&node| sound[node] >> place & 1 == 1));
            nearest.iter().map(|&(source, _)| source as u16).collect()
        };
        let sources: Vec<Vec<u16>> = (0..dates.len()).map(sources_of).collect();
        let days = dates.iter().map(|&date| network.days[date]).collect();
        Self { dates, days, sound, sources }
    }

    /// The bits of these dates.
    pub fn bits_of(&self, dates: [usize; 2]) -> Option<u32> {
        let [a, b] = dates.map(|date| self.dates.binary_search(&date).ok());
        Some(1 << a? | 1 << b?)
    }

    /// Whether the dates with these bits are sound at a node, and every other has a stand-in.
    pub fn has_values(&self, bits: u32, node: usize) -> bool {
        let own = self.sound[node];
        let shares_a_date = |sources: &Vec<u16>| own & self.sound[usize::from(sources[node])] != 0;
        own != 0
            && own & bits == bits
            && (self.is_sound(node) || self.sources.iter().all(shares_a_date))
    }

    /// Whether all dates are.
    pub fn is_sound(&self, node: usize) -> bool {
        self.sound[node].count_ones() as usize == self.dates.len()
    }

    /// The places of the dates that are not.
    pub fn stand_ins(&self, node: usize) -> impl Iterator<Item = usize> {
        bits(!self.sound[node] & ((1 << self.dates.len()) - 1))
    }

    /// The turns of each date at a node that has values.
    pub fn turns<'a>(&'a self, all: &'a NodeDates, node: usize) -> impl Iterator<Item = f64> + 'a {
        let at = move |place: usize, node: usize| f64::from(all.turns[self.dates[place]][node]);
        (0..self.dates.len()).map(move |place| {
            if self.sound[node] >> place & 1 == 1 {
                return at(place, node);
            }
            let source = usize::from(self.sources[place][node]);
            let mut sums = [0.0; 5];
            for other in bits(self.sound[node] & self.sound[source]) {
                let (day, rise) =
                    (self.days[other] - self.days[place], at(other, node) - at(other, source));
                let terms = [1.0, day, rise, day * day, day * rise];
                sums = std::array::from_fn(|index| sums[index] + terms[index]);
            }
            let [count, day, rise, squares, moment] = sums;
            let slope = if count > 1.0 {
                (count * moment - day * rise) / (count * squares - day * day)
            } else {
                0.0
            };
            at(place, source) + (rise - slope * day) / count
        })
    }
}
