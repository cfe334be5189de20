//! The stimulus for the core, and the model's output for it.

use ndarray::Array2;
use pellicle_fixed::{Action, GAIN_BITS, Gains, Pixel, Program, Step, Widths};
use pellicle_gpu::Gpu;
use pellicle_hdl::relax::map::{self, Settings};
use pellicle_hdl::relax::{Config, MAX_STAGES, Parameters};
use pellicle_hdl::stream::Beat;
use pellicle_runtime::{Isa, Progress};
use pellicle_sim::{Harness, Traffic};
use pellicle_unwrap::{Fixed, Frame, Sweeper};
use proptest::prelude::*;

use crate::dprt::scenario::any_traffic;

pub fn core(stages: usize, lanes: usize, max_width: usize, video: bool) -> Parameters {
    Parameters { stages, lanes, max_width, video, pad_tdata: false }
}

pub fn any_core() -> impl Strategy<Value = Parameters> {
    (1..=3usize, 1..=4usize, 1..=40usize, any::<bool>())
        .prop_map(|(stages, lanes, max_width, video)| core(stages, lanes, max_width, video))
}

/// Signed and of any size up to `bits`, with the extremes often.
pub fn draw(random: &mut fastrand::Rng, bits: u32) -> i64 {
    let max = (1 << (bits - 1)) - 1;
    match random.u8(..12) {
        0 => max,
        1 => -max - 1,
        2 => random.i64(-1..=1),
        3..7 => random.i64(-max - 1..=max),
        _ => random.i64(-max - 1..=max) >> random.u32(..bits),
    }
}

/// A frame whose mask, weights, estimates and sources are each of a kind that `seed` picks.
pub fn pixels(shape: (usize, usize), seed: u64) -> Array2<Pixel> {
    let mut random = fastrand::Rng::with_seed(seed);
    let masked = random.choice([0.0, 0.0, 0.1, 0.1, 0.5, 1.0]).unwrap();
    let [estimate_bits, source_bits] =
        [[1, 12, 16, 18, 30], [1, 14, 26, 32, 32]].map(|bits| random.choice(bits).unwrap());
    let weight_bits = random.choice([1, 3, 17, 17]).unwrap();
    // Estimates that are near each other and near their limit.
    let base = random.choice([0, 0, (1 << 29) - 1, -1 << 29]).unwrap();
    Array2::from_shape_simple_fn(shape, || Pixel {
        valid: random.f64() >= masked,
        saturated: random.u8(..50) == 0,
        estimate: pellicle_fixed::clamp(base + draw(&mut random, estimate_bits), 30).value,
        source: draw(&mut random, source_bits) as i32,
        weights: [(); 2].map(|()| draw(&mut random, weight_bits).unsigned_abs() as u16),
    })
}

pub fn any_step() -> impl Strategy<Value = Step> {
    use Action::*;
    let actions = [Bypass, SweepPhase, SweepPhase, SweepPhase, SweepLinear, SweepLinear, Residual];
    (prop::sample::select(actions.to_vec()), any::<bool>(), any::<bool>())
        .prop_map(|(action, reversed, frozen)| Step { action, reversed, frozen })
}

pub fn any_gains() -> impl Strategy<Value = Gains> {
    let max = (1u16 << GAIN_BITS) - 1;
    let gain = move || prop_oneof![Just(0), Just(max), 0..=max, 0..3000u16, 0..100u16];
    (gain(), gain()).prop_map(|(misfit, target)| Gains { misfit, target })
}

/// What the reference makes of `input`. Every instruction set and GPU must agree.
pub fn modelled(input: &Array2<Pixel>, gains: Gains, steps: &[Step]) -> Array2<Pixel> {
    let runs = steps.chunk_by(Step::eq).map(|run| (run[0], run.len())).collect();
    let program = Program { gains, runs };
    let by = |sweeper: Sweeper, isa| {
        let mut frame = Frame::new(input.dim(), |r| input[r]);
        let fixed = Fixed { sweeper, widths: Widths::CORE, isa };
        fixed.run(&mut frame, &program, Progress::none()).unwrap();
        frame.pixels()
    };
    let output = by(Sweeper::Reference, Isa::best());
    for isa in Isa::available() {
        assert_eq!(by(Sweeper::Cpu, isa), output, "{}", isa.name());
    }
    for device in pellicle_cuda_emulator::devices() {
        let gpu = Gpu::open(device).unwrap();
        assert_eq!(by(Sweeper::Cuda(&gpu), Isa::best()), output, "GPU {device}");
    }
    output
}

/// Frames that follow each other back to back, under one setting.
#[derive(Clone, Debug)]
struct Batch {
    rows: usize,
    /// Relative to the maximum width.
    share: f64,
    gains: Gains,
    steps: Vec<Step>,
    frames: Vec<u64>,
    /// A reset cuts it short, after this share of one frame's time.
    reset: Option<f64>,
}

impl Batch {
    fn any() -> impl Strategy<Value = Self> {
        (
            prop_oneof![1..4usize, 1..12usize],
            prop_oneof![Just(1.0), 0.0..1.0, 0.0..0.2],
            any_gains(),
            prop::collection::vec(any_step(), MAX_STAGES),
            prop::collection::vec(any::<u64>(), 1..4),
            prop::option::weighted(0.3, 0.0..1.5),
        )
            .prop_map(|(rows, share, gains, steps, frames, reset)| Self {
                rows,
                share,
                gains,
                steps,
                frames,
                reset,
            })
    }
}

#[derive(Clone, Debug)]
pub struct Scenario {
    batches: Vec<Batch>,
    traffic: Traffic,
    pub seed: u64,
}

impl Scenario {
    pub fn any() -> impl Strategy<Value = Self> {
        (prop::collection::vec(Batch::any(), 1..4), any_traffic(), any::<u64>())
            .prop_map(|(batches, traffic, seed)| Self { batches, traffic, seed })
    }

    pub fn check(&self, core: Parameters, mut harness: Harness) -> Result<(), TestCaseError> {
        let config = Config::new(core)?;
        for batch in &self.batches {
            let shape = (batch.rows, ((batch.share * core.max_width as f64) as usize).max(1));
            let settings =
                Settings { shape, gains: batch.gains, steps: batch.steps[..core.stages].into() };
            let (mut input, mut output, mut saturated) = (Vec::new(), Vec::new(), 0);
            for &seed in &batch.frames {
                let frame = pixels(shape, seed);
                let expected = modelled(&frame, settings.gains, &settings.steps);
                saturated = expected.iter().filter(|pixel| pixel.saturated).count() as u32;
                input.extend(with_noise_past_the_rows(&config, &frame, seed));
                output.extend(config.pack(shape, &expected));
            }

            harness.configure(&config, &settings)?;
            if let Some(share) = batch.reset {
                let clocks = share * config.timing(shape).cycles_per_frame as f64;
                let record = harness.stream_for(&input, clocks as u64, self.traffic)?;
                prop_assert!(output.starts_with(&record.beats), "wrong beats before a reset");
                harness.reset();
            } else {
                let record =
                    harness.stream(&input, batch.frames.len(), self.traffic, Progress::none())?;
                prop_assert!(record.beats == output, "wrong beats");
                prop_assert_eq!(record.errors, 0);
                prop_assert_eq!(harness.read(map::SATURATED)?, Some(saturated));
            }
        }
        let clocks = config.timing((1, 1)).cycles_per_frame as u64;
        let after = harness.stream_for(&[], clocks, Traffic::default())?;
        prop_assert!(after.beats.is_empty() && after.errors == 0, "beats after the last frame");
        Ok(())
    }
}

fn with_noise_past_the_rows(config: &Config, frame: &Array2<Pixel>, seed: u64) -> Vec<Beat> {
    let (layout, mut random) = (config.layout(frame.dim()), fastrand::Rng::with_seed(seed));
    let used = ((layout.columns - 1) % layout.lanes + 1) * layout.sample.bits / 8;
    let mut beats = config.pack(frame.dim(), frame);
    for row in beats.chunks_mut(layout.row_beats()) {
        random.fill(&mut row[layout.row_beats() - 1].data[used..]);
    }
    beats
}
