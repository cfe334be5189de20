//! A core as its ports show it, whichever simulator is behind them.

use pellicle_hdl::stream::Beat;

pub struct Inputs<'a> {
    pub rst: bool,
    pub s_valid: bool,
    pub s_beat: &'a Beat,
    pub m_ready: bool,
    pub lite: LiteInputs,
    pub memory: MemoryInputs,
}

pub struct Outputs {
    pub s_ready: bool,
    /// The output beat, if `m_axis_tvalid` is high.
    pub m_beat: Option<Beat>,
    pub error: bool,
    pub overflow: bool,
    pub lite: LiteOutputs,
    pub memory: MemoryOutputs,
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

/// What the memory on an AXI4 master drives.
#[derive(Clone, Copy, Default)]
pub struct MemoryInputs {
    pub awready: bool,
    pub wready: bool,
    pub arready: bool,
    /// `bresp`, if `bvalid` is high.
    pub response: Option<u8>,
    /// `rdata`, `rresp` and `rlast`, if `rvalid` is high.
    pub data: Option<(u64, u8, bool)>,
}

/// What the master drives; all low in a core that has none.
#[derive(Clone, Copy, Default)]
pub struct MemoryOutputs {
    /// The burst, if `awvalid` is high.
    pub write: Option<Burst>,
    /// `wdata`, `wstrb` and `wlast`, if `wvalid` is high.
    pub data: Option<(u64, u8, bool)>,
    /// The burst, if `arvalid` is high.
    pub read: Option<Burst>,
    pub bready: bool,
    pub rready: bool,
}

/// An address, with AXI's codes for its burst.
#[derive(Clone, Copy, PartialEq)]
pub struct Burst {
    pub address: u32,
    pub length: u8,
    pub size: u8,
    pub kind: u8,
}

impl MemoryInputs {
    /// In the order of [`Self::values`].
    pub const NAMES: [&str; 9] = [
        "m_axi_awready",
        "m_axi_wready",
        "m_axi_arready",
        "m_axi_bvalid",
        "m_axi_bresp",
        "m_axi_rvalid",
        "m_axi_rdata",
        "m_axi_rresp",
        "m_axi_rlast",
    ];

    /// A response that is not valid looks like an error, so that a core which ignores `valid` fails.
    pub fn values(self) -> [u64; 9] {
        let (rdata, rresp, rlast) = self.data.unwrap_or((0x5555, 0b11, true));
        [
            self.awready.into(),
            self.wready.into(),
            self.arready.into(),
            self.response.is_some().into(),
            self.response.unwrap_or(0b11).into(),
            self.data.is_some().into(),
            rdata,
            rresp.into(),
            rlast.into(),
        ]
    }
}

impl MemoryOutputs {
    /// In the order of [`Self::from_values`].
    pub const NAMES: [&str; 16] = [
        "m_axi_awvalid",
        "m_axi_awaddr",
        "m_axi_awlen",
        "m_axi_awsize",
        "m_axi_awburst",
        "m_axi_arvalid",
        "m_axi_araddr",
        "m_axi_arlen",
        "m_axi_arsize",
        "m_axi_arburst",
        "m_axi_wvalid",
        "m_axi_wdata",
        "m_axi_wstrb",
        "m_axi_wlast",
        "m_axi_bready",
        "m_axi_rready",
    ];

    pub fn from_values(values: [u64; 16]) -> Self {
        let burst = |at: usize| {
            let [length, size, kind] = [2, 3, 4].map(|field| values[at + field] as u8);
            (values[at] == 1).then_some(Burst {
                address: values[at + 1] as u32,
                length,
                size,
                kind,
            })
        };
        let [.., wvalid, wdata, wstrb, wlast, bready, rready] = values;
        Self {
            write: burst(0),
            read: burst(5),
            data: (wvalid == 1).then_some((wdata, wstrb as u8, wlast == 1)),
            bready: bready == 1,
            rready: rready == 1,
        }
    }
}
