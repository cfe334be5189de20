use super::receiver::Receiver;
use super::transmitter::Transmitter;
use super::{AnyStage, Layout};
use crate::kernel::*;

/// The top of a core. Its public fields are the Verilog's ports, with their AXI4-Stream meanings.
#[allow(missing_docs)]
#[derive(LogicBlock)]
pub struct Core {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub s_axis_tdata: Bus<In>,
    pub s_axis_tvalid: Flag<In>,
    pub s_axis_tready: Flag<Out>,
    pub s_axis_tlast: Flag<In>,
    pub s_axis_tuser: Flag<In>,
    pub m_axis_tdata: Bus<Out>,
    pub m_axis_tvalid: Flag<Out>,
    pub m_axis_tready: Flag<In>,
    pub m_axis_tlast: Flag<Out>,
    pub m_axis_tuser: Flag<Out>,
    pub error: Flag<Out>,
    receiver: Receiver,
    datapath: AnyStage,
    transmitter: Transmitter,
}

impl Core {
    pub(crate) fn new(header: String, input: Layout, datapath: AnyStage, output: Layout) -> Self {
        let mut core = Self {
            title: Title::new("top", header),
            clock: Signal::default(),
            rst: Flag::default(),
            s_axis_tdata: Bus::new(input.beat()),
            s_axis_tvalid: Flag::default(),
            s_axis_tready: Flag::default(),
            s_axis_tlast: Flag::default(),
            s_axis_tuser: Flag::optional(input.video),
            m_axis_tdata: Bus::new(output.beat()),
            m_axis_tvalid: Flag::default(),
            m_axis_tready: Flag::default(),
            m_axis_tlast: Flag::default(),
            m_axis_tuser: Flag::optional(output.video),
            error: Flag::default(),
            receiver: Receiver::new(input, datapath.in_row.shape().format),
            datapath,
            transmitter: Transmitter::new(output),
        };
        core.connect_all();
        core
    }
}

impl Logic for Core {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, receiver, datapath, transmitter);

        self.receiver.rst.next = self.rst.val();
        self.receiver.tdata.next = self.s_axis_tdata.val();
        self.receiver.tvalid.next = self.s_axis_tvalid.val();
        self.receiver.tlast.next = self.s_axis_tlast.val();
        self.receiver.tuser.next = self.s_axis_tuser.val();
        self.receiver.resume.next = self.datapath.resume.val();
        self.s_axis_tready.next = self.receiver.tready.val();
        self.error.next = self.receiver.error.val();

        self.datapath.rst.next = self.rst.val();
        self.datapath.in_valid.next = self.receiver.valid.val();
        self.datapath.in_index.next = self.receiver.index.val();
        self.datapath.in_row.next = self.receiver.row.val();
        self.datapath.in_complete.next = self.receiver.complete.val();
        self.datapath.advance.next = self.transmitter.advance.val();

        self.transmitter.rst.next = self.rst.val();
        self.transmitter.valid.next = self.datapath.out_valid.val();
        self.transmitter.row.next = self.datapath.out_row.val();
        self.transmitter.tready.next = self.m_axis_tready.val();
        self.m_axis_tdata.next = self.transmitter.tdata.val();
        self.m_axis_tvalid.next = self.transmitter.tvalid.val();
        self.m_axis_tlast.next = self.transmitter.tlast.val();
        self.m_axis_tuser.next = self.transmitter.tuser.val();
    }
}
