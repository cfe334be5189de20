use crate::kernel::*;

/// A small memory that is read without a clock, and so is made of LUTs.
#[derive(LogicBlock)]
pub(crate) struct LutRam {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub address: Wire<In>,
    pub write: Flag<In>,
    pub write_data: Wire<In>,
    pub read_data: Wire<Out>,
    depth: Const<usize>,
    _words: Vec<i128>,
}

impl LutRam {
    /// `depth` is a power of two.
    pub fn new(depth: usize, format: Format) -> Self {
        let summary = format!("Distributed RAM: {depth} words of {} bits.", format.bits);
        Self {
            title: Title::new("lut_ram", summary),
            clock: Signal::default(),
            address: Wire::new(Format::index(depth)),
            write: Flag::default(),
            write_data: Wire::new(format),
            read_data: Wire::new(format),
            depth: depth.into(),
            _words: vec![0; depth],
        }
    }
}

impl Logic for LutRam {
    fn update(&mut self) {
        let word = &mut self._words[self.address.val() as usize];
        if self.clock.pos_edge() && self.write.val() {
            *word = self.write_data.val();
        }
        self.read_data.next = *word;
    }

    fn connect(&mut self) {
        self.read_data.connect();
    }

    fn hdl(&self) -> Verilog {
        Verilog::Custom(format!(
            "(* ram_style = \"distributed\" *)
reg [{top}:0] words [0:{}];
wire [{top}:0] word = words[address];

always @(posedge clk) if (write) words[address] <= write_data;
always @* read_data = word;",
            self.depth.val() - 1,
            top = self.read_data.shape().bits() - 1,
        ))
    }
}
