//! Pellicle's datapaths as `rust_hdl` kernels, and the writer that turns them into Verilog.
//!
//! From the bottom up: [`kernel`] has the signal types, [`cells`] the building blocks, [`stream`]
//! the AXI4-Stream shell, and [`dprt`], [`relax`] and [`unwrap`] the cores. [`system`]
//! fits the DPRT's cores to video and to a bus. [`verilog`] prints any kernel, and [`package`] assembles a
//! core's IP package for a [`part`].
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
pub mod part;
pub mod relax;
pub mod stream;
pub mod system;
pub mod unwrap;
pub mod verilog;

pub use pellicle_runtime::Error;
