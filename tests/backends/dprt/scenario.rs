//! The stimulus for a core, and its expected output.

use pellicle::Backend;
use pellicle::dprt::{forward, inverse};
use pellicle_hdl::dprt::{Config, Direction, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::Design;
use pellicle_hdl::stream::Beat;
use pellicle_runtime::Progress;
use pellicle_sim::{Harness, Traffic};
use proptest::prelude::*;

use crate::support::{Fill, any_pixel, integers, on, optimised, raster};

pub const DIRECTIONS: [Direction; 2] = [Direction::Forward, Direction::Inverse];

/// An unsigned 8-bit core without video framing.
pub fn core(direction: Direction, n: usize, rows: usize, lanes: usize) -> Parameters {
    let pixel = Format::unsigned(8);
    Parameters { direction, n, pixel, rows: Some(rows), lanes: Some(lanes), video: false }
}

pub fn any_core() -> impl Strategy<Value = Parameters> {
    let n = prop::sample::select(&[3usize, 5, 7, 11, 13, 17][..]);
    let sizes = n.prop_flat_map(|n| (Just(n), 1..=n, prop_oneof![Just(n), 1..=n + 2]));
    (prop::sample::select(&DIRECTIONS[..]), sizes, any_pixel(), any::<bool>()).prop_map(
        |(direction, (n, rows, lanes), pixel, video)| Parameters {
            pixel,
            video,
            ..core(direction, n, rows, lanes)
        },
    )
}

/// The beats that go in, and those that must come out, by the reference and the optimised paths alike.
pub fn frame(core: Parameters, fill: Fill) -> (Vec<Beat>, Vec<Beat>) {
    let image = fill.image((core.n, core.n), core.pixel);
    let transform = forward(&raster(&image, core.pixel), &on(Backend::Reference)).unwrap().raster;
    for execution in optimised() {
        let (found, expected) = match core.direction {
            Direction::Forward => {
                (forward(&raster(&image, core.pixel), &execution), &integers(&transform))
            }
            Direction::Inverse => (inverse(&transform, &Default::default(), &execution), &image),
        };
        assert_eq!(integers(&found.unwrap().raster), expected, "{execution:?}");
    }
    let transform = integers(&transform);
    let (input, output) = match core.direction {
        Direction::Forward => (image, transform),
        Direction::Inverse => (transform, image),
    };
    let config = Config::new(core).unwrap();
    (
        config.input().pack(input.as_slice().unwrap()),
        config.output().pack(output.as_slice().unwrap()),
    )
}

pub fn any_traffic() -> impl Strategy<Value = Traffic> {
    let chance = || prop::sample::select(&[0.0, 0.0, 0.1, 0.5, 0.9][..]);
    (chance(), chance(), prop::bool::weighted(0.2)).prop_map(
        |(idle, back_pressure, waits_for_valid)| Traffic { idle, back_pressure, waits_for_valid },
    )
}

#[derive(Clone, Debug)]
pub struct Scenario {
    /// Sent back to back.
    frames: Vec<Fill>,
    traffic: Traffic,
    /// First, other frames are cut short by resets, after these many frames' time.
    resets: Vec<f64>,
    pub seed: u64,
}

impl Scenario {
    pub fn any() -> impl Strategy<Value = Self> {
        let (frames, resets) =
            (prop::collection::vec(Fill::any(), 1..4), prop::collection::vec(0.0..2.0, 0..3));
        (frames, any_traffic(), resets, any::<u64>())
            .prop_map(|(frames, traffic, resets, seed)| Self { frames, traffic, resets, seed })
    }

    pub fn check(&self, core: Parameters, mut harness: Harness) -> Result<(), TestCaseError> {
        let config = Config::new(core).unwrap();
        let latency = config.timing().cycles_per_frame as f64;
        for &frames in &self.resets {
            let (input, output) = self.beats(core, &[Fill::Noise(self.seed); 3]);
            let record = harness.stream_for(&input, (frames * latency) as u64, self.traffic)?;
            prop_assert!(output.starts_with(&record.beats), "wrong beats before a reset");
            harness.reset();
        }
        let (input, output) = self.beats(core, &self.frames);
        let record = harness.stream(&input, self.frames.len(), self.traffic, Progress::none())?;
        prop_assert!(record.beats == output, "wrong beats");
        let after = harness.stream_for(&[], latency as u64, Traffic::default())?;
        prop_assert!(after.beats.is_empty(), "beats after the last frame");
        prop_assert_eq!(record.errors + after.errors, 0);
        Ok(())
    }

    /// The input has noise wherever the core must not look.
    fn beats(&self, core: Parameters, frames: &[Fill]) -> (Vec<Beat>, Vec<Beat>) {
        let (input, output): (Vec<_>, Vec<_>) =
            frames.iter().map(|&fill| frame(core, fill)).unzip();
        let layout = Config::new(core).unwrap().input();
        let used =
            layout.pack(&vec![(1_i64 << layout.sample.bits) - 1; layout.rows * layout.columns]);
        let (mut input, mut random) = (input.concat(), fastrand::Rng::with_seed(self.seed));
        for (beat, used) in input.iter_mut().zip(used.iter().cycle()) {
            beat.data
                .iter_mut()
                .zip(&used.data)
                .for_each(|(byte, used)| *byte ^= random.u8(..) & !used);
        }
        (input, output.concat())
    }
}
