//! FastScaleDPRT and its inverse, after Carranza, Llamocca and Pattichis.
//!
//! Both consist mostly of a projector. It computes the ray sums `P(m, d) = sum_i x(i, d + m i)`, or
//! with `-m` for the inverse, from a `strip` of circular shift registers. It is `direct` when one
//! strip holds the image, and `stored` when the image needs several. For one or two rows at a time,
//! `horner` does without a strip.

mod config;
pub mod conv;
mod direct;
mod forward;
mod header;
mod horner;
mod inverse;
mod modular_counter;
mod parts;
mod pipeline;
mod projection;
mod row_counter;
mod row_sum;
mod sequencer;
mod stored;
mod strip;
mod timing;

pub use config::{Config, Direction, MAX_BITS, MAX_N, Parameters, check_side};
pub use timing::published_cycles;
