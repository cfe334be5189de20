//! A stream as one value: an end of it is one field of a kernel, and one statement joins two ends.

use rust_hdl_core::ast::{VerilogLink, VerilogLinkDetails};
use rust_hdl_core::prelude::{Direction, LogicJoin};

use super::Layout;
use crate::kernel::*;

/// One end of an AXI4-Stream. Its signals have their AXI meanings, and those of no bits are absent.
#[allow(missing_docs)]
#[derive(LogicBlock)]
pub struct Endpoint<Forward: Direction, Backward: Direction> {
    pub tdata: Bus<Forward>,
    pub tvalid: Flag<Forward>,
    pub tready: Flag<Backward>,
    pub tlast: Flag<Forward>,
    pub tuser: Flag<Forward>,
    pub tdest: Wire<Forward>,
}

/// The end that takes beats.
pub type Sink = Endpoint<In, Out>;
/// The end that gives them.
pub type Source = Endpoint<Out, In>;

impl<Forward: Direction, Backward: Direction> Endpoint<Forward, Backward> {
    pub(crate) fn new(layout: Layout) -> Self {
        Self {
            tdata: Bus::new(layout.beat()),
            tvalid: Flag::default(),
            tready: Flag::default(),
            tlast: Flag::default(),
            tuser: Flag::optional(layout.video),
            tdest: Wire::new(layout.dest()),
        }
    }

    /// For single words, with no framing.
    pub(crate) fn of_words(word: Format) -> Self {
        let (tdata, tlast) = (Bus::new(word), Flag::optional(false));
        Self { tdata, tlast, ..Self::new(Layout::of_words(word)) }
    }

    /// With a `tuser`, for a meaning of the kernel's own.
    pub(crate) fn with_user(self, is_present: bool) -> Self {
        Self { tuser: Flag::optional(is_present), ..self }
    }

    /// With no `tready`, for a pipeline that cannot stall.
    pub(crate) fn without_ready(self) -> Self {
        Self { tready: Flag::optional(false), ..self }
    }

    /// Connects every signal. The writer still refuses an output that nothing drives.
    pub(super) fn connect_signals(&mut self) {
        self.tdata.connect();
        self.tvalid.connect();
        self.tready.connect();
        self.tlast.connect();
        self.tuser.connect();
        self.tdest.connect();
    }
}

impl<Forward: Direction, Backward: Direction> Logic for Endpoint<Forward, Backward> {
    fn update(&mut self) {}
}

impl<Forward: Direction, Backward: Direction> LogicJoin for Endpoint<Forward, Backward> {
    fn join_connect(&mut self) {
        self.connect_signals();
    }
}

/// `#[hdl_gen]` knows `Stream::join` by its name.
pub(crate) struct Stream;

impl Stream {
    /// Passes the beats of `from` on to `to`. If their `tdata` differ, each lane is cut or extended, and
    /// lanes that `from` lacks are 0.
    pub fn join<A: Direction, B: Direction, C: Direction, D: Direction>(
        from: &mut Endpoint<A, B>,
        to: &mut Endpoint<C, D>,
    ) {
        let data = from.tdata.val();
        to.tdata.next = if data.len() == to.tdata.lanes() {
            data
        } else {
            let zeros = std::iter::repeat(Lane { next: 0 });
            data.iter().copied().chain(zeros).take(to.tdata.lanes()).collect()
        };
        to.tvalid.next = from.tvalid.val();
        to.tlast.next = from.tlast.val();
        to.tuser.next = from.tuser.val();
        to.tdest.next = from.tdest.val();
        from.tready.next = to.tready.val();
    }

    /// The same for the writer, which leaves a kernel's `io` out of its paths.
    pub fn join_hdl(_: &str, from: &str, to: &str) -> Vec<VerilogLink> {
        let signal = |name: &str| VerilogLinkDetails {
            my_name: name.into(),
            owner_name: from.trim_start_matches("io$").into(),
            other_name: to.trim_start_matches("io$").into(),
        };
        let forward = ["tdata", "tvalid", "tlast", "tuser", "tdest"].map(signal);
        let backward = VerilogLink::Backward(signal("tready"));
        forward.into_iter().map(VerilogLink::Forward).chain([backward]).collect()
    }
}
