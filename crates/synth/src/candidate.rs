//! A core of any kind, as its parameters.

use pellicle_hdl::dprt::{self, conv};
use pellicle_hdl::inventory::Inventory;
use pellicle_hdl::package::{Design, Timing};
use pellicle_hdl::system::{Interface, System};
use pellicle_hdl::{Error, relax, unwrap};
use serde_json::Value;

use crate::Workload;

/// The sides of tile that a search tries: primes that waste little of a RAM, and some between them.
const SIDES: [usize; 13] = [7, 13, 23, 31, 47, 61, 89, 127, 191, 251, 383, 509, 1031];
/// Beyond so many of those that hold the kernel, a larger tile gains too little.
const MAX_SIDES: usize = 5;

/// A core that could be generated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Candidate {
    /// `dprt` or `idprt`.
    Transform(dprt::Parameters, Interface),
    /// `conv`.
    Conv(conv::Parameters, Interface),
    /// `relax`, with what it is to do.
    Relax(relax::Parameters, Workload),
    /// `unwrap`.
    Unwrap(unwrap::Parameters),
}

/// The options that a search would choose, but which the user has given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fixed {
    /// The samples in a beat.
    pub lanes: Option<usize>,
    /// The side of a convolution's tiles.
    pub n: bool,
    /// The frame store of the unwrapping core.
    pub frame_store: bool,
}

/// What a frame takes of a core.
pub(crate) struct Cost {
    pub timing: Timing,
    /// The bytes to and from an external memory, for the kinds of core that can have one.
    pub memory_bytes: Option<usize>,
    /// Those of `hdl generate` that describe the core.
    pub arguments: String,
}

impl Candidate {
    pub(crate) fn inventory(self) -> Result<Inventory, Error> {
        Ok(match self {
            Self::Transform(it, around) => System::new(dprt::Config::new(it)?, around)?.inventory(),
            Self::Conv(it, around) => System::new(conv::Config::new(it)?, around)?.inventory(),
            Self::Relax(it, _) => relax::Config::new(it)?.inventory(),
            Self::Unwrap(it) => unwrap::Config::new(it)?.inventory(),
        })
    }

    pub(crate) fn cost(self) -> Result<Cost, Error> {
        let of_rows = |design: &dyn Design| Cost {
            timing: design.timing(),
            memory_bytes: None,
            arguments: design.arguments(),
        };
        Ok(match self {
            Self::Transform(it, around) => of_rows(&System::new(dprt::Config::new(it)?, around)?),
            Self::Conv(it, around) => of_rows(&System::new(conv::Config::new(it)?, around)?),
            Self::Relax(it, workload) => {
                let config = relax::Config::new(it)?;
                let (timing, bytes) = workload.cost(&config, it.max_width);
                Cost { timing, memory_bytes: Some(bytes), arguments: config.arguments() }
            }
            Self::Unwrap(it) => {
                let config = unwrap::Config::new(it)?;
                let bytes = config.region().map_or(0, |region| 2 * region.frame_bytes());
                Cost {
                    timing: config.timing(),
                    memory_bytes: Some(bytes),
                    arguments: it.arguments(),
                }
            }
        })
    }

    /// The options that a search chooses, as `hdl generate` names them.
    pub fn choices(self) -> Vec<(&'static str, Value)> {
        let counts = match self {
            Self::Transform(dprt::Parameters { n, rows, lanes, .. }, _) => {
                vec![("rows", rows.unwrap_or(n)), ("lanes", lanes.unwrap_or(n))]
            }
            Self::Conv(conv::Parameters { n, rows, lanes, convolvers, .. }, interface) => {
                let (rows, lanes) = (rows.unwrap_or(n), lanes.unwrap_or(n));
                let rest = [("rows", rows), ("convolvers", convolvers), ("lanes", lanes)];
                interface.frame.map(|_| ("n", n)).into_iter().chain(rest).collect()
            }
            Self::Relax(it, _) => vec![("stages", it.stages), ("lanes", it.lanes)],
            Self::Unwrap(it) => return vec![("frame_store", it.frame_store.name().into())],
        };
        counts.into_iter().map(|(name, count)| (name, count.into())).collect()
    }

    /// Whether it needs a memory outside the FPGA that another core for the job can do without.
    pub(crate) fn needs_memory(self) -> bool {
        matches!(self, Self::Unwrap(it) if it.frame_store != unwrap::FrameStore::Internal)
    }

    /// Cores that do the same job at other sizes. Some may be impossible.
    pub(crate) fn variants(self, fixed: Fixed) -> Vec<Self> {
        // Row 0 is in no strip, and N - 1 rows give the same core as N.
        let heights = |n: usize| {
            let heights = useful_unit_counts(n - 1).into_iter();
            heights.map(move |rows| Some(if rows == n - 1 { n } else { rows }))
        };
        let mut variants = Vec::new();
        match self {
            Self::Transform(it, interface) => {
                let widths = fixed
                    .lanes
                    .or(it.lanes)
                    .map_or_else(|| useful_unit_counts(it.n), |it| vec![it]);
                for (rows, lanes) in pairs(heights(it.n), widths) {
                    let parameters = dprt::Parameters { rows, lanes: Some(lanes), ..it };
                    variants.push(Self::Transform(parameters, interface));
                }
            }
            Self::Conv(it, interface) => {
                let sides = match it.kernel_size.filter(|_| !fixed.n) {
                    Some(size) => {
                        SIDES.into_iter().filter(|&n| n >= size).take(MAX_SIDES).collect()
                    }
                    None => vec![it.n],
                };
                for n in sides {
                    // Searching the lanes too is slow, and fewer of them save almost no area here.
                    let lanes = fixed.lanes.or(it.lanes).or(Some(n));
                    let banks = useful_unit_counts(n + 1).into_iter().filter(|&j| j <= n);
                    for (rows, convolvers) in pairs(heights(n), banks.collect()) {
                        let parameters = conv::Parameters { n, rows, lanes, convolvers, ..it };
                        variants.push(Self::Conv(parameters, interface));
                    }
                }
            }
            Self::Relax(it, workload) => {
                let widths =
                    fixed.lanes.map_or_else(|| (1..=relax::MAX_LANES).collect(), |it| vec![it]);
                for (stages, lanes) in pairs(1..=relax::MAX_STAGES, widths) {
                    variants.push(Self::Relax(relax::Parameters { stages, lanes, ..it }, workload));
                }
            }
            Self::Unwrap(it) => {
                let frame_store = unwrap::FrameStore::Internal;
                variants.push(self);
                variants.extend(
                    (!fixed.frame_store)
                        .then_some(Self::Unwrap(unwrap::Parameters { frame_store, ..it })),
                );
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

fn pairs<T: Copy>(
    left: impl Iterator<Item = T>,
    right: Vec<usize>,
) -> impl Iterator<Item = (T, usize)> {
    left.flat_map(move |left| right.clone().into_iter().map(move |right| (left, right)))
}
