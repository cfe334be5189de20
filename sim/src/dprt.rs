//! The DPRT's `rtl` backend.

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use ndarray::{Array2, ArrayView2};
use pellicle_dprt::Datapath;
use pellicle_hdl::dprt::{Config, Direction, MAX_BITS, MAX_N, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::Design;
use pellicle_runtime::Progress;

use crate::{Error, Simulator, Traffic};

/// The parameters of a core that its input does not settle.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoreOptions {
    /// The strip height.
    pub rows: Option<usize>,
    /// Samples a beat.
    pub lanes: Option<usize>,
    /// The width of a pixel; by default the whole bytes that the image needs.
    pub bits: Option<usize>,
}

/// Generates the core that each frame needs, and streams the frame through it.
pub struct SimulatedDprt {
    simulator: Simulator,
    options: CoreOptions,
    cycles: Cell<u64>,
    build_time: Cell<Duration>,
}

impl SimulatedDprt {
    /// Nothing is built until the first frame.
    pub fn new(simulator: Simulator, options: CoreOptions) -> Self {
        Self { simulator, options, cycles: Cell::default(), build_time: Cell::default() }
    }

    /// The clocks of all frames so far, each from its first beat in to its last beat out.
    pub fn cycles(&self) -> u64 {
        self.cycles.get()
    }

    /// The time spent so far on generating and building cores.
    pub fn build_time(&self) -> Duration {
        self.build_time.get()
    }

    fn config(
        &self,
        direction: Direction,
        n: usize,
        pixels: RangeInclusive<i64>,
    ) -> Result<Config, pellicle_hdl::Error> {
        let refuse = |why| Err(pellicle_hdl::Error::Parameter(why));
        if !(3..=MAX_N).contains(&n) {
            return refuse(format!(
                "this image needs N = {n}, and cores take 3 to {MAX_N}: use --backend cpu"
            ));
        }
        let (min, max) = pixels.into_inner();
        let needed = Format::holding(min.into(), max.into());
        let CoreOptions { rows, lanes, bits } = self.options;
        let bits = bits.unwrap_or(needed.padded().bits.min(MAX_BITS));
        if bits < needed.bits {
            let way_out = if needed.bits > MAX_BITS { "use --backend cpu" } else { "raise --bits" };
            return refuse(format!(
                "pixels from {min} to {max} need {} bits, and the core has {bits}: {way_out}",
                needed.bits
            ));
        }
        let pixel = Format { bits, ..needed };
        Config::new(Parameters { direction, n, pixel, rows, lanes, video: false })
    }

    fn run(
        &self,
        direction: Direction,
        frame: ArrayView2<i64>,
        pixels: RangeInclusive<i64>,
        progress: Progress,
    ) -> Result<Array2<i64>, Error> {
        let config = self.config(direction, frame.ncols(), pixels)?;
        let started = Instant::now();
        let mut harness = self.simulator.start(&config, 1, progress)?;
        self.build_time.update(|time| time + started.elapsed());

        let beats = config.input().pack(&Vec::from_iter(frame.iter().copied()));
        let record = harness.stream(&beats, 1, Traffic::default(), progress)?;
        let clock = record.frame_ends[0];
        self.cycles.update(|cycles| cycles + clock);

        let output = config.output();
        let samples = output.unpack(&record.beats).filter(|_| record.errors == 0);
        let result = samples.and_then(|samples| {
            let samples = samples.into_iter().map(|sample| sample as i64).collect();
            Array2::from_shape_vec((output.rows, output.columns), samples).ok()
        });
        result.ok_or(Error::Core { clock, fault: "it raised `error`, or its frame is malformed" })
    }
}

impl Datapath for SimulatedDprt {
    fn forward(
        &self,
        image: ArrayView2<i64>,
        pixels: RangeInclusive<i64>,
        progress: Progress,
    ) -> Result<Array2<i64>, pellicle_dprt::Error> {
        Ok(self.run(Direction::Forward, image, pixels, progress)?)
    }

    fn inverse(
        &self,
        transform: ArrayView2<i64>,
        pixels: RangeInclusive<i64>,
        progress: Progress,
    ) -> Result<Array2<i64>, pellicle_dprt::Error> {
        Ok(self.run(Direction::Inverse, transform, pixels, progress)?)
    }
}

impl From<Error> for pellicle_dprt::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Cancelled(cancelled) => cancelled.into(),
            Error::Hdl(pellicle_hdl::Error::Parameter(why)) => Self::Input(why),
            other => Self::Backend(other.to_string()),
        }
    }
}
