//! The supported FPGAs and their resources.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Error;

/// The resources that a core uses, or that a part has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cells {
    /// Includes LUTs that are used as adders or as distributed RAM.
    pub luts: u64,
    /// Those in the fabric.
    pub flip_flops: u64,
    /// Of 18 Kb on an ECP5, and of 36 Kb on an Artix-7.
    pub block_rams: u64,
    /// Multipliers of 18 x 18 on an ECP5, and of 25 x 18 on an Artix-7.
    pub dsps: u64,
}

impl Cells {
    /// The kinds, in the order of [`Self::counts`].
    pub const NAMES: [&str; 4] = ["LUTs", "flip-flops", "block RAMs", "DSPs"];

    const fn new([luts, flip_flops, block_rams, dsps]: [u64; 4]) -> Self {
        Self { luts, flip_flops, block_rams, dsps }
    }

    /// How many of each kind.
    pub fn counts(self) -> [u64; 4] {
        [self.luts, self.flip_flops, self.block_rams, self.dsps]
    }
}

impl From<[u64; 4]> for Cells {
    fn from(counts: [u64; 4]) -> Self {
        Self::new(counts)
    }
}

/// Parts that are made of the same cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    /// Lattice ECP5.
    Ecp5,
    /// AMD Artix-7.
    Xc7,
}

/// What a core is generated for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    /// Without one, the Verilog suits any FPGA.
    pub part: Option<Part>,
    /// The clock that the constraints ask for.
    pub mhz: f64,
}

impl Target {
    /// The clock if none is given.
    pub const DEFAULT_MHZ: f64 = 100.0;

    /// Rejects a clock that no FPGA has.
    pub fn check_clock(mhz: f64) -> Result<(), Error> {
        pellicle_runtime::within("mhz", mhz, 1.0..=1000.0)
    }

    /// The options of `hdl generate` that differ from their defaults, each after a space.
    pub fn flags(&self) -> String {
        let part = self.part.map(|part| format!(" --part {part}"));
        let mhz = (self.mhz != Self::DEFAULT_MHZ).then(|| format!(" --mhz {}", self.mhz));
        part.into_iter().chain(mhz).collect()
    }
}

/// A chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// On the command line.
    pub name: &'static str,
    /// Its kind of cells.
    pub family: Family,
    /// How many it has.
    pub capacity: Cells,
    /// The option that names it to nextpnr, if nextpnr knows it.
    pub device: Option<&'static str>,
}

/// Each family from small to large. The ECP5 counts are nextpnr's. The Artix-7 counts are AMD's,
/// with four LUTs and eight flip-flops to a slice.
pub const PARTS: [Part; 6] = [
    Part::ecp5("ecp5-25", "--25k", [24_288, 24_288, 56, 28]),
    Part::ecp5("ecp5-45", "--45k", [43_848, 43_848, 108, 72]),
    Part::ecp5("ecp5-85", "--85k", [83_640, 83_640, 208, 156]),
    Part::artix("xc7a35t", [20_800, 41_600, 50, 90]),
    Part::artix("xc7a100t", [63_400, 126_800, 135, 240]),
    Part::artix("xc7a200t", [134_600, 269_200, 365, 740]),
];

impl Part {
    const fn ecp5(name: &'static str, device: &'static str, counts: [u64; 4]) -> Self {
        Self { name, family: Family::Ecp5, capacity: Cells::new(counts), device: Some(device) }
    }

    const fn artix(name: &'static str, counts: [u64; 4]) -> Self {
        Self { name, family: Family::Xc7, capacity: Cells::new(counts), device: None }
    }

    /// The part of this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        PARTS.into_iter().find(|part| part.name.eq_ignore_ascii_case(name))
    }

    /// The share of each kind of cell that is `used`.
    pub fn shares(&self, used: Cells) -> [f64; 4] {
        std::array::from_fn(|kind| used.counts()[kind] as f64 / self.capacity.counts()[kind] as f64)
    }

    /// Such as `60 block RAMs of 56`, for each kind of which the part has too few.
    pub fn shortages(&self, used: Cells) -> Vec<String> {
        let kinds = Cells::NAMES.into_iter().zip(used.counts()).zip(self.capacity.counts());
        let short = kinds.filter(|((_, needed), has)| needed > has);
        short.map(|((name, needed), has)| format!("{needed} {name} of {has}")).collect()
    }

    /// The smallest larger part of this family that has enough of everything.
    pub fn larger_for(&self, used: Cells) -> Option<Self> {
        let is_larger =
            |part: &Self| part.family == self.family && part.capacity.luts > self.capacity.luts;
        PARTS.into_iter().filter(is_larger).find(|part| part.shortages(used).is_empty())
    }
}

impl fmt::Display for Part {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.name)
    }
}

impl Serialize for Part {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}
