//! The whole of real-time phase unwrapping, in the arithmetic of `pellicle_fixed::realtime`.
//!
//! ```text
//! s_axis -> Receiver -> Demodulator -> RingBuffer -> Analysis -> frame store -> Reconstruction -> Fifo -> m_axis
//!                                                        '------> Solver ----------^
//! ```
//!
//! `Analysis` and `Reconstruction` are the two passes over the frame. Each is a rigid pipeline with one
//! clock enable, and a *slot* is a clock in which that is high. A signal *lags* by k if in slot n it
//! belongs to the pixel of slot n - k. The three parts can work on different frames at once.

mod analysis;
mod axi;
mod block_window;
mod config;
mod demodulator;
mod fill;
mod filter;
mod guide;
mod header;
mod package;
mod raster;
mod receiver;
mod reconstruction;
mod scanner;
mod schedule;
mod sine;
mod spans;
mod statistics;
mod terms;
mod top;
mod tree;
mod words;

pub use axi::{BURST_BYTES, Region};
pub use config::{Config, FAMILY, FrameStore, Input, MAX_SIDE, Parameters};
pub use package::{Frame, package};
pub use top::Core;
