//! Speed beside a peer, in one run.

pub mod cuda;
pub mod dprt;
pub mod unwrap;
