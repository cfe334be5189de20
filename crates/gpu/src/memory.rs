//! Memory on the device.
#![allow(unsafe_code)]

use std::ffi::c_int;
use std::time::Instant;

use bytemuck::Pod;
use pellicle_runtime::zeroed;

use crate::api::{Driver, OUT_OF_MEMORY, STREAM};
use crate::{Error, Gpu, lock};

/// An untyped, uninitialised array on the device.
pub struct Buffer<'g> {
    gpu: &'g Gpu,
    /// `None` during the dry run that counts bytes.
    address: Option<u64>,
    bytes: usize,
}

/// See [`Gpu::allocate`].
pub struct Allocator<'g> {
    gpu: &'g Gpu,
    /// `None` during the dry run that counts bytes.
    driver: Option<&'static Driver>,
    bytes: usize,
    /// The status of the last allocation. After a failure, no more are tried.
    status: c_int,
}

impl Gpu {
    /// Allocates all the memory of a job. `plan` runs twice, first as a dry run that counts bytes,
    /// so that a job which does not fit fails before it has allocated anything.
    pub fn allocate<'g, T>(&'g self, plan: impl Fn(&mut Allocator<'g>) -> T) -> Result<T, Error> {
        let mut counter = Allocator { gpu: self, driver: None, bytes: 0, status: 0 };
        plan(&mut counter);
        let needed = counter.bytes;
        self.check_free_memory(needed)?;
        let driver = self.device.context.bind()?;
        let mut allocator = Allocator { gpu: self, driver: Some(driver), bytes: 0, status: 0 };
        let memory = plan(&mut allocator);
        if allocator.status == OUT_OF_MEMORY {
            // Another program took the memory first, or the free memory is fragmented.
            return Err(Error::Memory { needed, free: allocator.bytes });
        }
        driver.check(allocator.status)?;
        Ok(memory)
    }

    /// Fails unless this many bytes are free.
    pub fn check_free_memory(&self, needed: usize) -> Result<(), Error> {
        // Memory that earlier jobs freed returns to the device only on synchronisation.
        self.wait()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: it writes two sizes.
        self.call(|driver| unsafe { (driver.cuMemGetInfo_v2)(&raw mut free, &raw mut total) })?;
        if needed > free { Err(Error::Memory { needed, free }) } else { Ok(()) }
    }

    fn call(&self, call: impl FnOnce(&Driver) -> c_int) -> Result<(), Error> {
        self.device.context.call(call)
    }

    /// Returns once the copy has ended, so that the host's array is free again.
    fn transfer(&self, bytes: usize, copy: impl FnOnce(&Driver) -> c_int) -> Result<(), Error> {
        self.wait()?;
        let started = Instant::now();
        self.call(copy)?;
        self.device.context.synchronize()?;
        lock(&self.timeline).add_transfer(bytes, started.elapsed());
        Ok(())
    }
}

impl<'g> Allocator<'g> {
    /// Allocates `len` values, which must be at least one.
    pub fn take<T: Pod>(&mut self, len: usize) -> Buffer<'g> {
        let bytes = len.saturating_mul(size_of::<T>());
        let mut address = None;
        if let (Some(driver), 0) = (self.driver, self.status) {
            let mut start = 0;
            // SAFETY: either writes one address.
            self.status = unsafe {
                if self.gpu.description().has_pools {
                    (driver.cuMemAllocAsync)(&raw mut start, bytes, STREAM)
                } else {
                    (driver.cuMemAlloc_v2)(&raw mut start, bytes)
                }
            };
            address = (self.status == 0).then_some(start);
        }
        if self.status == 0 {
            self.bytes = self.bytes.saturating_add(bytes);
        }
        Buffer { gpu: self.gpu, address, bytes }
    }
}

impl Buffer<'_> {
    pub(crate) fn address(&self) -> u64 {
        self.address.expect("it was allocated")
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Fills it from the host.
    pub fn write<T: Pod>(&mut self, values: &[T]) -> Result<(), Error> {
        assert_eq!(size_of_val(values), self.bytes);
        // SAFETY: both sides have this many bytes.
        self.gpu.transfer(self.bytes, |driver| unsafe {
            (driver.cuMemcpyHtoDAsync_v2)(
                self.address(),
                values.as_ptr().cast(),
                self.bytes,
                STREAM,
            )
        })
    }

    /// Downloads the contents, after all launched kernels have finished.
    pub fn read<T: Pod>(&self) -> Result<Vec<T>, Error> {
        let mut values = zeroed(self.bytes / size_of::<T>());
        self.read_into(&mut values)?;
        Ok(values)
    }

    /// Downloads the contents into an existing slice.
    pub fn read_into<T: Pod>(&self, values: &mut [T]) -> Result<(), Error> {
        assert_eq!(size_of_val(values), self.bytes);
        let host = values.as_mut_ptr().cast();
        // SAFETY: both sides have this many bytes, and any bytes are a valid `Pod`.
        self.gpu.transfer(self.bytes, |driver| unsafe {
            (driver.cuMemcpyDtoHAsync_v2)(host, self.address(), self.bytes, STREAM)
        })
    }

    /// Fills it with zeros.
    pub fn clear(&mut self) -> Result<(), Error> {
        lock(&self.gpu.timeline).enter("clear", self.bytes)?;
        // SAFETY: it has this many bytes.
        self.gpu.call(|driver| unsafe {
            (driver.cuMemsetD8Async)(self.address(), 0, self.bytes, STREAM)
        })
    }

    /// Fills it from another of its size.
    pub fn copy_from(&mut self, other: &Self) -> Result<(), Error> {
        assert_eq!(other.bytes, self.bytes);
        lock(&self.gpu.timeline).enter("copy", 2 * self.bytes)?;
        // SAFETY: both have this many bytes.
        self.gpu.call(|driver| unsafe {
            (driver.cuMemcpyDtoDAsync_v2)(self.address(), other.address(), self.bytes, STREAM)
        })
    }
}

impl Drop for Buffer<'_> {
    // This fails only after a fault of the GPU, which every later call reports too.
    fn drop(&mut self) {
        let Some(address) = self.address else { return };
        if self.gpu.description().has_pools {
            // SAFETY: it is freed once, after the kernels that were given it.
            let _ = self.gpu.call(|driver| unsafe { (driver.cuMemFreeAsync)(address, STREAM) });
        } else {
            let _ = self.gpu.device.context.synchronize();
            // SAFETY: as above.
            let _ = self.gpu.call(|driver| unsafe { (driver.cuMemFree_v2)(address) });
        }
    }
}
