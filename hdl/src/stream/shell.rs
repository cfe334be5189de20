use super::receiver::Receiver;
use super::transmitter::Transmitter;
use super::{AnyStage, Layout, Stream, StreamPorts};
use crate::kernel::*;

/// A kernel that takes one stream and gives another.
pub(crate) type Adapter = AnyKernel<StreamPorts>;

/// The top of a core that works on whole rows.
#[derive(LogicBlock)]
pub struct Core {
    title: Title,
    io: StreamPorts,
    input_adapter: Vec<Adapter>,
    receiver: Receiver,
    datapath: AnyStage,
    transmitter: Transmitter,
    output_adapter: Vec<Adapter>,
    has_front: Const<bool>,
    has_back: Const<bool>,
}
ports!(Core, StreamPorts);

impl Core {
    pub(crate) fn new(header: String, input: Layout, datapath: AnyStage, output: Layout) -> Self {
        let receiver = Receiver::new(input, datapath.in_row.shape().format, true);
        let parts = (receiver, datapath, Transmitter::new(output));
        Self::of_parts(header, StreamPorts::new(input, output), parts, [None, None])
    }

    /// The same datapath with other `ports`, and with an adapter in front of it or behind it. It takes and
    /// gives these frames. If an adapter checks the framing, the receiver does not.
    pub(crate) fn adapted(
        self,
        (header, ports): (String, StreamPorts),
        [input, output]: [Layout; 2],
        adapters: [Option<Adapter>; 2],
    ) -> Self {
        let is_checked = adapters[0].iter().any(|adapter| adapter.error.shape().bits() > 0);
        let receiver = Receiver::new(input, self.datapath.in_row.shape().format, !is_checked);
        Self::of_parts(header, ports, (receiver, self.datapath, Transmitter::new(output)), adapters)
    }

    fn of_parts(
        header: String,
        mut io: StreamPorts,
        (receiver, datapath, transmitter): (Receiver, AnyStage, Transmitter),
        [front, back]: [Option<Adapter>; 2],
    ) -> Self {
        io.overflow = Flag::new(datapath.overflow.shape());
        let mut core = Self {
            title: Title::new("top", header),
            io,
            has_front: front.is_some().into(),
            has_back: back.is_some().into(),
            input_adapter: front.into_iter().collect(),
            receiver,
            datapath,
            transmitter,
            output_adapter: back.into_iter().collect(),
        };
        core.connect_all();
        core
    }
}

impl Logic for Core {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, receiver, datapath, transmitter);

        // Beats in, rows out.
        self.receiver.rst.next = self.rst.val();
        self.receiver.resume.next = self.datapath.resume.val();
        self.error.next = self.receiver.error.val();
        if !self.has_front.val() {
            Stream::join(&mut self.io.s_axis, &mut self.receiver.s_axis);
        }
        for k in 0..self.input_adapter.len() {
            self.input_adapter[k].clock.next = self.clock.val();
            self.input_adapter[k].rst.next = self.rst.val();
            Stream::join(&mut self.io.s_axis, &mut self.input_adapter[k].s_axis);
            Stream::join(&mut self.input_adapter[k].m_axis, &mut self.receiver.s_axis);
            self.error.next = self.receiver.error.val() || self.input_adapter[k].error.val();
        }

        // The datapath stalls as a whole while the output does. A step is a clock in which `ce` is
        // high. A signal that ends in `_ahead` comes early, so that it can be copied to every lane.
        self.datapath.rst.next = self.rst.val();
        self.datapath.in_valid_ahead.next = self.receiver.valid_ahead.val();
        self.datapath.in_first.next = self.receiver.first.val();
        self.datapath.in_last.next = self.receiver.last.val();
        self.datapath.in_kind.next = self.receiver.kind.val();
        self.datapath.in_row.next = self.receiver.row.val();
        self.datapath.in_complete.next = self.receiver.complete.val();
        self.datapath.ce.next = self.transmitter.ce.val();
        self.datapath.ram_ce.next = self.transmitter.ram_ce.val();
        self.datapath.lane_ce.next = self.transmitter.lane_ce.val();
        self.overflow.next = self.datapath.overflow.val();

        // Rows in, beats out.
        self.transmitter.rst.next = self.rst.val();
        self.transmitter.valid_ahead.next = self.datapath.out_valid_ahead.val();
        self.transmitter.row.next = self.datapath.out_row.val();
        if !self.has_back.val() {
            Stream::join(&mut self.transmitter.m_axis, &mut self.io.m_axis);
        }
        for k in 0..self.output_adapter.len() {
            self.output_adapter[k].clock.next = self.clock.val();
            self.output_adapter[k].rst.next = self.rst.val();
            Stream::join(&mut self.transmitter.m_axis, &mut self.output_adapter[k].s_axis);
            Stream::join(&mut self.output_adapter[k].m_axis, &mut self.io.m_axis);
        }
    }
}
