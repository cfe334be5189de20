//! Building blocks that know no algorithm.
//!
//! A pipeline stalls as a whole: its cells share one `advance`, and hold while it is low.

mod adder_tree;
mod delay;
mod multiplier;
mod ram;
mod register;
mod rom;

pub(crate) use adder_tree::AdderTree;
pub(crate) use delay::Delay;
pub(crate) use multiplier::ConstantMultiplier;
pub(crate) use ram::Ram;
pub(crate) use register::REGISTER_TEMPLATE;
pub use register::Reg;
pub(crate) use rom::Rom;
