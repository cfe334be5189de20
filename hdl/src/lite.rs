//! AXI4-Lite in front of a file of registers.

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

/// Takes one write and one read at a time. What the registers do not allow, and a write of less
/// than a word, get SLVERR and change nothing.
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
    /// For the address and the data together.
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

    /// From the clock before `may_write` is asked to that of `write`.
    pub writing: Flag<Out>,
    pub write: Flag<Out>,
    pub write_address: Wire<Out>,
    pub write_data: Wire<Out>,
    pub may_write: Flag<In>,
    pub read_address: Wire<Out>,
    pub read_data: Wire<In>,
    pub may_read: Flag<In>,

    under_way: Flag<Local>,
    taking: Reg<bool>,
    checking: Reg<bool>,
    checked: Reg<bool>,
    answering: Reg<bool>,
    allowed: Reg<bool>,
    to: Reg,
    word: Reg,
    listening: Reg<bool>,
    looking: Reg<bool>,
    showing: Reg<bool>,
    from: Reg,
    shown: Reg,
    write_response: Reg,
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
            may_write: Flag::default(),
            read_address: Wire::new(ADDRESS),
            read_data: Wire::new(WORD),
            may_read: Flag::default(),
            under_way: Flag::default(),
            taking: Reg::default(),
            checking: Reg::default(),
            checked: Reg::default(),
            answering: Reg::default(),
            allowed: Reg::default(),
            to: Reg::new(ADDRESS),
            word: Reg::new(WORD),
            listening: Reg::default(),
            looking: Reg::default(),
            showing: Reg::default(),
            from: Reg::new(ADDRESS),
            shown: Reg::new(WORD),
            write_response: Reg::new(RESPONSE),
            read_response: Reg::new(RESPONSE),
        }
    }
}

impl Logic for LiteSlave {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, taking, checking, checked, answering, allowed, to, word);
        dff_setup!(self, clock, listening, looking, showing, from, shown);
        dff_setup!(self, clock, write_response, read_response);

        self.under_way.next = self.taking.q.val() || self.checking.q.val() || self.checked.q.val();
        self.taking.d.next = self.awvalid.val()
            && self.wvalid.val()
            && !self.under_way.val()
            && !self.answering.q.val();
        self.checking.d.next = self.taking.q.val();
        self.checked.d.next = self.checking.q.val();
        if self.taking.q.val() {
            self.to.d.next = self.awaddr.val() & ALIGNED;
            self.word.d.next = self.wdata.val();
            self.allowed.d.next = self.wstrb.val() == ALL_BYTES;
        }
        if self.checking.q.val() {
            self.allowed.d.next = self.allowed.q.val() && self.may_write.val();
        }
        if self.checked.q.val() {
            self.answering.d.next = true;
            self.write_response.d.next = SLVERR;
            if self.allowed.q.val() {
                self.write_response.d.next = OKAY;
            }
        } else if self.bready.val() {
            self.answering.d.next = false;
        }

        self.looking.d.next = self.listening.q.val() && self.arvalid.val();
        if self.listening.q.val() {
            self.from.d.next = self.araddr.val() & ALIGNED;
            self.listening.d.next = !self.arvalid.val();
        }
        if self.looking.q.val() {
            self.showing.d.next = true;
            self.shown.d.next = self.read_data.val();
            self.read_response.d.next = SLVERR;
            if self.may_read.val() {
                self.read_response.d.next = OKAY;
            }
        } else if self.showing.q.val() && self.rready.val() {
            self.showing.d.next = false;
            self.listening.d.next = true;
        }

        if self.rst.val() {
            self.taking.d.next = false;
            self.checking.d.next = false;
            self.checked.d.next = false;
            self.answering.d.next = false;
            self.listening.d.next = true;
            self.looking.d.next = false;
            self.showing.d.next = false;
        }

        self.wready.next = self.taking.q.val();
        self.bresp.next = self.write_response.q.val();
        self.bvalid.next = self.answering.q.val();
        self.arready.next = self.listening.q.val();
        self.rdata.next = self.shown.q.val();
        self.rresp.next = self.read_response.q.val();
        self.rvalid.next = self.showing.q.val();
        self.writing.next = self.under_way.val();
        self.write.next = self.checked.q.val() && self.allowed.q.val();
        self.write_address.next = self.to.q.val();
        self.write_data.next = self.word.q.val();
        self.read_address.next = self.from.q.val();
    }
}
