//! One module a command.

pub mod bench;
pub mod deconvolve;
pub mod doctor;
pub mod dprt;
pub mod example;
pub mod hdl;
pub mod insar;
pub mod manuals;
pub mod network;
pub mod oqm;
pub mod psf;
pub mod snaphu;
pub mod spectral;
pub mod unwrap;
pub mod verify;
pub mod view;
