//! Fixed-point relaxation: the model against the tuned path, the core and floating point.

mod cells;
mod clocks;
mod cores;
mod markers;
mod registers;
mod scenario;
mod whole_runs;
