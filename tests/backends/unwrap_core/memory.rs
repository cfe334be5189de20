//! Error responses from the external memory.

use pellicle_fixed::realtime::DOUBTFUL_PIXEL;
use pellicle_runtime::Progress;
use pellicle_sim::{MemoryBehaviour, Traffic};

use super::scenario::{beats, expected, frame, word};
use super::{CAMERA, config, start};

#[test]
fn an_error_response_flags_every_pixel_that_it_spoils_and_no_other_frame() {
    let core = config(CAMERA);
    let frames = [1, 2, 3, 4, 5].map(|seed| frame(&core, seed));
    let (sent, right) = (beats(&core, &frames), expected(&core, &frames));
    let bursts = core.region().unwrap().frame_bytes() / pellicle_hdl::unwrap::BURST_BYTES;
    for burst in [bursts, bursts + bursts / 2, 2 * bursts - 3] {
        for (failing_write, failing_read) in [(Some(burst), None), (None, Some(burst))] {
            let mut harness = start(CAMERA, 1);
            harness.set_memory(MemoryBehaviour {
                failing_write,
                failing_read,
                ..Default::default()
            });
            let record = harness.stream(&sent, 5, Traffic::default(), Progress::none()).unwrap();
            assert!(record.errors > 0);
            let spoiled: Vec<_> =
                (0..right.len()).filter(|&at| record.beats[at] != right[at]).collect();
            assert!(!spoiled.is_empty());
            for at in spoiled {
                assert_eq!(at / frames[0].len(), 1);
                assert_ne!(word(&record.beats[at]) & DOUBTFUL_PIXEL, 0, "beat {at}");
            }
        }
    }
}
