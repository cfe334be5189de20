//! The AXI4-Stream shell around a datapath that works on whole rows.
//!
//! ```text
//! s_axis -> Receiver -> rows -> Stage -> rows -> Transmitter -> m_axis
//! ```

mod layout;
mod receiver;
mod shell;
mod stage;
mod transmitter;

pub use layout::{Beat, Layout};
pub use shell::Core;
pub(crate) use stage::{AnyStage, RowPorts, stage};
