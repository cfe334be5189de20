//! The self-checking testbench and its vectors.

use std::fmt::Write;

use super::Design;
use crate::stream::Beat;
use crate::verilog::File;

/// A frame, and what the core must make of it. Samples are in row order.
#[derive(Clone, Debug)]
pub struct Vector {
    /// What goes in.
    pub input: Vec<i64>,
    /// Its `tdest`.
    pub dest: u8,
    /// What must come out; nothing, for a kernel.
    pub output: Vec<i64>,
}

/// The testbench, then its two files of vectors.
pub(super) fn files(design: &dyn Design, name: &str, vectors: &[Vector]) -> [File; 3] {
    let (input, output) = (design.input(), design.output());
    let numbers = [
        ("@FRAMES@", vectors.len()),
        ("@OUT_FRAMES@", vectors.iter().filter(|vector| !vector.output.is_empty()).count()),
        ("@IN_BITS@", input.beat().bits()),
        ("@IN_BEATS@", input.frame_beats()),
        ("@OUT_BITS@", output.beat().bits()),
        ("@OUT_BEATS@", output.frame_beats()),
        ("@CYCLES@", design.timing().cycles_per_frame),
    ];
    let mut placeholders = testbench_placeholders(name, input.video, ["IN_BITS", "OUT_BITS"]);
    placeholders.extend(numbers.map(|(placeholder, number)| (placeholder, number.to_string())));
    let dest_port = "\n        .s_axis_tdest(s_beat[IN_BITS+3:IN_BITS+2]),";
    placeholders
        .push(("@DEST_PORT@", if input.kinds > 1 { dest_port.into() } else { String::new() }));
    let files = [
        ("tb.v", fill_in(include_str!("testbench.v.in"), &placeholders)),
        (
            "input.hex",
            hex(vectors.iter().flat_map(|vector| input.pack_for(vector.dest, &vector.input))),
        ),
        ("expected.hex", hex(vectors.iter().flat_map(|vector| output.pack(&vector.output)))),
    ];
    files.map(|(file, text)| File { path: format!("tb/{name}_{file}"), text })
}

/// What every testbench has. `bits` names its widths of `tdata`, in and out.
pub(crate) fn testbench_placeholders(
    name: &str,
    video: bool,
    [input, output]: [&str; 2],
) -> Vec<(&'static str, String)> {
    let user_ports = format!(
        "\n        .s_axis_tuser(s_beat[{input}+1]),\n        .m_axis_tuser(m_beat[{output}+1]),"
    );
    let no_user = format!("\n    assign m_beat[{output}+1] = 1'b0; // this core has no tuser");
    vec![
        ("@NAME@", name.into()),
        ("@FAIL@", include_str!("fail.v.in").into()),
        ("@USER_PORTS@", if video { user_ports } else { String::new() }),
        ("@NO_USER@", if video { String::new() } else { no_user }),
    ]
}

pub(crate) fn fill_in(template: &str, placeholders: &[(&str, String)]) -> String {
    placeholders
        .iter()
        .fold(template.into(), |text, (placeholder, value)| text.replace(placeholder, value))
}

/// One line per beat: `{tdest, tuser, tlast, tdata}`.
pub(crate) fn hex(beats: impl Iterator<Item = Beat>) -> String {
    let mut text = String::new();
    for beat in beats {
        let _ = write!(text, "{:x}", 4 * beat.dest + 2 * u8::from(beat.user) + u8::from(beat.last));
        for byte in beat.data.iter().rev() {
            let _ = write!(text, "{byte:02x}");
        }
        text.push('\n');
    }
    text
}
