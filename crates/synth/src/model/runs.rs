//! Runs of `hdl synth`, as `benches/measure_cores.py` records them.

use pellicle_hdl::dprt::{self, Direction, conv};
use pellicle_hdl::inventory::Inventory;
use pellicle_hdl::kernel::Format;
use pellicle_hdl::system::Interface;
use pellicle_hdl::{relax, unwrap};
use serde::Deserialize;

use crate::direct::Direct;
use crate::{Candidate, Cells, Family};

#[derive(Debug, Deserialize)]
pub(super) struct Run {
    pub family: Family,
    /// The run validates the model, and is not used to fit it.
    pub held_out: bool,
    #[serde(flatten)]
    core: Core,
    #[serde(flatten)]
    pub cells: Cells,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "core", rename_all = "lowercase")]
enum Core {
    Dprt(Rows),
    Idprt(Rows),
    Conv {
        #[serde(flatten)]
        rows: Rows,
        kernel_bits: usize,
        convolvers: usize,
        kernel_size: Option<usize>,
    },
    Relax {
        stages: usize,
        lanes: usize,
        max_width: usize,
    },
    Unwrap(unwrap::Parameters),
    Direct(Direct),
}

/// What the cores that work on whole rows have in common.
#[derive(Clone, Copy, Debug, Deserialize)]
struct Rows {
    n: usize,
    bits: usize,
    rows: usize,
    lanes: usize,
    width: Option<usize>,
    height: Option<usize>,
}

impl Rows {
    fn parameters(self, direction: Direction) -> dprt::Parameters {
        let (pixel, rows, lanes) = (Format::unsigned(self.bits), Some(self.rows), Some(self.lanes));
        dprt::Parameters { direction, n: self.n, pixel, rows, lanes, video: false }
    }

    fn interface(self) -> Interface {
        Interface { frame: self.width.zip(self.height), ..Interface::default() }
    }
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
        let inventory = match self.core {
            Core::Dprt(it) => {
                Candidate::Transform(it.parameters(Direction::Forward), it.interface()).inventory()
            }
            Core::Idprt(it) => {
                Candidate::Transform(it.parameters(Direction::Inverse), it.interface()).inventory()
            }
            Core::Conv { rows: it, kernel_bits, convolvers, kernel_size } => {
                let dprt::Parameters { n, pixel, rows, lanes, video, .. } =
                    it.parameters(Direction::Forward);
                let (weight, sum_bits, wrap) = (Format::signed(kernel_bits), None, false);
                let parameters = conv::Parameters {
                    n,
                    pixel,
                    weight,
                    kernel_size,
                    sum_bits,
                    wrap,
                    rows,
                    convolvers,
                    lanes,
                    video,
                };
                Candidate::Conv(parameters, it.interface()).inventory()
            }
            Core::Relax { stages, lanes, max_width } => {
                let parameters =
                    relax::Parameters { stages, lanes, max_width, ..Default::default() };
                relax::Config::new(parameters).map(|config| config.inventory())
            }
            Core::Unwrap(parameters) => Candidate::Unwrap(parameters).inventory(),
            Core::Direct(direct) => Ok(direct.inventory()),
        };
        inventory.expect("the tests build every run")
    }
}
