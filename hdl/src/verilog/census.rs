//! Counts what a kernel and all below it are made of.

use rust_hdl_core::prelude::Block;

use super::scope::{Role, Scope};
use crate::cells::{self, DelayLine};
use crate::inventory::Memory;

/// The parts of a design.
#[derive(Default)]
pub(crate) struct Census {
    /// Those outside its cells.
    pub register_bits: usize,
    pub memories: Vec<Memory>,
    pub multipliers: usize,
}

impl Census {
    pub fn of(top: &dyn Block) -> Self {
        let mut census = Self::default();
        census.add(&Scope::of(top));
        census
    }

    fn add(&mut self, scope: &Scope) {
        let registers = scope.nets.iter().filter(|net| net.role == Role::Register);
        self.register_bits += registers.map(|net| net.shape.bits()).sum::<usize>();
        let parameters: Vec<usize> = scope.parameters.iter().map(|it| it.1 as usize).collect();
        self.memories.extend(match (scope.title.as_str(), &parameters[..]) {
            ("ram" | "lut_ram", &[bits, depth, ..]) => vec![Memory { depth, bits }],
            ("memory", &[bits, depth, _]) => cells::Memory::rams(bits, depth),
            ("delay_line", &[bits, steps]) => DelayLine::rams(bits, steps),
            ("taps", &[bits, taps, spacing]) => DelayLine::rams(bits, spacing).repeat(taps - 1),
            _ => Vec::new(),
        });
        self.multipliers += usize::from(scope.title == "multiplier");
        scope.children.iter().for_each(|child| self.add(child));
    }
}
