use super::delay::Stages;
use crate::inventory;
use crate::kernel::*;

/// A RAM of any depth that keeps up with the clock, since its read port is a pipeline.
#[derive(LogicBlock)]
pub(crate) struct Memory {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub write: Flag<In>,
    pub write_address: Wire<In>,
    pub write_data: Wire<In>,
    /// Advances the read pipeline. Writes do not need it.
    pub ce: Flag<In>,
    pub read_address: Wire<In>,
    pub read_data: Wire<Out>,
    /// It grows as it is written.
    _words: Vec<i128>,
    _reads: Stages,
}

impl Memory {
    /// Steps from `read_address` to `read_data`.
    pub const STEPS: usize = 3;
    /// The same for a memory that may span the chip.
    pub const LONG_STEPS: usize = 4;

    pub fn new(depth: usize, format: Format) -> Self {
        Self::with_steps(depth, format, Self::STEPS)
    }

    pub fn with_steps(depth: usize, format: Format, steps: usize) -> Self {
        Self {
            title: Title::cell(
                "memory",
                &[("WIDTH", format.bits), ("DEPTH", depth), ("STEPS", steps)],
            ),
            clock: Signal::default(),
            write: Flag::default(),
            write_address: Wire::new(Format::index(depth)),
            write_data: Wire::new(format),
            ce: Flag::default(),
            read_address: Wire::new(Format::index(depth)),
            read_data: Wire::new(format),
            _words: Vec::new(),
            _reads: Stages::new(steps),
        }
    }

    /// The banks that its Verilog has.
    pub fn rams(bits: usize, depth: usize) -> Vec<inventory::Memory> {
        let bank_depth = if bits <= 4 { 16_384 / bits.next_power_of_two() } else { 2048 };
        let bank = |first: usize| inventory::Memory { depth: bank_depth.min(depth - first), bits };
        (0..depth).step_by(bank_depth).map(bank).collect()
    }
}

impl Logic for Memory {
    fn update(&mut self) {
        if self.clock.pos_edge() && self.ce.val() {
            let word = self._words.get(self.read_address.val() as usize);
            self._reads.step(word.copied().unwrap_or(0));
        }
        if self.clock.pos_edge() && self.write.val() {
            let address = self.write_address.val() as usize;
            self._words.resize(self._words.len().max(address + 1), 0);
            self._words[address] = self.write_data.val();
        }
        self.read_data.next = self._reads.output(0);
    }

    by_hand!(read_data);
}
