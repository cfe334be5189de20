//! What `hdl generate` delivers, in the tools that users will give it to.

mod folder;
mod relax;
mod tools;

use pellicle::hdl::DprtCore;

/// A forward and an inverse core of these parameters.
fn both(n: usize, bits: usize, rows: usize, lanes: usize) -> [DprtCore; 2] {
    [DprtCore::forward(n), DprtCore::inverse(n)].map(|mut core| {
        (core.bits, core.rows, core.lanes) = (bits, Some(rows), Some(lanes));
        core
    })
}
