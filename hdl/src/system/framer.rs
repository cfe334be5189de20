use crate::cells::{Counter, Reg};
use crate::kernel::*;
use crate::stream::{Layout, SkidBuffer, Stream, StreamPorts};

/// Checks the framing of the input, and passes on only whole frames. Part of a frame may have been
/// worked on by the time that an error is found, so the rest of it is filled with zeros.
///
/// On the output, `tuser` marks the first sample of a frame and `tlast` the last of each row.
#[derive(LogicBlock)]
pub(super) struct Framer {
    title: Title,
    io: StreamPorts,
    skid: SkidBuffer,
    /// The position in an image, and in a kernel.
    column: Counter,
    row: Counter,
    kernel_column: Counter,
    kernel_row: Counter,
    row_ends: Flag<Local>,
    frame_ends: Flag<Local>,
    /// The input beat starts a new frame before this one is complete.
    is_early: Flag<Local>,
    /// The input beat cannot start a frame, although one is due.
    is_stray: Flag<Local>,
    /// The input beat ends the search for a frame, and is not dropped.
    is_found: Flag<Local>,
    offers: Flag<Local>,
    step: Flag<Local>,
    /// A frame is being passed on.
    in_frame: Reg<bool>,
    /// Its `tdest`, and whether that makes it a kernel.
    kind: Reg,
    is_kernel: Reg<bool>,
    /// Its first sample is next.
    at_start: Reg<bool>,
    /// Its remaining samples are zeros.
    filling: Reg<bool>,
    /// Beats are dropped until the next frame is found.
    resyncing: Reg<bool>,
    /// A `tlast`, a `tuser` or a `tdest` was wrong in the last clock.
    framing_error: Reg<bool>,
    video: Const<bool>,
    /// The source can wait while a frame is filled. Otherwise a frame that starts then is dropped.
    may_wait: Const<bool>,
    kinds: Const,
}
ports!(Framer, StreamPorts);

impl Framer {
    /// From a frame's first beat in to its first sample out.
    pub const CLOCKS: usize = 2;

    /// `kernel` is the side of a frame whose `tdest` is not 0.
    pub fn new(layout: Layout, kernel: usize, may_wait: bool) -> Self {
        Self {
            title: Title::new("framer", "Checks the framing, and completes a damaged frame."),
            io: StreamPorts::new(layout, Layout { video: true, ..layout }),
            skid: SkidBuffer::new(layout),
            column: Counter::new(layout.columns),
            row: Counter::new(layout.rows),
            kernel_column: Counter::new(kernel),
            kernel_row: Counter::new(kernel),
            row_ends: Flag::default(),
            frame_ends: Flag::default(),
            is_early: Flag::default(),
            is_stray: Flag::default(),
            is_found: Flag::default(),
            offers: Flag::default(),
            step: Flag::default(),
            in_frame: Reg::default(),
            kind: Reg::new(layout.dest()),
            is_kernel: Reg::new(Format::unsigned((layout.kinds > 1).into())),
            at_start: Reg::default(),
            filling: Reg::default(),
            resyncing: Reg::default(),
            framing_error: Reg::default(),
            video: layout.video.into(),
            may_wait: may_wait.into(),
            kinds: layout.kinds.into(),
        }
    }
}

impl Logic for Framer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_frame, kind, is_kernel, at_start, filling, resyncing);
        dff_setup!(self, clock, framing_error);
        clock!(self, clock, skid, column, row, kernel_column, kernel_row);

        self.skid.rst.next = self.rst.val();
        Stream::join(&mut self.io.s_axis, &mut self.skid.s_axis);
        if self.is_kernel.q.val() {
            self.row_ends.next = self.kernel_column.at_last.val();
            self.frame_ends.next =
                self.kernel_column.at_last.val() && self.kernel_row.at_last.val();
        } else {
            self.row_ends.next = self.column.at_last.val();
            self.frame_ends.next = self.column.at_last.val() && self.row.at_last.val();
        }
        self.is_early.next = self.skid.m_axis.tuser.val() && !self.at_start.q.val();
        self.is_stray.next = !self.in_frame.q.val()
            && !self.resyncing.q.val()
            && ((self.video.val() && !self.skid.m_axis.tuser.val())
                || self.skid.m_axis.tdest.val() >= self.kinds.val());
        self.is_found.next =
            self.skid.m_axis.tuser.val() && (self.may_wait.val() || !self.in_frame.q.val());
        self.offers.next = self.in_frame.q.val()
            && (self.filling.q.val() || (self.skid.m_axis.tvalid.val() && !self.is_early.val()));
        self.step.next = self.offers.val() && self.m_axis.tready.val();
        self.skid.m_axis.tready.next = self.is_stray.val()
            || (self.resyncing.q.val() && !self.is_found.val())
            || (self.step.val() && !self.filling.q.val());

        self.column.rst.next = self.rst.val();
        self.column.ce.next = self.step.val() && !self.is_kernel.q.val();
        self.row.rst.next = self.rst.val();
        self.row.ce.next = self.column.ce.val() && self.column.at_last.val();
        self.kernel_column.rst.next = self.rst.val();
        self.kernel_column.ce.next = self.step.val() && self.is_kernel.q.val();
        self.kernel_row.rst.next = self.rst.val();
        self.kernel_row.ce.next = self.kernel_column.ce.val() && self.kernel_column.at_last.val();

        self.framing_error.d.next = false;
        if !self.in_frame.q.val() {
            self.kind.d.next = self.skid.m_axis.tdest.val();
            self.is_kernel.d.next = self.skid.m_axis.tdest.val() != 0;
            self.at_start.d.next = true;
            self.filling.d.next = false;
        }
        if self.skid.m_axis.tvalid.val() {
            if self.resyncing.q.val() {
                self.resyncing.d.next =
                    !self.is_found.val() && (self.video.val() || !self.skid.m_axis.tlast.val());
                self.framing_error.d.next = self.skid.m_axis.tuser.val() && !self.is_found.val();
            } else if self.is_stray.val() {
                self.resyncing.d.next = self.video.val() || !self.skid.m_axis.tlast.val();
                self.framing_error.d.next = true;
            } else if !self.in_frame.q.val() {
                self.in_frame.d.next = true;
            } else if self.filling.q.val() {
                self.resyncing.d.next = !self.may_wait.val();
                self.framing_error.d.next = !self.may_wait.val() && !self.video.val();
            } else if self.is_early.val() {
                self.filling.d.next = true;
                self.framing_error.d.next = true;
            } else if self.m_axis.tready.val()
                && (self.skid.m_axis.tdest.val() != self.kind.q.val()
                    || self.skid.m_axis.tlast.val()
                        != (self.frame_ends.val() || (self.video.val() && self.row_ends.val())))
            {
                self.filling.d.next = true;
                self.resyncing.d.next = self.video.val() || !self.skid.m_axis.tlast.val();
                self.framing_error.d.next = true;
            }
        }
        if self.step.val() {
            self.at_start.d.next = false;
            self.in_frame.d.next = !self.frame_ends.val();
        }
        if self.rst.val() {
            self.in_frame.d.next = false;
            self.resyncing.d.next = false;
            self.framing_error.d.next = false;
        }

        self.m_axis.tvalid.next = self.offers.val();
        self.m_axis.tuser.next = self.at_start.q.val();
        self.m_axis.tlast.next = self.row_ends.val();
        self.m_axis.tdest.next = self.kind.q.val();
        if self.filling.q.val() {
            self.m_axis.tdata[0].next = 0;
        } else {
            self.m_axis.tdata[0].next = self.skid.m_axis.tdata[0].val();
        }
        self.error.next = self.framing_error.q.val();
    }
}
