//! Streams frames through Pellicle's cores under Verilator or rust_hdl.
