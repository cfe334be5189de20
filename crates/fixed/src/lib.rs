//! The fixed-point arithmetic of red-black relaxation: every width, rounding and saturation.
//!
//! Phase is counted in turns, so that wrapping is two's-complement overflow. Each pixel r has an
//! estimate d and a source, and each edge to a neighbour s has a weight w:
//!
//! ```text
//! e_rs  = rho_rs - (d_r - d_s)                              the edge's misfit
//! sum_r = b_r + sum_s w_rs e_rs                             the pixel's residual
//! d_r  += sum_r / sum_s w_rs                                (9)
//! w_rs  = 1 / (1 + (A e_rs)^2 + (B rho_rs)^2)^2             (10)
//! ```
//!
//! The source is either a phase p, with `rho_rs = W(p_r - p_s)` and b = 0, or b itself, with
//! rho = 0. These are equations (9) and (10) of Hernandez-Lopez, Rivera and others, with d for
//! their (1 + lambda) delta and w for their w^2, so that lambda and mu are only in the [`Gains`].
//! (9) is written as a change of d: an inexact reciprocal then slows it, and does not move its goal.
//!
//! The crate also has the arithmetic of [`realtime`] unwrapping, and the modular arithmetic that the
//! DPRT and its cores share.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod arithmetic;
mod modular;
mod pixel;
mod program;
pub mod realtime;
mod widths;

pub use arithmetic::{Clamped, Reciprocal, clamp, round_shift};
pub use modular::{modular_inverse, next_prime};
pub use pixel::Pixel;
pub use program::{Action, Gains, Program, Step};
pub use widths::*;
