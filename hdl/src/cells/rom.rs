use crate::kernel::*;

/// A table with a registered read port. Addresses past its end read as 0.
#[derive(LogicBlock)]
pub(crate) struct Rom {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub read: Flag<In>,
    pub address: Wire<In>,
    pub data: Wire<Out>,
    _table: Vec<usize>,
}

impl Rom {
    pub fn new(title: Title, format: Format, table: Vec<usize>) -> Self {
        Self {
            title,
            clock: Signal::default(),
            read: Flag::default(),
            address: Wire::new(Format::index(table.len())),
            data: Wire::new(format),
            _table: table,
        }
    }
}

impl Logic for Rom {
    fn update(&mut self) {
        if self.clock.pos_edge() && self.read.val() {
            let entry = self._table.get(self.address.val() as usize);
            self.data.next = entry.map_or(0, |&value| value as i128);
        }
    }

    fn connect(&mut self) {
        self.data.connect();
    }

    fn hdl(&self) -> Verilog {
        let (address_bits, bits) = (self.address.shape().bits(), self.data.shape().bits());
        let entries: String = (self._table.iter().enumerate())
            .map(|(at, value)| format!("        {address_bits}'d{at}: data <= {bits}'d{value};\n"))
            .collect();
        Verilog::Custom(format!(
            "always @(posedge clk) begin
    if (read) case (address)
{entries}        default: data <= {bits}'d0;
    endcase
end"
        ))
    }
}
