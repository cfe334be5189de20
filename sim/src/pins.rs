//! A core as its ports show it, whichever simulator is behind them.

use pellicle_hdl::stream::Beat;

pub struct Inputs<'a> {
    pub rst: bool,
    pub s_valid: bool,
    pub s_beat: &'a Beat,
    pub m_ready: bool,
    pub lite: LiteInputs,
}

pub struct Outputs {
    pub s_ready: bool,
    /// The output beat, if `m_axis_tvalid` is high.
    pub m_beat: Option<Beat>,
    pub error: bool,
    pub lite: LiteOutputs,
}

pub trait Pins {
    /// Drives the inputs, and gives the outputs as the next rising edge finds them.
    fn clock(&mut self, inputs: &Inputs) -> Outputs;
}

/// What an AXI4-Lite master drives.
#[derive(Clone, Copy, Default)]
pub struct LiteInputs {
    pub awaddr: u8,
    pub awvalid: bool,
    pub wdata: u32,
    pub wstrb: u8,
    pub wvalid: bool,
    pub bready: bool,
    pub araddr: u8,
    pub arvalid: bool,
    pub rready: bool,
}

/// What the slave drives; all low in a core that has none.
#[derive(Clone, Copy, Default)]
pub struct LiteOutputs {
    pub awready: bool,
    pub wready: bool,
    /// `bresp`, if `bvalid` is high.
    pub write_response: Option<u8>,
    pub arready: bool,
    /// `rresp` and `rdata`, if `rvalid` is high.
    pub read_response: Option<(u8, u32)>,
}
