use crate::stream::Sink;
use crate::stream::Stream;
use pellicle_fixed::realtime::{
    CORRECTION_BITS, DOUBTFUL_FRAME, DOUBTFUL_PIXEL, MIN_DOUBTFUL_CORRECTION, UNWRAPPED_BITS,
};

use super::fill::Fill;
use super::raster::{AnchorMarker, Axis, Cursor, Raster};
use super::scanner::{Scanner, Schedule};
use super::spans::Spans;
use super::words::*;
use crate::cells::{Clamp, DelayLine, Memory, Reg};
use crate::kernel::*;

/// The second pass. It reads the frame back, and unwraps it between the anchors.
#[derive(LogicBlock)]
pub(super) struct Reconstruction {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub may_start: Flag<In>,
    /// The output FIFO has room.
    pub room: Flag<In>,
    /// `tuser` marks a pixel that the memory failed to keep.
    pub s_axis: Sink,
    pub restart: Flag<Out>,
    pub done: Flag<Out>,
    /// The cycles of the anchors, in order. They come between passes.
    pub anchor_valid: Flag<In>,
    pub anchor_cycles: Wire<In>,
    /// These two hold throughout a pass. The offset is taken from every pixel's cycles.
    pub offset: Wire<In>,
    pub frame_is_doubtful: Flag<In>,
    pub pixel: Wire<Out>,
    pub last: Flag<Out>,
    pub user: Flag<Out>,
    pub valid: Flag<Out>,
    guide_phase: Wire<Local>,
    penalty_class: Wire<Local>,
    residual: Wire<Local>,
    low_bits: Wire<Local>,
    scanner: Scanner,
    anchors: Memory,
    marker: AnchorMarker,
    /// The next anchor that the solver gives, and the next that the pass needs.
    write_address: Reg,
    read_address: Reg,
    across: Fill,
    anchor_row: DelayLine,
    down: Fill,
    to_output: DelayLine,
    /// The frame store has lost part of this frame.
    has_failed: Reg<bool>,
    /// The cycles of the guide phase, less the offset.
    centred: Reg,
    /// The pixel's own phase, on the cycle of its guide phase.
    own_phase: Reg,
    /// The pixel is masked, weak, far from its guide phase, or in a span that is cut.
    is_noisy: Reg<bool>,
    /// That, or the store has failed.
    is_doubtful: Reg<bool>,
    /// The unwrapped phase, as whole cycles and the input's own bits.
    whole_cycles: Reg,
    fraction: Reg,
    limit: Clamp,
    /// The same in one word, saturated.
    unwrapped: Reg,
    /// The pixel is doubtful, or has saturated.
    is_flagged: Reg<bool>,
    cursor: Cursor,
    /// The slot is a pixel of the frame.
    is_pixel: Reg<bool>,
    /// The pixel is the frame's first.
    is_first: Reg<bool>,
    /// The pixel is the frame's last, or in video a row's.
    is_last: Reg<bool>,
    phase_bits: Const,
    residual_at: Const,
    top_at: Const,
    widening: Const,
    input_bits: Const,
    doubtful_residual: Const,
    frame_flag: Const,
    pixel_flag: Const,
    last_column: Const,
    last_row: Const,
    video: Const<bool>,
}

impl Reconstruction {
    fn lag(raster: Raster) -> usize {
        Fill::lag(raster, Axis::Down, 0) + 3
    }

    /// The slots up to and including the one that gives the last pixel.
    pub fn slots_to_last_pixel(raster: Raster) -> usize {
        Self::lag(raster) + raster.stride * (raster.height - 1) + raster.width
    }

    /// The slots of a pass that reads so many words.
    pub fn slots(raster: Raster, stored: usize) -> usize {
        Self::slots_to_last_pixel(raster).max(stored)
    }

    pub fn new(raster: Raster, words: Words, stored: usize, video: bool) -> Self {
        let (stride, slots) = (raster.stride, Self::slots(raster, stored));
        let schedule = Schedule { stride, columns: stride, flush_from: stored, slots };
        let wide = Format::signed((words.offset().bits + 1).max(UNWRAPPED_BITS - words.bits + 1));
        Self {
            title: Title::new(
                "reconstruction",
                "The second pass: it unwraps the rows of the anchors, and then the columns between those rows.",
            ),
            names: names![FIRST_WEAK_CLASS],
            clock: Signal::default(),
            rst: Flag::default(),
            may_start: Flag::default(),
            room: Flag::default(),
            s_axis: Sink::of_words(words.guided()).with_user(true),
            restart: Flag::default(),
            done: Flag::default(),
            anchor_valid: Flag::default(),
            anchor_cycles: Wire::new(words.cycles),
            offset: Wire::new(words.offset()),
            frame_is_doubtful: Flag::default(),
            pixel: Wire::new(OUTPUT),
            last: Flag::default(),
            user: Flag::optional(video),
            valid: Flag::default(),
            guide_phase: Wire::new(words.phase()),
            penalty_class: Wire::new(CLASS),
            residual: Wire::new(Format::signed(CORRECTION_BITS)),
            low_bits: Wire::new(Format::unsigned(words.phase().bits)),
            scanner: Scanner::new(schedule, words.guided(), false),
            anchors: Memory::new(raster.anchors(), words.cycles),
            marker: AnchorMarker::new(raster, Spans::lag(raster, Axis::Across, 0) - Memory::STEPS),
            write_address: Reg::new(Format::index(raster.anchors())),
            read_address: Reg::new(Format::index(raster.anchors())),
            across: Fill::new(raster, words, Axis::Across, 0),
            anchor_row: DelayLine::new(
                words.cycles,
                Spans::lag(raster, Axis::Down, 0) - Fill::lag(raster, Axis::Across, 0),
            ),
            down: Fill::new(raster, words, Axis::Down, 0),
            to_output: DelayLine::new(words.guided(), Fill::lag(raster, Axis::Down, 0)),
            has_failed: Reg::default(),
            centred: Reg::new(wide),
            own_phase: Reg::new(Format::signed(words.phase().bits + 1)),
            is_noisy: Reg::default(),
            is_doubtful: Reg::default(),
            whole_cycles: Reg::new(wide),
            fraction: Reg::new(Format::unsigned(words.bits)),
            limit: Clamp::new(wide, Format::signed(UNWRAPPED_BITS - words.bits)),
            unwrapped: Reg::new(Format::unsigned(UNWRAPPED_BITS)),
            is_flagged: Reg::default(),
            cursor: Cursor::new(raster, Self::lag(raster)),
            is_pixel: Reg::default(),
            is_first: Reg::default(),
            is_last: Reg::default(),
            phase_bits: words.phase().bits.into(),
            residual_at: words.residual_at().into(),
            top_at: (words.phase().bits - CORRECTION_BITS).into(),
            widening: (words.phase().bits - words.bits).into(),
            input_bits: words.bits.into(),
            doubtful_residual: (MIN_DOUBTFUL_CORRECTION as usize).into(),
            frame_flag: (DOUBTFUL_FRAME as usize).into(),
            pixel_flag: (DOUBTFUL_PIXEL as usize).into(),
            last_column: (raster.width - 1).into(),
            last_row: (raster.height - 1).into(),
            video: video.into(),
        }
    }
}

impl Logic for Reconstruction {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, write_address, read_address, has_failed, centred, own_phase);
        dff_setup!(self, clock, is_noisy, is_doubtful, whole_cycles, fraction, unwrapped);
        dff_setup!(self, clock, is_flagged, is_pixel, is_first, is_last);
        clock!(self, clock, scanner, anchors, marker, across, anchor_row, down, to_output, cursor);

        self.scanner.rst.next = self.rst.val();
        self.scanner.may_start.next = self.may_start.val();
        self.scanner.room.next = self.room.val();
        Stream::join(&mut self.s_axis, &mut self.scanner.s_axis);
        self.restart.next = self.scanner.restart.val();
        self.done.next = self.scanner.done.val();
        if self.scanner.s_axis.tready.val() && self.s_axis.tvalid.val() && self.s_axis.tuser.val() {
            self.has_failed.d.next = true;
        }

        self.anchors.write.next = self.anchor_valid.val();
        self.anchors.write_address.next = self.write_address.q.val();
        self.anchors.write_data.next = self.anchor_cycles.val();
        if self.anchor_valid.val() {
            self.write_address.d.next = self.write_address.q.val() + 1;
        } else {
            self.write_address.d.next = 0;
        }
        self.marker.restart.next = self.scanner.restart.val();
        self.marker.ce.next = self.scanner.ce.val();
        if self.scanner.ce.val() && self.marker.is_anchor.val() {
            self.read_address.d.next = self.read_address.q.val() + 1;
        }
        self.anchors.ce.next = self.scanner.ce.val();
        self.anchors.read_address.next = self.read_address.q.val();

        self.across.restart.next = self.scanner.restart.val();
        self.across.ce.next = self.scanner.ce.val();
        self.across.guided.next = self.scanner.data.val();
        self.across.known.next = self.anchors.read_data.val();
        self.anchor_row.restart.next = self.scanner.restart.val();
        self.anchor_row.ce.next = self.scanner.ce.val();
        self.anchor_row.din.next = self.across.cycles.val();
        self.down.restart.next = self.scanner.restart.val();
        self.down.ce.next = self.scanner.ce.val();
        self.down.guided.next = self.scanner.data.val();
        self.down.known.next = self.anchor_row.dout.val();
        self.to_output.restart.next = self.scanner.restart.val();
        self.to_output.ce.next = self.scanner.ce.val();
        self.to_output.din.next = self.scanner.data.val();
        self.cursor.restart.next = self.scanner.restart.val();
        self.cursor.ce.next = self.scanner.ce.val();

        self.guide_phase.next = self.to_output.dout.val();
        self.penalty_class.next = self.to_output.dout.val() >> self.phase_bits.val();
        self.residual.next = self.to_output.dout.val() >> self.residual_at.val();
        self.low_bits.next = self.own_phase.q.val();
        self.limit.wide.next = self.whole_cycles.q.val();
        if self.scanner.ce.val() {
            self.centred.d.next = self.down.cycles.val() - self.offset.val();
            self.own_phase.d.next =
                self.guide_phase.val() + (self.residual.val() << self.top_at.val());
            self.is_noisy.d.next = self.down.is_cut.val()
                || self.penalty_class.val() >= FIRST_WEAK_CLASS
                || self.residual.val() >= self.doubtful_residual.val()
                || self.residual.val() <= -self.doubtful_residual.val();

            self.whole_cycles.d.next =
                self.centred.q.val() + (self.own_phase.q.val() >> self.phase_bits.val());
            self.fraction.d.next = self.low_bits.val() >> self.widening.val();
            self.is_doubtful.d.next = self.is_noisy.q.val() || self.has_failed.q.val();

            self.unwrapped.d.next =
                (self.limit.narrow.val() << self.input_bits.val()) | self.fraction.q.val();
            self.is_flagged.d.next = self.is_doubtful.q.val() || self.limit.saturated.val();
            self.is_pixel.d.next = self.cursor.row.val() >= 0
                && self.cursor.row.val() <= self.last_row.val()
                && self.cursor.column.val() <= self.last_column.val();
            self.is_first.d.next = self.cursor.row.val() == 0 && self.cursor.column.val() == 0;
            self.is_last.d.next = self.cursor.column.val() == self.last_column.val()
                && (self.video.val() || self.cursor.row.val() == self.last_row.val());
        }
        if self.scanner.restart.val() {
            self.has_failed.d.next = false;
            self.read_address.d.next = 0;
            self.is_pixel.d.next = false;
        }

        self.pixel.next = self.unwrapped.q.val();
        if self.is_flagged.q.val() && self.frame_is_doubtful.val() {
            self.pixel.next =
                self.unwrapped.q.val() | self.pixel_flag.val() | self.frame_flag.val();
        } else if self.is_flagged.q.val() {
            self.pixel.next = self.unwrapped.q.val() | self.pixel_flag.val();
        } else if self.frame_is_doubtful.val() {
            self.pixel.next = self.unwrapped.q.val() | self.frame_flag.val();
        }
        self.last.next = self.is_last.q.val();
        self.user.next = self.is_first.q.val();
        self.valid.next = self.scanner.ce.val() && self.is_pixel.q.val();
    }
}
