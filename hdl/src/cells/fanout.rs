use crate::kernel::*;

pub(crate) const LANES_PER_COPY: usize = 4;

/// A control register for a whole row, replicated for every few lanes.
///
/// A single flip-flop cannot drive thousands of loads within a clock. Each copy is placed near its
/// lanes, so the route across the chip and the route to the loads get one clock each.
#[derive(LogicBlock)]
pub(crate) struct Fanout {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub ce: Flag<In>,
    pub din: Wire<In>,
    /// A copy for the control logic outside the lanes.
    pub dout: Wire<Out>,
    pub lane: Bus<Out>,
}

impl Fanout {
    pub fn new(row: Shape) -> Self {
        let summary =
            format!("A {}-bit register, replicated to drive {} lanes.", row.format.bits, row.lanes);
        Self {
            title: Title::new("fanout", summary),
            clock: Signal::default(),
            ce: Flag::default(),
            din: Wire::new(row.format),
            dout: Wire::new(row.format),
            lane: Bus::new(row),
        }
    }

    /// For a flag: assign `flag.into()`, and read `lane[j] == 1`.
    pub fn flag(lanes: usize) -> Self {
        Self::new(Shape::flags(lanes))
    }
}

impl Logic for Fanout {
    fn update(&mut self) {
        if self.clock.pos_edge() && self.ce.val() {
            self.dout.next = self.din.val();
            self.lane.next = vec![Lane { next: self.din.val() }; self.lane.lanes()].into();
        }
    }

    fn connect(&mut self) {
        self.dout.connect();
        self.lane.connect();
    }

    fn hdl(&self) -> Verilog {
        let Shape { format: Format { bits, .. }, lanes } = self.lane.shape();
        let last = lanes.div_ceil(LANES_PER_COPY);
        Verilog::Custom(format!(
            "// Synthesis would merge the copies. Yosys honours `keep` on the process, others on the reg.
(* keep = \"true\" *)
reg [{top}:0] copies;

(* keep *)
always @(posedge clk) if (ce) copies <= {{{count}{{din}}}};

always @* begin : spread
    integer j;
    dout = copies[{own} +: {bits}];
    for (j = 0; j < {lanes}; j = j + 1) begin
        lane[j * {bits} +: {bits}] = copies[(j / {LANES_PER_COPY}) * {bits} +: {bits}];
    end
end",
            top = (last + 1) * bits - 1,
            count = last + 1,
            own = last * bits,
        ))
    }
}
