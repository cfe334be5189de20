//! One module a command.

pub mod bench;
pub mod doctor;
pub mod dprt;
pub mod hdl;
pub mod unwrap;
pub mod verify;
