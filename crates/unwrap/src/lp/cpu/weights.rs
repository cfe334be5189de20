//! The edge weights of a round, and its initial residual.

use pellicle_runtime::turns::{min, wrap};
use pellicle_runtime::{Isa, each, only_if, update};

use crate::Scene;
use crate::lp::{Weighting, quality};

pub struct EdgeWeights<'a> {
    pub scene: &'a Scene<'a>,
    pub f: &'a [f32],
    pub weighting: Weighting,
    pub isa: Isa,
}

impl EdgeWeights<'_> {
    /// The weights of the edges from each pixel, starting at `first`, to the pixel `back` before
    /// it.
    pub fn weights(&self, first: usize, back: usize, w: &mut [f32]) {
        let Self { scene, isa, weighting, .. } = *self;
        self.misfits(first, back, w);
        let epsilon = weighting.epsilon as f32;
        macro_rules! from_power {
            ($e:ident => $power:expr) => {
                update!(isa, $e = &mut *w, [_g = scene.phase], {
                    only_if(!$e.is_nan(), epsilon / ($power + epsilon))
                })
            };
        }
        match weighting.exponent as f32 {
            0.0 => from_power!(e => 1.0),
            1.0 => from_power!(e => e.abs()),
            2.0 => from_power!(e => e * e),
            exponent => from_power!(e => e.abs().powf(exponent)),
        }
        if let Some(coherence) = scene.coherence {
            update!(isa, w = w, [r = coherence[first..], s = coherence[first - back..]], {
                w * min(quality(r), quality(s))
            });
        }
    }

    /// For the same edges: the weights `w` times the misfits.
    pub fn weighted_misfits(
        &self,
        first: usize,
        back: usize,
        w: &[f32],
        weighted_misfits: &mut [f32],
    ) {
        self.misfits(first, back, weighted_misfits);
        update!(self.isa, e = weighted_misfits, [w = w], only_if(!e.is_nan(), w * e));
    }

    fn misfits(&self, first: usize, back: usize, e: &mut [f32]) {
        let (g, f) = (self.scene.phase, self.f);
        each!(
            self.isa,
            e,
            [g_r = g[first..], g_s = g[first - back..], f_r = f[first..], f_s = f[first - back..]],
            wrap(g_r - g_s) - (f_r - f_s)
        );
    }
}
