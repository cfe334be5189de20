//! Tiles that exchange their overlaps.
//!
//! The whole estimate of a stack is kept in the storage, twice over. Each round reads a tile and its surroundings from
//! one copy, iterates a few times, and writes its core to the other. The first round only writes the start, and the
//! last writes the result. If a round is one iteration and the guard band is the PSF's reach, the result is that of one
//! piece.

use std::ops::Range;

use ndarray::Array3;
use pellicle_runtime::Progress;

use super::{Job, Region, Storage, TaskInput, Window};
use crate::richardson_lucy::{Axis, Backend, Round, Side, advance, axes, depth_margin};
use crate::{Error, Shape};

impl Job {
    /// Whether one estimate describes a whole stack, and each tile can start it alone.
    pub fn can_exchange(&self) -> bool {
        self.nodes() == 1
            && self.stacks[0].psfs.len() == 1
            && self.cuts[0].edge != Side::Wrapped
            && !self.iterations.flat_start
    }

    /// The rounds of each tile.
    pub fn rounds(&self) -> usize {
        1 + if self.exchange == 0 { 0 } else { self.iterations.count.div_ceil(self.exchange) }
    }

    fn round(&self, task: usize) -> usize {
        task / self.tiles_of_stack() % self.rounds()
    }

    /// Whether a task writes the result.
    pub fn is_last(&self, task: usize) -> bool {
        self.round(task) + 1 == self.rounds()
    }

    /// Whether the first task must be written before the second, which has a higher number, can start.
    pub fn waits(&self, first: usize, second: usize) -> bool {
        self.exchange > 0 && first / self.tiles_of_stack() < second / self.tiles_of_stack()
    }

    /// The room for the estimate on each side of the image.
    fn padding(&self) -> Shape {
        let [deep, down, across] = self.cuts.map(|cut| cut.reach);
        [deep.min(depth_margin(self.cuts[0].length)), down, across]
    }

    fn padded(&self, along: usize) -> usize {
        self.cuts[along].length + 2 * self.padding()[along]
    }

    /// The shape of what the rounds exchange, if they do.
    pub fn estimate_shape(&self) -> Option<Shape> {
        let planes = 2 * self.iterations.volumes() * self.padded(0);
        (self.exchange > 0).then(|| [planes, self.padded(1), self.padded(2)])
    }

    fn axes(&self, task: usize) -> [Axis; 3] {
        let (spans, psf) = (self.spans(&self.core_region(task)), self.stack(task).psfs[0]);
        axes(spans.map(|span| span.length), &self.psfs[psf], self.boundary(spans))
    }

    /// The part of its object that a task gives. The margins of the image go with the tiles beside them.
    fn kept(&self, task: usize) -> Region {
        let (core, axes) = (self.core_region(task), self.axes(task));
        let within = self.within(self.spans(&core), &core);
        [0, 1, 2].map(|along| {
            let (first, goes_on) = (axes[along].seen().start, !self.is_last(task));
            let is_first = goes_on && core[along].start == 0;
            let is_last = goes_on && core[along].end == self.cuts[along].length;
            let start = if is_first { 0 } else { first + within[along].start };
            start..if is_last { axes[along].object.len() } else { first + within[along].end }
        })
    }

    /// Calls `access` with the window of the storage that holds a part of a task's object after a round.
    fn in_estimate<T>(
        &self,
        (task, round): (usize, usize),
        part: Region,
        access: impl FnOnce(&Window) -> T,
    ) -> T {
        let (spans, axes) = (self.spans(&self.core_region(task)), self.axes(task));
        let [planes, rows, columns] = [0, 1, 2].map(|along| {
            let corner = self.padding()[along] + spans[along].start - axes[along].seen().start;
            corner + part[along].start..corner + part[along].end
        });
        let volumes = self.iterations.volumes();
        let of_volume = |volume: usize| {
            let first = (round % 2 * volumes + volume) * self.padded(0);
            first + planes.start..first + planes.end
        };
        access(&Window { planes: &Vec::from_iter((0..volumes).flat_map(of_volume)), rows, columns })
    }

    /// Reads all that a task needs.
    pub fn read(&self, task: usize, storage: &dyn Storage) -> Result<TaskInput, Error> {
        let estimate = self.round(task).checked_sub(1).map(|before| {
            let object = self.axes(task).map(|axis| 0..axis.object.len());
            self.in_estimate((task, before), object, |window| storage.read_estimate(window))
        });
        Ok(TaskInput { estimate: estimate.transpose()?, pixels: self.read_pixels(task, storage)? })
    }

    /// Writes what a task has computed.
    pub fn write(
        &self,
        task: usize,
        values: Array3<f32>,
        storage: &dyn Storage,
    ) -> Result<(), Error> {
        if self.is_last(task) {
            return storage.write(&self.core(task), values);
        }
        let write = |window: &Window| storage.write_estimate(window, values);
        self.in_estimate((task, self.round(task)), self.kept(task), write)
    }

    /// Reads back what a task wrote, unless it [is the last](Self::is_last).
    pub fn written_estimate(
        &self,
        task: usize,
        storage: &dyn Storage,
    ) -> Result<Array3<f32>, Error> {
        let read = |window: &Window| storage.read_estimate(window);
        self.in_estimate((task, self.round(task)), self.kept(task), read)
    }

    fn indices(&self, task: usize) -> Range<usize> {
        let after = |round: usize| self.stack(task).iterations * round / (self.rounds() - 1);
        after(self.round(task).saturating_sub(1))..after(self.round(task))
    }

    pub(super) fn advance(
        &self,
        task: usize,
        TaskInput { pixels, estimate }: TaskInput,
        backend: Backend,
        progress: Progress,
    ) -> Result<Array3<f32>, Error> {
        let round = Round {
            indices: self.indices(task),
            start: estimate.as_ref().map(|volumes| volumes.view()),
            kept: self.kept(task),
            goes_on: !self.is_last(task),
        };
        let psf = &self.psfs[self.stack(task).psfs[0]];
        let boundary = self.boundary(self.spans(&self.core_region(task)));
        advance(
            pixels.view(),
            (psf, boundary),
            (self.iterations_of(task), round),
            backend,
            progress,
        )
    }
}
