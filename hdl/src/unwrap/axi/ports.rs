use super::{ADDRESS, Region};
use crate::kernel::*;

/// The ports of an AXI4 master. In a core that has none, they have no bits.
#[allow(missing_docs)]
#[derive(LogicBlock)]
pub struct MemoryPorts {
    pub awid: Wire<Out>,
    pub awaddr: Wire<Out>,
    pub awlen: Wire<Out>,
    pub awsize: Wire<Out>,
    pub awburst: Wire<Out>,
    pub awlock: Flag<Out>,
    pub awcache: Wire<Out>,
    pub awprot: Wire<Out>,
    pub awvalid: Flag<Out>,
    pub awready: Flag<In>,
    pub wdata: Wire<Out>,
    pub wstrb: Wire<Out>,
    pub wlast: Flag<Out>,
    pub wvalid: Flag<Out>,
    pub wready: Flag<In>,
    pub bid: Wire<In>,
    pub bresp: Wire<In>,
    pub bvalid: Flag<In>,
    pub bready: Flag<Out>,
    pub arid: Wire<Out>,
    pub araddr: Wire<Out>,
    pub arlen: Wire<Out>,
    pub arsize: Wire<Out>,
    pub arburst: Wire<Out>,
    pub arlock: Flag<Out>,
    pub arcache: Wire<Out>,
    pub arprot: Wire<Out>,
    pub arvalid: Flag<Out>,
    pub arready: Flag<In>,
    pub rid: Wire<In>,
    pub rdata: Wire<In>,
    pub rresp: Wire<In>,
    pub rlast: Flag<In>,
    pub rvalid: Flag<In>,
    pub rready: Flag<Out>,
}

impl MemoryPorts {
    pub(crate) fn new(region: Option<Region>) -> Self {
        let (is_present, data_bits) = (region.is_some(), region.map_or(0, |it| it.data_bits));
        let bits = |bits| Format::unsigned(if is_present { bits } else { 0 });
        Self {
            awid: Wire::new(bits(1)),
            awaddr: Wire::new(bits(ADDRESS.bits)),
            awlen: Wire::new(bits(8)),
            awsize: Wire::new(bits(3)),
            awburst: Wire::new(bits(2)),
            awlock: Flag::optional(is_present),
            awcache: Wire::new(bits(4)),
            awprot: Wire::new(bits(3)),
            awvalid: Flag::optional(is_present),
            awready: Flag::optional(is_present),
            wdata: Wire::new(bits(data_bits)),
            wstrb: Wire::new(bits(data_bits / 8)),
            wlast: Flag::optional(is_present),
            wvalid: Flag::optional(is_present),
            wready: Flag::optional(is_present),
            bid: Wire::new(bits(1)),
            bresp: Wire::new(bits(2)),
            bvalid: Flag::optional(is_present),
            bready: Flag::optional(is_present),
            arid: Wire::new(bits(1)),
            araddr: Wire::new(bits(ADDRESS.bits)),
            arlen: Wire::new(bits(8)),
            arsize: Wire::new(bits(3)),
            arburst: Wire::new(bits(2)),
            arlock: Flag::optional(is_present),
            arcache: Wire::new(bits(4)),
            arprot: Wire::new(bits(3)),
            arvalid: Flag::optional(is_present),
            arready: Flag::optional(is_present),
            rid: Wire::new(bits(1)),
            rdata: Wire::new(bits(data_bits)),
            rresp: Wire::new(bits(2)),
            rlast: Flag::optional(is_present),
            rvalid: Flag::optional(is_present),
            rready: Flag::optional(is_present),
        }
    }
}

impl Logic for MemoryPorts {
    fn update(&mut self) {}

    /// The inputs are driven from outside. The outputs are driven by nothing if they have no bits.
    fn connect(&mut self) {
        for port in [
            &mut self.awready,
            &mut self.wready,
            &mut self.bvalid,
            &mut self.arready,
            &mut self.rlast,
            &mut self.rvalid,
        ] {
            port.connect();
        }
        for port in
            [&mut self.bid, &mut self.bresp, &mut self.rid, &mut self.rdata, &mut self.rresp]
        {
            port.connect();
        }
        for port in [
            &mut self.awlock,
            &mut self.awvalid,
            &mut self.wlast,
            &mut self.wvalid,
            &mut self.bready,
            &mut self.arlock,
            &mut self.arvalid,
            &mut self.rready,
        ] {
            port.connect();
        }
        for port in [
            &mut self.awid,
            &mut self.awaddr,
            &mut self.awlen,
            &mut self.awsize,
            &mut self.awburst,
            &mut self.awcache,
            &mut self.awprot,
            &mut self.wdata,
            &mut self.wstrb,
            &mut self.arid,
            &mut self.araddr,
            &mut self.arlen,
            &mut self.arsize,
            &mut self.arburst,
            &mut self.arcache,
            &mut self.arprot,
        ] {
            port.connect();
        }
    }
}
