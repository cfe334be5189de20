//! Unwraps an image that does not fit the memory, as overlapping pieces that are then stitched.
//!
//! One offset for each piece would leave seams, since a river or a rupture that crosses a whole piece hides
//! the cycles between its sides. So each piece's labelled pixels are divided into *patches*, the parts that are
//! connected within a small block, and every patch gets its own offset:
//!
//! 1. The caller unwraps and labels each piece of the [`Layout`], and gives it to [`Stitcher::add`]. That links
//!    the patches that touch, and returns the [`Pixel`]s of the piece's core, for the caller to keep on disk.
//! 2. [`Stitcher::finish`] finds the offsets that break the fewest links. Patches whose links hold share a label.
//! 3. [`Stitching::apply`] turns each core's pixels into their final cycles and labels.
//!
//! The graph has a few nodes for each block, so it takes a small part of the memory and of the time.

mod apply;
mod layout;
mod offsets;
mod patches;
mod seam;
mod stitcher;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use apply::{Core, Stitching};
use bytemuck::{Pod, Zeroable};
pub use layout::{Layout, Piece};
use pellicle_runtime::Isa;
pub use stitcher::{Solved, Stitcher};

use crate::Scene;
use crate::residues::Residues;

/// Some rows and some columns.
pub type Area = [Range<usize>; 2];

/// A pixel's cycles within its piece, and its kind.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Pixel(i32);

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Masked,
    Fill,
    Unlabelled,
    Labelled,
}

impl Pixel {
    #[inline(always)]
    fn new(cycles: i32, kind: Kind) -> Self {
        Self(cycles << 2 | kind as i32)
    }

    #[inline(always)]
    fn cycles(self) -> i32 {
        self.0 >> 2
    }

    #[inline(always)]
    fn is(self, kind: Kind) -> bool {
        self.0 & 3 == kind as i32
    }

    /// Whether it was unwrapped.
    #[inline(always)]
    fn is_valid(self) -> bool {
        self.0 & 3 >= Kind::Unlabelled as i32
    }
}

/// The residues in the core of a piece whose `phase` this is.
pub fn residues_in_core(piece: &Piece, phase: &[f32], isa: Isa) -> usize {
    let scene = Scene { shape: piece.shape(), phase, coherence: None, looks: 1.0 };
    Residues::of(&scene, isa).count_in(&piece.inner())
}
