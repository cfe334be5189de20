//! The multigrid solver for the smooth surface: W-cycles of red-black Gauss-Seidel sweeps.

use pellicle_runtime::{Isa, each, update, zeroed};
use rayon::prelude::*;

use crate::relax::{COARSE_SHARE, anchor, level_shapes};
use crate::sweep::checkerboard::{
    Arena, Checkerboard, Edges, Plane, columns_of, edges_around, first_column, join_row,
    rows_per_task, take_alternate,
};
use crate::sweep::cpu::{add_residual, relax};
use crate::sweep::{BLACK, RED};
use crate::tiles::LINE;

pub struct Level<'a> {
    shape: (usize, usize),
    pub w: Edges<'a>,
    pub b: Checkerboard<'a>,
    d: Checkerboard<'a>,
}

pub struct Multigrid<'a> {
    /// The finest first.
    levels: Vec<Level<'a>>,
    /// The finest level's d before the last round.
    earlier: Checkerboard<'a>,
    isa: Isa,
}

impl<'a> Multigrid<'a> {
    pub fn memory(shape: (usize, usize)) -> Vec<f32> {
        Arena::memory(
            level_shapes(shape).flat_map(|shape| [shape; Level::PLANES]).chain([shape; 2]),
        )
    }

    /// The levels are empty until the finest has its equations and [`Self::coarsen`] has run.
    pub fn new(shape: (usize, usize), memory: &'a mut [f32], isa: Isa) -> Self {
        let mut arena = Arena::new(memory);
        let levels = level_shapes(shape).map(|shape| Level::new(shape, &mut arena)).collect();
        Self { levels, earlier: arena.checkerboard(shape), isa }
    }

    pub fn finest(&mut self) -> &mut Level<'a> {
        &mut self.levels[0]
    }

    pub fn coarsen(&mut self) {
        for index in 1..self.levels.len() {
            let (finer, coarser) = self.levels.split_at_mut(index);
            finer[index - 1].coarsen_weights(&mut coarser[0], self.isa);
        }
    }

    /// One cycle. Returns the weighted mean square of the change in the slopes.
    pub fn round(&mut self) -> f64 {
        for (earlier, now) in self.earlier.iter_mut().zip(&self.levels[0].d) {
            earlier.update_rows(|row, values| values.copy_from_slice(now.row(row)));
        }
        cycle(&mut self.levels, self.isa);

        let Self { levels, earlier, isa } = &*self;
        let Level { shape, w, d, .. } = &levels[0];
        // Every edge has one red end. Add the rows in order, so that the threads do not affect the
        // sum.
        let of_row = |sums: &mut [Vec<f32>; 2], row: usize| {
            sums.iter_mut().for_each(|sums| sums.fill(0.0));
            let (now, before) = (d[BLACK].around(row, RED), earlier[BLACK].around(row, RED));
            for (side, w) in edges_around(w, row, RED).into_iter().enumerate() {
                update!(
                    isa,
                    sum = &mut sums[0],
                    [
                        w = w,
                        r = d[RED].row(row),
                        r_before = earlier[RED].row(row),
                        s = now[side],
                        s_before = before[side],
                    ],
                    sum + w * ((r - r_before) - (s - s_before)).powi(2)
                );
                update!(isa, sum = &mut sums[1], [w = w], sum + w);
            }
            sums.each_ref().map(|sums| total(sums))
        };
        let scratch = || [(); 2].map(|()| vec![0.0; d[RED].len]);
        let rows: Vec<[f64; 2]> = (0..shape.0).into_par_iter().map_init(scratch, of_row).collect();
        rows.iter().map(|row| row[0]).sum::<f64>() / rows.iter().map(|row| row[1]).sum::<f64>()
    }

    pub fn heights(&self) -> Vec<f32> {
        let (Level { shape, d, .. }, isa) = (&self.levels[0], self.isa);
        let mut heights = zeroed(shape.0 * shape.1);
        heights.par_chunks_mut(shape.1).enumerate().for_each(|(row, to)| join_row(d, row, to, isa));
        heights
    }
}

fn total(values: &[f32]) -> f64 {
    let mut lanes = [0f32; LINE];
    for line in values.as_chunks::<LINE>().0 {
        lanes = std::array::from_fn(|lane| lanes[lane] + line[lane]);
    }
    lanes.iter().sum::<f32>().into()
}

fn cycle(levels: &mut [Level], isa: Isa) {
    let Some((level, coarser)) = levels.split_first_mut() else { return };
    level.sweep(isa);
    if !coarser.is_empty() {
        level.restrict(&mut coarser[0], isa);
        cycle(coarser, isa);
        cycle(coarser, isa);
        level.correct(&coarser[0], isa);
    }
    level.sweep(isa);
}

impl<'a> Level<'a> {
    const PLANES: usize = 8;

    fn new(shape: (usize, usize), arena: &mut Arena<'a>) -> Self {
        let [down, across, b, mut d] = [(); 4].map(|()| arena.checkerboard(shape));
        // Write before reading, or each page would fault twice.
        d[BLACK].update_rows(|_, d| d.fill(0.0));
        Self { shape, w: [down, across], b, d }
    }

    fn coarsen_weights(&self, coarse: &mut Self, isa: Isa) {
        for (axis, w) in self.w.iter().enumerate() {
            // The two edges that enter a block from above, or from the left.
            self.gather(&mut coarse.w[axis], isa, |row, sums| {
                let [first, right] = columns_of(w, 2 * row);
                let second = if axis == 0 { right } else { columns_of(w, 2 * row + 1)[0] };
                each!(isa, sums, [a = first, b = second], COARSE_SHARE as f32 * (a + b));
            });
        }
    }

    fn sweep(&mut self, isa: Isa) {
        for colour in [RED, BLACK] {
            let [red, black] = &mut self.d;
            let (own, other) = if colour == RED { (red, &*black) } else { (black, &*red) };
            own.update_rows(|row, d| {
                let w = edges_around(&self.w, row, colour);
                relax(d, self.b[colour].row(row), w, other.around(row, colour), isa);
            });
        }
    }

    /// Restricts the residual to `coarse`. After a sweep, the black residuals are only rounding
    /// error. They are included anyway, or the residuals would not sum to zero and a long image
    /// would not converge.
    fn restrict(&self, coarse: &mut Self, isa: Isa) {
        self.gather(&mut coarse.b, isa, |row, sums| {
            sums.fill(0.0);
            for row in 2 * row..self.shape.0.min(2 * row + 2) {
                for colour in [RED, BLACK] {
                    let (w, d) = (
                        edges_around(&self.w, row, colour),
                        self.d[1 - colour].around(row, colour),
                    );
                    add_residual(sums, self.d[colour].row(row), self.b[colour].row(row), w, d, isa);
                }
            }
        });
        // The next half-sweep sets the red pixels from the black alone.
        coarse.d[BLACK].update_rows(|_, d| d.fill(0.0));
    }

    /// Adds the coarse correction. Only black pixels need it, since the next half-sweep overwrites
    /// the red.
    fn correct(&mut self, coarse: &Self, isa: Isa) {
        let (row, column) = anchor(coarse.shape);
        let offset = columns_of(&coarse.d, row)[column % 2][column / 2];
        self.d[BLACK].update_rows(|row, d| {
            let [even, odd] = columns_of(&coarse.d, row / 2);
            let pairs = d.as_chunks_mut::<2>().0;
            update!(
                isa,
                d = pairs,
                [even = even, odd = odd],
                [d[0] + (even - offset), d[1] + (odd - offset)]
            );
        });
    }

    /// Fills `coarse` from `of_row(row, values)`, which gives a value for each block of that row.
    fn gather(
        &self,
        coarse: &mut Checkerboard,
        isa: Isa,
        of_row: impl Fn(usize, &mut [f32]) + Sync,
    ) {
        let (rows, len, stride) = (self.shape.0.div_ceil(2), self.d[RED].len, coarse[RED].stride());
        let band = rows_per_task(rows, 2 * len);
        let task = |(index, (red, black)): (usize, (&mut [f32], &mut [f32]))| {
            let mut values = vec![0.0; len];
            let both = red.chunks_mut(stride).zip(black.chunks_mut(stride));
            for (row, (red, black)) in (index * band..).zip(both) {
                of_row(row, &mut values);
                take_alternate(&values, first_column(row, RED), red, isa);
                take_alternate(&values, first_column(row, BLACK), black, isa);
            }
        };
        let [red, black] = coarse.each_mut().map(Plane::rows_mut);
        match band >= rows {
            true => task((0, (red, black))),
            false => {
                let bands =
                    red.par_chunks_mut(band * stride).zip(black.par_chunks_mut(band * stride));
                bands.enumerate().for_each(task);
            }
        }
    }
}
