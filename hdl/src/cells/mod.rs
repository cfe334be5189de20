//! Building blocks that are independent of any algorithm.
//!
//! A pipeline either never stalls, or stalls as a whole through one shared clock enable, `ce`. A
//! step is a clock in which `ce` is high. A control signal for a whole row comes from a `Fanout`,
//! as one bit per lane.

mod adder_tree;
mod clamp;
mod constant_multiplier;
mod cordic;
mod counter;
mod delay;
mod fanout;
mod lut_ram;
mod memory;
mod multiplier;
mod ram;
mod register;
mod rom;
mod shifter;
mod template;

pub(crate) use adder_tree::AdderTree;
pub(crate) use clamp::Clamp;
pub(crate) use constant_multiplier::ConstantMultiplier;
pub(crate) use cordic::Cordic;
pub(crate) use counter::Counter;
pub(crate) use delay::{Delay, DelayLine, LutDelay, Taps};
pub(crate) use fanout::{Fanout, LANES_PER_COPY};
pub(crate) use lut_ram::LutRam;
pub(crate) use memory::Memory;
pub(crate) use multiplier::Multiplier;
pub(crate) use ram::Ram;
pub(crate) use register::REGISTER_TEMPLATE;
pub use register::Reg;
pub(crate) use rom::Rom;
pub(crate) use shifter::Shifter;
pub(crate) use template::{CELL_PREFIX, is_cell, template};
