//! The cores behind their interfaces, against the formulas: video in tiles, a camera that cannot wait,
//! padded `tdata`, and the report of overflow.

use ndarray::Array2;
use pellicle_hdl::dprt::conv::{self, Frame};
use pellicle_hdl::dprt::{self, Direction};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::{Design, Timing};
use pellicle_hdl::stream::Beat;
use pellicle_hdl::system::{Interface, System};
use pellicle_runtime::Progress;
use pellicle_sim::{Harness, Simulator, Traffic};
use proptest::prelude::*;

use super::scenario::{DIRECTIONS, any_traffic, core};
use crate::support::{Fill, seeded_slow, verilator};

#[derive(Clone, Copy, Debug)]
enum Kind {
    Transform(dprt::Parameters),
    Conv(conv::Parameters),
}

#[derive(Clone, Copy, Debug)]
struct Case {
    kind: Kind,
    interface: Interface,
}

/// Beats in, and the beats that must come out.
type Exchange = (Vec<Beat>, Vec<Beat>);

const MHZ: f64 = 100.0;

fn conv(n: usize, rows: usize, kernel_size: Option<usize>, video: bool) -> conv::Parameters {
    conv::Parameters {
        n,
        pixel: Format::unsigned(8),
        weight: Format::signed(8),
        kernel_size,
        sum_bits: None,
        wrap: false,
        rows: Some(rows),
        convolvers: 1,
        lanes: Some(1),
        video,
    }
}

fn any_case(is_tiled: bool) -> impl Strategy<Value = Case> {
    let n = prop::sample::select(&[3usize, 5, 5, 7][..]);
    let sizes = n.prop_flat_map(|n| (Just(n), 1..=n, 1..=n, 1..=n, (1..3 * n, 1..3 * n)));
    (0..3usize, sizes, any::<bool>(), any::<bool>()).prop_map(
        move |(kind, (n, rows, some, size, frame), video, pad_tdata)| {
            let lanes = if is_tiled { 1 } else { size };
            let kind = match DIRECTIONS.get(kind) {
                Some(&way) => {
                    Kind::Transform(dprt::Parameters { video, ..core(way, n, rows, lanes) })
                }
                None => {
                    let core = conv(n, rows, is_tiled.then_some(size.min(n / 2 + 2)), video);
                    Kind::Conv(conv::Parameters { convolvers: some, lanes: Some(lanes), ..core })
                }
            };
            let frame = is_tiled.then_some(frame);
            Case { kind, interface: Interface { frame, pixel_rate: None, pad_tdata } }
        },
    )
}

fn any_interface() -> impl Strategy<Value = Case> {
    any::<bool>().prop_flat_map(any_case)
}

impl Case {
    fn design(self) -> Box<dyn Design> {
        match self.kind {
            Kind::Transform(it) => {
                Box::new(System::new(dprt::Config::new(it).unwrap(), self.interface).unwrap())
            }
            Kind::Conv(it) => {
                Box::new(System::new(conv::Config::new(it).unwrap(), self.interface).unwrap())
            }
        }
    }

    fn start(self) -> Harness {
        Simulator::Native.start(&*self.design(), 1, Progress::none()).unwrap()
    }

    /// With a FIFO for this `share` of the highest rate that it takes. The rate is in beats a clock.
    fn at_rate(mut self, share: f64) -> (Self, f64) {
        let (input, timing) = (self.design().input(), self.design().timing());
        let frames = share * 0.999_999 / timing.frame_interval as f64;
        self.interface.pixel_rate = Some((frames * (input.rows * input.columns) as f64 * MHZ, MHZ));
        (self, frames * input.frame_beats() as f64)
    }

    fn image(self, seed: u64) -> Array2<i64> {
        let n = self.design().tile().side;
        let (width, height) = self.interface.frame.unwrap_or((n, n));
        Fill::Noise(seed).image((height, width), Format::unsigned(8))
    }

    fn kernel(self, frame: Frame, seed: u64) -> Option<(Frame, Array2<i64>)> {
        let Kind::Conv(it) = self.kind else { return None };
        let size = it.kernel_size.unwrap_or(it.n);
        Some((frame, Fill::Noise(seed).image((size, size), it.weight)))
    }

    fn load(self, kernel: &Option<(Frame, Array2<i64>)>) -> Vec<Beat> {
        let Some((frame, weights)) = kernel else { return Vec::new() };
        self.design().kernel_input().pack_for(*frame as u8, weights.as_slice().unwrap())
    }

    fn exchange(self, image: &Array2<i64>, kernel: &Option<(Frame, Array2<i64>)>) -> Exchange {
        let (design, pixels) = (self.design(), image.iter().copied().collect());
        let (input, output): (Vec<i64>, Vec<i64>) = match (self.kind, kernel) {
            (Kind::Transform(it), _) if it.direction == Direction::Forward => {
                (pixels, transforms(image, it.n))
            }
            (Kind::Transform(it), _) => (transforms(image, it.n), pixels),
            (Kind::Conv(_), None) => (pixels, vec![0; image.len()]),
            (Kind::Conv(_), Some(kernel)) => {
                (pixels, sums(image, kernel, self.interface.frame.is_some()))
            }
        };
        (design.input().pack(&input), design.output().pack(&output))
    }

    /// Frames of noise, with no kernel.
    fn frames(self, count: u64) -> Exchange {
        let frames = (0..count).map(|seed| self.exchange(&self.image(seed), &None));
        let (input, output): (Vec<_>, Vec<_>) = frames.unzip();
        (input.concat(), output.concat())
    }

    /// Three frames; for a convolution, each after another kernel.
    fn program(self) -> Exchange {
        let (mut input, mut output) = (Vec::new(), Vec::new());
        for (seed, frame) in [(1, Frame::Convolve), (2, Frame::Correlate), (3, Frame::Convolve)] {
            let kernel = self.kernel(frame, 10 + seed);
            let (sent, expected) = self.exchange(&self.image(seed), &kernel);
            input.extend(self.load(&kernel).into_iter().chain(sent));
            output.extend(expected);
        }
        (input, output)
    }
}

/// The definition, for each tile in turn.
fn transforms(image: &Array2<i64>, n: usize) -> Vec<i64> {
    let mut samples = Vec::new();
    for top in (0..image.nrows()).step_by(n) {
        for left in (0..image.ncols()).step_by(n) {
            let f = |i: usize, j: usize| image.get((top + i, left + j % n)).copied().unwrap_or(0);
            for (m, d) in (0..=n).flat_map(|m| (0..n).map(move |d| (m, d))) {
                samples.push((0..n).map(|i| if m < n { f(i, d + m * i) } else { f(d, i) }).sum());
            }
        }
    }
    samples
}

/// With zeros around the image and the kernel centred, or else circular.
fn sums(image: &Array2<i64>, (frame, kernel): &(Frame, Array2<i64>), is_linear: bool) -> Vec<i64> {
    let size = kernel.nrows() as isize;
    let source = |y: usize, u: usize| {
        let (y, u) = (y as isize, u as isize);
        match (*frame == Frame::Convolve, is_linear) {
            (true, true) => y - u + (size - 1) / 2,
            (false, true) => y + u - size / 2,
            (true, false) => (y - u).rem_euclid(size),
            (false, false) => (y + u) % size,
        }
    };
    let sum = |((y, x), _)| {
        let pixel = |u, v| image.get((source(y, u) as usize, source(x, v) as usize)).unwrap_or(&0);
        kernel.indexed_iter().map(|((u, v), weight)| weight * pixel(u, v)).sum::<i64>()
    };
    image.indexed_iter().map(sum).collect()
}

/// When each beat of a camera is due: a row at a time, as early as the rate allows.
fn camera(design: &dyn Design, rate: f64) -> impl Fn(usize) -> u64 + use<> {
    let row = design.input().row_beats();
    move |beat| ((beat / row * row) as f64 / rate).ceil() as u64
}

proptest! {
    #![proptest_config(seeded_slow(90))]

    #[test]
    fn frames_are_right_after_a_reset_and_under_any_traffic(
        case in any_interface(), has_fifo in any::<bool>(), traffic in any_traffic(), cut in 0.0..2.0
    ) {
        let case = if has_fifo { case.at_rate(0.5).0 } else { case };
        let (mut harness, (input, output)) = (case.start(), case.program());
        let cut = (cut * case.design().timing().cycles_per_frame as f64) as u64;
        prop_assert!(output.starts_with(&harness.stream_for(&input, cut, traffic)?.beats));
        harness.reset();
        let record = harness.stream(&input, 3, traffic, Progress::none())?;
        prop_assert!(record.beats == output && record.errors == 0);
    }

    #[test]
    fn frames_take_the_stated_clocks(case in any_interface(), has_fifo in any::<bool>()) {
        let case = if has_fifo { case.at_rate(1.0).0 } else { case };
        let record = case.start().stream(&case.frames(4).0, 4, Traffic::default(), Progress::none())?;
        let Timing { cycles_per_frame, frame_interval } = case.design().timing();
        let ends: Vec<_> = (0..4).map(|frame| (cycles_per_frame + frame * frame_interval) as u64).collect();
        prop_assert_eq!(record.frame_ends, ends);
    }

    #[test]
    fn a_camera_never_waits(case in any_interface(), share in prop_oneof![Just(1.0), 0.3..1.0]) {
        let (case, rate) = case.at_rate(share);
        let (input, output) = case.frames(8);
        let record = case.start().stream_on_time(&input, 8, &camera(&*case.design(), rate))?;
        prop_assert!(record.beats == output && record.refusals == 0);
    }

    #[test]
    fn a_damaged_frame_of_video_comes_out_whole_and_the_next_is_right(
        case in any_case(true), traffic in any_traffic(), kind in 0..3u8, at in 0..10_000usize
    ) {
        let kernel = case.kernel(Frame::Convolve, 9);
        let [before, (mut bad, _), after] = [1, 2, 3].map(|seed| case.exchange(&case.image(seed), &kernel));
        prop_assume!(bad.len() > 2 && case.design().input().columns > 1);
        let at = 1 + at % (bad.len() - 2);
        match kind {
            0 => drop(bad.remove(at)),
            1 => bad[at].last ^= true,
            _ => {
                bad.truncate(at);
                bad[at - 1].last = true;
            }
        }
        // Without tuser, what follows a false tlast is a damaged frame too.
        let frames = if kind == 1 && !case.design().input().video { 4 } else { 3 };
        let input = [case.load(&kernel), before.0, bad, after.0].concat();
        let record = case.start().stream(&input, frames, traffic, Progress::none())?;
        prop_assert!(record.beats.starts_with(&before.1) && record.beats.ends_with(&after.1));
        prop_assert!(record.errors > 0 && record.beats.len() == frames * after.1.len());
    }

    #[test]
    fn overflow_is_reported_for_exactly_the_kernels_that_can_wrap(
        rows in 1..=3usize, signed in any::<bool>(), sum_bits in 8..15usize,
        kernels in prop::collection::vec(prop::collection::vec(-8..8i64, 9), 3)
    ) {
        let pixel = Format { bits: 8, signed };
        let core = conv::Parameters { pixel, sum_bits: Some(sum_bits), wrap: true, ..conv(3, rows, None, false) };
        let config = conv::Config::new(conv::Parameters { lanes: None, ..core })?;
        let mut harness = Simulator::Native.start(&config, 1, Progress::none())?;
        for kernel in kernels {
            let extreme = |pick: fn(i128, i128) -> i128| {
                kernel.iter().map(|&k| pick(k as i128 * pixel.min(), k as i128 * pixel.max())).sum()
            };
            let sum = Format::signed(sum_bits);
            let can_wrap = [extreme(i128::min), extreme(i128::max)].iter().any(|&it| sum.wrap(it) != it);
            let input = [config.input().pack_for(1, &kernel), config.input().pack(&[0; 9]), config.input().pack(&[1; 9])];
            let record = harness.stream(&input.concat(), 2, Traffic::default(), Progress::none())?;
            prop_assert_eq!(record.overflows, 2 * usize::from(can_wrap));
        }
    }
}

#[test]
fn a_camera_that_restarts_loses_two_frames_and_does_not_wait() {
    let kind =
        Kind::Transform(dprt::Parameters { video: true, ..core(Direction::Forward, 5, 2, 1) });
    let interface = Interface { frame: Some((20, 40)), ..Interface::default() };
    let (case, rate) = Case { kind, interface }.at_rate(1.0);
    let [cut, dropped, next] = [1, 2, 3].map(|seed| case.exchange(&case.image(seed), &None));
    let input = [&cut.0[..60], &dropped.0, &next.0].concat();
    let record = case.start().stream_on_time(&input, 2, &camera(&*case.design(), rate)).unwrap();
    assert!(record.beats.ends_with(&next.1));
    assert_eq!((record.errors, record.refusals), (2, 0));
}

#[test]
fn without_its_fifo_the_same_camera_waits() {
    let kind = Kind::Transform(core(Direction::Forward, 7, 3, 1));
    let plain = Case { kind, interface: Interface::default() };
    let due = camera(&*plain.design(), plain.at_rate(1.0).1);
    assert!(plain.start().stream_on_time(&plain.frames(3).0, 3, &due).unwrap().refusals > 0);
}

#[test]
fn verilated_video_from_a_camera() {
    let kinds = [
        Kind::Transform(dprt::Parameters { video: true, ..core(Direction::Forward, 31, 4, 1) }),
        Kind::Conv(conv::Parameters {
            sum_bits: Some(19),
            wrap: true,
            ..conv(13, 2, Some(4), true)
        }),
    ];
    for kind in kinds {
        let interface = Interface { frame: Some((200, 95)), pixel_rate: None, pad_tdata: true };
        let (case, rate) = Case { kind, interface }.at_rate(1.0);
        let simulator = Simulator::Verilator(verilator());
        let mut harness = simulator.start(&*case.design(), 1, Progress::none()).unwrap();
        let (input, output) = case.frames(5);
        let record = harness.stream_on_time(&input, 5, &camera(&*case.design(), rate)).unwrap();
        assert!(record.beats == output && record.refusals + record.overflows == 0, "{kind:?}");
        let (input, output) = case.program();
        let traffic = Traffic { idle: 0.2, back_pressure: 0.5, waits_for_valid: false };
        let record = harness.stream(&input, 3, traffic, Progress::none()).unwrap();
        assert!(record.beats == output, "{kind:?}");
    }
}
