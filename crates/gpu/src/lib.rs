//! Finds an NVIDIA GPU and runs the kernels of [`kernels`] on it. This is the only crate that uses
//! cudarc.
//!
//! A job [opens](Gpu::open) a device, [allocates](Gpu::allocate) all its memory at once, and then
//! [launches](launch!) kernels by name. They run in order, asynchronously; reading a [`Buffer`]
//! waits for them.
//!
//! This crate is internal to Pellicle; the stable interface is the crate `pellicle`.

mod api;
mod device;
mod driver;
mod error;
mod fft;
mod launch;
mod memory;
mod ptx;
mod timeline;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use device::Device;
pub use driver::{Description, devices};
pub use error::Error;
pub use fft::{RealFft, fft_version};
pub use launch::{Argument, Grid};
pub use memory::{Allocator, Buffer};
pub use pellicle_kernels as kernels;
use pellicle_runtime::Isa;
use timeline::Timeline;
pub use timeline::{KernelUsage, Usage};

/// The backend of an algorithm that has no hardware core.
#[derive(Clone, Copy)]
pub enum Backend<'a> {
    /// The formula, in `f64`.
    Reference,
    /// rayon's current pool and these vector instructions, in `f32`.
    Cpu(Isa),
    /// A GPU, in `f32`.
    Cuda(&'a Gpu),
}

/// A device, as used by one job.
pub struct Gpu {
    device: Arc<Device>,
    timeline: Mutex<Timeline>,
}

impl Gpu {
    /// The device of this number. The first call starts it, which can take a second.
    pub fn open(number: usize) -> Result<Self, Error> {
        let device = Device::open(number)?;
        Ok(Self { timeline: Mutex::new(Timeline::new(device.context)), device })
    }

    /// The device's properties.
    pub fn description(&self) -> &Description {
        &self.device.description
    }

    /// Waits for all that was launched.
    pub fn wait(&self) -> Result<(), Error> {
        lock(&self.timeline).wait()
    }

    /// What this job has done so far.
    pub fn usage(&self) -> Result<Usage, Error> {
        self.wait()?;
        Ok(lock(&self.timeline).usage(!self.description().is_emulated))
    }
}

/// Ignores poisoning: the guarded data is consistent between any two statements.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
