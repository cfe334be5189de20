//! Counts what a kernel and all below it are made of.

use rust_hdl_core::ast::Verilog;
use rust_hdl_core::prelude::Block;

use super::lower::lower;
use super::scope::{Role, Scope, Symbol};
use super::syntax::{Expr, Op, Statement};
use crate::inventory::Memory;

/// The parts of a design.
#[derive(Default)]
pub(crate) struct Census {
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
        match (&scope.code, scope.symbols.get("depth"), scope.symbols.get("read_data")) {
            (Verilog::Custom(_), Some(&Symbol::Constant(depth)), Some(&Symbol::Net(data))) => {
                let bits = scope.nets[data].shape.bits();
                self.memories.push(Memory { depth: depth as usize, bits });
            }
            (Verilog::Combinatorial(kernel), ..) => {
                self.multipliers += products(&lower(scope, kernel).unwrap_or_default());
            }
            _ => {}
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
    };
    block.iter().map(count).sum()
}
