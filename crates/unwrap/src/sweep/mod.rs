//! The Gauss-Seidel sweep that `arm` and `relax` share. It costs a few operations per pixel.
//!
//! Each edge between two neighbours r and s has a weight w and a target for the difference across
//! it. Minimising `sum w (target - d_r + d_s)^2` one pixel at a time gives
//!
//! ```text
//! d_r = (b_r + sum_s w_rs d_s) / sum_s w_rs,    b_r = sum_s w_rs target_rs
//! ```
//!
//! A pixel is red where `row + column` is even, so all its neighbours are black. Each pixel stores
//! the edges from the pixels before it: from above on axis 0, and from the left on axis 1.

pub mod checkerboard;
pub mod cpu;
pub mod fixed;
pub mod reference;

/// The order in which the reference visits the pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// All the red ones, then all the black ones, as every other backend does.
    #[default]
    RedBlack,
    /// Row after row.
    Natural,
}

pub const RED: usize = 0;
pub const BLACK: usize = 1;
