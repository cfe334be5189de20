//! The constants of the steps that work on the grid of anchors.

/// The number of distinct costs of a span.
pub const LEVELS: usize = 64;
/// The cost of a span is that of its costliest edge, without so many low bits.
pub const LEVEL_SHIFT: usize = 3;
/// Spans that cost at least this do not tie two regions together firmly.
pub const WEAK_FROM: u8 = 20;
/// A frame is doubtful if more than one in this many valid anchors are outside its largest region.
pub const MAX_LOOSE_SHARE: usize = 12;
/// Most true cuts, of noise or of aliasing, cross spans that cost at least this.
pub const CUT_FROM: u8 = 22;
/// The bits of a probe's guide phase that are compared from frame to frame.
pub const PROBE_BITS: usize = 8;

const MAX_PROBES: usize = 512;

/// A frame of so many `anchors` is doubtful if the costs of its cut spans, all together, lack more
/// than this of [`CUT_FROM`].
pub fn max_tear(anchors: usize) -> usize {
    anchors / 64
}

/// In video, one in so many anchors is a probe, which is compared with an earlier frame. The
/// number is odd, so that probes do not gather in a few columns of the usual widths.
pub fn probe_spacing(anchors: usize) -> usize {
    anchors.div_ceil(MAX_PROBES) | 1
}
