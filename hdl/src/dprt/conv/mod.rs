//! Exact circular convolution of N x N images, through the transform.
//!
//! ```text
//! rows -> Forward -> Bank of 1-D convolvers -> Inverse -> rows
//! ```
//!
//! A kernel is a frame like any other. It goes through the same forward transform, and stays in
//! the bank's RAM.

mod bank;
mod config;
mod convolver;
mod datapath;
mod header;
mod range_check;
mod scheduler;
mod timing;

pub use config::{Config, Frame, MAX_SUM_BITS, Parameters};
