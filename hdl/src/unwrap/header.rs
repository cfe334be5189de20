//! The comment at the head of the core's top file.

use pellicle_fixed::realtime::{cycle_limit, drift_limit};

use super::{BURST_BYTES, Config, FrameStore, Input, Parameters};
use crate::package::{describe_framing, describe_padding, flag};

pub(super) fn of(config: &Config) -> String {
    let Parameters { width, height, bits, video, .. } = **config;
    let (timing, limit) = (config.timing(), cycle_limit(bits));
    let (offset, next_frame) = if video {
        let drift = drift_limit(bits);
        let offset = format!(
            "The first frame's mean is near 0. Each later one is put on the cycles nearest to the last \
             frame that could be followed, until its mean has drifted by {drift} cycles; it is then centred again, with bit 30 set."
        );
        (offset, "the next beat that has tuser")
    } else {
        ("The mean of each frame is near 0.".into(), "the beat after the next tlast")
    };
    format!(
        "Two-dimensional phase unwrapping of frames of {width} x {height}, at one pixel a clock. From the \
same phases and qualities, it gives the same cycles as `pellicle unwrap --method realtime`.

The first pass filters the phase where it is noisy, and measures the paths between anchors, which are \
every fourth pixel of every fourth row. The anchors are unwrapped along the minimum spanning tree of those \
paths. The second pass reads the frame back, and unwraps the other pixels from the anchors.

An input pixel, in which a phase of 2^{bits} is one cycle:
{input}

An output pixel:
    23:0     the unwrapped phase, signed; its low {bits} bits are the input's phase
    30       set throughout a frame in which a whole region may be on a wrong cycle
    31       the pixel is masked or not to be trusted, or has saturated at {limit} cycles

{offset}

Ports (every output is registered):
    clk             the only clock; rising edge
    rst             synchronous, active high; one clock discards all frames in flight
    s_axis_tdata    AXI4-Stream in: one pixel{padding}
    m_axis_tdata    AXI4-Stream out: one pixel
    {framing}{memory}

A frame with a framing error is dropped and gives no output. The next frame starts with {next_frame}.

With no stalls, the latency from a frame's first input beat to its last output beat is {latency} clocks, \
and the initiation interval is {interval} clocks. Neither depends on the data. While frames come no more \
often than that, each with the same timing, and the output is taken at once, s_axis_tready stays high.",
        input = describe_input(config),
        padding = describe_padding(config.input()),
        framing = describe_framing(video),
        memory = describe_memory(config),
        latency = timing.cycles_per_frame,
        interval = timing.frame_interval,
    )
}

fn describe_input(config: &Config) -> String {
    let samples: &[&str] = match config.input {
        Input::Phase => &["the phase"],
        Input::Iq => &["I, the signed real part", "Q, the signed imaginary part"],
        Input::FourStep => &[
            "the intensity A + B cos(phase)",
            "A + B cos(phase + pi / 2)",
            "A + B cos(phase + pi)",
            "A + B cos(phase + 3 pi / 2)",
        ],
    };
    let quality = config.quality.then_some((8, &"the quality, where 0 means masked"));
    let fields = samples.iter().map(|sample| (config.bits, sample)).chain(quality).enumerate();
    let line = |(index, (bits, meaning)): (usize, (usize, _))| {
        let low = index * config.bits.next_multiple_of(8);
        format!("    {:<8} {meaning}", format!("{}:{low}", low + bits - 1))
    };
    fields.map(line).collect::<Vec<_>>().join("\n")
}

fn describe_memory(config: &Config) -> String {
    let Some(region) = config.region() else { return String::new() };
    format!(
        ",
                    and for each beat that gets an error response from the memory
    m_axi_*         AXI4 master, with {} bits of data; reset its slave together with the core

The core keeps its frames in the {} bytes from address {:#x}. It writes and reads {} bytes for each frame, \
in aligned bursts of {BURST_BYTES}. After an error response, every pixel that it may affect has bit 31 set.",
        region.data_bits,
        region.bytes(),
        region.base,
        region.frame_bytes(),
    )
}

impl Parameters {
    /// The arguments of `hdl generate` that give these parameters.
    pub fn arguments(&self) -> String {
        let Self { width, height, bits, .. } = self;
        let memory = match self.frame_store {
            FrameStore::Axi { axi_bits, axi_base } => {
                let bits = axi_bits.map(|bits| format!(" --axi-bits {bits}"));
                let base = (axi_base > 0).then(|| format!(" --axi-base {axi_base:#x}"));
                bits.into_iter().chain(base).collect()
            }
            FrameStore::Internal => String::new(),
        };
        format!(
            "unwrap --width {width} --height {height} --bits {bits}{} --input {} --frame-store {}{memory}{}{}",
            flag(" --quality", self.quality),
            self.input.name(),
            self.frame_store.name(),
            flag(" --video", self.video),
            flag(" --pad-tdata", self.pad_tdata),
        )
    }
}
