//! Building blocks that know no algorithm.
//!
//! A pipeline either stalls as a whole, when its cells share one `advance` and hold while it is
//! low, or it never stalls. What steers a whole row comes from a `Fanout`, as a flag
//! for each lane.

mod adder_tree;
mod clamp;
mod delay;
mod fanout;
mod multiplier;
mod pipe;
mod ram;
mod register;
mod rom;
mod shifter;

pub(crate) use adder_tree::AdderTree;
pub(crate) use clamp::Clamp;
pub(crate) use delay::Delay;
pub(crate) use fanout::{Fanout, LANES_A_COPY};
pub(crate) use multiplier::ConstantMultiplier;
pub(crate) use pipe::Pipe;
pub(crate) use ram::Ram;
pub(crate) use register::REGISTER_TEMPLATE;
pub use register::Reg;
pub(crate) use rom::Rom;
pub(crate) use shifter::Shifter;
