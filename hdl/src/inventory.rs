//! A core's resources, counted from its parameters, for the area model.

use crate::cells::Ram;
use crate::kernel::{Block, Format, Shape};
use crate::part::Family;
use crate::verilog::Census;

/// The parts of a core, before any tool has mapped them to a chip.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inventory {
    /// Names the kinds in `logic`. Cores of one family have the same, and share a model.
    pub family: &'static str,
    /// How much there is of each kind of logic.
    pub logic: Vec<usize>,
    /// The RAMs.
    pub memories: Vec<Memory>,
    /// The ROMs that take a block RAM each.
    pub tables: usize,
    /// How many multipliers.
    pub multipliers: usize,
    /// The width of their operands, with a sign, and of what is kept of a product.
    pub multiplier_bits: (usize, usize),
}

impl Inventory {
    /// Counts the parts of a core that has been built, and whose multipliers each fit one DSP.
    pub(crate) fn of(family: &'static str, top: &dyn Block) -> Self {
        let Census { register_bits, memories, multipliers } = Census::of(top);
        Self {
            family,
            logic: vec![1, register_bits, memories.iter().map(|memory| memory.bits).sum()],
            memories,
            tables: 0,
            multipliers,
            multiplier_bits: (16, 24),
        }
    }

    /// A core that works on whole rows, with a FIFO, a tiler or a stitcher that has these `banks`.
    pub(crate) fn with_adapter(mut self, banks: Vec<Memory>) -> Self {
        if let [.., adapters, bank_bits] = &mut self.logic[..] {
            *adapters += 1;
            *bank_bits += banks.iter().map(|bank| bank.bits).sum::<usize>();
        }
        self.memories.extend(banks);
        self
    }

    /// No family has the core's RAMs in fewer blocks of 18 Kb than this.
    pub(crate) fn min_blocks(&self) -> usize {
        let bits = self.memories.iter().map(|memory| memory.depth * memory.bits);
        bits.map(|bits| (bits + 16 * 1024) / (18 * 1024)).sum()
    }
}

/// A RAM with one port to write and one to read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// Words.
    pub depth: usize,
    /// The width of a word.
    pub bits: usize,
}

impl Memory {
    /// Whether the Verilog puts it into block RAM.
    pub fn is_in_blocks(self, family: Family) -> bool {
        self.depth > Ram::max_lut_depth(Some(family))
            && self.depth * self.bits >= Ram::MIN_BLOCK_BITS
    }
}

/// Adds up the parts of a core that works on whole rows. Its counts are of bits.
#[derive(Default)]
pub(crate) struct ResourceCount {
    pub registers: usize,
    pub multiplexers: usize,
    /// Multiplexers with a third input.
    pub wide_multiplexers: usize,
    /// Counters and their like, which grow with the width of an index.
    pub control: usize,
    pub memories: Vec<Memory>,
    adder_bits: usize,
    adders: usize,
}

impl ResourceCount {
    pub fn ram(&mut self, depth: usize, row: Shape) {
        self.memories.push(Memory { depth, bits: row.bits() });
    }

    /// `count` adders of operands of `bits`, each with a register of `kept` bits.
    pub fn adders(&mut self, count: usize, bits: usize, kept: usize) {
        self.adders += count;
        self.adder_bits += count * bits;
        self.registers += count * kept;
    }

    /// An `AdderTree` over terms of which so many low bits are `zeros`.
    pub fn tree(&mut self, zeros: &[usize], term: Shape, max_bits: usize) {
        let bits = |count: usize| Format::sum_of(term.format, count).bits.min(max_bits);
        let mut level = Vec::from_iter(zeros.iter().map(|&zeros| (1, zeros)));
        while level.len() > 1 {
            let joined = level.chunks(2).map(|pair| {
                let (left, right) = (pair[0], pair[pair.len() - 1]);
                let (count, zeros) = (pair.iter().map(|node| node.0).sum(), left.1.min(right.1));
                match pair.len() {
                    1 => self.registers += term.lanes * (bits(count) - zeros),
                    _ => {
                        let added = bits(left.0) - left.1.max(right.1);
                        self.adders(term.lanes, added, bits(count) - zeros);
                    }
                }
                (count, zeros)
            });
            level = joined.collect();
        }
    }

    pub fn finish(self, multipliers: usize, multiplier_bits: (usize, usize)) -> Inventory {
        let Self {
            registers, multiplexers, wide_multiplexers, control, adder_bits, adders, ..
        } = self;
        // The last two are for adapters.
        let logic =
            vec![registers, multiplexers, wide_multiplexers, adder_bits, adders, control, 0, 0];
        Inventory {
            family: "rows",
            logic,
            memories: self.memories,
            tables: 0,
            multipliers,
            multiplier_bits,
        }
    }
}
