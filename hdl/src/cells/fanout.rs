use crate::kernel::*;

pub(crate) const LANES_A_COPY: usize = 4;

/// A register that steers a whole row, kept once for every few lanes.
///
/// One flip-flop with thousands of loads takes longer than a clock to reach them. The copies sit
/// by their lanes, so the way across the chip and the way to the loads get a clock each.
#[derive(LogicBlock)]
pub(crate) struct Fanout {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub advance: Flag<In>,
    pub early: Wire<In>,
    /// A copy for the logic that is in no lane.
    pub late: Wire<Out>,
    pub lane: Bus<Out>,
}

impl Fanout {
    pub fn new(row: Shape) -> Self {
        let summary =
            format!("A register of {} bits, copied for {} lanes.", row.format.bits, row.lanes);
        Self {
            title: Title::new("fanout", summary),
            clock: Signal::default(),
            advance: Flag::default(),
            early: Wire::new(row.format),
            late: Wire::new(row.format),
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
        if self.clock.pos_edge() && self.advance.val() {
            self.late.next = self.early.val();
            self.lane.next = vec![Lane { next: self.early.val() }; self.lane.lanes()].into();
        }
    }

    fn connect(&mut self) {
        self.late.connect();
        self.lane.connect();
    }

    fn hdl(&self) -> Verilog {
        let Shape { format: Format { bits, .. }, lanes } = self.lane.shape();
        let last = lanes.div_ceil(LANES_A_COPY);
        Verilog::Custom(format!(
            "// Synthesis would merge the copies. Yosys heeds `keep` on the process, others on the reg.
(* keep = \"true\" *)
reg [{top}:0] copies;

(* keep *)
always @(posedge clk) if (advance) copies <= {{{count}{{early}}}};

always @* begin : spread
    integer j;
    late = copies[{own} +: {bits}];
    for (j = 0; j < {lanes}; j = j + 1) begin
        lane[j * {bits} +: {bits}] = copies[(j / {LANES_A_COPY}) * {bits} +: {bits}];
    end
end",
            top = (last + 1) * bits - 1,
            count = last + 1,
            own = last * bits,
        ))
    }
}
