//! A run-length encoded set of pixels. Runs are few, so serial algorithms on them are cheap.

use std::ops::Range;

use rayon::prelude::*;

use super::UnionFind;

#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub row: u32,
    start: u32,
    end: u32,
}

impl Run {
    pub fn columns(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Which pixels are neighbours.
#[derive(Clone, Copy, PartialEq)]
pub enum Connectivity {
    Four,
    Eight,
}

pub struct Runs {
    /// From the top left.
    pub all: Vec<Run>,
    /// The index of each row's first run, followed by the total.
    starts: Vec<usize>,
    columns: usize,
}

impl Runs {
    /// The pixels of `image` that are `inside`.
    pub fn of<T: Copy + Sync>(
        image: &[T],
        columns: usize,
        inside: impl Fn(T) -> bool + Sync,
    ) -> Self {
        let inside = &inside;
        let of_row = |(row, values): (usize, _)| {
            let mut end = 0;
            std::iter::from_fn(move || {
                let start = first_from(values, end, inside);
                end = first_from(values, start, |value| !inside(value));
                (start < end).then_some(Run {
                    row: row as u32,
                    start: start as u32,
                    end: end as u32,
                })
            })
        };
        let all: Vec<Run> = image.par_chunks(columns).enumerate().flat_map_iter(of_row).collect();
        let start_of = |row| all.partition_point(|run| (run.row as usize) < row);
        Self { starts: (0..=image.len() / columns).map(start_of).collect(), all, columns }
    }

    /// The pixels of `phase` that are not masked.
    pub fn valid(phase: &[f32], columns: usize) -> Self {
        Self::of(phase, columns, |phase| !phase.is_nan())
    }

    /// The same pixels, in runs that cross no multiple of `step` columns.
    pub fn split(self, step: u32) -> Self {
        let parts = |Run { row, start, end }: Run| {
            let starts =
                std::iter::successors(Some(start), move |start| Some((start / step + 1) * step));
            let starts = starts.take_while(move |&start| start < end);
            starts.map(move |start| Run { row, start, end: end.min((start / step + 1) * step) })
        };
        let all: Vec<Run> = self.all.into_iter().flat_map(parts).collect();
        let start_of = |row| all.partition_point(|run| (run.row as usize) < row);
        Self { starts: (0..self.starts.len()).map(start_of).collect(), all, columns: self.columns }
    }

    /// The index in the image of this run's first pixel.
    pub fn first_pixel(&self, number: usize) -> usize {
        let run = self.all[number];
        run.row as usize * self.columns + run.columns().start
    }

    /// The numbers of the runs in `row`.
    pub fn in_row(&self, row: usize) -> Range<usize> {
        self.starts[row]..self.starts[row + 1]
    }

    /// The index of the run that contains this pixel, which must be in the set.
    pub fn at(&self, row: usize, column: usize) -> usize {
        let numbers = self.in_row(row);
        numbers.start + self.all[numbers].partition_point(|run| run.columns().end <= column)
    }

    /// Calls `visit(above, below, column)` for each two runs that touch, with the first column of
    /// the later-starting one.
    pub fn for_each_contact(
        &self,
        connectivity: Connectivity,
        mut visit: impl FnMut(usize, usize, usize),
    ) {
        let reach = u32::from(connectivity == Connectivity::Eight);
        for row in 1..self.starts.len() - 1 {
            let (mut above, mut below) = (self.in_row(row - 1), self.in_row(row));
            while !above.is_empty() && !below.is_empty() {
                let (a, b) = (self.all[above.start], self.all[below.start]);
                let first = a.start.max(b.start);
                if first < a.end.min(b.end) + reach {
                    visit(above.start, below.start, first as usize);
                }
                (if a.end < b.end { &mut above } else { &mut below }).start += 1;
            }
        }
    }

    /// For each run, the number of the first run of its region; and the pixels of each region, at
    /// that number.
    pub fn regions(&self, connectivity: Connectivity) -> (Vec<usize>, Vec<usize>) {
        let mut union_find = UnionFind::new(self.all.len());
        self.for_each_contact(connectivity, |above, below, _| _ = union_find.join(above, below, 0));
        let regions = Vec::from_iter((0..self.all.len()).map(|run| union_find.find(run).0));
        let mut sizes = vec![0; regions.len()];
        regions
            .iter()
            .zip(&self.all)
            .for_each(|(&region, run)| sizes[region] += run.columns().len());
        (regions, sizes)
    }

    /// Whether each of these [regions](Self::regions) touches the image's border, at its number.
    pub fn on_border(&self, regions: &[usize]) -> Vec<bool> {
        let rows = self.starts.len() - 1;
        let mut touches = vec![false; regions.len()];
        for (run, &region) in self.all.iter().zip(regions) {
            let (row, span) = (run.row as usize, run.columns());
            touches[region] |=
                row == 0 || row == rows - 1 || span.start == 0 || span.end == self.columns;
        }
        touches
    }

    /// Runs `paint(number, pixels)` on the pixels of every run.
    pub fn paint<T: Send>(&self, image: &mut [T], paint: impl Fn(usize, &mut [T]) + Sync) {
        image.par_chunks_mut(self.columns).enumerate().for_each(|(row, pixels)| {
            self.in_row(row).for_each(|run| paint(run, &mut pixels[self.all[run].columns()]));
        });
    }
}

/// The first index from `start` whose value is `wanted`, or the length.
pub fn first_from<T: Copy>(values: &[T], start: usize, wanted: impl Fn(T) -> bool) -> usize {
    // Whole chunks are tested without a branch, which vectorises.
    const CHUNK: usize = 32;
    let lacks = |chunk: &&[T; CHUNK]| !chunk.iter().fold(false, |any, &value| any | wanted(value));
    let start = start + CHUNK * values[start..].as_chunks().0.iter().take_while(lacks).count();
    values[start..].iter().position(|&value| wanted(value)).map_or(values.len(), |at| start + at)
}
