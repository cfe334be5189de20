//! Runs of `hdl synth`, as `benches/measure_cores.py` records them.

use pellicle_hdl::dprt::{self, Direction, conv};
use pellicle_hdl::inventory::Inventory;
use pellicle_hdl::kernel::Format;
use pellicle_hdl::relax;
use serde::Deserialize;

use crate::{Candidate, Cells, Family};

#[derive(Debug, Deserialize)]
pub(super) struct Run {
    pub family: Family,
    /// The run validates the model, and is not used to fit it.
    pub held_out: bool,
    #[serde(flatten)]
    core: Core,
    lanes: usize,
    #[serde(flatten)]
    pub cells: Cells,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "core", rename_all = "lowercase")]
enum Core {
    Dprt { n: usize, bits: usize, rows: usize },
    Idprt { n: usize, bits: usize, rows: usize },
    Conv { n: usize, bits: usize, rows: usize, kernel_bits: usize, convolvers: usize },
    Relax { stages: usize, max_width: usize },
}

pub(super) fn all() -> impl Iterator<Item = Run> {
    let parse = |line| serde_json::from_str(line).expect("the tests read every run");
    include_str!("runs.jsonl").lines().map(parse)
}

impl Run {
    pub fn inventory(&self) -> Inventory {
        let (lanes, video) = (Some(self.lanes), false);
        let transform = |direction, n, bits, rows| {
            let (pixel, rows) = (Format::unsigned(bits), Some(rows));
            Candidate::Transform(dprt::Parameters { direction, n, pixel, rows, lanes, video })
        };
        let candidate = match self.core {
            Core::Dprt { n, bits, rows } => transform(Direction::Forward, n, bits, rows),
            Core::Idprt { n, bits, rows } => transform(Direction::Inverse, n, bits, rows),
            Core::Conv { n, bits, rows, kernel_bits, convolvers } => {
                Candidate::Conv(conv::Parameters {
                    n,
                    pixel: Format::unsigned(bits),
                    weight: Format { bits: kernel_bits, signed: true },
                    sum_bits: None,
                    rows: Some(rows),
                    convolvers,
                    lanes,
                    video,
                })
            }
            Core::Relax { stages, max_width } => {
                Candidate::Relax(relax::Parameters { stages, lanes: self.lanes, max_width, video })
            }
        };
        candidate.inventory().expect("the tests build every run")
    }
}
