//! The comment at the head of the core's top file.

use super::sweep::Sweep;
use super::words::*;
use super::{Config, MAX_HEIGHT, map};
use crate::package::{describe_framing, describe_padding};

pub(super) fn of(config: &Config) -> String {
    let Config { stages, lanes, max_width, video, .. } = *config;
    let (phase, weight, sample) = (WIDTHS.phase, WIDTHS.weight, SAMPLE.bits);
    let next_frame = match video {
        true => "the next beat that has tuser",
        false => "the beat after the next tlast",
    };
    format!(
        "Red-black relaxation for phase unwrapping. Stages: {stages}. Pixels per clock: {lanes}. Maximum \
width: {max_width}.

Each pixel r has an estimate d, and each edge to a neighbour s a weight w. A stage does (9) on the \
red pixels, where row + column is even, then on the black, and then (10):

    e_rs = rho_rs - (d_r - d_s)
    d_r += (b_r + sum_s w_rs e_rs) / sum_s w_rs                 (9)
    w_rs = 1 / (1 + (A e_rs)^2 + (B rho_rs)^2)^2                (10)
    A = 2 pi / sqrt(mu (1 + lambda)),  B = A sqrt(lambda),  with mu in square radians

A pixel's source is either a phase p, with rho_rs the wrapped difference of p_r and p_s and no b; \
or it is b, with no rho. These are the equations of Hernandez-Lopez, Rivera and others, with d for \
their (1 + lambda) delta and w for their w^2. To run them, start from a d of 0 and weights of \
{full_weight}, and divide the last d by 1 + lambda.

A pixel has {sample} bits, in the same format in and out, so one pass can feed the next:
    0        valid; an edge to an invalid pixel, or out of the frame, is ignored
    1        saturated: set, and never cleared, when d or a residual saturates,
             or an e saturates at +/-{max_misfit} turns
    31:2     d, signed, in 2^-{phase} turns
    63:32    b, signed, in 2^-{source} turns; or:
      {phase_top}:32  p, in 2^-{phase} turns
      {carry_top}:{CARRY_AT}  {CARRY_BITS} more bits of d, below its last; 0 at the start
    79:64    w of the edge from above, in 2^-{weight}
    95:80    w of the edge from the left

Ports (every output is registered):
    clk             the only clock; rising edge
    rst             synchronous, active high; one clock discards all frames and resets the registers
    s_axis_tdata    AXI4-Stream in: a pixel for each lane, the first in the low bits{padding}
    m_axis_tdata    AXI4-Stream out, likewise
    {framing}
    s_axil_*        AXI4-Lite, with 32-bit words

Registers (the C header beside this file has them too):
    {control:#04x}    CONTROL        bit 0, RUN: frames may start; while 0 (after reset), two beats are buffered
    {status:#04x}    STATUS         bit 0, BUSY: a frame is in the stages (read only)
    {build:#04x}    BUILD          stages, lanes from bit 8, maximum width from bit 16 (read only)
    {saturated:#04x}    SATURATED      the number of saturated pixels in the last complete frame (read only)
    {width:#04x}    WIDTH          1 to {max_width}
    {height:#04x}    HEIGHT         1 to {MAX_HEIGHT}
    {misfit_gain:#04x}    MISFIT_GAIN    A, in 2^-{GAIN_FRACTION}, below {max_gain}
    {target_gain:#04x}    TARGET_GAIN    B, likewise
    {stage:#04x}    STAGE          a word for each stage: 0 bypass, 1 sweep on a phase, 2 sweep on b,
                           3 put (9)'s numerator in the place of b;
                           to a sweep add 4 for black first, and 8 to leave out (10)

Write the settings, then RUN, then send frames. A write gets SLVERR and changes nothing if it is out \
of range or less than a word, or if it is to a setting while BUSY. Unless another frame has started, BUSY \
falls before the last beat comes out, possibly while beats are still in the output FIFO. Clear RUN \
to keep another frame from starting.

Every row starts a new beat. Lanes past its end are ignored on the input, and 0 on the output. \
After a framing error the rest of the frame comes out as zeros, and the next frame starts with \
{next_frame}.

With no stalls, and from the first beat in to the last beat out:
    a row of N beats takes      S = max(N + 1, {min_slots}) clocks
    a frame of H rows takes     (H + {more_rows}) S + N + {fixed_clocks}
    the initiation interval is  S times (H + 1 rounded up to an even number)
The core flushes the last frame by itself. Once the next frame has started, however, the rest of the \
previous one comes out only as the new one's beats go in.",
        full_weight = WIDTHS.full_weight(),
        max_misfit = 1 << (MISFIT_BITS - 1 - phase),
        phase_top = SOURCE_AT + phase - 1,
        carry_top = CARRY_AT + CARRY_BITS - 1,
        source = phase + weight - SOURCE_SHIFT,
        padding = describe_padding(config.layout((1, 1))),
        framing = describe_framing(video),
        control = map::CONTROL,
        status = map::STATUS,
        build = map::BUILD,
        saturated = map::SATURATED,
        width = map::WIDTH,
        height = map::HEIGHT,
        misfit_gain = map::MISFIT_GAIN,
        target_gain = map::TARGET_GAIN,
        stage = map::STAGE,
        max_gain = 1 << (GAIN_BITS - GAIN_FRACTION),
        min_slots = Sweep::MIN_ROW_SLOTS,
        more_rows = Sweep::ROWS * stages - 1,
        fixed_clocks = config.fixed_clocks(),
    )
}
