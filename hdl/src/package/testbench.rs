//! The self-checking testbench and its vectors.

use std::fmt::Write;

use super::{Design, flag};
use crate::stream::{Beat, Layout};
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

/// A testbench that streams frames of one size through a core.
pub(crate) struct Testbench {
    pub input: Layout,
    pub output: Layout,
    pub cycles_per_frame: usize,
    pub frames: usize,
    /// The two files of vectors.
    pub sent: String,
    pub expected: String,
    /// For a core with more ports: their signals, their connections, and the logic that serves them.
    pub extras: [String; 3],
}

impl Testbench {
    pub(super) fn of(design: &dyn Design, vectors: &[Vector]) -> Self {
        let (input, kernel, output) = (design.input(), design.kernel_input(), design.output());
        let dest_port = "\n        .s_axis_tdest(s_beat[IN_BITS+3:IN_BITS+2]),";
        let ports =
            [flag(dest_port, input.kinds > 1), flag("\n        .overflow(),", design.can_wrap())];
        Self {
            input,
            output,
            cycles_per_frame: design.timing().cycles_per_frame,
            frames: vectors.len(),
            sent: hex(vectors.iter().flat_map(|it| {
                let layout = if it.dest == 0 { &input } else { &kernel };
                layout.beats(it.dest, &it.input)
            })),
            expected: hex(vectors.iter().flat_map(|it| output.beats(0, &it.output))),
            extras: [String::new(), ports.concat(), String::new()],
        }
    }

    /// The testbench, then its two files of vectors.
    pub fn files(self, name: &str) -> [File; 3] {
        let Self { input, output, cycles_per_frame, frames, sent, expected, extras } = self;
        let numbers = [
            ("@FRAMES@", frames),
            ("@ALL_IN_BEATS@", sent.lines().count()),
            ("@OUT_FRAMES@", expected.lines().count() / output.frame_beats()),
            ("@IN_BITS@", input.beat().bits()),
            ("@IN_BEATS@", input.frame_beats()),
            ("@OUT_BITS@", output.beat().bits()),
            ("@OUT_BEATS@", output.frame_beats()),
            ("@CYCLES@", cycles_per_frame),
        ];
        let mut placeholders = testbench_placeholders(name, input.video, ["IN_BITS", "OUT_BITS"]);
        placeholders.extend(numbers.map(|(placeholder, number)| (placeholder, number.to_string())));
        placeholders
            .extend(["@MORE_SIGNALS@", "@MORE_PORTS@", "@MORE_LOGIC@"].into_iter().zip(extras));
        let files = [
            ("tb.v", fill_in(include_str!("testbench.v.in"), &placeholders)),
            ("input.hex", sent),
            ("expected.hex", expected),
        ];
        files.map(|(file, text)| File { path: format!("tb/{name}_{file}"), text })
    }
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
