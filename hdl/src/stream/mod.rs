//! AXI4-Stream: how frames lie on it, buffers, and a shell for a datapath that works on whole rows.
//!
//! ```text
//! s_axis -> Receiver -> rows -> Stage -> rows -> Transmitter -> m_axis
//! ```

mod layout;
mod ports;
mod queue;
mod receiver;
mod shell;
mod skid;
mod stage;
mod transmitter;

pub use layout::{Beat, Layout};
pub use ports::StreamPorts;
pub(crate) use queue::Queue;
pub use shell::Core;
pub(crate) use skid::Skid;
pub(crate) use stage::{AnyStage, RowPorts};
