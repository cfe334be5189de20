use super::Layout;
use crate::cells::Reg;
use crate::kernel::*;

/// A skid buffer. Its second register catches the beat in flight when the sink stalls, so that
/// `s_ready` is registered too.
#[derive(LogicBlock)]
pub(crate) struct SkidBuffer {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub s_data: Bus<In>,
    pub s_last: Flag<In>,
    pub s_user: Flag<In>,
    pub s_valid: Flag<In>,
    pub s_ready: Flag<Out>,
    pub m_data: Bus<Out>,
    pub m_last: Flag<Out>,
    pub m_user: Flag<Out>,
    pub m_valid: Flag<Out>,
    pub m_ready: Flag<In>,
    /// The output beat.
    data: Reg<Row>,
    /// The output beat's `tlast`.
    last: Reg<bool>,
    /// The output beat's `tuser`.
    user: Reg<bool>,
    /// There is an output beat.
    valid: Reg<bool>,
    /// The beat that arrived while the sink stalled.
    skid_data: Reg<Row>,
    skid_last: Reg<bool>,
    skid_user: Reg<bool>,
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
            s_data: Bus::new(layout.beat()),
            s_last: Flag::default(),
            s_user: Flag::new(user),
            s_valid: Flag::default(),
            s_ready: Flag::default(),
            m_data: Bus::new(layout.beat()),
            m_last: Flag::default(),
            m_user: Flag::new(user),
            m_valid: Flag::default(),
            m_ready: Flag::default(),
            data: Reg::new(layout.beat()),
            last: Reg::default(),
            user: Reg::new(user),
            valid: Reg::default(),
            skid_data: Reg::new(layout.beat()),
            skid_last: Reg::default(),
            skid_user: Reg::new(user),
            skid_empty: Reg::default(),
        }
    }
}

impl Logic for SkidBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, data, last, user, valid);
        dff_setup!(self, clock, skid_data, skid_last, skid_user, skid_empty);

        if self.skid_empty.q.val() {
            self.skid_data.d.next = self.s_data.val();
            self.skid_last.d.next = self.s_last.val();
            self.skid_user.d.next = self.s_user.val();
        }
        if self.m_ready.val() || !self.valid.q.val() {
            if self.skid_empty.q.val() {
                self.data.d.next = self.s_data.val();
                self.last.d.next = self.s_last.val();
                self.user.d.next = self.s_user.val();
            } else {
                self.data.d.next = self.skid_data.q.val();
                self.last.d.next = self.skid_last.q.val();
                self.user.d.next = self.skid_user.q.val();
            }
            self.valid.d.next = self.s_valid.val() || !self.skid_empty.q.val();
            self.skid_empty.d.next = true;
        } else if self.s_valid.val() {
            self.skid_empty.d.next = false;
        }
        if self.rst.val() {
            self.valid.d.next = false;
            self.skid_empty.d.next = true;
        }

        self.s_ready.next = self.skid_empty.q.val();
        self.m_data.next = self.data.q.val();
        self.m_last.next = self.last.q.val();
        self.m_user.next = self.user.q.val();
        self.m_valid.next = self.valid.q.val();
    }
}
