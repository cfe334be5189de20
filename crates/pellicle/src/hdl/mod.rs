//! Cores for FPGAs, as Verilog with testbenches, constraints and a FuseSoC core.
//!
//! ```
//! let mut core = pellicle::hdl::DprtCore::forward(7);
//! core.rows = Some(2);
//! # let folder = tempfile::tempdir().unwrap();
//! let made = core.generate(folder.path())?;
//! assert!(folder.path().join(&made.files[0]).ends_with("dprt.v"));
//! # Ok::<(), pellicle::Error>(())
//! ```

mod conv;
mod dprt;
mod folder;
mod interface;
mod relax;
mod target;
mod unwrap;

pub use conv::ConvCore;
pub use dprt::DprtCore;
pub use interface::Interface;
pub use relax::RelaxCore;
pub use target::{Part, Target};
pub use unwrap::{FrameStore, PixelInput, UnwrapCore};

/// A summary of a generated core. Its `core.json` holds these figures and more.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// The top module.
    pub top: String,
    /// The design's source files, relative to the folder, with the top module first.
    pub files: Vec<String>,
    /// The latency in clock cycles from a frame's first input beat to its last output beat, with no stalls. For a
    /// [`RelaxCore`], this and `frame_interval` are for a square frame of the maximum width.
    pub cycles_per_frame: u64,
    /// The initiation interval: the clock cycles between frames that are sent back to back.
    pub frame_interval: u64,
    /// The name of another core in the same folder, whose `core.json` was replaced. Its other files are still there.
    pub displaced: Option<String>,
}

impl Generated {
    /// What to tell the user if another core was [displaced](Self::displaced).
    pub fn warning(&self) -> Option<String> {
        let other = self.displaced.as_ref()?;
        Some(format!("the core.json of `{other}` was replaced: give each core a folder of its own"))
    }

    /// The object that the command prints as JSON, and that Python gets.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({
            "top": self.top,
            "files": self.files,
            "cycles_per_frame": self.cycles_per_frame,
            "frame_interval": self.frame_interval,
            "notes": [],
            "warnings": self.warning().as_slice(),
        })
    }
}

/// The testbench of a core has fewer frames if they have more pixels than this.
const MAX_SMALL_PIXELS: usize = 1 << 14;

/// A noise generator for the testbench vectors. It is defined here so that every build gives the same bytes.
fn noise() -> impl FnMut() -> u32 {
    let mut state = 1u64;
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 32) as u32
    }
}
