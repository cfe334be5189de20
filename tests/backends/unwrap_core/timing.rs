//! The clock counts that a core states, and a camera that cannot wait.

use pellicle_hdl::package::Timing;
use pellicle_hdl::unwrap::{Config, FrameStore, Parameters};
use pellicle_runtime::Progress;
use pellicle_sim::{MemoryBehaviour, Traffic};

use super::scenario::{beats, expected, first_difference, frame};
use super::{CAMERA, FOUR_STEP, IQ, PLAIN, config, start};

const CORES: [Parameters; 5] =
    [PLAIN, CAMERA, IQ, FOUR_STEP, Parameters { video: true, ..Parameters::new(324, 198) }];

#[test]
fn the_stated_clock_counts_are_exact_whatever_the_data() {
    for parameters in CORES {
        let core = config(parameters);
        let Timing { cycles_per_frame, frame_interval } = core.timing();
        let sent = beats(&core, &[0, 1, 2, 3, 4].map(|seed| frame(&core, seed)));
        let record = start(parameters, 1).stream(&sent, 5, Traffic::default(), Progress::none());
        let ends = [0, 1, 2, 3, 4].map(|index| (cycles_per_frame + index * frame_interval) as u64);
        assert_eq!(record.unwrap().frame_ends, ends, "{parameters:?}");
        assert!(cycles_per_frame <= 2 * frame_interval);
    }
}

#[test]
fn a_camera_at_the_stated_rate_is_never_kept_waiting() {
    for parameters in CORES {
        let core = config(parameters);
        let (interval, pixels, width) =
            (core.timing().frame_interval, core.width * core.height, core.width);
        let frames = [5, 6, 7, 8, 9].map(|seed| frame(&core, seed));
        let (sent, right) = (beats(&core, &frames), expected(&core, &frames));
        let cameras: [(&str, &dyn Fn(usize) -> usize); 4] = [
            ("whole frames at once", &|pixel| pixel),
            ("no blanking", &|pixel| pixel * interval / pixels),
            ("blanking between rows", &|pixel| {
                pixel / width * width * interval / pixels + pixel % width
            }),
            ("some blanking between frames", &|pixel| pixel * (interval + pixels) / (2 * pixels)),
        ];
        for (camera, within_frame) in cameras {
            let due = |beat: usize| (beat / pixels * interval + within_frame(beat % pixels)) as u64;
            let mut harness = start(parameters, 2);
            harness.set_memory(MemoryBehaviour { latency: 100, ..MemoryBehaviour::default() });
            let record = harness.stream_on_time(&sent, 5, &due).unwrap();
            assert_eq!(record.refusals, 0, "{camera}: {parameters:?}");
            assert_eq!(first_difference(&record.beats, &right), None);
        }
    }
}

#[test]
fn a_frame_that_no_part_holds_is_refused_with_the_largest_that_one_does() {
    let refusal = |core| Config::new(core).unwrap_err().to_string();
    let message = refusal(Parameters::new(1280, 720));
    assert!(message.contains("frame_store = axi"), "{message}");
    let size = message.split("fits is ").nth(1).unwrap().split(';').next().unwrap();
    let (width, height) = size.split_once(" x ").unwrap();
    let (width, height) = (width.parse().unwrap(), height.parse().unwrap());
    assert!(Config::new(Parameters::new(width, height)).is_ok());
    assert!(Config::new(Parameters::new(width + 8, height + 8)).is_err());

    let huge = Parameters { frame_store: FrameStore::AXI, ..Parameters::new(8192, 8192) };
    assert!(refusal(huge).contains("the largest frame"));
    let at = |axi_bits, axi_base| Parameters {
        frame_store: FrameStore::Axi { axi_bits, axi_base },
        ..IQ
    };
    assert!(refusal(at(Some(16), 0)).contains("32 or 64"));
    assert!(refusal(at(None, 100)).contains("multiple of 256"));
    assert!(refusal(at(None, 0xffff_ff00)).contains("up to"));
}
