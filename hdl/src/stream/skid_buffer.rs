use super::Layout;
use super::Sink;
use super::Source;
use crate::cells::Reg;
use crate::kernel::*;

/// A skid buffer. Its second register catches the beat in flight when the sink stalls, so that
/// its `tready` is registered too.
#[derive(LogicBlock)]
pub(crate) struct SkidBuffer {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub s_axis: Sink,
    pub m_axis: Source,
    /// The output beat.
    data: Reg<Row>,
    /// The output beat's `tlast`.
    last: Reg<bool>,
    /// The output beat's `tuser`.
    user: Reg<bool>,
    /// The output beat's `tdest`.
    dest: Reg,
    /// There is an output beat.
    valid: Reg<bool>,
    /// The beat that arrived while the sink stalled.
    skid_data: Reg<Row>,
    skid_last: Reg<bool>,
    skid_user: Reg<bool>,
    skid_dest: Reg,
    /// The skid register is empty, so a beat can be accepted.
    skid_empty: Reg<bool>,
}

impl SkidBuffer {
    pub fn new(layout: Layout) -> Self {
        let user = Format::unsigned(layout.video.into());
        Self {
            title: Title::new("skid_buffer", "Registers both tvalid and tready of a stream."),
            clock: Signal::default(),
            rst: Flag::default(),
            s_axis: Sink::new(layout),
            m_axis: Source::new(layout),
            data: Reg::new(layout.beat()),
            last: Reg::default(),
            user: Reg::new(user),
            dest: Reg::new(layout.dest()),
            valid: Reg::default(),
            skid_data: Reg::new(layout.beat()),
            skid_last: Reg::default(),
            skid_user: Reg::new(user),
            skid_dest: Reg::new(layout.dest()),
            skid_empty: Reg::default(),
        }
    }
}

impl Logic for SkidBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, data, last, user, dest, valid);
        dff_setup!(self, clock, skid_data, skid_last, skid_user, skid_dest, skid_empty);

        if self.skid_empty.q.val() {
            self.skid_data.d.next = self.s_axis.tdata.val();
            self.skid_last.d.next = self.s_axis.tlast.val();
            self.skid_user.d.next = self.s_axis.tuser.val();
            self.skid_dest.d.next = self.s_axis.tdest.val();
        }
        if self.m_axis.tready.val() || !self.valid.q.val() {
            if self.skid_empty.q.val() {
                self.data.d.next = self.s_axis.tdata.val();
                self.last.d.next = self.s_axis.tlast.val();
                self.user.d.next = self.s_axis.tuser.val();
                self.dest.d.next = self.s_axis.tdest.val();
            } else {
                self.data.d.next = self.skid_data.q.val();
                self.last.d.next = self.skid_last.q.val();
                self.user.d.next = self.skid_user.q.val();
                self.dest.d.next = self.skid_dest.q.val();
            }
            self.valid.d.next = self.s_axis.tvalid.val() || !self.skid_empty.q.val();
            self.skid_empty.d.next = true;
        } else if self.s_axis.tvalid.val() {
            self.skid_empty.d.next = false;
        }
        if self.rst.val() {
            self.valid.d.next = false;
            self.skid_empty.d.next = true;
        }

        self.s_axis.tready.next = self.skid_empty.q.val();
        self.m_axis.tdata.next = self.data.q.val();
        self.m_axis.tlast.next = self.last.q.val();
        self.m_axis.tuser.next = self.user.q.val();
        self.m_axis.tdest.next = self.dest.q.val();
        self.m_axis.tvalid.next = self.valid.q.val();
    }
}
