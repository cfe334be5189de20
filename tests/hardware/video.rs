//! Cores with tiles, an input FIFO or padded `tdata`.

use pellicle::hdl::{ConvCore, DprtCore, Interface};

use crate::eda_tools::{check, run};
use crate::{conv, relax, unwrap};

fn interface(frame: Option<(usize, usize)>, pixel_rate: Option<f64>) -> Interface {
    let mut interface = Interface::default();
    (interface.width, interface.height) = frame.unzip();
    (interface.pixel_rate, interface.pad_tdata) = (pixel_rate, pixel_rate.is_some());
    interface
}

#[test]
fn they_are_clean_and_pass_their_testbench() {
    let frames = [
        (Some((1, 1)), None),
        (Some((16, 9)), Some(0.2)),
        (Some((4, 12)), None),
        (None, Some(1.0)),
    ];
    for (index, (frame, pixel_rate)) in frames.into_iter().enumerate() {
        let (folder, interface) = (tempfile::tempdir().unwrap(), interface(frame, pixel_rate));
        for mut core in [DprtCore::forward(5), DprtCore::inverse(5)] {
            (core.interface, core.rows) = (interface, Some(1 + index));
            (core.signed, core.video, core.bits) = (index < 2, index % 2 == 1, 1 + 7 * index);
            check(folder.path(), &core.generate(&folder).unwrap(), &core, true);
        }
        let mut core = conv::core(5, 6, 1 + index, 1);
        (core.interface, core.kernel_size) = (interface, frame.map(|_| 1 + 2 * index));
        (core.signed, core.video, core.wrap, core.sum_bits) =
            (index == 1, index < 2, true, Some(11));
        check(folder.path(), &core.generate(&folder).unwrap(), &core, true);
    }
}

#[test]
fn the_other_cores_can_be_padded_too() {
    let folder = tempfile::tempdir().unwrap();
    let (mut relax, mut unwrap) = (relax::core(1, 3, 16, false), unwrap::external(8, 6));
    (relax.pad_tdata, unwrap.pad_tdata, unwrap.quality, unwrap.bits) = (true, true, true, 12);
    unwrap.axi_bits = None;
    check(folder.path(), &unwrap.generate(&folder).unwrap(), &unwrap, true);
    assert_eq!(crate::manifest(folder.path())["input_tdata_bits"], 32);
    check(folder.path(), &relax.generate(&folder).unwrap(), &relax, true);
    assert_eq!(crate::manifest(folder.path())["output_tdata_bits"], 512);
}

#[test]
fn an_interface_that_cannot_work_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |interface, lanes| {
        let mut core = DprtCore::forward(31);
        (core.interface, core.lanes) = (interface, lanes);
        core.generate(&folder).unwrap_err().to_string()
    };
    for (said, cause) in [
        (refusal(interface(None, Some(99.0)), None), "more than this core can take"),
        (refusal(interface(None, Some(f64::NAN)), None), "above 0"),
        (refusal(interface(None, Some(1.0)), Some(16)), "at most 15"),
        (refusal(interface(Some((640, 480)), None), Some(2)), "one pixel a beat"),
        (refusal(interface(Some((0, 480)), None), None), "`width = 0`"),
        (refusal(interface(Some((8192, 8192)), None), None), "over 16777216 pixels"),
    ] {
        assert!(said.contains(cause), "{said}");
    }
    let mut core = ConvCore::new(7);
    core.interface = interface(Some((64, 48)), None);
    assert!(core.generate(&folder).unwrap_err().to_string().contains("`kernel_size`"));
    core.kernel_size = Some(8);
    assert!(core.generate(&folder).unwrap_err().to_string().contains("`kernel_size = 8`"));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}

/// `hdl explore` compares with its size, which means nothing unless it works.
#[test]
fn the_direct_convolver_of_the_benchmarks_is_right() {
    let folder = tempfile::tempdir().unwrap();
    let sources = ["", "_tb"]
        .map(|end| format!("{}/../benches/direct_convolver{end}.v", env!("CARGO_MANIFEST_DIR")));
    for (size, clocks) in [(3, 1), (4, 3), (5, 25)] {
        let [size, clocks] = [("SIZE", size), ("CLOCKS", clocks)]
            .map(|(name, value)| format!("-Pdirect_convolver_tb.{name}={value}"));
        assert!(run(folder.path(), "iverilog", &["-o", "tb.vvp", &size, &clocks], &sources).0);
        let (passed, said) = run(folder.path(), "vvp", &["tb.vvp"], &[]);
        assert!(passed && said.starts_with("PASS"), "{said}");
    }
}
