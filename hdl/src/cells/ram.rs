use crate::kernel::*;
use crate::part::Family;

/// Memory of whole rows, with a write port and a read port of two steps.
///
/// Reading an address in the clock that writes it is undefined.
#[derive(LogicBlock)]
pub(crate) struct Ram {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub write: Flag<In>,
    pub write_address: Wire<In>,
    pub write_data: Bus<In>,
    /// Advances the read port. Writes do not need it.
    pub ce: Flag<In>,
    pub read_address: Wire<In>,
    pub read_data: Bus<Out>,
    /// It grows as it is written.
    _rows: Vec<Row>,
    /// The row between the two steps.
    _read: Row,
}

impl Ram {
    /// Steps from `read_address` to `read_data`.
    pub const STEPS: usize = 2;
    /// A RAM of fewer bits is made of LUTs.
    pub const MIN_BLOCK_BITS: usize = 2048;

    /// So is one that is no deeper than this, which is the depth of the family's LUT RAM.
    pub fn max_lut_depth(family: Option<Family>) -> usize {
        if family == Some(Family::Xc7) { 64 } else { 16 }
    }

    pub fn new(depth: usize, row: Shape) -> Self {
        let address_bits = Format::index(depth).bits;
        let parameters = [("WIDTH", row.bits()), ("DEPTH", depth), ("ADDRESS_BITS", address_bits)];
        Self {
            title: Title::cell("ram", &parameters),
            clock: Signal::default(),
            write: Flag::default(),
            write_address: Wire::new(Format::index(depth)),
            write_data: Bus::new(row),
            ce: Flag::default(),
            read_address: Wire::new(Format::index(depth)),
            read_data: Bus::new(row),
            _rows: Vec::new(),
            _read: Row::zero(row.lanes),
        }
    }
}

impl Logic for Ram {
    fn update(&mut self) {
        if self.clock.pos_edge() {
            let zero = || Row::zero(self.write_data.lanes());
            if self.ce.val() {
                let row = self._rows.get(self.read_address.val() as usize);
                let row = row.cloned().unwrap_or_else(zero);
                self.read_data.next = std::mem::replace(&mut self._read, row);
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
