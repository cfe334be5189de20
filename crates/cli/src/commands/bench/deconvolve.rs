use pellicle_checks::bench::deconvolve::{Benchmark, Scaling};

use crate::console::duration;
use crate::report::describe_shape;

pub fn text(Benchmark { shape, tile_seconds, tiles, simulation }: &Benchmark) -> String {
    let times = Vec::from_iter(tile_seconds.iter().map(|&seconds| duration(seconds))).join(", ");
    let mut text = format!(
        "Deconvolution of a tile of {} on one thread: {times}.\n\
         A simulation of {tiles} such tiles, on mixed workers and a modelled network:\n\n\
         workers       time  efficiency  through the master  without the slowest\n",
        describe_shape(shape)
    );
    for Scaling {
        workers,
        seconds,
        efficiency,
        efficiency_through_master,
        seconds_without_slowest,
    } in simulation
    {
        text += &format!(
            "{workers:>7} {:>10} {:>10.1}% {:>18.1}% {:>20}\n",
            duration(*seconds),
            100.0 * efficiency,
            100.0 * efficiency_through_master,
            duration(*seconds_without_slowest),
        );
    }
    text
}
