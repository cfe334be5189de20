//! The example for a board, simulated at its pins. `.ci/full` builds its bitstream.

use std::path::Path;

use crate::both;
use crate::tools::run;

#[test]
fn the_serial_port_carries_images_in_and_transforms_out() {
    let folder = tempfile::tempdir().unwrap();
    let mut files = both(31, 8, 4, 1)[0].generate(&folder).unwrap().files;
    let board = Path::new(env!("CARGO_MANIFEST_DIR")).join("../hdl/boards/ulx3s");
    let path = |module: &str| board.join(format!("{module}.v")).to_str().unwrap().to_owned();
    files.extend(["ulx3s", "serial_in", "serial_out"].map(path));
    let lint = run(folder.path(), "verilator", &["--lint-only", "-Wall"], &files);
    assert_eq!(lint, (true, String::new()));

    let options = ["-g2005", "-o", "tb.vvp", &path("ulx3s_tb")];
    assert_eq!(run(folder.path(), "iverilog", &options, &files), (true, String::new()));
    let (passed, said) = run(folder.path(), "vvp", &["tb.vvp"], &[]);
    assert!(passed && said.starts_with("PASS"), "{said}");
}
