//! One file a command.

pub mod bench;
pub mod doctor;
pub mod dprt;
pub mod hdl;
pub mod verify;
