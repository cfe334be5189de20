//! The DPRT's `rtl` backend.

use std::cell::{Cell, RefCell};
use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use ndarray::{Array2, ArrayView2};
use pellicle_dprt::{Datapath, Operand};
use pellicle_hdl::dprt::conv::{self, Frame, MAX_SUM_BITS};
use pellicle_hdl::dprt::{Config, Direction, MAX_BITS, MAX_N, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::Design;
use pellicle_hdl::stream::Beat;
use pellicle_runtime::{Message, Progress, message, within};

use crate::{Error, Frames, Harness, Simulator, Traffic, Waveform, protocol_error};

/// The side of a convolution core, unless the whole job fits a smaller one.
const USUAL_CONVOLUTION_N: usize = 31;

/// The parameters of a core that its input does not settle.
#[derive(Clone, Copy, Debug, Default)]
pub struct CoreOptions {
    /// The strip height.
    pub rows: Option<usize>,
    /// Samples per beat.
    pub lanes: Option<usize>,
    /// The width of a pixel; by default the whole bytes that the image needs.
    pub bits: Option<usize>,
    /// The side of a convolution core.
    pub n: Option<usize>,
    /// Its number of convolvers; 1 by default.
    pub convolvers: Option<usize>,
}

/// Generates the core that each frame needs, and streams the frame through it.
pub struct SimulatedDprt {
    simulator: Simulator,
    options: CoreOptions,
    waveform: Option<Waveform>,
    /// The last core, which serves for as long as frames need the same.
    running: RefCell<Option<Running>>,
    cycles: Cell<u64>,
    build_time: Cell<Duration>,
}

struct Running {
    parameters: serde_json::Value,
    harness: Harness,
    /// The beats of the kernel that it holds.
    kernel: Vec<Beat>,
}

impl SimulatedDprt {
    /// Nothing is built until the first frame.
    pub fn new(simulator: Simulator, options: CoreOptions, waveform: Option<Waveform>) -> Self {
        let (running, cycles, build_time) = Default::default();
        Self { simulator, options, waveform, running, cycles, build_time }
    }

    /// The clocks of all frames so far, each from its first beat in to its last beat out.
    pub fn cycles(&self) -> u64 {
        self.cycles.get()
    }

    /// The time spent so far on generating and building cores.
    pub fn build_time(&self) -> Duration {
        self.build_time.get()
    }

    fn transform(
        &self,
        direction: Direction,
        frame: ArrayView2<i64>,
        pixels: RangeInclusive<i64>,
        progress: Progress,
    ) -> Result<Array2<i64>, Error> {
        let (n, CoreOptions { rows, lanes, bits, .. }) = (frame.ncols(), self.options);
        if !(3..=MAX_N).contains(&n) {
            return refuse(message!(
                "this image needs N = {n}, and cores take 3 to {MAX_N}: use ",
                [backend = "cpu"]
            ));
        }
        let pixel = format_for("pixels", pixels, bits)?;
        let config = Config::new(Parameters { direction, n, pixel, rows, lanes, video: false })?;
        self.run(&config, Vec::new(), frame, progress)
    }

    fn convolution(
        &self,
        (image, pixels): Operand,
        (kernel, weights): Operand,
        progress: Progress,
    ) -> Result<Array2<i64>, Error> {
        let CoreOptions { rows, lanes, bits, convolvers, .. } = self.options;
        let mut parameters = conv::Parameters {
            kernel_size: None,
            n: image.nrows(),
            pixel: format_for("pixels", pixels, bits)?,
            weight: format_for("weights", weights, None)?,
            sum_bits: None,
            // The job has checked that these samples give results of at most 64 bits.
            wrap: true,
            rows,
            convolvers: convolvers.unwrap_or(1),
            lanes,
            video: false,
        };
        parameters.sum_bits = Some(parameters.exact_sum().bits.min(MAX_SUM_BITS));
        let config = conv::Config::new(parameters)?;
        let kernel = Vec::from_iter(kernel.iter().copied());
        self.run(&config, config.input().pack_for(Frame::Convolve as u8, &kernel), image, progress)
    }

    /// Sends the `kernel`, unless the core has it, and then the `frame`.
    fn run(
        &self,
        design: &dyn Design,
        kernel: Vec<Beat>,
        frame: ArrayView2<i64>,
        progress: Progress,
    ) -> Result<Array2<i64>, Error> {
        let parameters = design.parameters();
        let mut core = match self.running.take().filter(|core| core.parameters == parameters) {
            Some(core) => core,
            None => {
                let (started, waveform) = (Instant::now(), self.waveform.as_ref());
                let (top, frames) = (design.build(), Frames::of(design));
                let harness = self.simulator.run(top, frames, 1, waveform, progress)?;
                self.build_time.update(|time| time + started.elapsed());
                Running { parameters, harness, kernel: Vec::new() }
            }
        };
        let mut beats = if kernel == core.kernel { Vec::new() } else { kernel.clone() };
        beats.extend(design.input().pack(&Vec::from_iter(frame.iter().copied())));
        let record = core.harness.stream(&beats, 1, Traffic::default(), progress)?;
        self.running.replace(Some(Running { kernel, ..core }));
        let clock = record.frame_ends[0];
        self.cycles.update(|cycles| cycles + clock);

        let output = design.output();
        let samples = output.unpack(&record.beats).filter(|_| record.errors == 0);
        let result = samples.and_then(|samples| {
            let samples = samples.into_iter().map(|sample| sample as i64).collect();
            Array2::from_shape_vec((output.rows, output.columns), samples).ok()
        });
        result.ok_or(protocol_error(clock, "it raised `error`, or its frame is malformed"))
    }
}

fn refuse<T>(why: impl Into<Message>) -> Result<T, Error> {
    Err(Error::input(why))
}

/// Of `bits`, or else of the whole bytes that `values` need.
fn format_for(
    what: &str,
    values: RangeInclusive<i64>,
    bits: Option<usize>,
) -> Result<Format, Error> {
    let (min, max) = values.into_inner();
    let needed = Format::holding(min.into(), max.into());
    let bits = bits.unwrap_or(needed.padded().bits.min(MAX_BITS));
    if bits < needed.bits {
        let remedy = if needed.bits > MAX_BITS {
            message!("use ", [backend = "cpu"])
        } else {
            message!("raise ", [bits])
        };
        return refuse(message!(
            "{what} from {min} to {max} need ",
            needed.bits.to_string(),
            " bits, and the core has {bits}: ",
            remedy
        ));
    }
    within("bits", bits, 1..=MAX_BITS)?;
    Ok(Format { bits, ..needed })
}

impl Datapath for SimulatedDprt {
    fn forward(
        &self,
        image: ArrayView2<i64>,
        pixels: RangeInclusive<i64>,
        progress: Progress,
    ) -> Result<Array2<i64>, pellicle_dprt::Error> {
        self.transform(Direction::Forward, image, pixels, progress)
    }

    fn inverse(
        &self,
        transform: ArrayView2<i64>,
        pixels: RangeInclusive<i64>,
        progress: Progress,
    ) -> Result<Array2<i64>, pellicle_dprt::Error> {
        self.transform(Direction::Inverse, transform, pixels, progress)
    }

    fn convolution_side(&self, whole: usize) -> Result<usize, pellicle_dprt::Error> {
        let CoreOptions { n, rows, convolvers, .. } = self.options;
        let min_side = rows.max(convolvers).unwrap_or(0).clamp(3, MAX_N);
        let n =
            n.unwrap_or(pellicle_fixed::next_prime(whole.min(USUAL_CONVOLUTION_N).max(min_side)));
        pellicle_hdl::dprt::check_side(n)?;
        Ok(n)
    }

    fn convolve(
        &self,
        image: Operand,
        kernel: Operand,
        progress: Progress,
    ) -> Result<Array2<i64>, pellicle_dprt::Error> {
        self.convolution(image, kernel, progress)
    }
}
