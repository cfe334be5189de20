//! A misplaced `tlast` or `tuser` raises `error` and costs that frame, and the core finds the next.

use pellicle_hdl::dprt::{Config, Parameters};
use pellicle_hdl::stream::Beat;
use pellicle_runtime::Progress;
use pellicle_sim::Simulator;
use proptest::prelude::*;

use super::scenario::{any_core, any_traffic, frame};
use crate::support::{Fill, seeded_slow};

/// Spoils a frame at a beat that is not its last, and says whether the next frame is lost too.
fn spoil(core: Parameters, beats: &mut Vec<Beat>, kind: u8, at: usize) -> bool {
    let (at, last) = (at % (beats.len() - 1), beats.len() - 1);
    match kind {
        0 => drop(beats.remove(at)),
        1 => beats.insert(at, beats[at].clone()),
        2 => beats[at].last ^= true,
        3 => beats[last].last = false,
        _ if core.video => beats[at].user ^= true,
        _ => drop(beats.drain(..=at)),
    }
    // Without `tuser`, only the next frame's `tlast` ends a frame that lacks its own.
    kind == 3 && !core.video
}

proptest! {
    #![proptest_config(seeded_slow(300))]

    #[test]
    fn the_core_recovers(core in any_core(), traffic in any_traffic(), kind in 0..5u8, at in 0..10_000usize) {
        // A repeated beat that is a whole row of video is no framing error until the frame is in.
        prop_assume!(!(kind == 1 && core.video && core.lanes >= Some(core.n)));
        let [before, mut bad, next, after] = [1, 2, 3, 4].map(|seed| frame(core, Fill::Noise(seed)));
        let whole = bad.0.clone();
        let next_is_lost = spoil(core, &mut bad.0, kind, at);
        // A repeated first beat of video starts the frame again, and it is then whole.
        let restarted = core.video && bad.0.ends_with(&whole);

        let mut expected = vec![before.1];
        expected.extend(restarted.then_some(bad.1));
        expected.extend((!next_is_lost).then_some(next.1));
        expected.push(after.1);
        let input = [before.0, bad.0, next.0, after.0].concat();
        let mut harness = Simulator::Native.start(&Config::new(core)?, 1, Progress::none())?;
        let record = harness.stream(&input, expected.len(), traffic, Progress::none())?;
        prop_assert!(record.beats == expected.concat());
        prop_assert!((1..=2).contains(&record.errors), "{} errors", record.errors);
    }
}
