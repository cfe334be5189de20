//! The transforms across and in depth, on strips that have been transformed down their rows.
//!
//! A slab is eight row frequencies of all columns and planes. While it is in the cache, it is
//! transformed, multiplied by the PSF's spectrum and transformed back. The transform across is
//! skipped for planes that are zero or are never read.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use ndarray::{ArrayView2, ArrayViewMut2, ArrayViewMut3, Axis as Along};
use pellicle_fourier::lanes::{LANES, LaneFft, Pair, Square, multiply, transpose};
use pellicle_runtime::Isa;
use rayon::prelude::*;

use super::strips::Layout;
use crate::richardson_lucy::axis::Axis;
use crate::richardson_lucy::{Problem, product};

/// The columns that are transformed in depth at once.
const WIDTH: usize = 8;

pub struct Slabs<'a> {
    isa: Isa,
    axes: &'a [Axis; 3],
    layout: Layout,
    across: LaneFft,
    in_depth: LaneFft,
    /// The PSF's spectrum, in the order in which it is used.
    spectrum: &'a [Pair],
    /// For each thread: a slab, and then [`WIDTH`] columns of every plane.
    scratch: Vec<Mutex<&'a mut [Pair]>>,
}

/// The length of a slab's line, in pairs: the grid plus the last strip's unused lanes.
fn line_length([_, _, columns]: &[Axis; 3]) -> usize {
    (columns.grid + LANES).next_multiple_of(WIDTH)
}

/// The pairs of one slab's spectrum.
fn slab_length([depth, _, columns]: &[Axis; 3]) -> usize {
    depth.grid * columns.grid.next_multiple_of(WIDTH)
}

/// The shapes of the buffers of [`Slabs`], in pairs: the spectrum, the PSF's strips and the
/// scratch.
pub fn shapes(axes @ [depth, _, columns]: &[Axis; 3], threads: usize) -> [[usize; 3]; 3] {
    let length = Layout::of(axes).length;
    [
        [length / LANES, depth.grid, columns.grid.next_multiple_of(WIDTH)],
        [depth.taps, columns.taps.div_ceil(LANES), length],
        [threads, depth.grid, line_length(axes) + WIDTH],
    ]
}

impl<'a> Slabs<'a> {
    /// The buffers must be zeroed, and have the sizes that [`shapes`] returns.
    pub fn new(
        problem: &'a Problem,
        down: &LaneFft,
        isa: Isa,
        [spectrum, taps, scratch]: [&'a mut [Pair]; 3],
    ) -> Self {
        let axes @ [depth, _, columns] = &problem.axes;
        let slabs = Self {
            isa,
            axes,
            layout: Layout::of(axes),
            across: LaneFft::cyclic(isa, columns.grid, 1),
            in_depth: LaneFft::cyclic(isa, depth.grid, WIDTH),
            spectrum: &[],
            scratch: scratch
                .chunks_mut(depth.grid * (line_length(axes) + WIDTH))
                .map(Mutex::new)
                .collect(),
        };
        slabs.transform_psf(problem, down, taps, spectrum);
        Self { spectrum, ..slabs }
    }

    fn with_scratch(&self, job: impl FnOnce(&mut [Pair], &mut [Pair])) {
        let own = &self.scratch[rayon::current_thread_index().unwrap_or(0)];
        let mut own = own.lock().unwrap_or_else(PoisonError::into_inner);
        let (slab, columns) = own.split_at_mut(self.axes[0].grid * line_length(self.axes));
        job(slab, columns);
    }

    fn transform_psf(
        &self,
        problem: &Problem,
        down: &LaneFft,
        taps: &mut [Pair],
        spectrum: &mut [Pair],
    ) {
        let ([depth, rows, columns], layout) = (self.axes, self.layout);
        let strips = columns.taps.div_ceil(LANES);
        let scale = product([depth.grid, layout.half, columns.grid]).recip();
        taps.par_chunks_mut(layout.length).enumerate().for_each(|(index, strip)| {
            let plane = problem.psf.taps().index_axis_move(Along(0), index / strips);
            let own = plane.axis_chunks_iter(Along(1), LANES).nth(index % strips);
            for ((tap, lane), value) in own.expect("it has that strip").indexed_iter() {
                let (row, is_negated) = rows.tap_position(tap, rows.grid);
                let value = (value * scale) as f32;
                layout.row_mut(strip, row)[lane] += if is_negated { -value } else { value };
            }
            down.forward(&mut strip[..layout.half]);
        });

        let (slabs, line) = (layout.length / LANES, line_length(self.axes));
        let squares = ArrayView2::from_shape((depth.taps * strips, slabs), taps.as_chunks().0);
        let squares = squares.expect("whole strips");
        spectrum.par_chunks_mut(slab_length(self.axes)).enumerate().for_each(
            |(index, spectrum)| {
                self.with_scratch(|slab, _| {
                    slab.fill(Pair::default());
                    let mut turned = vec![Square::default(); depth.taps * strips];
                    transpose(self.isa, squares.column(index).into_iter().zip(&mut turned));
                    for (plane, turned) in turned.chunks(strips).enumerate() {
                        let line = &mut slab[depth.tap_position(plane, depth.grid).0 * line..];
                        for (tap, pair) in turned.as_flattened()[..columns.taps].iter().enumerate()
                        {
                            add(&mut line[columns.tap_position(tap, columns.grid).0], pair);
                        }
                    }
                    slab.chunks_mut(line)
                        .for_each(|line| self.across.forward(&mut line[..columns.grid]));
                    for (chunk, spectrum) in spectrum.chunks_mut(depth.grid * WIDTH).enumerate() {
                        gather(slab, line, chunk, 0..depth.grid, spectrum);
                        self.in_depth.forward(spectrum);
                    }
                });
            },
        );
    }

    /// Blurs the object's planes into the image's planes, or applies the transpose of that
    /// operator.
    pub fn convolve<const TRANSPOSED: bool>(&self, volume: &mut [Pair]) {
        let shape = (self.axes[0].object.len(), self.layout.strips, self.layout.length / LANES);
        let squares = ArrayViewMut3::from_shape(shape, volume.as_chunks_mut().0);
        let mut squares = squares.expect("whole strips");
        let slabs = Vec::from_iter(squares.axis_iter_mut(Along(2)));
        slabs.into_par_iter().zip(self.spectrum.par_chunks(slab_length(self.axes))).for_each(
            |(squares, spectrum)| {
                self.with_scratch(|slab, columns| {
                    self.convolve_slab::<TRANSPOSED>(squares, spectrum, slab, columns);
                });
            },
        );
    }

    fn convolve_slab<const TRANSPOSED: bool>(
        &self,
        mut squares: ArrayViewMut2<Square>,
        spectrum: &[Pair],
        slab: &mut [Pair],
        in_depth: &mut [Pair],
    ) {
        let ([depth, _, columns], isa, length) = (self.axes, self.isa, line_length(self.axes));
        let (from, to) = match TRANSPOSED {
            true => (depth.image.clone(), depth.object.clone()),
            false => (depth.object.clone(), depth.image.clone()),
        };
        let Range { start, end } = columns.object;
        for plane in from.clone() {
            let line = &mut slab[plane * length..][..length];
            let own = squares.row(plane - depth.object.start);
            transpose(isa, own.into_iter().zip(line[start..].as_chunks_mut().0));
            line[..start].fill(Pair::default());
            line[end..].fill(Pair::default());
            if !TRANSPOSED {
                columns.ghosts().for_each(|(ghost, source)| line[ghost] = line[source]);
            }
            self.across.forward(&mut line[..columns.grid]);
        }

        if depth.grid == 1 {
            multiply::<TRANSPOSED>(isa, slab, spectrum);
        } else {
            let ghosts = Vec::from_iter(depth.ghosts());
            for (chunk, spectrum) in spectrum.chunks(in_depth.len()).enumerate() {
                gather(slab, length, chunk, from.clone(), in_depth);
                self.convolve_in_depth::<TRANSPOSED>(in_depth, spectrum, &ghosts);
                for plane in to.clone() {
                    slab[plane * length + chunk * WIDTH..][..WIDTH]
                        .copy_from_slice(&in_depth[plane * WIDTH..][..WIDTH]);
                }
            }
        }

        for plane in to {
            let line = &mut slab[plane * length..][..length];
            self.across.inverse(&mut line[..columns.grid]);
            for (ghost, source) in columns.ghosts().filter(|_| TRANSPOSED) {
                let ghost = line[ghost];
                add(&mut line[source], &ghost);
            }
            line[end..].fill(Pair::default());
            let own = squares.row_mut(plane - depth.object.start);
            transpose(isa, line[start..].as_chunks().0.iter().zip(own));
        }
    }

    fn convolve_in_depth<const TRANSPOSED: bool>(
        &self,
        columns: &mut [Pair],
        spectrum: &[Pair],
        ghosts: &[(usize, usize)],
    ) {
        for &(ghost, source) in ghosts.iter().filter(|_| !TRANSPOSED) {
            columns.copy_within(source * WIDTH..(source + 1) * WIDTH, ghost * WIDTH);
        }
        self.in_depth.forward(columns);
        multiply::<TRANSPOSED>(self.isa, columns, spectrum);
        self.in_depth.inverse(columns);
        for &(ghost, source) in ghosts.iter().filter(|_| TRANSPOSED) {
            let planes = columns.as_chunks_mut::<WIDTH>().0;
            let [ghost, source] =
                planes.get_disjoint_mut([ghost, source]).expect("a ghost is not its source");
            source.iter_mut().zip(ghost).for_each(|(source, ghost)| add(source, ghost));
        }
    }
}

/// Takes [`WIDTH`] columns of some planes of a slab, and zeros for the other planes.
fn gather(slab: &[Pair], line: usize, chunk: usize, planes: Range<usize>, to: &mut [Pair]) {
    to[..planes.start * WIDTH].fill(Pair::default());
    to[planes.end * WIDTH..].fill(Pair::default());
    for plane in planes {
        to[plane * WIDTH..][..WIDTH]
            .copy_from_slice(&slab[plane * line + chunk * WIDTH..][..WIDTH]);
    }
}

#[inline(always)]
fn add(sum: &mut Pair, term: &Pair) {
    for lane in 0..LANES {
        sum.re[lane] += term.re[lane];
        sum.im[lane] += term.im[lane];
    }
}
