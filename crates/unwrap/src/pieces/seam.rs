//! What two neighbouring pieces say of the pixels where their cores meet.

use std::collections::BTreeMap;

use super::offsets::Link;
use super::stitcher::{ACROSS_A_GAP, PER_PIXEL, THROUGH_NOISE};
use super::{Kind, Pixel};

/// One piece's view of a seam.
#[derive(Default)]
pub struct Side {
    /// The two pixels across each place of the seam, the earlier first.
    pub pairs: Vec<[Pixel; 2]>,
    /// The node of the one in this piece's core: its patch, or else its block.
    pub nodes: Vec<u32>,
    /// That pixel's block.
    pub blocks: Vec<u32>,
    /// A sparse grid of the whole overlap, which also spans a mask along the seam.
    pub overlap: Vec<Pixel>,
}

/// How many cycles the earlier piece has more than the later, if both unwrapped the pixel.
fn lead((earlier, later): (&Pixel, &Pixel)) -> Option<i32> {
    (earlier.is_valid() && later.is_valid()).then(|| earlier.cycles() - later.cycles())
}

/// The value that has the most weight.
pub fn mode(votes: impl Iterator<Item = (i32, usize)>) -> Option<i32> {
    let mut totals = BTreeMap::<i32, usize>::new();
    votes.for_each(|(value, weight)| *totals.entry(value).or_default() += weight);
    totals.into_iter().max_by_key(|&(_, total)| total).map(|(value, _)| value)
}

impl Side {
    /// Votes for the cycles to add to a piece, from what it has in `overlap`.
    pub fn votes(&self, overlap: &[Pixel]) -> impl Iterator<Item = (i32, usize)> {
        self.overlap.iter().zip(overlap).filter_map(lead).map(|lead| (lead, 1))
    }

    /// Links the nodes of this side to those of the `later`.
    pub fn link(&self, later: &Self, links: &mut Vec<Link>) {
        let leads =
            |at: usize| [0, 1].map(|pixel| lead((&self.pairs[at][pixel], &later.pairs[at][pixel])));
        let mut start = 0;
        for block in self.blocks.chunk_by(|a, b| a == b) {
            let places = start..start + block.len();
            let rise = mode(places.clone().flat_map(leads).flatten().map(|lead| (lead, 1)));
            let weight = if rise.is_some() { THROUGH_NOISE } else { ACROSS_A_GAP };
            links.push(Link {
                from: block[0],
                to: later.blocks[start],
                rise: rise.unwrap_or(0),
                weight,
            });
            for at in places {
                if let [Some(rise), Some(second)] = leads(at)
                    && rise == second
                    && self.pairs[at][0].is(Kind::Labelled)
                    && later.pairs[at][1].is(Kind::Labelled)
                {
                    links.push(Link {
                        from: self.nodes[at],
                        to: later.nodes[at],
                        rise,
                        weight: PER_PIXEL,
                    });
                }
            }
            start += block.len();
        }
    }
}
