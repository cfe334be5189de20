//! Runs of `hdl synth`, as `benches/measure_cores.py` records them.

use pellicle_hdl::dprt::{self, Direction, conv};
use pellicle_hdl::inventory::Inventory;
use pellicle_hdl::kernel::Format;
use pellicle_hdl::{relax, unwrap};
use serde::Deserialize;

use crate::{Candidate, Cells, Family};

#[derive(Debug, Deserialize)]
pub(super) struct Run {
    pub family: Family,
    /// The run validates the model, and is not used to fit it.
    pub held_out: bool,
    #[serde(flatten)]
    core: Core,
    lanes: Option<usize>,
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
    Unwrap(unwrap::Parameters),
}

pub(super) fn all() -> impl Iterator<Item = Run> {
    let parse = |line| serde_json::from_str(line).expect("the tests read every run");
    include_str!("runs.jsonl").lines().map(parse)
}

impl Run {
    /// Whether its inventory is of the family `cores`. That is known without counting its parts.
    pub fn is_of(&self, cores: &str) -> bool {
        match self.core {
            Core::Unwrap(_) => cores == unwrap::FAMILY,
            _ => self.inventory().family == cores,
        }
    }

    pub fn inventory(&self) -> Inventory {
        let (lanes, video) = (self.lanes, false);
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
                    wrap: false,
                    rows: Some(rows),
                    convolvers,
                    lanes,
                    video,
                })
            }
            Core::Relax { stages, max_width } => {
                let lanes = lanes.unwrap_or(1);
                Candidate::Relax(relax::Parameters { stages, lanes, max_width, video })
            }
            Core::Unwrap(parameters) => Candidate::Unwrap(parameters, true),
        };
        candidate.inventory().expect("the tests build every run")
    }
}
