//! The work that a method gives the relaxation core, known without running it.

use super::MIN_SIDE_FOR_HARDWARE;

/// Runs of one program on one multigrid level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Visits {
    /// The level's rows and columns.
    pub shape: (usize, usize),
    /// The program's sweeps and residuals.
    pub steps: usize,
    /// How often it runs.
    pub count: usize,
}

impl Visits {
    /// Those of `relax`, for so many W-cycles.
    pub fn of_relax(shape: (usize, usize), rounds: usize) -> Vec<Self> {
        let shape = crate::relax::node_shape(shape);
        let levels = crate::relax::level_shapes(shape).count();
        let of_level = |(level, shape): (usize, _)| {
            let programs: &[usize] = match (level, level + 1 == levels) {
                (0, true) => &[2],
                (0, false) => &[2, 1],
                (_, true) => &[4],
                (_, false) => &[2, 3, 1],
            };
            let count = rounds << level.saturating_sub(1);
            programs.iter().map(move |&steps| Self { shape, steps, count })
        };
        on_the_core(shape).take(levels).enumerate().flat_map(of_level).collect()
    }

    /// Those of `arm`.
    pub fn of_arm(shape: (usize, usize), levels: usize, sweeps: usize) -> Vec<Self> {
        let of_level = |shape| Self { shape, steps: sweeps, count: levels.max(1) };
        on_the_core(shape).take(levels + 1).map(of_level).collect()
    }
}

/// The levels from the finest down, as far as they are not left to the CPU.
fn on_the_core(finest: (usize, usize)) -> impl Iterator<Item = (usize, usize)> {
    std::iter::successors(Some(finest), |&(rows, columns)| {
        let (rows, columns) = (rows.div_ceil(2), columns.div_ceil(2));
        (rows.max(columns) >= MIN_SIDE_FOR_HARDWARE).then_some((rows, columns))
    })
}
