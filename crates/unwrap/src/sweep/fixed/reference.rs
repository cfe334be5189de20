//! The reference model, with which the hardware core and the optimised versions are compared.

use ndarray::{Array2, indices};
use pellicle_fixed::{Action, Clamped, Pixel, Program, SOURCE_SHIFT, Widths};
use pellicle_runtime::{Cancelled, Progress};

use crate::sweep::reference::before;
use crate::sweep::{BLACK, RED};

type Place = (usize, usize);

pub fn run(
    frame: &mut Array2<Pixel>,
    program: &Program,
    widths: Widths,
    progress: Progress,
) -> Result<(), Cancelled> {
    let places = indices(frame.dim());
    for (done, step) in program.steps().enumerate() {
        progress.report(done, program.step_count())?;
        let model = Model { widths, action: step.action };
        for colour in if step.reversed { [BLACK, RED] } else { [RED, BLACK] } {
            for r in places.into_iter().filter(|(i, j)| (i + j) % 2 == colour) {
                frame[r] = model.updated(frame, r);
            }
        }
        for r in places.into_iter().filter(|_| step.reweighs()) {
            frame[r].weights = [0, 1].map(|axis| {
                model.edge(frame, r, axis).map_or(0, |Edge { misfit, target, .. }| {
                    let denominator = widths.denominator(misfit.value, target, program.gains);
                    widths.reweighed(widths.reciprocal(denominator))
                })
            });
        }
    }
    Ok(())
}

struct Edge {
    weight: u16,
    target: i32,
    misfit: Clamped,
}

struct Model {
    widths: Widths,
    action: Action,
}

impl Model {
    /// The edge into `r` along `axis`, if both its pixels are in the frame and valid.
    fn edge(&self, frame: &Array2<Pixel>, r: Place, axis: usize) -> Option<Edge> {
        let (later, earlier) = (frame.get(r)?, frame[before(r, axis)?]);
        let target = match self.action {
            Action::SweepPhase => self.widths.target(later.source, earlier.source),
            _ => 0,
        };
        let misfit = self.widths.misfit(target, later.estimate, earlier.estimate);
        (later.valid && earlier.valid).then_some(Edge {
            weight: later.weights[axis],
            target,
            misfit,
        })
    }

    /// The pixel after ARM's update (9), or with its residual.
    fn updated(&self, frame: &Array2<Pixel>, r: Place) -> Pixel {
        let mut pixel = frame[r];
        let (mut sum, mut total) = (0, 0);
        match self.action {
            Action::Bypass => return pixel,
            Action::SweepPhase => {}
            Action::SweepLinear | Action::Residual => sum = i64::from(pixel.source) << SOURCE_SHIFT,
        }
        let (below, right) = ((r.0 + 1, r.1), (r.0, r.1 + 1));
        for (later, axis, sign) in [(r, 0, 1), (r, 1, 1), (below, 0, -1), (right, 1, -1)] {
            if let Some(Edge { weight, misfit, .. }) = self.edge(frame, later, axis) {
                sum += sign * i64::from(weight) * i64::from(misfit.value);
                total += u32::from(weight);
                pixel.saturated |= misfit.saturated && weight > 0;
            }
        }

        if self.action == Action::Residual {
            let Clamped { value, saturated } = self.widths.residual(sum);
            return Pixel { source: value, saturated: pixel.saturated || saturated, ..pixel };
        }
        let has_phase = self.action == Action::SweepPhase;
        self.widths.relaxed(pixel, has_phase, sum, self.widths.reciprocal(total))
    }
}
