//! The `rtl` backend of real-time unwrapping.

use std::cell::{Cell, RefCell};

use ndarray::Array2;
use pellicle_hdl::unwrap::Config;
use pellicle_runtime::Progress;
use pellicle_unwrap::{CorePixel, RealtimeCore};

use crate::{Error, Frames, Harness, Simulator, Traffic, Waveform, protocol_error};

/// One running core for phases with a quality, through which the frames go one at a time.
pub struct SimulatedUnwrap {
    config: Config,
    harness: RefCell<Harness>,
    cycles: Cell<u64>,
}

impl SimulatedUnwrap {
    /// Builds the core, if that has not been done.
    pub fn start(
        simulator: &Simulator,
        config: Config,
        waveform: Option<&Waveform>,
        progress: Progress,
    ) -> Result<Self, Error> {
        let frames = Frames::of_unwrap(&config);
        let harness = simulator.run(config.build(), frames, 1, waveform, progress)?.into();
        Ok(Self { config, harness, cycles: Cell::default() })
    }

    /// Over all frames so far, each from its first beat in to its last beat out.
    pub fn cycles(&self) -> u64 {
        self.cycles.get()
    }
}

impl RealtimeCore for SimulatedUnwrap {
    fn run(&self, pixels: &Array2<CorePixel>, progress: Progress) -> Result<Array2<u32>, Error> {
        let quality_at = self.config.bits.next_multiple_of(8);
        let word = |&(phase, quality): &CorePixel| u32::from(quality) << quality_at | phase;
        let beats = self.config.input().pack(&pixels.iter().map(word).collect::<Vec<_>>());
        let record = self.harness.borrow_mut().stream(&beats, 1, Traffic::default(), progress)?;
        let clock = record.frame_ends[0];
        self.cycles.update(|cycles| cycles + clock);

        let output = self.config.output().unpack(&record.beats).filter(|_| record.errors == 0);
        let output = output.ok_or(protocol_error(clock, "its frame is malformed"))?;
        Ok(Array2::from_shape_fn(pixels.dim(), |(row, column)| {
            output[row * pixels.ncols() + column] as u32
        }))
    }
}
