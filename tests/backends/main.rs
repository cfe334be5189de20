//! Every backend against the reference, and the reference against known truths.

// `#[hdl_gen]` expands to pushes on a new vector.
#![allow(clippy::vec_init_then_push)]

mod deconvolve;
mod dprt;
mod insar;
mod oqm;
mod relax;
mod spectral;
mod support;
mod unwrap;
mod unwrap_core;
mod verilog_writer;
