//! The projector for one or two rows at a time, which needs no partial sums and no long wires.
//!
//! Direction m rotates row i by k = m i. As i runs through the rows, k takes every value once, so the
//! sum can be ordered by k instead:
//!
//! ```text
//! P(m, d) = sum over k of x(k / m, d + k)
//! ```
//!
//! By Horner's rule, that is one accumulator which rotates by one lane and adds a row, N times. The
//! direction only decides the order in which the rows are read. Two rows at a time take two copies of
//! the image, so this does not scale to tall strips.

mod projector;
mod row_sums;
mod sequencer;

pub(super) use projector::Horner;
