use crate::kernel::*;

/// Memory of whole rows, with a write port and a registered read port.
///
/// Reading an address in the clock that writes it is undefined.
#[derive(LogicBlock)]
pub(crate) struct Ram {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub write: Flag<In>,
    pub write_address: Wire<In>,
    pub write_data: Bus<In>,
    pub read: Flag<In>,
    pub read_address: Wire<In>,
    pub read_data: Bus<Out>,
    /// It grows as it is written.
    _rows: Vec<Row>,
}

impl Ram {
    pub fn new(depth: usize, row: Shape) -> Self {
        let address_bits = Format::index(depth).bits;
        let parameters = [("WIDTH", row.bits()), ("DEPTH", depth), ("ADDRESS_BITS", address_bits)];
        Self {
            title: Title::cell("ram", &parameters),
            clock: Signal::default(),
            write: Flag::default(),
            write_address: Wire::new(Format::index(depth)),
            write_data: Bus::new(row),
            read: Flag::default(),
            read_address: Wire::new(Format::index(depth)),
            read_data: Bus::new(row),
            _rows: Vec::new(),
        }
    }
}

impl Logic for Ram {
    fn update(&mut self) {
        if self.clock.pos_edge() {
            let zero = || Row::zero(self.write_data.lanes());
            if self.read.val() {
                let row = self._rows.get(self.read_address.val() as usize);
                self.read_data.next = row.cloned().unwrap_or_else(zero);
            }
            if self.write.val() {
                let address = self.write_address.val() as usize;
                self._rows.resize_with(self._rows.len().max(address + 1), zero);
                self._rows[address] = self.write_data.val();
            }
        }
    }

    by_hand!(read_data);
}
