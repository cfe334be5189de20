//! The cores' clocks, counted under Verilator, beside the published ones.

use pellicle::{Backend, Error, Execution, dprt};
use pellicle_hdl::dprt::{Direction, published_cycles};
use pellicle_runtime::{Progress, with};

use crate::verify::test_image;

/// N and H.
const CORES: [(usize, usize); 3] = [(251, 2), (251, 16), (61, 61)];
const BITS: usize = 8;

/// One frame of 8-bit pixels, a whole row a beat.
#[derive(Debug, serde::Serialize)]
pub struct CoreClocks {
    /// `dprt` or `idprt`.
    pub core: &'static str,
    /// The image's side.
    pub n: usize,
    /// The strip height.
    pub rows: usize,
    /// From the first beat in to the last beat out.
    pub cycles: u64,
    /// See [`published_cycles`].
    pub published_cycles: usize,
}

pub(super) fn count(progress: Progress) -> Result<Vec<CoreClocks>, Error> {
    let mut table = Vec::new();
    for (index, (n, rows)) in CORES.into_iter().enumerate() {
        let callback = progress.part(index, CORES.len()).callback();
        let mut rtl = with!(Execution::default(), backend: Backend::Rtl, progress: Some(&callback));
        (rtl.rtl.rows, rtl.rtl.bits) = (Some(rows), Some(BITS));
        let forward = dprt::forward(&test_image(n)?, &rtl)?;
        let inverse = dprt::inverse(&forward.raster, &Default::default(), &rtl)?;
        for (direction, outcome) in [(Direction::Forward, forward), (Direction::Inverse, inverse)] {
            table.push(CoreClocks {
                core: direction.name(),
                n,
                rows,
                cycles: outcome.report.cycles.unwrap_or_default(),
                published_cycles: published_cycles(direction, n, BITS, rows),
            });
        }
    }
    Ok(table)
}
