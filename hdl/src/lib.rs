//! Pellicle's rust_hdl datapaths and their Verilog writer.
