//! A framing error raises `error`, the rest of that frame is masked, and the core finds the next.

use pellicle_hdl::relax::Config;
use pellicle_hdl::stream::Beat;
use pellicle_hdl::verilog;
use pellicle_runtime::Progress;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::cores::{SMALL, SMALL_VIDEO};
use super::cycle_counts::bypass;
use super::scenario::pixels;
use crate::dprt::scenario::any_traffic;
use crate::support::{seeded, verilator};

/// Spoils a frame at a beat that is not its last. Gives how many of its beats survive, if it gives
/// a frame at all, and whether the next frame is lost.
fn spoil(video: bool, beats: &mut Vec<Beat>, kind: u8, at: usize) -> (Option<usize>, bool) {
    let (at, all) = (at % (beats.len() - 1), beats.len());
    match kind {
        0 => {
            beats.truncate(at + 1);
            beats[at].last |= !video;
            (Some(at + 1), false)
        }
        1 => {
            beats[all - 1].last = false;
            // Without `tuser`, only the next frame's `tlast` ends a frame that lacks its own.
            (Some(all), !video)
        }
        2 if video => {
            beats[at].last ^= true;
            (Some(at + 1), false)
        }
        3 if video => {
            beats[0].user = false;
            (None, false)
        }
        _ => {
            // Too long.
            beats[all - 1].last = video;
            beats.extend_from_within(at + 1..);
            beats.last_mut().unwrap().last = true;
            (Some(all), false)
        }
    }
}

#[test]
fn the_core_recovers() {
    for core in [SMALL, SMALL_VIDEO] {
        let (config, verilator) = (Config::new(core).unwrap(), verilator());
        let files = verilog::write(&config.build(), "core").unwrap();
        let cases = ((2..5usize, 1..30usize), any_traffic(), 0..5u8, 0..10_000usize);
        let check = |(shape, traffic, kind, at)| {
            let [before, whole, next, after] =
                [1, 2, 3, 4].map(|seed| config.pack(shape, &pixels(shape, seed)));
            let (mut sent, mut masked) = (whole.clone(), whole);
            let (kept, next_is_lost) = spoil(core.video, &mut sent, kind, at);
            masked.iter_mut().skip(kept.unwrap_or(0)).for_each(|beat| beat.data.fill(0));

            let mut expected = vec![before.clone()];
            expected.extend(kept.map(|_| masked));
            expected.extend((!next_is_lost).then(|| next.clone()));
            expected.push(after.clone());
            let mut harness =
                verilator.start_relax(&config, &files, at as u64, Progress::none())?;
            harness.configure(&config, &bypass(core, shape))?;
            let input = [before, sent, next, after].concat();
            let record = harness.stream(&input, expected.len(), traffic, Progress::none())?;
            prop_assert!(record.beats == expected.concat());
            prop_assert_eq!(record.errors, 1);
            Ok(())
        };
        TestRunner::new(seeded(300)).run(&cases, check).unwrap();
    }
}
