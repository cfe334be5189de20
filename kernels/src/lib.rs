//! The PTX of the `.cu` files beside this folder, and the constants that their launches need.
//! `kernels/build` generates the PTX.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

/// The PTX modules. Kernel names are unique across them.
pub const MODULES: &[&str] = &[
    include_str!("../ptx/arm.ptx"),
    include_str!("../ptx/convolve.ptx"),
    include_str!("../ptx/deconvolve.ptx"),
    include_str!("../ptx/dprt.ptx"),
    include_str!("../ptx/lp.ptx"),
    include_str!("../ptx/multigrid.ptx"),
    include_str!("../ptx/oqm.ptx"),
    include_str!("../ptx/residual.ptx"),
    include_str!("../ptx/slopes.ptx"),
    include_str!("../ptx/spectral.ptx"),
    include_str!("../ptx/steps.ptx"),
    include_str!("../ptx/surface.ptx"),
];

/// The threads in a warp.
pub const WARP: usize = 32;

/// `patch.cuh`: the rows and columns that a block keeps.
pub const PATCH_TILE: (usize, usize) = (40, 56);
/// `patch.cuh`: the most sweeps that its halo allows in one launch.
pub const SWEEPS_PER_PASS: usize = 2;
/// `sheet.cuh`: the rows and columns of a block's tile.
pub const SHEET_TILE: (usize, usize) = (32, 32);
/// `multigrid.cu`: the largest level that one block takes, with all below it.
pub const TAIL_PIXELS: usize = 1400;
/// `surface.cu`: the pixels that a warp adds up.
pub const PIXELS_A_SUM: usize = 4096;
/// `lp.cu`: the most blocks of a kernel that adds something up; each leaves one partial sum.
pub const MAX_PARTS: usize = 256;

/// `dprt.cu`: the words of a row that a warp reads.
pub const SPAN: usize = 12 * WARP;
/// `dprt.cu`: the directions of a block.
pub const DIRECTIONS: usize = 32;
/// `dprt.cu`: the most rows of a strip.
pub const STRIP_ROWS: usize = 256;
/// `convolve.cu`: the results of a thread.
pub const ROWS_A_THREAD: usize = 8;
