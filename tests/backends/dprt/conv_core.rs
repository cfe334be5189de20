//! The convolution core against the direct sum: kernels that change, stalls, resets and clocks.

use ndarray::Array2;
use pellicle_hdl::dprt::conv::{Config, Frame, Parameters};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::{Design, Timing};
use pellicle_hdl::stream::Beat;
use pellicle_hdl::verilog::{self, File};
use pellicle_runtime::Progress;
use pellicle_sim::{Harness, Simulator, Traffic};
use proptest::prelude::*;
use proptest::test_runner::{TestError, TestRunner};

use super::scenario::any_traffic;
use crate::support::{
    Fill, any_pixel, seeded, seeded_slow, under_verilator, verilator, with_fault,
};

/// For unsigned 8-bit pixels and signed 8-bit weights.
fn core(n: usize, rows: usize, convolvers: usize, lanes: usize) -> Parameters {
    let (pixel, weight) = (Format::unsigned(8), Format::signed(8));
    let (rows, lanes) = (Some(rows), Some(lanes));
    Parameters {
        n,
        pixel,
        weight,
        kernel_size: None,
        sum_bits: None,
        wrap: true,
        rows,
        convolvers,
        lanes,
        video: false,
    }
}

fn any_core() -> impl Strategy<Value = Parameters> {
    let n = prop::sample::select(&[3usize, 3, 5, 5, 7, 11][..]);
    let sizes = n.prop_flat_map(|n| (Just(n), 1..=n, 1..=n, prop_oneof![Just(n), 1..=n + 2]));
    let formats = (any_pixel(), any_pixel(), prop::option::weighted(0.2, 1..=64usize));
    (sizes, formats, any::<bool>()).prop_map(
        |((n, rows, convolvers, lanes), (pixel, weight, sum_bits), video)| {
            let core = Parameters { pixel, weight, video, ..core(n, rows, convolvers, lanes) };
            Parameters { sum_bits: sum_bits.or((core.exact_sum().bits > 64).then_some(64)), ..core }
        },
    )
}

/// The beats that go into a core fresh from reset, and those that must come out.
fn beats(core: Parameters, frames: &[(Frame, Fill)]) -> (Vec<Beat>, Vec<Beat>) {
    let (config, n) = (Config::new(core).unwrap(), core.n);
    let (mut kernel, mut toward) = (Array2::zeros((n, n)), 1);
    let (mut input, mut output) = (Vec::new(), Vec::new());
    for &(frame, fill) in frames {
        let samples =
            fill.image((n, n), if frame == Frame::Image { core.pixel } else { core.weight });
        input.extend(config.input().pack_for(frame as u8, samples.as_slice().unwrap()));
        match frame {
            Frame::Convolve => (kernel, toward) = (samples, n - 1),
            Frame::Correlate => (kernel, toward) = (samples, 1),
            Frame::Image => {
                let sums = Array2::from_shape_fn((n, n), |(y, x)| {
                    let terms = kernel.indexed_iter().map(|((u, v), &weight)| {
                        let pixel = samples[[(y + toward * u) % n, (x + toward * v) % n]];
                        i128::from(weight) * i128::from(pixel)
                    });
                    let sum = terms.sum();
                    if core.sum_bits.is_some() { config.output().sample.wrap(sum) } else { sum }
                });
                output.extend(config.output().pack(sums.as_slice().unwrap()));
            }
        }
    }
    (input, output)
}

#[derive(Clone, Debug)]
struct Scenario {
    frames: Vec<(Frame, Fill)>,
    traffic: Traffic,
    /// First, the same frames are cut short by a reset, after these many frames' time.
    reset: Option<f64>,
    seed: u64,
}

impl Scenario {
    fn any() -> impl Strategy<Value = Self> {
        let kernel = || prop::sample::select(&[Frame::Convolve, Frame::Correlate][..]);
        let frame = prop_oneof![2 => Just(Frame::Image), 1 => kernel()];
        let frames = (
            prop::option::weighted(0.8, (kernel(), Fill::any())),
            prop::collection::vec((frame, Fill::any()), 0..4),
            Fill::any(),
        )
            .prop_map(|(first, middle, last)| {
                first.into_iter().chain(middle).chain([(Frame::Image, last)]).collect()
            });
        (frames, any_traffic(), prop::option::of(0.0..3.0), any::<u64>())
            .prop_map(|(frames, traffic, reset, seed)| Self { frames, traffic, reset, seed })
    }

    fn check(&self, core: Parameters, mut harness: Harness) -> Result<(), TestCaseError> {
        let latency = Config::new(core)?.timing().cycles_per_frame as f64;
        let (input, output) = beats(core, &self.frames);
        if let Some(frames) = self.reset {
            let record = harness.stream_for(&input, (frames * latency) as u64, self.traffic)?;
            prop_assert!(output.starts_with(&record.beats), "wrong beats before a reset");
            harness.reset();
        }
        let images = self.frames.iter().filter(|frame| frame.0 == Frame::Image).count();
        let record = harness.stream(&input, images, self.traffic, Progress::none())?;
        prop_assert!(record.beats == output, "wrong beats");
        let after = harness.stream_for(&[], latency as u64, Traffic::default())?;
        prop_assert!(after.beats.is_empty(), "beats after the last frame");
        prop_assert_eq!(record.errors + after.errors, 0);
        Ok(())
    }
}

fn native(core: Parameters) -> Harness {
    Simulator::Native.start(&Config::new(core).unwrap(), 1, Progress::none()).unwrap()
}

fn takes_the_stated_clocks(core: Parameters, mut harness: Harness) {
    const FRAMES: usize = 4;
    let (input, _) = beats(core, &[(Frame::Image, Fill::Noise(1)); FRAMES]);
    let record = harness.stream(&input, FRAMES, Traffic::default(), Progress::none()).unwrap();
    let Timing { cycles_per_frame, frame_interval } = Config::new(core).unwrap().timing();
    let ends = (0..FRAMES).map(|frame| (cycles_per_frame + frame * frame_interval) as u64);
    assert_eq!(record.frame_ends, Vec::from_iter(ends), "{core:?}");
}

proptest! {
    #![proptest_config(seeded_slow(150))]

    #[test]
    fn any_core_in_the_native_simulator(core in any_core(), scenario in Scenario::any()) {
        scenario.check(core, native(core))?;
    }

    #[test]
    fn any_core_takes_the_stated_clocks(core in any_core()) {
        takes_the_stated_clocks(core, native(core));
    }
}

#[test]
fn a_frame_with_a_bad_tdest_is_dropped_and_the_kernel_stays() {
    for video in [false, true] {
        let core = Parameters { video, ..core(3, 1, 1, 2) };
        let (kernel, image) = ((Frame::Convolve, Fill::Noise(1)), (Frame::Image, Fill::Noise(2)));
        let (good, expected) = beats(core, &[kernel, image]);
        let (kernel, image) = good.split_at(good.len() / 2);
        for dests in [[3; 6], [1, 1, 1, 1, 1, 2], [0, 1, 1, 1, 1, 1]] {
            let bad = image.iter().zip(dests).map(|(beat, dest)| Beat { dest, ..beat.clone() });
            let input = [kernel, &Vec::from_iter(bad), image].concat();
            let record =
                native(core).stream(&input, 1, Traffic::default(), Progress::none()).unwrap();
            assert!(record.beats == expected && record.errors == 1, "{video} {dests:?}");
        }
    }
}

fn verilog_of(core: Parameters) -> Vec<File> {
    verilog::write(&Config::new(core).unwrap().build(), "core").unwrap()
}

fn run_scenarios(core: Parameters, files: &[File], cases: u32) -> Result<(), TestError<Scenario>> {
    let (verilator, config) = (verilator(), Config::new(core).unwrap());
    verilator.start(&config, files, 0, Progress::none()).unwrap();
    TestRunner::new(seeded(cases)).run(&Scenario::any(), |scenario| {
        scenario.check(core, verilator.start(&config, files, scenario.seed, Progress::none())?)
    })
}

under_verilator! {
    verilated_at_31: 20 of core(31, 4, 1, 31);
    verilated_of_64_bits: 100 of Parameters {
        pixel: Format::signed(32),
        weight: Format::unsigned(26),
        video: true,
        ..core(7, 7, 3, 2)
    };
}

#[test]
fn a_frame_of_31_takes_at_most_2500_clocks() {
    let core = core(31, 2, 1, 31);
    let (config, simulator) = (Config::new(core).unwrap(), Simulator::Verilator(verilator()));
    takes_the_stated_clocks(core, simulator.start(&config, 1, Progress::none()).unwrap());
    assert!(config.timing().cycles_per_frame <= 2500);
}

#[test]
fn a_kernel_that_is_never_flipped_is_caught() {
    let core = core(3, 1, 1, 3);
    let files = with_fault(verilog_of(core), "core__bank.v", "kind == CORRELATE[1:0]", "1'b1");
    assert!(run_scenarios(core, &files, 50).is_err());
}
