//! The register map: byte offsets of 32-bit words.

use pellicle_fixed::{Gains, Step};

use super::words::{FROZEN, REVERSED};

/// Bit 0 lets frames start.
pub const CONTROL: u8 = 0x00;
/// Bit 0 is high while a frame is in the stages.
pub const STATUS: u8 = 0x04;
/// The stages, the lanes from bit 8, and the maximum width from bit 16.
pub const BUILD: u8 = 0x08;
/// The saturated pixels of the last frame.
pub const SATURATED: u8 = 0x0c;
/// Pixels in a row.
pub const WIDTH: u8 = 0x10;
/// Rows in a frame.
pub const HEIGHT: u8 = 0x14;
/// A of equation (10).
pub const MISFIT_GAIN: u8 = 0x18;
/// B of equation (10).
pub const TARGET_GAIN: u8 = 0x1c;
/// The first stage's step; the others follow.
pub const STAGE: u8 = 0x40;

/// What one pass through the core does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Settings {
    /// Rows and columns.
    pub shape: (usize, usize),
    /// For (10).
    pub gains: Gains,
    /// One for each stage.
    pub steps: Vec<Step>,
}

impl Settings {
    /// The offsets and values that set them and let the core run.
    pub fn writes(&self) -> Vec<(u8, u32)> {
        let steps = (STAGE..).step_by(4).zip(self.steps.iter().map(|step| {
            let flags = REVERSED * i128::from(step.reversed) + FROZEN * i128::from(step.frozen);
            step.action as u32 | flags as u32
        }));
        let frame = [
            (WIDTH, self.shape.1 as u32),
            (HEIGHT, self.shape.0 as u32),
            (MISFIT_GAIN, self.gains.misfit.into()),
            (TARGET_GAIN, self.gains.target.into()),
        ];
        frame.into_iter().chain(steps).chain([(CONTROL, 1)]).collect()
    }
}
