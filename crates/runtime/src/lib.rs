//! What every Pellicle algorithm shares: vector instructions and progress.
