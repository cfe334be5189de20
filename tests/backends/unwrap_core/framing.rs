//! Frames that are short or long, or whose markers are misplaced.

use pellicle_hdl::stream::Beat;
use pellicle_hdl::unwrap::{Config, Parameters};
use pellicle_runtime::Progress;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::TestRunner;

use super::scenario::{any_memory, any_traffic, beats, expected, first_difference, frame};
use super::{CAMERA, FOUR_STEP, PLAIN, config, verilog_of};
use crate::support::{seeded, verilator};

#[derive(Clone, Copy, Debug)]
enum Damage {
    None,
    /// The frame ends after this beat.
    Short(Index),
    /// This beat is lost.
    Lost(Index),
    /// This beat, which is not the last, comes twice.
    Repeated(Index),
    /// With video framing, a row too many.
    ExtraRow,
}

impl Damage {
    fn any() -> impl Strategy<Value = Self> {
        prop_oneof![
            2 => Just(Self::None),
            2 => any::<Index>().prop_map(Self::Short),
            1 => any::<Index>().prop_map(Self::Lost),
            1 => any::<Index>().prop_map(Self::Repeated),
            1 => Just(Self::ExtraRow),
        ]
    }

    /// Gives whether the frame still comes out, and whether it raises `error`.
    fn apply(self, core: &Config, beats: &mut Vec<Beat>) -> (bool, bool) {
        // Not the first beat, whose tuser would start another frame.
        let inner = |index: Index, count: usize| 1 + index.index(count - 2);
        match self {
            Self::None => return (true, false),
            Self::Short(at) => {
                beats.truncate(inner(at, beats.len()));
                beats.last_mut().unwrap().last |= !core.video;
            }
            Self::Lost(at) => drop(beats.remove(inner(at, beats.len()))),
            Self::Repeated(at) => {
                let at = inner(at, beats.len());
                beats.insert(at, beats[at].clone());
            }
            Self::ExtraRow => {
                beats.last_mut().unwrap().last &= core.video;
                beats.extend_from_within(core.width..2 * core.width);
                beats.last_mut().unwrap().last = true;
                return (core.video, true);
            }
        }
        (false, true)
    }
}

fn damaged_frames_are_dropped(core: Parameters) {
    let (files, core, verilator) = (verilog_of(core), config(core), verilator());
    let frames = prop::collection::vec((any::<u64>(), Damage::any()), 1..6);
    let cases = (frames, any_traffic(), any_memory(), any::<u64>());
    let outcome = TestRunner::new(seeded(24)).run(&cases, |(frames, traffic, memory, seed)| {
        let (mut sent, mut kept, mut errors) = (Vec::new(), Vec::new(), 0);
        for (seed, damage) in frames.into_iter().chain([(seed, Damage::None)]) {
            let frame = [frame(&core, seed)];
            let mut beats = beats(&core, &frame);
            let (is_kept, is_error) = damage.apply(&core, &mut beats);
            sent.extend(beats);
            kept.extend(frame.into_iter().filter(|_| is_kept));
            errors += usize::from(is_error);
        }
        let mut harness = verilator.start_unwrap(&core, &files, seed, Progress::none())?;
        harness.set_memory(memory);
        let record = harness.stream(&sent, kept.len(), traffic, Progress::none())?;
        prop_assert_eq!(first_difference(&record.beats, &expected(&core, &kept)), None);
        prop_assert_eq!(record.errors, errors);
        let later = harness.stream_for(&[], core.timing().cycles_per_frame as u64, traffic)?;
        prop_assert!(later.beats.is_empty());
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn in_block_ram() {
    damaged_frames_are_dropped(PLAIN);
}

#[test]
fn in_external_memory() {
    damaged_frames_are_dropped(FOUR_STEP);
}

#[test]
fn in_video() {
    damaged_frames_are_dropped(CAMERA);
}
