//! The source and the sink on a core's two streams, which also check the AXI4-Stream protocol.

use pellicle_hdl::package::Design;
use pellicle_hdl::stream::{Beat, Layout};
use pellicle_hdl::{relax, unwrap};
use pellicle_runtime::Progress;

use crate::memory::{Memory, MemoryBehaviour};
use crate::pins::{Inputs, LiteInputs, MemoryInputs, Outputs, Pins};
use crate::{Error, protocol_error};

/// How the two sides stall.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traffic {
    /// The chance, below 1, that the source has no new beat in a clock.
    pub idle: f64,
    /// The chance, below 1, that the sink is not ready in a clock.
    pub back_pressure: f64,
    /// The sink waits for `tvalid` before it raises `tready`, as AXI allows.
    pub waits_for_valid: bool,
}

/// What a run saw. Clocks are counted from the first beat in, which is clock 1.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// The beats that came out.
    pub beats: Vec<Beat>,
    /// The clock of the last beat of each frame that came out.
    pub frame_ends: Vec<u64>,
    /// For how many clocks `error` was high.
    pub errors: usize,
    /// For how many clocks `overflow` was high.
    pub overflows: usize,
    /// For how many clocks a beat waited for `s_axis_tready`.
    pub refusals: usize,
}

/// What goes in and comes out, and how many clocks that takes.
#[derive(Clone, Copy)]
pub(crate) struct Frames {
    pub input: Layout,
    pub output: Layout,
    pub latency: u64,
    /// The core has an AXI4-Lite port.
    pub has_lite: bool,
    /// It has the port `overflow`.
    pub can_wrap: bool,
    /// What it uses of a memory on its AXI4 master.
    pub region: Option<unwrap::Region>,
}

impl Frames {
    pub fn of(design: &dyn Design) -> Self {
        let latency = design.timing().cycles_per_frame as u64;
        Self {
            input: design.input(),
            output: design.output(),
            latency,
            has_lite: false,
            can_wrap: design.can_wrap(),
            region: None,
        }
    }

    pub fn of_relax(config: &relax::Config, shape: (usize, usize)) -> Self {
        let (layout, latency) =
            (config.layout(shape), config.timing(shape).cycles_per_frame as u64);
        Self {
            input: layout,
            output: layout,
            latency,
            has_lite: true,
            can_wrap: false,
            region: None,
        }
    }

    pub fn of_unwrap(config: &unwrap::Config) -> Self {
        let (latency, region) = (config.timing().cycles_per_frame as u64, config.region());
        Self {
            input: config.input(),
            output: config.output(),
            latency,
            has_lite: false,
            can_wrap: false,
            region,
        }
    }
}

/// A running core.
pub struct Harness {
    pins: Box<dyn Pins>,
    memory: Option<Memory>,
    pub(crate) frames: Frames,
    pub(crate) random: fastrand::Rng,
}

impl Harness {
    pub(crate) fn new(pins: Box<dyn Pins>, frames: Frames, seed: u64) -> Self {
        let memory = frames.region.map(|region| Memory::new(region, seed));
        let mut harness = Self { pins, memory, frames, random: fastrand::Rng::with_seed(seed) };
        harness.reset();
        harness
    }

    /// One clock of reset, with noise on every other input.
    pub fn reset(&mut self) {
        let (noise, s_valid, m_ready) = (self.noise(), self.random.bool(), self.random.bool());
        let (lite, memory) = (LiteInputs::default(), self.memory_inputs());
        self.pins.clock(&Inputs { rst: true, s_valid, s_beat: &noise, m_ready, lite, memory });
        self.memory.iter_mut().for_each(Memory::reset);
    }

    /// Changes how the core's memory answers, if it has one.
    pub fn set_memory(&mut self, behaviour: MemoryBehaviour) {
        self.memory.iter_mut().for_each(|memory| memory.behaviour = behaviour);
    }

    pub(crate) fn memory_inputs(&self) -> MemoryInputs {
        self.memory.as_ref().map(Memory::inputs).unwrap_or_default()
    }

    pub(crate) fn clock(&mut self, inputs: &Inputs) -> Outputs {
        let outputs = self.pins.clock(inputs);
        self.memory.iter_mut().for_each(|memory| memory.step(outputs.memory));
        outputs
    }

    pub(crate) fn noise(&mut self) -> Beat {
        let mut data = vec![0; self.frames.input.beat().bits() / 8];
        self.random.fill(&mut data);
        let (last, user) = (self.random.bool(), self.random.bool());
        Beat { data, last, user, dest: self.random.u8(..=self.frames.input.dest().max() as u8) }
    }

    /// Sends `beats`, and runs until they are in and `frames` frames are out.
    pub fn stream(
        &mut self,
        beats: &[Beat],
        frames: usize,
        traffic: Traffic,
        progress: Progress,
    ) -> Result<Record, Error> {
        let wanted = frames * self.frames.output.frame_beats();
        let expected_clocks = frames * self.frames.latency as usize;
        self.run(beats, &|_| 0, traffic, |clock, sent, received| {
            progress.report(clock as usize, expected_clocks)?;
            Ok(sent == beats.len() && received >= wanted)
        })
    }

    /// Sends each of `beats` at the clock that is `due` for its index, as a camera does, and runs until
    /// `frames` frames are out.
    pub fn stream_on_time(
        &mut self,
        beats: &[Beat],
        frames: usize,
        due: &dyn Fn(usize) -> u64,
    ) -> Result<Record, Error> {
        let wanted = frames * self.frames.output.frame_beats();
        self.run(beats, due, Traffic::default(), |_, _, received| Ok(received >= wanted))
    }

    /// Sends what it can of `beats` in `clocks` clocks, and stops wherever the core then is.
    pub fn stream_for(
        &mut self,
        beats: &[Beat],
        clocks: u64,
        traffic: Traffic,
    ) -> Result<Record, Error> {
        self.run(beats, &|_| 0, traffic, |clock, _, _| Ok(clock >= clocks))
    }

    /// Runs until `done(clocks, beats sent, beats received)`.
    fn run(
        &mut self,
        beats: &[Beat],
        due: &dyn Fn(usize) -> u64,
        traffic: Traffic,
        done: impl Fn(u64, usize, usize) -> Result<bool, Error>,
    ) -> Result<Record, Error> {
        let (noise, lite) = (self.noise(), LiteInputs::default());
        let mut record = Record::default();
        let (mut clock, mut counted, mut quiet, mut sent) = (0, 0, 0, 0);
        let (mut s_valid, mut held) = (false, None);
        while !done(clock, sent, record.beats.len())? {
            s_valid |=
                sent < beats.len() && clock >= due(sent) && self.random.f64() >= traffic.idle;
            let m_ready = self.random.f64() >= traffic.back_pressure
                && (held.is_some() || !traffic.waits_for_valid);
            let s_beat = if s_valid { &beats[sent] } else { &noise };
            let memory = self.memory_inputs();
            let Outputs { s_ready, m_beat, error, overflow, .. } =
                self.clock(&Inputs { rst: false, s_valid, s_beat, m_ready, lite, memory });

            clock += 1;
            let misbehaved = |fault| Err(protocol_error(clock, fault));
            if held.is_some() && held != m_beat {
                return misbehaved("it changed or withdrew a beat that had not been taken");
            }
            if let Some(fault) = self.memory.as_ref().and_then(|memory| memory.fault) {
                return misbehaved(fault);
            }
            let is_waiting = (sent < beats.len() && !s_valid)
                || self.memory.as_ref().is_some_and(Memory::is_busy);
            quiet = if (s_valid && s_ready) || m_beat.is_some() {
                0
            } else {
                quiet + u64::from(!is_waiting)
            };
            if quiet > 2 * self.frames.latency {
                return misbehaved("it hangs");
            }

            record.refusals += usize::from(s_valid && !s_ready);
            if s_valid && s_ready {
                (sent, s_valid) = (sent + 1, false);
            }
            counted += u64::from(sent > 0);
            record.errors += usize::from(error);
            record.overflows += usize::from(overflow);
            held = m_beat;
            if let Some(beat) = held.take_if(|_| m_ready) {
                record.beats.push(beat);
                if record.beats.len().is_multiple_of(self.frames.output.frame_beats()) {
                    record.frame_ends.push(counted);
                }
            }
        }
        Ok(record)
    }
}
