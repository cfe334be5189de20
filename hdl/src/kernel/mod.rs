//! The types that kernels are written with: nets and constants whose sizes are chosen at run time.
//!
//! `rust_hdl`'s own signals take their widths from const generics, and ours come from the command
//! line. One rule gives every operation its meaning, in Rust and in Verilog alike: **expressions
//! are exact integers, and only an assignment wraps**, to the [`Format`] of the net it drives.

mod any;
mod constant;
mod format;
mod net;

pub(crate) use any::AnyKernel;
pub use constant::{Const, Title};
pub(crate) use constant::{Names, names};
pub use format::{Format, Shape};
pub(crate) use net::TIED;
pub use net::{Bus, Flag, Lane, Net, Row, Value, Wire};
pub use rust_hdl_core::prelude::{
    Block, Clock, In, Local, Logic, LogicBlock, Out, Signal, Verilog, ast, block, clock, clog2,
    hdl_gen, logic, probe,
};

pub use crate::dff_setup;

/// Clocks the named registers and makes each hold its value unless a later line assigns it.
///
/// `#[hdl_gen]` knows this macro by its name.
#[macro_export]
macro_rules! dff_setup {
    ($self:ident, $clock:ident, $($register:ident),+) => {
        $(
            $self.$register.clock.next = $self.$clock.val();
            $self.$register.d.next = $self.$register.q.val();
        )+
    };
}

/// Makes the ports in a kernel's field `io` its own fields. The writer leaves `io` out of its names.
macro_rules! ports {
    ($kernel:ty, $ports:ty) => {
        impl std::ops::Deref for $kernel {
            type Target = $ports;

            fn deref(&self) -> &Self::Target {
                &self.io
            }
        }

        impl std::ops::DerefMut for $kernel {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.io
            }
        }
    };
}
pub(crate) use ports;

/// Completes the `Logic` of a cell whose Verilog is a template, and which has these outputs.
macro_rules! by_hand {
    ($($output:ident),+) => {
        fn connect(&mut self) {
            $(self.$output.connect();)+
        }

        fn hdl(&self) -> Verilog {
            Verilog::Custom(String::new())
        }
    };
}
pub(crate) use by_hand;
