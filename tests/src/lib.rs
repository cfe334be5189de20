//! Tests that span Pellicle's crates.
