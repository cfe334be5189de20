//! The AXI4-Lite port.

use pellicle_hdl::relax::MAX_HEIGHT;
use pellicle_hdl::relax::map::*;
use pellicle_runtime::Progress;
use pellicle_sim::Traffic;

use super::cores::SMALL;
use super::cycle_counts::bypassing;
use super::scenario::pixels;

#[test]
fn what_is_in_range_reads_back_and_the_rest_is_refused() {
    let (_, mut core) = bypassing(SMALL, (3, 5));
    let ranges = [
        (CONTROL, 0, 1),
        (WIDTH, 1, 32),
        (HEIGHT, 1, MAX_HEIGHT as u32),
        (MISFIT_GAIN, 0, 16_383),
        (TARGET_GAIN, 0, 16_383),
        (STAGE, 0, 15),
        (STAGE + 4, 0, 15),
    ];
    for (address, min, max) in ranges {
        for value in [min, max] {
            assert!(core.write(address, value).unwrap());
            for wrong in [min.wrapping_sub(1), max + 1, min | 1 << 31] {
                assert!(!core.write(address, wrong).unwrap(), "{address} {wrong}");
            }
            assert!(!core.write_bytes(address, min, 0b0111).unwrap());
            assert_eq!(core.read(address).unwrap(), Some(value));
        }
    }
    for address in (0..=u8::MAX).step_by(4) {
        let is_setting = ranges.iter().any(|range| range.0 == address);
        let is_status = [STATUS, BUILD, SATURATED].contains(&address);
        assert_eq!(core.write(address, 1).unwrap(), is_setting, "{address}");
        assert_eq!(core.read(address).unwrap().is_some(), is_setting || is_status, "{address}");
    }

    core.reset();
    let after = [CONTROL, STATUS, BUILD, SATURATED, WIDTH, HEIGHT, MISFIT_GAIN, TARGET_GAIN, STAGE];
    let expected = [0, 0, 32 << 16 | 1 << 8 | 2, 0, 32, 32, 0, 0, 0];
    assert_eq!(after.map(|address| core.read(address).unwrap()), expected.map(Some));
}

#[test]
fn no_setting_changes_under_a_frame_and_run_holds_the_next_back() {
    let (shape, quiet) = ((4, 6), Traffic::default());
    let (config, mut core) = bypassing(SMALL, shape);
    let beats = config.pack(shape, &pixels(shape, 1));
    let clocks = config.timing(shape).cycles_per_frame as u64;

    core.stream_for(&beats[..9], 60, quiet).unwrap();
    assert_eq!(core.read(STATUS).unwrap(), Some(1));
    assert!(!core.write(WIDTH, 5).unwrap() && !core.write(STAGE, 1).unwrap());
    assert!(core.write(CONTROL, 0).unwrap());

    // The first beat of the next frame waits in the core.
    let rest = [&beats[9..], &beats[..1]].concat();
    assert!(core.stream_for(&rest, 2 * clocks, quiet).unwrap().beats == beats);
    assert_eq!(core.read(STATUS).unwrap(), Some(0));
    assert!(core.write(CONTROL, 1).unwrap());
    assert!(core.stream(&beats[1..], 1, quiet, Progress::none()).unwrap().beats == beats);
}
