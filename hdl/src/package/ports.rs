//! The part of a top file's header that explains the ports.

use super::{Design, flag};
use crate::kernel::Shape;
use crate::stream::Layout;

/// The whole header of a core with no adapters.
pub(crate) fn header(design: &dyn Design) -> String {
    format!("{}\n\n{}", design.purpose(), describe_ports(design, "is dropped and gives no output"))
}

/// `damage` says what becomes of a frame with a framing error.
pub(crate) fn describe_ports(design: &dyn Design, damage: &str) -> String {
    let (input, output, timing) = (design.input(), design.output(), design.timing());
    let data = |side: Layout| {
        let (lanes, lane_bits) = (side.lanes, side.beat().format.bits);
        let samples = match side.kinds {
            1 => format!("{} samples", side.sample),
            _ => "pixels or weights".into(),
        };
        let plural = flag("s", lanes > 1);
        format!(
            "{lanes} lane{plural} of {lane_bits} bits, holding {samples}{}",
            describe_padding(side)
        )
    };
    let overflow = flag(
        "\n    overflow        high for one clock for each image or tile whose kernel could make a result wrap",
        design.can_wrap(),
    );
    let dest = flag(
        "\n    s_axis_tdest    the type of the frame; a wrong one is a framing error",
        input.kinds > 1,
    );
    let framing = describe_framing(input.video);
    let recovery = if input.video {
        "the next beat that has tuser, which may be the misplaced one. Rows past a frame's last \
         raise the error and are dropped, but that frame was complete by then and is kept"
    } else {
        "the beat after the next tlast, which may be the misplaced one"
    };
    format!(
        "Ports (AXI4-Stream; every output is registered):
    clk             the only clock; rising edge
    rst             synchronous, active high; one clock discards all frames in flight
    s_axis_tdata    {}{dest}
    m_axis_tdata    {}
    {framing}{overflow}

A frame is {} rows of {} samples in, and {} rows of {} samples out. Every row starts a new beat, \
and a beat's first sample is in its low bits. On the input, padding bits and lanes past the end of \
a row are ignored. On the output, samples are {}-extended and such lanes are 0.

A frame with a framing error {damage}. The next frame starts with {recovery}.

With no stalls, the latency from a frame's first input beat to its last output beat is {} clocks, \
and the initiation interval is {} clocks.",
        data(input),
        data(output),
        input.rows,
        input.columns,
        output.rows,
        output.columns,
        if output.sample.signed { "sign" } else { "zero" },
        timing.cycles_per_frame,
        timing.frame_interval,
    )
}

/// The port table's lines for the handshake, framing and error signals.
pub(crate) fn describe_framing(video: bool) -> String {
    let framing = if video {
        "*_tlast         high on the last beat of every row
    *_tuser         high on the first beat of a frame"
    } else {
        "*_tlast         high on the last beat of a frame"
    };
    let markers = if video { "tlast or tuser" } else { "tlast" };
    format!(
        "*_tvalid        the beat is valid
    *_tready        the beat is accepted; either side may stall at any time
    {framing}
    error           high for one clock after a framing error (a misplaced {markers})"
    )
}

/// The end of the port table's line for a `tdata` that is padded.
pub(crate) fn describe_padding(side: Layout) -> String {
    let Shape { format, lanes } = side.beat();
    let padding = format!(";\n{:20}padded to {lanes} lanes of {} bits", "", format.bits);
    flag(&padding, side.is_padded).into()
}
