//! Multispectral products: from a sensor's counts to reflectance, an index, temperature or colours.
//!
//! Pixels are independent, so a [`Pass`] processes a scene in one pass, in blocks of any size and
//! on any threads.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod angles;
mod atmosphere;
mod block;
mod optimised;
mod recipe;
mod reference;

pub use angles::{Angles, Field, View};
pub use atmosphere::{Atmosphere, MAX_ZENITH, SEA_LEVEL, optical_depth};
pub use block::{Area, Counts, Line, Plane};
use ndarray::ArrayViewMut3;
use optimised::Constants;
pub use pellicle_gpu::Backend;
pub use recipe::{Channel, ColourScale, Difference, Recipe, SignalKind};

/// A [`Recipe`] with its constants precomputed for every backend.
pub struct Pass {
    recipe: Recipe,
    terms: Constants,
}

impl Pass {
    /// Precomputes everything that does not vary from pixel to pixel.
    pub fn new(recipe: Recipe) -> Self {
        Self { terms: Constants::of(&recipe), recipe }
    }

    /// The per-pixel operations.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Converts the `counts` of each channel in an `area` of the scene into the
    /// [planes](Recipe::planes) of `words`, whose rows must be contiguous. Each word is the bits of
    /// an `f32`, or RGBA bytes for a picture.
    ///
    /// # Errors
    ///
    /// If the GPU fails.
    pub fn run(
        &self,
        counts: &[Counts],
        area: Area,
        words: ArrayViewMut3<u32>,
        backend: Backend,
    ) -> Result<(), pellicle_gpu::Error> {
        assert_eq!(counts.len(), self.recipe.channels.len());
        assert_eq!(words.dim(), (self.recipe.planes(), area.rows.len, area.columns.len));
        match backend {
            Backend::Reference => reference::run(&self.recipe, counts, area, words),
            Backend::Cpu(isa) => optimised::cpu::run(&self.terms, counts, area, words, isa),
            Backend::Cuda(gpu) => optimised::cuda::run(&self.terms, counts, area, words, gpu)?,
        }
        Ok(())
    }
}
