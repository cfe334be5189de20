//! FastScaleDPRT and its inverse, after Carranza, Llamocca and Pattichis.
//!
//! Both consist mostly of a projector. It computes the ray sums `P(m, d) = sum_i x(i, d + m i)`, or
//! with `-m` for the inverse, from a `strip` of circular shift registers. It is `direct` when one
//! strip holds the image, and `stored` when the image needs several.

mod config;
pub mod conv;
mod direct;
mod forward;
mod header;
mod inverse;
mod parts;
mod projection;
mod row_sum;
mod sequencer;
mod stored;
mod strip;
mod timing;

pub use config::{Config, Direction, MAX_BITS, MAX_N, Parameters, check_side};
pub use timing::published_cycles;
