//! Fixed-point relaxation: the model against the optimised path, the core and floating point.

mod cells;
mod cores;
mod cycle_counts;
mod framing;
mod registers;
mod scenario;
mod whole_runs;
