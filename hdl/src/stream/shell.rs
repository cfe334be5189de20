use super::receiver::Receiver;
use super::transmitter::Transmitter;
use super::{AnyStage, Layout, StreamPorts};
use crate::kernel::*;

/// The top of a core that works on whole rows.
#[derive(LogicBlock)]
pub struct Core {
    title: Title,
    io: StreamPorts,
    receiver: Receiver,
    datapath: AnyStage,
    transmitter: Transmitter,
}
ports!(Core, StreamPorts);

impl Core {
    pub(crate) fn new(header: String, input: Layout, datapath: AnyStage, output: Layout) -> Self {
        let mut core = Self {
            title: Title::new("top", header),
            io: StreamPorts::new(input, output),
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
        self.receiver.tdest.next = self.s_axis_tdest.val();
        self.receiver.resume.next = self.datapath.resume.val();
        self.s_axis_tready.next = self.receiver.tready.val();
        self.error.next = self.receiver.error.val();

        self.datapath.rst.next = self.rst.val();
        self.datapath.in_valid_ahead.next = self.receiver.valid_ahead.val();
        self.datapath.in_first.next = self.receiver.first.val();
        self.datapath.in_last.next = self.receiver.last.val();
        self.datapath.in_kind.next = self.receiver.kind.val();
        self.datapath.in_row.next = self.receiver.row.val();
        self.datapath.in_complete.next = self.receiver.complete.val();
        self.datapath.ce.next = self.transmitter.ce.val();
        self.datapath.lane_ce.next = self.transmitter.lane_ce.val();

        self.transmitter.rst.next = self.rst.val();
        self.transmitter.valid_ahead.next = self.datapath.out_valid_ahead.val();
        self.transmitter.row.next = self.datapath.out_row.val();
        self.transmitter.tready.next = self.m_axis_tready.val();
        self.m_axis_tdata.next = self.transmitter.tdata.val();
        self.m_axis_tvalid.next = self.transmitter.tvalid.val();
        self.m_axis_tlast.next = self.transmitter.tlast.val();
        self.m_axis_tuser.next = self.transmitter.tuser.val();
    }
}
