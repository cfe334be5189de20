//! Unwrapping by the costs in a file, as StaMPS gives them.
//!
//! Costs with no shelf are convex, and one solve gives their exact minimum. A shelf is replaced by a convex function
//! above it that touches it at the best flow so far, and the solve is repeated for as long as the total falls.

mod arc;

use std::f64::consts::PI;

use arc::{Arc, Majorant, Scale};
use pellicle::Error;
use pellicle_runtime::{Progress, require_memory};
use pellicle_unwrap::{ConvexCosts, Edge, minimise};

use crate::files::{Frame, open, read_piece};
use crate::settings::Setting;

const MAX_SOLVES: usize = 12;
/// Offsets that describe a surface nearly cancel around a loop of four pixels. Random ones leave about 130 cycles.
const MAX_MEAN_CHARGE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Topo,
    Defo,
    Smooth,
}

pub struct CostFile<'a> {
    pub setting: &'a Setting,
    pub mode: Mode,
    pub cycle: i64,
    pub falloff: i64,
}

impl CostFile<'_> {
    /// The cycles to add to `phase`, which is from 0 to 2 pi, and their total cost.
    pub fn minimise(
        &self,
        frame: &Frame,
        phase: &[f32],
        mask: &[u8],
        progress: Progress,
    ) -> Result<(Vec<i32>, i128), Error> {
        let (shape, scale) = (frame.shape(), Scale { cycle: self.cycle, falloff: self.falloff });
        require_memory(48 * phase.len())?;
        let mut problem = Problem {
            shape,
            phase,
            scale,
            arcs: self.read(frame)?,
            best: None,
            follows_descent: false,
        };
        for edge in Edge::all(shape) {
            let index = problem.index(edge);
            if problem.pixels(edge).iter().any(|&pixel| mask[pixel] == 0) {
                problem.arcs[edge.axis][index] = Arc::FREE;
            }
        }
        if !problem.is_plausible() {
            return Err(self.fault("it has a sigsq below 1, or offsets that fit no surface"));
        }

        let has_shelves = problem.arcs.iter().flatten().any(|arc| arc.has_shelf());
        let solves = if has_shelves { MAX_SOLVES } else { 1 };
        let (mut least, mut failures) = (i128::MAX, 0);
        for solve in 0..solves {
            let cycles = minimise(shape, &problem, progress.part(solve, solves))?;
            let total = problem.total(&cycles, |cost| cost);
            failures = if total < least { 0 } else { failures + 1 };
            if total <= least {
                least = total;
                problem.best = Some(cycles);
            }
            if failures == 2 {
                break;
            }
            problem.follows_descent = solve % 2 == 1;
        }
        let cycles = problem.best.take().expect("it has been solved");
        let total = problem.total(&cycles, arc::whole);
        Ok((cycles, total))
    }

    fn fault(&self, why: &str) -> Error {
        self.setting.fault(format!("{why}; check the line length and STATCOSTMODE"))
    }

    /// The arcs between rows, and then those between columns.
    fn read(&self, frame: &Frame) -> Result<[Vec<Arc>; 2], Error> {
        let (Frame { rows, columns, piece }, (file, len)) = (frame, open(self.setting)?);
        let bytes = if self.mode == Mode::Smooth { 4 } else { 8 };
        let second = ((rows - 1) * columns * bytes) as u64;
        let wanted = second + (rows * (columns - 1) * bytes) as u64;
        if len != wanted {
            return Err(self.fault(&format!(
                "it has {len} bytes, but the arcs of {rows} x {columns} pixels take {wanted}"
            )));
        }
        let along = |axis: usize| -> Result<Vec<Arc>, Error> {
            let (first, stride, mut piece) = ([0, second][axis], columns - axis, piece.clone());
            piece[axis].end -= 1;
            let shelved = |terms| Arc::shelved(terms, self.mode == Mode::Topo && axis == 1);
            Ok(if self.mode == Mode::Smooth {
                read_piece(self.setting, &file, first, stride, &piece)?
                    .into_iter()
                    .map(Arc::smooth)
                    .collect()
            } else {
                read_piece(self.setting, &file, first, stride, &piece)?
                    .into_iter()
                    .map(shelved)
                    .collect()
            })
        };
        Ok([along(0)?, along(1)?])
    }
}

struct Problem<'a> {
    shape: (usize, usize),
    phase: &'a [f32],
    scale: Scale,
    arcs: [Vec<Arc>; 2],
    /// The cycles with the least total so far.
    best: Option<Vec<i32>>,
    follows_descent: bool,
}

/// A flow adds to the step between columns, and takes from the step between rows.
const SIGNS: [i32; 2] = [-1, 1];

impl Problem<'_> {
    fn index(&self, Edge { axis, row, column }: Edge) -> usize {
        (row + axis - 1) * (self.shape.1 - axis) + column - axis
    }

    fn arc(&self, edge: Edge) -> Arc {
        self.arcs[edge.axis][self.index(edge)]
    }

    fn pixels(&self, edge: Edge) -> [usize; 2] {
        let second = edge.row * self.shape.1 + edge.column;
        [second - [self.shape.1, 1][edge.axis], second]
    }

    /// The step of no flow, which brings the difference within (-pi, pi].
    fn wrapping_step(&self, edge: Edge) -> i32 {
        let [first, second] = self.pixels(edge).map(|pixel| f64::from(self.phase[pixel]));
        i32::from(second - first <= -PI) - i32::from(second - first > PI)
    }

    fn flow(&self, edge: Edge, step: i32) -> i32 {
        SIGNS[edge.axis] * (step - self.wrapping_step(edge))
    }

    fn majorant(&self, edge: Edge) -> Majorant {
        let arc = self.arc(edge);
        let anchor = match self.best.as_ref().filter(|_| arc.has_shelf()) {
            Some(cycles) => self.flow(edge, edge.step(cycles, self.shape.1)),
            None => arc.centre(self.scale),
        };
        Majorant { arc, scale: self.scale, anchor, follows_descent: self.follows_descent }
    }

    fn total(&self, cycles: &[i32], count: impl Fn(i64) -> i64) -> i128 {
        let flow = |edge: Edge| self.flow(edge, edge.step(cycles, self.shape.1));
        let cost = |edge| i128::from(count(self.arc(edge).cost(flow(edge), self.scale)));
        Edge::all(self.shape).map(cost).sum()
    }

    /// Bytes that are not costs would take very long to solve, and mean nothing.
    fn is_plausible(&self) -> bool {
        let centre = |axis, row, column| self.arc(Edge { axis, row, column }).centre(self.scale);
        let charge = |Edge { row, column, .. }| {
            centre(1, row - 1, column) - centre(0, row, column) - centre(1, row, column)
                + centre(0, row, column - 1)
        };
        let loops = Edge::all(self.shape).filter(|edge| edge.axis == 0 && edge.column > 0);
        let charges: usize = loops.map(|edge| charge(edge).unsigned_abs() as usize).sum();
        self.arcs.iter().flatten().all(|arc| arc.is_valid())
            && charges <= MAX_MEAN_CHARGE * self.phase.len().max(1 << 12)
    }
}

impl ConvexCosts for Problem<'_> {
    fn best_step(&self, edge: Edge) -> i32 {
        self.wrapping_step(edge) + SIGNS[edge.axis] * self.majorant(edge).best_flow()
    }

    fn slope(&self, edge: Edge, step: i32) -> i64 {
        let (majorant, flow) = (self.majorant(edge), self.flow(edge, step));
        if SIGNS[edge.axis] > 0 { majorant.slope(flow) } else { -majorant.slope(flow - 1) }
    }

    fn is_free(&self, edge: Edge) -> bool {
        self.arc(edge).is_free()
    }
}
