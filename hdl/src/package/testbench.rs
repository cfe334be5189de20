//! The self-checking testbench and its vectors.

use std::fmt::Write;

use super::Design;
use crate::stream::Layout;
use crate::verilog::File;

/// A frame, and what the core must make of it. Samples are in row order.
#[derive(Clone, Debug)]
pub struct Vector {
    /// What goes in.
    pub input: Vec<i64>,
    /// What must come out.
    pub output: Vec<i64>,
}

/// The testbench, then its two files of vectors.
pub(super) fn files(design: &dyn Design, name: &str, vectors: &[Vector]) -> [File; 3] {
    let (input, output) = (design.input(), design.output());
    let user_ports =
        "\n        .s_axis_tuser(s_beat[IN_BITS+1]),\n        .m_axis_tuser(m_beat[OUT_BITS+1]),";
    let no_user = "\n    assign m_beat[OUT_BITS+1] = 1'b0; // this core has no tuser";
    let blanks = [
        ("@NAME@", name.to_string()),
        ("@FRAMES@", vectors.len().to_string()),
        ("@IN_BITS@", input.beat().bits().to_string()),
        ("@IN_BEATS@", input.frame_beats().to_string()),
        ("@OUT_BITS@", output.beat().bits().to_string()),
        ("@OUT_BEATS@", output.frame_beats().to_string()),
        ("@CYCLES@", design.timing().cycles_per_frame.to_string()),
        ("@USER_PORTS@", if input.video { user_ports } else { "" }.into()),
        ("@NO_USER@", if input.video { "" } else { no_user }.into()),
    ];
    let template = include_str!("testbench.v.in").to_string();
    [
        File {
            path: format!("tb/{name}_tb.v"),
            text: blanks.iter().fold(template, |text, (blank, value)| text.replace(blank, value)),
        },
        File {
            path: format!("tb/{name}_input.hex"),
            text: hex(input, vectors.iter().map(|vector| &vector.input)),
        },
        File {
            path: format!("tb/{name}_expected.hex"),
            text: hex(output, vectors.iter().map(|vector| &vector.output)),
        },
    ]
}

/// A line a beat: `{tuser, tlast, tdata}`.
fn hex<'a>(layout: Layout, frames: impl Iterator<Item = &'a Vec<i64>>) -> String {
    let mut text = String::new();
    for beat in frames.flat_map(|samples| layout.pack(samples)) {
        text.push(char::from(b'0' + 2 * u8::from(beat.user) + u8::from(beat.last)));
        for byte in beat.data.iter().rev() {
            let _ = write!(text, "{byte:02x}");
        }
        text.push('\n');
    }
    text
}
