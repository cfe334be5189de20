use super::Layout;
use crate::cells::Reg;
use crate::kernel::*;

/// A register on a stream. A spare one catches the beat that is under way when the sink stalls, so
/// that `s_ready` is a register too.
#[derive(LogicBlock)]
pub(crate) struct Skid {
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
    data: Reg<Row>,
    last: Reg<bool>,
    user: Reg<bool>,
    valid: Reg<bool>,
    spare_data: Reg<Row>,
    spare_last: Reg<bool>,
    spare_user: Reg<bool>,
    spare_free: Reg<bool>,
}

impl Skid {
    pub fn new(layout: Layout) -> Self {
        let user = Format::unsigned(layout.video.into());
        Self {
            title: Title::new("skid", "Registers a stream in both directions."),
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
            spare_data: Reg::new(layout.beat()),
            spare_last: Reg::default(),
            spare_user: Reg::new(user),
            spare_free: Reg::default(),
        }
    }
}

impl Logic for Skid {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, data, last, user, valid);
        dff_setup!(self, clock, spare_data, spare_last, spare_user, spare_free);

        if self.spare_free.q.val() {
            self.spare_data.d.next = self.s_data.val();
            self.spare_last.d.next = self.s_last.val();
            self.spare_user.d.next = self.s_user.val();
        }
        if self.m_ready.val() || !self.valid.q.val() {
            if self.spare_free.q.val() {
                self.data.d.next = self.s_data.val();
                self.last.d.next = self.s_last.val();
                self.user.d.next = self.s_user.val();
            } else {
                self.data.d.next = self.spare_data.q.val();
                self.last.d.next = self.spare_last.q.val();
                self.user.d.next = self.spare_user.q.val();
            }
            self.valid.d.next = self.s_valid.val() || !self.spare_free.q.val();
            self.spare_free.d.next = true;
        } else if self.s_valid.val() {
            self.spare_free.d.next = false;
        }
        if self.rst.val() {
            self.valid.d.next = false;
            self.spare_free.d.next = true;
        }

        self.s_ready.next = self.spare_free.q.val();
        self.m_data.next = self.data.q.val();
        self.m_last.next = self.last.q.val();
        self.m_user.next = self.user.q.val();
        self.m_valid.next = self.valid.q.val();
    }
}
