//! `core.json`'s clock counts are what simulation counts, and beat the published ones.

use pellicle_fixed::next_prime;
use pellicle_hdl::dprt::Direction::{Forward, Inverse};
use pellicle_hdl::dprt::{Config, MAX_N, Parameters, published_cycles};
use pellicle_hdl::kernel::Format;
use pellicle_hdl::package::{Design, Timing};
use pellicle_runtime::Progress;
use pellicle_sim::{Simulator, Traffic};
use proptest::prelude::*;

use super::scenario::{DIRECTIONS, any_core, core, frame};
use crate::support::{Fill, seeded, verilator};

fn stated(core: Parameters) -> Timing {
    Config::new(core).unwrap().timing()
}

fn is_as_stated(core: Parameters, simulator: &Simulator) {
    const FRAMES: usize = 3;
    let (input, output) = frame(core, Fill::Noise(1));
    let mut harness = simulator.start(&Config::new(core).unwrap(), 1, Progress::none()).unwrap();
    let input = vec![input; FRAMES].concat();
    let record = harness.stream(&input, FRAMES, Traffic::default(), Progress::none()).unwrap();
    assert!(record.beats == vec![output; FRAMES].concat(), "{core:?}");
    let Timing { cycles_per_frame, frame_interval } = stated(core);
    let ends =
        Vec::from_iter((0..FRAMES).map(|frame| (cycles_per_frame + frame * frame_interval) as u64));
    assert_eq!(record.frame_ends, ends, "{core:?}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn of_any_core(core in any_core()) {
        is_as_stated(core, &Simulator::Native);
    }
}

/// Where the pipeline is longer than a frame, and its stalls reach into the next.
#[test]
fn of_the_deepest_inverse_pipelines() {
    for n in [3, 5, 7, 11, 13] {
        for (rows, lanes) in
            (1..=n).flat_map(|rows| [n / 2, n / 2 + 1, n].map(|lanes| (rows, lanes)))
        {
            let core = Parameters { pixel: Format::unsigned(32), ..core(Inverse, n, rows, lanes) };
            is_as_stated(core, &Simulator::Native);
        }
    }
}

#[test]
fn of_the_fast_cores_up_to_61() {
    for n in (3..=61).filter(|&n| next_prime(n) == n) {
        DIRECTIONS.into_iter().for_each(|way| is_as_stated(core(way, n, n, n), &Simulator::Native));
    }
}

#[test]
fn of_the_paper_s_size_under_verilator() {
    for direction in DIRECTIONS {
        for rows in [2, 16] {
            is_as_stated(core(direction, 251, rows, 251), &Simulator::Verilator(verilator()));
        }
    }
}

#[test]
fn every_core_is_within_its_published_count() {
    assert_eq!(
        [2, 16, 251].map(|rows| published_cycles(Forward, 251, 8, rows)),
        [33_013, 5_088, 511]
    );
    assert_eq!([16, 251].map(|rows| published_cycles(Inverse, 251, 8, rows)), [4_303, 536]);
    assert!(stated(core(Forward, 251, 16, 251)).cycles_per_frame <= 5_088 * 9 / 10);

    for n in (3..=MAX_N).filter(|&n| next_prime(n) == n) {
        for (rows, bits) in (1..=n).flat_map(|rows| [1, 8, 32].map(|bits| (rows, bits))) {
            for (direction, slack) in [(Forward, if rows == n { 8 } else { 0 }), (Inverse, n + 16)]
            {
                let core =
                    Parameters { pixel: Format::unsigned(bits), ..core(direction, n, rows, n) };
                let limit = published_cycles(direction, n, bits, rows) + slack;
                assert!(stated(core).cycles_per_frame <= limit, "{core:?}");
            }
        }
    }
}

#[test]
fn of_every_small_core_of_one_or_two_rows() {
    for (n, direction) in [3, 5, 7].into_iter().flat_map(|n| DIRECTIONS.map(|way| (n, way))) {
        for (rows, lanes) in (1..=2).flat_map(|rows| (1..=n).map(move |lanes| (rows, lanes))) {
            is_as_stated(core(direction, n, rows, lanes), &Simulator::Native);
        }
    }
}
