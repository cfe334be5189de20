//! A core of any kind, as its parameters.

use pellicle_hdl::dprt::{self, conv};
use pellicle_hdl::inventory::Inventory;
use pellicle_hdl::package::{Design, Timing};
use pellicle_hdl::{Error, relax, unwrap};
use serde_json::Value;

/// A core that could be generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Candidate {
    /// `dprt` or `idprt`.
    Transform(dprt::Parameters),
    /// `conv`.
    Conv(conv::Parameters),
    /// `relax`.
    Relax(relax::Parameters),
    /// `unwrap`. A search tries both frame stores, unless the flag says that this one is required.
    Unwrap(unwrap::Parameters, bool),
}

impl Candidate {
    pub(crate) fn inventory(self) -> Result<Inventory, Error> {
        Ok(match self {
            Self::Transform(parameters) => dprt::Config::new(parameters)?.inventory(),
            Self::Conv(parameters) => conv::Config::new(parameters)?.inventory(),
            Self::Relax(parameters) => relax::Config::new(parameters)?.inventory(),
            Self::Unwrap(parameters, _) => unwrap::Config::new(parameters)?.inventory(),
        })
    }

    /// For relaxation, the timing of a square frame of the maximum width that needs `sweeps`
    /// sweeps.
    pub(crate) fn timing(self, sweeps: u32) -> Result<Timing, Error> {
        Ok(match self {
            Self::Transform(parameters) => dprt::Config::new(parameters)?.timing(),
            Self::Conv(parameters) => conv::Config::new(parameters)?.timing(),
            Self::Unwrap(parameters, _) => unwrap::Config::new(parameters)?.timing(),
            Self::Relax(parameters @ relax::Parameters { max_width, stages, .. }) => {
                let pass = relax::Config::new(parameters)?.timing((max_width, max_width));
                let passes = (sweeps as usize).div_ceil(stages);
                Timing {
                    cycles_per_frame: passes * pass.cycles_per_frame,
                    frame_interval: passes * pass.frame_interval,
                }
            }
        })
    }

    /// The options that a search chooses, as `hdl generate` names them.
    pub fn choices(self) -> Vec<(&'static str, Value)> {
        let counts = match self {
            Self::Transform(dprt::Parameters { n, rows, lanes, .. }) => {
                vec![("rows", rows.unwrap_or(n)), ("lanes", lanes.unwrap_or(n))]
            }
            Self::Conv(conv::Parameters { n, rows, lanes, convolvers, .. }) => vec![
                ("rows", rows.unwrap_or(n)),
                ("convolvers", convolvers),
                ("lanes", lanes.unwrap_or(n)),
            ],
            Self::Relax(it) => vec![("stages", it.stages), ("lanes", it.lanes)],
            Self::Unwrap(it, _) => return vec![("frame_store", it.frame_store.name().into())],
        };
        counts.into_iter().map(|(name, count)| (name, count.into())).collect()
    }

    /// Whether it needs a memory outside the FPGA.
    pub(crate) fn needs_memory(self) -> bool {
        matches!(self, Self::Unwrap(it, _) if it.frame_store != unwrap::FrameStore::Internal)
    }

    /// Cores that do the same job at other sizes. With `lanes`, they all have that many.
    pub(crate) fn variants(self, lanes: Option<usize>) -> Vec<Self> {
        let widths = |max| lanes.map_or_else(|| useful_unit_counts(max), |lanes| vec![lanes]);
        // Row 0 is in no strip, and N - 1 rows give the same core as N.
        let heights = |n: usize| {
            let heights = useful_unit_counts(n - 1).into_iter();
            heights.map(move |rows| if rows == n - 1 { n } else { rows })
        };
        let mut variants = Vec::new();
        match self {
            Self::Transform(it) => {
                for (rows, lanes) in pairs(heights(it.n), widths(it.n)) {
                    let (rows, lanes) = (Some(rows), Some(lanes));
                    variants.push(Self::Transform(dprt::Parameters { rows, lanes, ..it }));
                }
            }
            Self::Conv(it) => {
                // Searching three parameters is too slow, and fewer lanes save almost no area here.
                let lanes = lanes.or(Some(it.n));
                let banks =
                    Vec::from_iter(useful_unit_counts(it.n + 1).into_iter().filter(|&j| j <= it.n));
                for (rows, convolvers) in pairs(heights(it.n), banks) {
                    let rows = Some(rows);
                    variants.push(Self::Conv(conv::Parameters { rows, lanes, convolvers, ..it }));
                }
            }
            Self::Relax(it) => {
                let widths = lanes.map_or_else(|| (1..=relax::MAX_LANES).collect(), |it| vec![it]);
                for (stages, lanes) in pairs(1..=relax::MAX_STAGES, widths) {
                    variants.push(Self::Relax(relax::Parameters { stages, lanes, ..it }));
                }
            }
            Self::Unwrap(it, is_required) => {
                let internal =
                    unwrap::Parameters { frame_store: unwrap::FrameStore::Internal, ..it };
                variants.push(self);
                if !is_required && unwrap::Config::new(internal).is_ok() {
                    variants.push(Self::Unwrap(internal, false));
                }
            }
        }
        variants
    }
}

/// The unit counts at which one more unit reduces the rounds that `work` takes.
fn useful_unit_counts(work: usize) -> Vec<usize> {
    (1..=work)
        .filter(|&count| count == 1 || work.div_ceil(count) < work.div_ceil(count - 1))
        .collect()
}

fn pairs(
    left: impl Iterator<Item = usize>,
    right: Vec<usize>,
) -> impl Iterator<Item = (usize, usize)> {
    left.flat_map(move |left| right.clone().into_iter().map(move |right| (left, right)))
}
