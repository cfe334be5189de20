//! Unwrapping's `rtl` backend.

use std::cell::{Cell, RefCell};

use ndarray::Array2;
use pellicle_fixed::{Pixel, Program};
use pellicle_hdl::relax::Config;
use pellicle_hdl::relax::map::Settings;
use pellicle_hdl::stream::Beat;
use pellicle_runtime::Progress;
use pellicle_unwrap::Datapath;

use crate::{Error, Frames, Harness, Simulator, Traffic, Waveform, protocol_error};

/// What a core has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// Over all passes, each from its first beat in to its last beat out.
    pub cycles: u64,
    /// One pixel through one whole sweep.
    pub pixel_updates: u64,
}

/// One running core, through which a frame makes as many passes as its program needs.
pub struct SimulatedRelax {
    config: Config,
    harness: RefCell<Harness>,
    work: Cell<Work>,
}

impl Harness {
    /// Writes `settings` to a relaxation core, lets it run, and expects frames of their size.
    pub fn configure(&mut self, config: &Config, settings: &Settings) -> Result<(), Error> {
        self.frames = Frames::of_relax(config, settings.shape);
        for (address, value) in settings.writes() {
            if !self.write(address, value)? {
                return Err(protocol_error(0, "it refused a setting"));
            }
        }
        Ok(())
    }
}

impl SimulatedRelax {
    /// Builds the core, if that has not been done.
    pub fn start(
        simulator: &Simulator,
        config: Config,
        waveform: Option<&Waveform>,
        progress: Progress,
    ) -> Result<Self, Error> {
        let frames = Frames::of_relax(&config, (1, 1));
        let harness = simulator.run(config.build(), frames, 1, waveform, progress)?.into();
        Ok(Self { config, harness, work: Cell::default() })
    }

    /// So far.
    pub fn work(&self) -> Work {
        self.work.get()
    }

    fn pass(
        &self,
        beats: &[Beat],
        settings: &Settings,
        progress: Progress,
    ) -> Result<Vec<Beat>, Error> {
        let mut harness = self.harness.borrow_mut();
        harness.configure(&self.config, settings)?;
        let record = harness.stream(beats, 1, Traffic::default(), progress)?;
        let clock = record.frame_ends[0];
        let sweeps = settings.steps.iter().filter(|step| step.sweeps()).count();
        self.work.update(|work| Work {
            cycles: work.cycles + clock,
            pixel_updates: work.pixel_updates
                + (sweeps * settings.shape.0 * settings.shape.1) as u64,
        });
        match record.errors {
            0 => Ok(record.beats),
            _ => Err(protocol_error(clock, "it raised `error`")),
        }
    }
}

impl Datapath for SimulatedRelax {
    fn run(
        &self,
        frame: &mut Array2<Pixel>,
        program: &Program,
        progress: Progress,
    ) -> Result<(), pellicle_unwrap::Error> {
        let (shape, stages) = (frame.dim(), self.config.stages());
        let (mut beats, mut steps) = (self.config.pack(shape, &*frame), program.steps());
        let passes = program.step_count().div_ceil(stages);
        for pass in 0..passes {
            // The stages that are left over are bypassed.
            let steps = (0..stages).map(|_| steps.next().unwrap_or_default()).collect();
            let settings = Settings { shape, gains: program.gains, steps };
            beats = self.pass(&beats, &settings, progress.part(pass, passes))?;
        }
        let malformed = protocol_error(self.work().cycles, "its frame is malformed");
        let pixels = self.config.unpack(shape, &beats).ok_or(malformed)?;
        frame.iter_mut().zip(pixels).for_each(|(place, pixel)| *place = pixel);
        Ok(())
    }
}
