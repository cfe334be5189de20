//! Builds the graph of blocks and patches, piece by piece.
//!
//! The first nodes are the blocks. They carry the offsets through noise and across masks, by links that are
//! weaker than one pixel of contact between patches.

use std::collections::BTreeMap;

use pellicle_runtime::zeroed;
use rayon::prelude::*;

use super::offsets::Link;
use super::patches::Patches;
use super::seam::{Side, mode};
use super::{Area, Kind, Layout, Piece, Pixel};
use crate::{Components, Fill};

/// The weights of links.
pub const ACROSS_A_GAP: i32 = 1;
pub const THROUGH_NOISE: i32 = 4;
pub const PER_PIXEL: i32 = 32;
/// The spacing of the pixels at which an overlap is sampled.
const SAMPLED: usize = 8;

/// A piece that has been unwrapped and labelled.
pub struct Solved<'a> {
    /// NaN where it is masked, or is fill.
    pub phase: &'a [f32],
    /// The cycles to add to it.
    pub cycles: &'a [i32],
    /// Its labels.
    pub components: &'a Components,
    /// Its fill, which has not been restored.
    pub fill: Option<&'a Fill>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Node {
    /// A patch's pixels, or a block's valid pixels that are in no patch.
    pub pixels: u32,
    /// It keeps its label, however few pixels that has.
    pub is_small_island: bool,
}

/// Takes the pieces of one plane, in order.
pub struct Stitcher {
    pub(super) layout: Layout,
    pub(super) nodes: Vec<Node>,
    pub(super) links: Vec<Link>,
    /// The node of each piece's first patch.
    pub(super) first_patches: Vec<u32>,
    /// The sum of the cycles of all valid pixels.
    pub(super) cycles: i64,
    /// The weight of each block's votes for a level at which it joins the fill.
    pub(super) fill_votes: BTreeMap<(u32, i32), usize>,
    /// The seams that wait for a later piece: below each column of pieces, and right of the last piece.
    below: Vec<Side>,
    right: Side,
}

impl Stitcher {
    /// It has no piece yet.
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            nodes: vec![Node::default(); layout.blocks()],
            links: Vec::new(),
            first_patches: Vec::new(),
            cycles: 0,
            fill_votes: BTreeMap::new(),
            below: (0..layout.grid()[1]).map(|_| Side::default()).collect(),
            right: Side::default(),
        }
    }

    /// Takes the next piece, and returns the pixels of its core.
    pub fn add(&mut self, solved: &Solved) -> Vec<Pixel> {
        let (layout, number) = (self.layout, self.first_patches.len());
        let (piece, across) = (layout.piece(number), number % layout.grid()[1]);
        let mut view = View { layout, piece: &piece, pixels: classify(solved) };

        // Most links then need no offset, and the search for the best has little to do.
        let earlier = [std::mem::take(&mut self.below[across]), std::mem::take(&mut self.right)];
        let overlaps = [0, 1].map(|axis| view.overlap(axis, piece.core[axis].start));
        let shift = mode((0..2).flat_map(|axis| earlier[axis].votes(&overlaps[axis]))).unwrap_or(0);
        view.pixels.par_iter_mut().for_each(|pixel| pixel.0 += shift << 2);
        if let Some(fill) = solved.fill {
            fill.votes(solved.phase, solved.cycles, |pixel, level, weight| {
                let place = view.place_of(pixel);
                if (0..2).all(|axis| piece.core[axis].contains(&place[axis])) {
                    let key = (layout.block_at(place), level + shift);
                    *self.fill_votes.entry(key).or_default() += weight;
                }
            });
        }

        let core = view.crop(&piece.core);
        let patches = Patches::of(&core, piece.core[1].len(), layout.block);
        let (first, mut links) = (self.nodes.len() as u32, Vec::new());
        self.first_patches.push(first);
        self.add_blocks(&piece.core, &core, &mut links);
        self.add_patches(&piece, &patches, solved.components, &mut links);

        let side = |axis: usize, is_end| view.side(axis, is_end, &patches, first);
        for (axis, earlier) in earlier.iter().enumerate() {
            earlier.link(&side(axis, false), &mut links);
        }
        (self.below[across], self.right) = (side(0, true), side(1, true));

        links.par_sort_unstable();
        let alike = |a: &Link, b: &Link| (a.from, a.to, a.rise) == (b.from, b.to, b.rise);
        let pooled = |links: &[Link]| Link {
            weight: links.iter().map(|link| link.weight).sum(),
            ..links[0]
        };
        self.links.extend(links.chunk_by(alike).map(pooled));
        core
    }

    /// Counts the pixels of each block, and links it to those before it in the core.
    fn add_blocks(&mut self, area: &Area, core: &[Pixel], links: &mut Vec<Link>) {
        let (layout, width) = (self.layout, area[1].len());
        let of_band = |band: &[Pixel]| {
            let mut totals = vec![(0, 0); width.div_ceil(layout.block)];
            for row in band.chunks(width) {
                for ((count, sum), pixels) in totals.iter_mut().zip(row.chunks(layout.block)) {
                    for pixel in pixels {
                        *count += u32::from(pixel.is_valid());
                        *sum += i64::from(pixel.cycles() * i32::from(pixel.is_valid()));
                    }
                }
            }
            totals
        };
        let bands: Vec<_> = core.par_chunks(layout.block * width).map(of_band).collect();
        for (row, totals) in area[0].clone().step_by(layout.block).zip(bands) {
            for (column, (pixels, sum)) in area[1].clone().step_by(layout.block).zip(totals) {
                let to = layout.block_at([row, column]);
                self.nodes[to as usize].pixels = pixels;
                self.cycles += sum;
                let above = (row > area[0].start).then(|| [row - 1, column]);
                let left = (column > area[1].start).then(|| [row, column - 1]);
                for from in above.into_iter().chain(left).map(|place| layout.block_at(place)) {
                    let is_gap = pixels == 0 || self.nodes[from as usize].pixels == 0;
                    let weight = if is_gap { ACROSS_A_GAP } else { THROUGH_NOISE };
                    links.push(Link { from, to, rise: 0, weight });
                }
            }
        }
    }

    fn add_patches(
        &mut self,
        piece: &Piece,
        patches: &Patches,
        components: &Components,
        links: &mut Vec<Link>,
    ) {
        let (first, [rows, columns]) = (self.nodes.len() as u32, piece.inner());
        for (run, &patch) in patches.runs.all.iter().zip(&patches.of_run) {
            let (row, span, node) = (run.row as usize, run.columns(), first + patch);
            let block =
                self.layout.block_at([piece.core[0].start + row, piece.core[1].start + span.start]);
            if node as usize == self.nodes.len() {
                let label = components.labels[[rows.start + row, columns.start + span.start]];
                self.nodes
                    .push(Node { pixels: 0, is_small_island: label as usize > components.large });
                links.push(Link { from: block, to: node, rise: 0, weight: THROUGH_NOISE });
            }
            self.nodes[node as usize].pixels += span.len() as u32;
            self.nodes[block as usize].pixels -= span.len() as u32;
        }
        patches.for_each_contact(|from, to, pixels| {
            links.push(Link {
                from: first + from,
                to: first + to,
                rise: 0,
                weight: PER_PIXEL * pixels as i32,
            });
        });
    }
}

fn classify(Solved { phase, cycles, components, fill }: &Solved) -> Vec<Pixel> {
    let mut pixels: Vec<Pixel> = zeroed(phase.len());
    let labels = components.labels.as_slice().expect("standard layout");
    (&mut pixels, *phase, *cycles, labels).into_par_iter().for_each(
        |(pixel, phase, &cycles, &label)| {
            let kind = if label > 0 { Kind::Labelled } else { Kind::Unlabelled };
            *pixel =
                if phase.is_nan() { Pixel::new(0, Kind::Masked) } else { Pixel::new(cycles, kind) };
        },
    );
    if let Some(fill) = fill {
        fill.paint(&mut pixels, Pixel::new(0, Kind::Fill));
    }
    pixels
}

/// The pixels of a piece, by their places in the image.
struct View<'a> {
    layout: Layout,
    piece: &'a Piece,
    pixels: Vec<Pixel>,
}

impl View<'_> {
    fn index(&self, [row, column]: [usize; 2]) -> usize {
        let [rows, columns] = &self.piece.area;
        (row - rows.start) * columns.len() + column - columns.start
    }

    fn place_of(&self, index: usize) -> [usize; 2] {
        let [rows, columns] = &self.piece.area;
        [rows.start + index / columns.len(), columns.start + index % columns.len()]
    }

    fn crop(&self, [rows, columns]: &Area) -> Vec<Pixel> {
        let mut pixels = zeroed(rows.len() * columns.len());
        pixels.par_chunks_mut(columns.len()).zip(rows.clone()).for_each(|(pixels, row)| {
            pixels
                .copy_from_slice(&self.pixels[self.index([row, columns.start])..][..pixels.len()]);
        });
        pixels
    }

    /// The samples that it shares with the piece beyond the seam before row or column `seam`.
    fn overlap(&self, axis: usize, seam: usize) -> Vec<Pixel> {
        if seam == 0 || seam == self.layout.shape[axis] {
            return Vec::new();
        }
        let mut area = self.piece.core.clone();
        area[axis] =
            seam - self.layout.margin..self.layout.shape[axis].min(seam + self.layout.margin);
        let [rows, columns] = area.map(|span| span.step_by(SAMPLED));
        let places = rows.flat_map(|row| columns.clone().map(move |column| [row, column]));
        places.map(|place| self.pixels[self.index(place)]).collect()
    }

    /// The seam at the start or the end of the core along `axis`. It is empty at the image's border.
    fn side(&self, axis: usize, is_end: bool, patches: &Patches, first_patch: u32) -> Side {
        let core = &self.piece.core;
        let seam = if is_end { core[axis].end } else { core[axis].start };
        let mut side = Side { overlap: self.overlap(axis, seam), ..Side::default() };
        for along in core[1 - axis].clone().filter(|_| !side.overlap.is_empty()) {
            let places = [seam - 1, seam].map(|across| [[across, along], [along, across]][axis]);
            let (pair, own) =
                (places.map(|place| self.pixels[self.index(place)]), usize::from(!is_end));
            let block = self.layout.block_at(places[own]);
            let in_core = [0, 1].map(|axis| places[own][axis] - core[axis].start);
            side.nodes.push(if pair[own].is(Kind::Labelled) {
                first_patch + patches.at(in_core)
            } else {
                block
            });
            side.pairs.push(pair);
            side.blocks.push(block);
        }
        side
    }
}
