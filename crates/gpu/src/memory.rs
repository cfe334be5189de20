//! Memory on the device.

use std::time::Instant;

use bytemuck::Pod;
use cudarc::driver::sys::CUresult;
use cudarc::driver::{CudaSlice, DevicePtr, DriverError};
use pellicle_runtime::zeroed;

use crate::{Error, Gpu, lock};

/// An array on the device, of whatever its kernels take it for. It starts with any contents.
pub struct Buffer<'g> {
    gpu: &'g Gpu,
    /// With its address. `None` in a plan that is only counted.
    memory: Option<(CudaSlice<u8>, u64)>,
}

/// See [`Gpu::allocate`].
pub struct Allocator<'g> {
    gpu: &'g Gpu,
    bytes: usize,
    /// `None` while it only counts.
    outcome: Option<Result<(), DriverError>>,
}

impl Gpu {
    /// All the memory of a job. `plan` runs twice, the first time only to count, so that a job
    /// which does not fit is refused before it has taken anything.
    pub fn allocate<'g, T>(&'g self, plan: impl Fn(&mut Allocator<'g>) -> T) -> Result<T, Error> {
        let mut counter = Allocator { gpu: self, bytes: 0, outcome: None };
        plan(&mut counter);
        let needed = counter.bytes;
        self.check_room(needed)?;
        let mut allocator = Allocator { gpu: self, bytes: 0, outcome: Some(Ok(())) };
        let memory = plan(&mut allocator);
        match allocator.outcome {
            // Another program was quicker, or what is free is in pieces.
            Some(Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY))) => {
                Err(Error::Memory { needed, free: allocator.bytes })
            }
            Some(Err(error)) => Err(error.into()),
            _ => Ok(memory),
        }
    }

    /// Fails unless this many bytes are free.
    pub fn check_room(&self, needed: usize) -> Result<(), Error> {
        // What earlier jobs freed is given back to the device only at a wait.
        self.wait()?;
        let (free, _) = self.device.stream.context().mem_get_info()?;
        if needed > free { Err(Error::Memory { needed, free }) } else { Ok(()) }
    }
}

impl<'g> Allocator<'g> {
    /// Room for `len` values, at least one.
    #[allow(unsafe_code)]
    pub fn take<T: Pod>(&mut self, len: usize) -> Buffer<'g> {
        let (bytes, stream) = (len.saturating_mul(size_of::<T>()), &self.gpu.device.stream);
        let mut memory = None;
        if self.outcome == Some(Ok(())) {
            // SAFETY: any bytes are valid, for `u8` and for the `Pod` that they are read as.
            self.outcome = Some(unsafe { stream.alloc::<u8>(bytes) }.map(|slice| {
                let address = slice.device_ptr(stream).0;
                memory = Some((slice, address));
            }));
        }
        if !matches!(self.outcome, Some(Err(_))) {
            self.bytes = self.bytes.saturating_add(bytes);
        }
        Buffer { gpu: self.gpu, memory }
    }
}

impl Buffer<'_> {
    fn slice(&self) -> &CudaSlice<u8> {
        &self.memory.as_ref().expect("it was allocated").0
    }

    fn slice_mut(&mut self) -> &mut CudaSlice<u8> {
        &mut self.memory.as_mut().expect("it was allocated").0
    }

    pub(crate) fn address(&self) -> u64 {
        self.memory.as_ref().expect("it was allocated").1
    }

    pub(crate) fn bytes(&self) -> usize {
        self.slice().len()
    }

    /// Fills it from the host.
    pub fn write<T: Pod>(&mut self, values: &[T]) -> Result<(), Error> {
        assert_eq!(size_of_val(values), self.bytes());
        let (gpu, bytes) = (self.gpu, bytemuck::cast_slice::<T, u8>(values));
        gpu.transfer(bytes.len(), || gpu.device.stream.memcpy_htod(bytes, self.slice_mut()))
    }

    /// Its contents, once all that was launched is done.
    pub fn read<T: Pod>(&self) -> Result<Vec<T>, Error> {
        let mut values = zeroed(self.bytes() / size_of::<T>());
        self.read_into(&mut values)?;
        Ok(values)
    }

    /// The same, into room that is already there.
    pub fn read_into<T: Pod>(&self, values: &mut [T]) -> Result<(), Error> {
        assert_eq!(size_of_val(values), self.bytes());
        let (gpu, bytes) = (self.gpu, bytemuck::cast_slice_mut::<T, u8>(values));
        gpu.transfer(bytes.len(), || gpu.device.stream.memcpy_dtoh(self.slice(), bytes))
    }

    /// Fills it with zeros.
    pub fn clear(&mut self) -> Result<(), Error> {
        let gpu = self.gpu;
        lock(&gpu.timeline).enter("clear", self.bytes())?;
        Ok(gpu.device.stream.memset_zeros(self.slice_mut())?)
    }

    /// Fills it from another of its size.
    pub fn copy_from(&mut self, other: &Self) -> Result<(), Error> {
        let gpu = self.gpu;
        lock(&gpu.timeline).enter("copy", 2 * self.bytes())?;
        Ok(gpu.device.stream.memcpy_dtod(other.slice(), self.slice_mut())?)
    }
}

impl Gpu {
    fn transfer(
        &self,
        bytes: usize,
        copy: impl FnOnce() -> Result<(), DriverError>,
    ) -> Result<(), Error> {
        self.wait()?;
        let started = Instant::now();
        copy()?;
        self.device.stream.synchronize()?;
        lock(&self.timeline).add_transfer(bytes, started.elapsed());
        Ok(())
    }
}
