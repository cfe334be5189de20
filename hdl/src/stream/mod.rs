//! AXI4-Stream: frame packing, buffers, and a shell for a datapath that works on whole rows.
//!
//! ```text
//! s_axis -> Receiver -> rows -> Stage -> rows -> Transmitter -> m_axis
//! ```

mod endpoint;
mod fifo;
mod layout;
mod ports;
mod receiver;
mod ring_buffer;
mod shell;
mod skid_buffer;
mod stage;
mod transmitter;

pub(crate) use endpoint::Stream;
pub use endpoint::{Endpoint, Sink, Source};
pub(crate) use fifo::Fifo;
pub use layout::{Beat, Layout};
pub use ports::StreamPorts;
pub(crate) use ring_buffer::RingBuffer;
pub(crate) use shell::Adapter;
pub use shell::Core;
pub(crate) use skid_buffer::SkidBuffer;
pub(crate) use stage::{AnyStage, RowPorts};
