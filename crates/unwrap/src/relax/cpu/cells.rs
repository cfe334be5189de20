//! Adds up the phasors of the phase differences in each cell of the surface's grid.

use std::ops::Range;

use pellicle_runtime::turns::{cos, min, sin};
use pellicle_runtime::{Isa, each, only_if};

use super::clamped;
use crate::Scene;
use crate::relax::LEVELLING;

/// For each axis: the real and the imaginary sum, and the number of the two paths from the node before
/// that are not masked. Then the number of valid edges.
pub const SUMS: usize = 7;

/// Rows of pixels, from two columns before the first node.
pub struct Cells<'a> {
    scene: &'a Scene<'a>,
    isa: Isa,
    /// The three rows that end with the nodes' own.
    phase: [Vec<f32>; 3],
    coherence: [Vec<f32>; 3],
    terms: Vec<f32>,
}

impl<'a> Cells<'a> {
    pub fn new(scene: &'a Scene<'a>, isa: Isa) -> Self {
        Self {
            scene,
            isa,
            phase: Default::default(),
            coherence: Default::default(),
            terms: Vec::new(),
        }
    }

    /// Fills `sums` for these nodes of a row.
    pub fn add_up(&mut self, row: usize, nodes: Range<usize>, sums: [&mut [f32]; SUMS]) {
        self.load(row, &nodes);
        let Self { isa, phase: [g_0, g_1, g_2], coherence: [c_0, c_1, c_2], terms, scene } = self;
        let [down_re, down_im, down_paths, across_re, across_im, across_paths, count] = sums;
        let isa = *isa;
        terms.resize(2 * nodes.len(), 0.0);
        // Adds `term` of the edges into the cell's upper and lower pixels, and then its two columns.
        macro_rules! sum {
            ($sums:expr, $upper:expr, $lower:expr, $term:expr) => {{
                let ((g_a, c_a), (g_b, c_b)) = ($upper, $lower);
                each!(
                    isa,
                    terms,
                    [
                        g_a = g_a,
                        c_a = c_a,
                        g_1 = g_1[1..],
                        c_1 = c_1[1..],
                        g_b = g_b,
                        c_b = c_b,
                        g_2 = g_2[1..],
                        c_2 = c_2[1..],
                    ],
                    $term(g_1 - g_a, min(c_1, c_a)) + $term(g_2 - g_b, min(c_2, c_b))
                );
                each!(isa, $sums, [pair = terms.as_chunks::<2>().0], pair[0] + pair[1]);
            }};
        }
        sum!(down_re, (&g_0[1..], &c_0[1..]), (&g_1[1..], &c_1[1..]), real);
        sum!(down_im, (&g_0[1..], &c_0[1..]), (&g_1[1..], &c_1[1..]), imaginary);
        sum!(across_re, (&g_1[..], &c_1[..]), (&g_2[..], &c_2[..]), real);
        sum!(across_im, (&g_1[..], &c_1[..]), (&g_2[..], &c_2[..]), imaginary);

        each!(isa, terms, [a = g_0[1..], b = g_1[1..], c = g_2[1..]], valid(a + b + c));
        each!(isa, down_paths, [pair = terms.as_chunks::<2>().0], pair[0] + pair[1]);
        each!(
            isa,
            terms,
            [a = g_1, b = g_1[1..], c = g_1[2..], d = g_2, e = g_2[1..], f = g_2[2..]],
            valid(a + b + c) + valid(d + e + f)
        );
        each!(isa, across_paths, [pair = terms.as_chunks::<2>().0], pair[0]);
        if scene.coherence.is_none() {
            each!(isa, terms, [a = g_0[1..], b = g_1, c = g_1[1..], d = g_2, e = g_2[1..]], {
                valid(c - a) + valid(e - c) + valid(c - b) + valid(e - d)
            });
            each!(isa, count, [pair = terms.as_chunks::<2>().0], pair[0] + pair[1]);
        }
    }

    fn load(&mut self, row: usize, nodes: &Range<usize>) {
        let (Scene { shape: (rows, columns), phase, coherence, .. }, isa) = (*self.scene, self.isa);
        let within = (2 * nodes.start).saturating_sub(2)..columns.min(2 * nodes.end);
        let place = within.start + 2 - 2 * nodes.start..within.end + 2 - 2 * nodes.start;
        for (offset, (g, c)) in self.phase.iter_mut().zip(&mut self.coherence).enumerate() {
            g.clear();
            g.resize(2 * nodes.len() + 2, f32::NAN);
            c.resize(g.len(), 1.0);
            let Some(row) = (2 * row + offset).checked_sub(2).filter(|&row| row < rows) else {
                continue;
            };
            g[place.clone()].copy_from_slice(&phase[row * columns..][within.clone()]);
            if let Some(coherence) = coherence {
                let values = &coherence[row * columns + within.start..];
                each!(
                    isa,
                    &mut c[place.clone()],
                    [value = values],
                    clamped(value) * clamped(value)
                );
            }
        }
    }
}

#[inline(always)]
fn valid(value: f32) -> f32 {
    only_if(!value.is_nan(), 1.0)
}

#[inline(always)]
fn real(step: f32, q: f32) -> f32 {
    only_if(!step.is_nan(), q * (cos(step) + LEVELLING as f32))
}

#[inline(always)]
fn imaginary(step: f32, q: f32) -> f32 {
    only_if(!step.is_nan(), q * sin(step))
}
