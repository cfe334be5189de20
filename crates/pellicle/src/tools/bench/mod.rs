//! Speed beside a peer, in one run.

pub mod dprt;
pub mod unwrap;
