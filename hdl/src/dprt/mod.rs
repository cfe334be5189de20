//! FastScaleDPRT and its inverse, after Carranza, Llamocca and Pattichis.
//!
//! Both are a projector with a little around it. The projector computes the ray sums
//! `P(m, d) = sum_i x(i, d + m i)`, or with `-m` for the inverse, from a `strip` of turning
//! registers: `direct` when one strip holds the image, `stored` when it takes several.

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
