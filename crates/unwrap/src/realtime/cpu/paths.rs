//! Measures the paths between anchors, and afterwards unwraps the pixels along them.

use pellicle_fixed::realtime::{BLOCK, Guide, cost, guide_phase, step};
use pellicle_runtime::{Cancelled, Progress, each, update, zeroed};
use rayon::prelude::*;

use super::Frame;
use crate::realtime::samples::cycles_of;
use crate::realtime::tree::{Anchor, Span};

/// The sum of the steps along each path of four edges, and the highest rank among those edges.
/// A rank is an edge's cost, followed by two bits for its place in the path.
struct Totals {
    steps: Vec<i16>,
    ranks: Vec<i16>,
}

/// The paths that start in one row of anchors.
struct Row {
    /// From every pixel of the row.
    down: Totals,
    /// The step and the rank of each edge along the row.
    across: Totals,
}

pub struct Paths<'a> {
    frame: &'a Frame,
    guides: &'a [Guide],
    rows: Vec<Row>,
    pub anchors: Vec<Anchor>,
}

#[inline(always)]
fn rank(cost: i16, place: i16) -> i16 {
    (cost << 2) | place
}

impl<'a> Paths<'a> {
    pub fn of(
        frame: &'a Frame,
        guides: &'a [Guide],
        progress: Progress,
    ) -> Result<Self, Cancelled> {
        let (block_rows, block_columns) = frame.blocks();
        let counter = progress.counter(block_rows);
        let mut anchors = vec![Anchor::default(); block_rows * block_columns];
        let mut paths = Self { frame, guides, rows: Vec::new(), anchors: Vec::new() };
        let rows = anchors.par_chunks_mut(block_columns).enumerate().map(|(block_row, anchors)| {
            let first = BLOCK * block_row;
            let row = Row { down: paths.down(first), across: paths.across(first) };
            for (column, anchor) in (0..).step_by(BLOCK).zip(anchors) {
                let (step, rank) = row.across.of_block(column);
                let down = Span::new(row.down.steps[column], row.down.ranks[column] >> 2);
                let is_valid = frame.quality.row(first)[column] > 0;
                *anchor = Anchor { spans: [down, Span::new(step, rank >> 2)], is_valid };
            }
            counter.add(1).map(|()| row)
        });
        paths.rows = rows.collect::<Result<_, _>>()?;
        Ok(Self { anchors, ..paths })
    }

    /// The phases and the guides of a row, or of the nearest one in the frame.
    fn row(&self, row: usize, down: isize) -> (&[i16], &[Guide]) {
        let row = row.saturating_add_signed(down).min(self.frame.shape.0 - 1);
        (self.frame.phase.row(row), &self.guides[row * self.frame.width()..])
    }

    fn down(&self, first: usize) -> Totals {
        let (isa, width) = (self.frame.isa, self.frame.width());
        let (mut steps, mut ranks) = (vec![0i16; width], vec![0i16; width]);
        for (place, row) in (0..).zip(first..first + BLOCK) {
            let [(a, p), (b, q), (c, r), (d, s)] = [-1, 0, 1, 2].map(|down| self.row(row, down));
            update!(isa, sum = &mut steps[..], [b = b, c = c, q = q, r = r], {
                sum.wrapping_add(step(guide_phase(b, q), guide_phase(c, r)))
            });
            update!(
                isa,
                max = &mut ranks[..],
                [a = a, b = b, c = c, d = d, p = p, q = q, r = r, s = s],
                {
                    let phases = [
                        guide_phase(a, p),
                        guide_phase(b, q),
                        guide_phase(c, r),
                        guide_phase(d, s),
                    ];
                    max.max(rank(cost(phases, [q, r]), place))
                }
            );
        }
        Totals { steps, ranks }
    }

    fn across(&self, row: usize) -> Totals {
        let (isa, width, columns) = (self.frame.isa, self.frame.width(), self.frame.shape.1);
        // With the end pixels repeated: once on the left, and as far as is needed on the right.
        let (phase, guides) = self.row(row, 0);
        let [phase, guides] = [phase, guides].map(|values| {
            let mut extended = [&values[..1], &values[..columns]].concat();
            extended.resize(width + 3, values[columns - 1]);
            extended
        });
        let mut phases = phase;
        update!(isa, phase = &mut phases[..], [guide = guides], guide_phase(phase, guide));

        let (mut steps, mut ranks) = (vec![0; width], vec![0; width]);
        let [a, b, c, d] = [0, 1, 2, 3].map(|first| &phases[first..]);
        each!(isa, &mut steps[..], [b = b, c = c], step(b, c));
        each!(
            isa,
            &mut ranks[..],
            [a = a, b = b, c = c, d = d, q = guides[1..], r = guides[2..]],
            cost([a, b, c, d], [q, r])
        );
        for costs in ranks.as_chunks_mut::<BLOCK>().0 {
            *costs = std::array::from_fn(|place| rank(costs[place], place as i16));
        }
        Totals { steps, ranks }
    }

    /// Gives the cycles to add to each of the `turns`, from those of the anchors' guide phases.
    pub fn fill(
        &self,
        known: &[i32],
        turns: &[f32],
        progress: Progress,
    ) -> Result<Vec<i32>, Cancelled> {
        let Frame { shape: (_, columns), isa, .. } = *self.frame;
        let known = known.par_chunks(self.frame.blocks().1);
        let anchor_rows: Vec<_> =
            known.zip(&self.rows).map(|(known, row)| row.fill(known)).collect();

        let counter = progress.counter(self.rows.len());
        let mut cycles = zeroed(turns.len());
        let bands = cycles.par_chunks_mut(BLOCK * columns).zip(turns.par_chunks(BLOCK * columns));
        bands.enumerate().try_for_each(|(block_row, (cycles, turns))| {
            let Totals { steps, ranks } = &self.rows[block_row].down;
            let mut of_guides = anchor_rows[block_row].clone();
            let mut cuts = vec![0i32; of_guides.len()];
            if let Some(next) = anchor_rows.get(block_row + 1) {
                each!(isa, &mut cuts[..], [first = of_guides, next = next, steps = steps], {
                    next.wrapping_sub(first).wrapping_sub(steps.into())
                });
            }
            let rows = cycles.chunks_mut(columns).zip(turns.chunks(columns));
            for (place, (cycles, turns)) in (0i16..).zip(rows) {
                let [(b, q), (c, r)] =
                    [0, 1].map(|k| self.row(BLOCK * block_row, isize::from(place) + k));
                each!(isa, cycles, [of_guide = of_guides, turns = turns, b = b, q = q], {
                    cycles_of(turns, b, of_guide.wrapping_add(step(guide_phase(b, q), b).into()))
                });
                update!(
                    isa,
                    above = &mut of_guides[..],
                    [b = b, c = c, q = q, r = r, rank = ranks, cut = cuts],
                    above
                        .wrapping_add(step(guide_phase(b, q), guide_phase(c, r)).into())
                        .wrapping_add(if rank & 3 == place { cut } else { 0 })
                );
            }
            counter.add(1)
        })?;
        Ok(cycles)
    }
}

impl Totals {
    /// The sum of the steps and the highest rank of the four edges from `first` on.
    #[inline(always)]
    fn of_block(&self, first: usize) -> (i16, i16) {
        let rank = self.ranks[first..][..BLOCK].iter().fold(0, |max, &rank| max.max(rank));
        (self.steps[first..][..BLOCK].iter().sum(), rank)
    }
}

impl Row {
    /// The cycles of the guide phases along the row, from those `known` for its anchors.
    fn fill(&self, known: &[i32]) -> Vec<i32> {
        let mut cycles = vec![0; BLOCK * known.len()];
        for (index, cycles) in cycles.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
            let (total, rank) = self.across.of_block(BLOCK * index);
            let cut = known.get(index + 1).map_or(0, |next| next - known[index] - i32::from(total));
            let mut running = known[index];
            for (place, &step) in (0..).zip(&self.across.steps[BLOCK * index..][..BLOCK]) {
                cycles[place as usize] = running;
                running += i32::from(step) + if rank & 3 == place { cut } else { 0 };
            }
        }
        cycles
    }
}
