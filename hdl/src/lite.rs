//! An AXI4-Lite slave interface for a register file.

use crate::cells::Reg;
use crate::kernel::*;

/// A byte's address; its two low bits are ignored.
pub(crate) const ADDRESS: Format = Format::unsigned(8);
pub(crate) const WORD: Format = Format::unsigned(32);
pub(crate) const STROBES: Format = Format::unsigned(4);
pub(crate) const RESPONSE: Format = Format::unsigned(2);

const ALIGNED: i128 = !3;
const ALL_BYTES: i128 = 15;
const OKAY: i128 = 0;
const SLVERR: i128 = 2;

/// Handles one write and one read at a time. An access that the registers reject, or a write of
/// less than a word, gets SLVERR and changes nothing.
#[derive(LogicBlock)]
pub(crate) struct LiteSlave {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    pub awaddr: Wire<In>,
    pub awvalid: Flag<In>,
    pub wdata: Wire<In>,
    pub wstrb: Wire<In>,
    pub wvalid: Flag<In>,
    /// Serves as both `awready` and `wready`.
    pub wready: Flag<Out>,
    pub bresp: Wire<Out>,
    pub bvalid: Flag<Out>,
    pub bready: Flag<In>,
    pub araddr: Wire<In>,
    pub arvalid: Flag<In>,
    pub arready: Flag<Out>,
    pub rdata: Wire<Out>,
    pub rresp: Wire<Out>,
    pub rvalid: Flag<Out>,
    pub rready: Flag<In>,

    /// High from the clock before `write_ok` is sampled until the clock of `write`.
    pub writing: Flag<Out>,
    pub write: Flag<Out>,
    pub write_address: Wire<Out>,
    pub write_data: Wire<Out>,
    pub write_ok: Flag<In>,
    pub read_address: Wire<Out>,
    pub read_data: Wire<In>,
    pub read_ok: Flag<In>,

    write_busy: Flag<Local>,
    /// A write takes four steps: its address and data are accepted,
    write_accept: Reg<bool>,
    /// the registers check them,
    write_check: Reg<bool>,
    /// they take effect,
    write_commit: Reg<bool>,
    /// and the response waits to be taken.
    write_respond: Reg<bool>,
    /// The write is of a whole word, and passed the check.
    write_allowed: Reg<bool>,
    /// The address of the write.
    awaddr_reg: Reg,
    /// The data of the write.
    wdata_reg: Reg,
    /// A read takes three steps: its address is awaited,
    read_idle: Reg<bool>,
    /// the registers are read,
    read_lookup: Reg<bool>,
    /// and the response waits to be taken.
    read_respond: Reg<bool>,
    /// The address of the read.
    araddr_reg: Reg,
    /// The data of the read.
    rdata_reg: Reg,
    /// OKAY or SLVERR.
    write_response: Reg,
    /// OKAY or SLVERR.
    read_response: Reg,
}

impl LiteSlave {
    pub fn new() -> Self {
        Self {
            title: Title::new("lite", "An AXI4-Lite slave: one write and one read at a time."),
            names: names![ALIGNED, ALL_BYTES, OKAY, SLVERR],
            clock: Signal::default(),
            rst: Flag::default(),
            awaddr: Wire::new(ADDRESS),
            awvalid: Flag::default(),
            wdata: Wire::new(WORD),
            wstrb: Wire::new(STROBES),
            wvalid: Flag::default(),
            wready: Flag::default(),
            bresp: Wire::new(RESPONSE),
            bvalid: Flag::default(),
            bready: Flag::default(),
            araddr: Wire::new(ADDRESS),
            arvalid: Flag::default(),
            arready: Flag::default(),
            rdata: Wire::new(WORD),
            rresp: Wire::new(RESPONSE),
            rvalid: Flag::default(),
            rready: Flag::default(),
            writing: Flag::default(),
            write: Flag::default(),
            write_address: Wire::new(ADDRESS),
            write_data: Wire::new(WORD),
            write_ok: Flag::default(),
            read_address: Wire::new(ADDRESS),
            read_data: Wire::new(WORD),
            read_ok: Flag::default(),
            write_busy: Flag::default(),
            write_accept: Reg::default(),
            write_check: Reg::default(),
            write_commit: Reg::default(),
            write_respond: Reg::default(),
            write_allowed: Reg::default(),
            awaddr_reg: Reg::new(ADDRESS),
            wdata_reg: Reg::new(WORD),
            read_idle: Reg::default(),
            read_lookup: Reg::default(),
            read_respond: Reg::default(),
            araddr_reg: Reg::new(ADDRESS),
            rdata_reg: Reg::new(WORD),
            write_response: Reg::new(RESPONSE),
            read_response: Reg::new(RESPONSE),
        }
    }
}

impl Logic for LiteSlave {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            write_accept,
            write_check,
            write_commit,
            write_respond,
            write_allowed,
            awaddr_reg,
            wdata_reg
        );
        dff_setup!(self, clock, read_idle, read_lookup, read_respond, araddr_reg, rdata_reg);
        dff_setup!(self, clock, write_response, read_response);

        self.write_busy.next =
            self.write_accept.q.val() || self.write_check.q.val() || self.write_commit.q.val();
        self.write_accept.d.next = self.awvalid.val()
            && self.wvalid.val()
            && !self.write_busy.val()
            && !self.write_respond.q.val();
        self.write_check.d.next = self.write_accept.q.val();
        self.write_commit.d.next = self.write_check.q.val();
        if self.write_accept.q.val() {
            self.awaddr_reg.d.next = self.awaddr.val() & ALIGNED;
            self.wdata_reg.d.next = self.wdata.val();
            self.write_allowed.d.next = self.wstrb.val() == ALL_BYTES;
        }
        if self.write_check.q.val() {
            self.write_allowed.d.next = self.write_allowed.q.val() && self.write_ok.val();
        }
        if self.write_commit.q.val() {
            self.write_respond.d.next = true;
            self.write_response.d.next = SLVERR;
            if self.write_allowed.q.val() {
                self.write_response.d.next = OKAY;
            }
        } else if self.bready.val() {
            self.write_respond.d.next = false;
        }

        self.read_lookup.d.next = self.read_idle.q.val() && self.arvalid.val();
        if self.read_idle.q.val() {
            self.araddr_reg.d.next = self.araddr.val() & ALIGNED;
            self.read_idle.d.next = !self.arvalid.val();
        }
        if self.read_lookup.q.val() {
            self.read_respond.d.next = true;
            self.rdata_reg.d.next = self.read_data.val();
            self.read_response.d.next = SLVERR;
            if self.read_ok.val() {
                self.read_response.d.next = OKAY;
            }
        } else if self.read_respond.q.val() && self.rready.val() {
            self.read_respond.d.next = false;
            self.read_idle.d.next = true;
        }

        if self.rst.val() {
            self.write_accept.d.next = false;
            self.write_check.d.next = false;
            self.write_commit.d.next = false;
            self.write_respond.d.next = false;
            self.read_idle.d.next = true;
            self.read_lookup.d.next = false;
            self.read_respond.d.next = false;
        }

        self.wready.next = self.write_accept.q.val();
        self.bresp.next = self.write_response.q.val();
        self.bvalid.next = self.write_respond.q.val();
        self.arready.next = self.read_idle.q.val();
        self.rdata.next = self.rdata_reg.q.val();
        self.rresp.next = self.read_response.q.val();
        self.rvalid.next = self.read_respond.q.val();
        self.writing.next = self.write_busy.val();
        self.write.next = self.write_commit.q.val() && self.write_allowed.q.val();
        self.write_address.next = self.awaddr_reg.q.val();
        self.write_data.next = self.wdata_reg.q.val();
        self.read_address.next = self.araddr_reg.q.val();
    }
}
