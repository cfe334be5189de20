//! Pellicle's datapaths as `rust_hdl` kernels, and the writer that turns them into Verilog.
//!
//! From the bottom up: [`kernel`] has the signal types, [`cells`] the building blocks, [`stream`]
//! the AXI4-Stream shell, and [`dprt`] and [`relax`] the cores. [`verilog`] prints any kernel, and
//! [`package`] assembles a core's IP package.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

// `#[hdl_gen]` expands to pushes on a new vector, and to `.into()` on every loop bound.
#![allow(clippy::vec_init_then_push)]

pub mod cells;
pub mod dprt;
pub mod inventory;
pub mod kernel;
mod lite;
pub mod package;
pub mod relax;
pub mod stream;
pub mod verilog;

/// Why a core cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user asked for something that cannot work.
    #[error("{0}")]
    Parameter(String),
    /// A kernel uses something that the Verilog writer does not translate.
    #[error("cannot write module `{module}` as Verilog: {reason}")]
    Kernel {
        /// The module's title.
        module: String,
        /// What is wrong with it.
        reason: String,
    },
}

impl Error {
    /// Rejects a `value` of this command-line option that is not from 1 to `most`.
    pub fn unless_from_one_to(option: &str, value: usize, most: usize) -> Result<(), Self> {
        match (1..=most).contains(&value) {
            true => Ok(()),
            false => {
                Err(Self::Parameter(format!("--{option} {value} is out of range: use 1 to {most}")))
            }
        }
    }
}
