//! The FPGA and the clock that a core is generated for.

use pellicle_hdl::part;
use pellicle_runtime::options::option;
use pellicle_runtime::{choice, options};

choice! {
    /// An FPGA.
    Part {
        /// A Lattice ECP5 with 24,000 LUTs.
        Ecp5_25 = "ecp5-25",
        /// One with 44,000.
        Ecp5_45 = "ecp5-45",
        /// One with 84,000.
        Ecp5_85 = "ecp5-85",
        /// An AMD Artix-7 with 21,000 LUTs.
        Xc7a35t = "xc7a35t",
        /// One with 63,000.
        Xc7a100t = "xc7a100t",
        /// One with 135,000.
        Xc7a200t = "xc7a200t",
    }
}

options! {
    /// What a core is generated for.
    #[derive(Clone, Copy, Debug)]
    pub struct Target: Default {
        /// The FPGA. For an ECP5, the Verilog instantiates block RAMs and multipliers with their own registers, which
        /// is faster under Yosys. By default it suits any FPGA.
        pub part: Option<Part> = None => option(),
        /// The clock frequency that the constraints ask for, in MHz.
        pub mhz: f64 = part::Target::DEFAULT_MHZ => option().shown_as("F"),
    }
}

impl From<Target> for part::Target {
    fn from(Target { part, mhz }: Target) -> Self {
        let known = |part: Part| part::Part::named(&part.to_string()).expect("the names agree");
        Self { part: part.map(known), mhz }
    }
}
