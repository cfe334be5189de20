//! Counts what a kernel and all below it are made of.

use rust_hdl_core::ast::Verilog;
use rust_hdl_core::prelude::Block;

use super::lower::lower;
use super::scope::{Role, Scope};
use super::syntax::{Expr, Op, Statement};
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
        if let Verilog::Combinatorial(kernel) = &scope.code {
            self.multipliers += products(&lower(scope, kernel).unwrap_or_default());
        }
        scope.children.iter().for_each(|child| self.add(child));
    }
}

/// A kernel assigns each product to a register of its own.
fn products(block: &[Statement]) -> usize {
    let count = |statement: &Statement| match statement {
        Statement::Assign(_, value) => usize::from(matches!(value, Expr::Binary(_, Op::Mul, _))),
        Statement::If(_, then, otherwise) => products(then) + products(otherwise),
        Statement::For(_, range, body) => range.len() * products(body),
        Statement::Remark(_) => 0,
    };
    block.iter().map(count).sum()
}
