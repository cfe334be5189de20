use super::Layout;
use crate::kernel::*;

/// The ports that every core has, with their AXI4-Stream meanings.
#[allow(missing_docs)]
#[derive(LogicBlock)]
pub struct StreamPorts {
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub s_axis_tdata: Bus<In>,
    pub s_axis_tvalid: Flag<In>,
    pub s_axis_tready: Flag<Out>,
    pub s_axis_tlast: Flag<In>,
    pub s_axis_tuser: Flag<In>,
    pub s_axis_tdest: Wire<In>,
    pub m_axis_tdata: Bus<Out>,
    pub m_axis_tvalid: Flag<Out>,
    pub m_axis_tready: Flag<In>,
    pub m_axis_tlast: Flag<Out>,
    pub m_axis_tuser: Flag<Out>,
    pub error: Flag<Out>,
}

impl StreamPorts {
    pub(crate) fn new(input: Layout, output: Layout) -> Self {
        Self {
            clock: Signal::default(),
            rst: Flag::default(),
            s_axis_tdata: Bus::new(input.beat()),
            s_axis_tvalid: Flag::default(),
            s_axis_tready: Flag::default(),
            s_axis_tlast: Flag::default(),
            s_axis_tuser: Flag::optional(input.video),
            s_axis_tdest: Wire::new(input.dest()),
            m_axis_tdata: Bus::new(output.beat()),
            m_axis_tvalid: Flag::default(),
            m_axis_tready: Flag::default(),
            m_axis_tlast: Flag::default(),
            m_axis_tuser: Flag::optional(output.video),
            error: Flag::default(),
        }
    }
}

impl Logic for StreamPorts {
    fn update(&mut self) {}

    /// `rust_hdl` lets a top's own inputs be driven from outside, but not those of its bundle.
    fn connect(&mut self) {
        self.clock.connect();
        self.rst.connect();
        self.s_axis_tdata.connect();
        self.s_axis_tvalid.connect();
        self.s_axis_tlast.connect();
        self.s_axis_tuser.connect();
        self.s_axis_tdest.connect();
        self.m_axis_tready.connect();
    }
}
