//! How Yosys maps memories and multipliers. These counts are step functions, which a linear fit
//! cannot follow.

use pellicle_hdl::inventory::Memory;

use crate::Family;
use crate::yosys::luts_in;

/// What all of a core's memories take.
#[derive(Default)]
pub(super) struct Rams {
    pub blocks: f64,
    pub luts: usize,
    /// Output multiplexer bits, for a memory that is deeper than one RAM cell.
    pub multiplexers: usize,
    /// The registers of the read ports that are not within the RAM cells.
    pub registers: usize,
}

/// One shape of a RAM cell, with the cost that Yosys's `memory_libmap` gives it.
struct Shape {
    depth: usize,
    bits: usize,
    cost: f64,
    /// The cell, if it is made of LUTs. Otherwise it holds 18 Kb.
    of_luts: Option<&'static str>,
}

fn shapes(family: Family) -> impl Iterator<Item = Shape> {
    let (block_cost, small): (_, &[_]) = match family {
        Family::Ecp5 => (128.0, &[(16, 4, 4.0, "TRELLIS_DPR16X4")]),
        Family::Xc7 => (128.5, &[(32, 6, 8.0, "RAM32M"), (64, 3, 8.0, "RAM64M")]),
    };
    let blocks = [(512, 36), (1024, 18), (2048, 9), (4096, 4), (8192, 2), (16_384, 1)];
    let blocks = blocks.map(|(depth, bits)| Shape { depth, bits, cost: block_cost, of_luts: None });
    let small = small.iter().map(|&(depth, bits, cost, cell)| Shape {
        depth,
        bits,
        cost,
        of_luts: Some(cell),
    });
    small.chain(blocks)
}

pub(super) fn memories(family: Family, memories: &[Memory]) -> Rams {
    let mut rams = Rams::default();
    for &memory @ Memory { depth, bits } in memories {
        let allowed = shapes(family).filter(|shape| match (memory.is_in_blocks(family), family) {
            // Instantiated blocks lie side by side, each as deep as the memory.
            (true, Family::Ecp5) => shape.depth == depth.next_power_of_two().clamp(512, 16_384),
            (true, Family::Xc7) => shape.of_luts.is_none(),
            (false, Family::Ecp5) => shape.of_luts.is_some(),
            (false, Family::Xc7) => true,
        });
        let placed = allowed.map(|shape| {
            let layers = depth.div_ceil(shape.depth);
            // Layers can share a block, each with its own bytes of nine bits.
            let unit = if shape.of_luts.is_some() { shape.bits } else { shape.bits.min(9) };
            let cells = (layers * bits.next_multiple_of(unit)).div_ceil(shape.bits);
            let multiplexers = (layers - 1) * bits;
            (cells as f64 * shape.cost + multiplexers as f64 / 2.0, cells, multiplexers, shape)
        });
        let (_, cells, multiplexers, shape) =
            placed.min_by(|left, right| left.0.total_cmp(&right.0)).expect("there are shapes");
        rams.multiplexers += multiplexers;
        match (shape.of_luts, family) {
            (Some(cell), _) => {
                rams.luts += cells * luts_in(cell) as usize;
                rams.registers += 2 * bits;
            }
            (None, Family::Ecp5) => rams.blocks += cells as f64,
            (None, Family::Xc7) => {
                rams.blocks += cells as f64 / 2.0;
                rams.registers += bits;
            }
        }
    }
    rams
}

/// The DSPs in a signed multiplier of two operands of `bits`, of whose product `kept` are used.
pub(super) fn dsps_in(family: Family, (bits, kept): (usize, usize)) -> usize {
    let (widths, slice) = match family {
        Family::Ecp5 => ([18, 18], 18),
        Family::Xc7 => ([25, 18], 17),
    };
    let [left, right] = widths.map(|width| 1 + bits.saturating_sub(width).div_ceil(slice));
    let shifts = (0..left).flat_map(|i| (0..right).map(move |j| (i + j) * slice));
    shifts.filter(|&shift| shift < kept).count()
}
