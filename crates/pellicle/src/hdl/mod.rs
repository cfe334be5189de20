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
mod relax;

pub use conv::ConvCore;
pub use dprt::DprtCore;
pub use relax::RelaxCore;

/// What was written; `core.json` says this and more.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Generated {
    /// The top module.
    pub top: String,
    /// The design's files, from the folder, the top first.
    pub files: Vec<String>,
    /// Clocks from a frame's first beat in to its last beat out, with no stalls. For a
    /// [`RelaxCore`], this and the next are of a square frame of the greatest width.
    pub cycles_per_frame: u64,
    /// Clocks between frames sent back to back.
    pub frame_interval: u64,
    /// Another core in the folder: its files are still there, but its `core.json` was replaced.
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

/// For a testbench's vectors. Our own, since the same command must give the same bytes in every build.
fn noise() -> impl FnMut() -> u32 {
    let mut state = 1u64;
    move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 32) as u32
    }
}
