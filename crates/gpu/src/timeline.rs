//! What a job launched and moved, and how long each took by the device's own clock.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::sys::CUevent_flags;
use cudarc::driver::{CudaEvent, CudaStream, DriverError};

/// What a job did on a device. Under the emulator it has no times.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// By name; `clear` and `copy` are the driver's own, and `fft` is cuFFT's.
    pub kernels: BTreeMap<&'static str, KernelUsage>,
    /// Between the host and the device, both ways.
    pub transfer_bytes: usize,
    /// For those.
    pub transfer_seconds: Option<f64>,
}

/// All launches of one kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct KernelUsage {
    /// How many.
    pub launches: usize,
    /// The arrays that they were given, each counted once a launch.
    pub bytes: usize,
    /// With the gaps after them in which the device waited for the next launch.
    pub seconds: Option<f64>,
}

impl Usage {
    /// Of all kernels.
    pub fn kernel_seconds(&self) -> Option<f64> {
        self.kernels.values().filter_map(|kernel| kernel.seconds).reduce(|a, b| a + b)
    }
}

pub struct Timeline {
    stream: Arc<CudaStream>,
    /// Where each run of one kernel starts, since the last wait.
    marks: Vec<(&'static str, CudaEvent)>,
    /// What the launches since then were given.
    queued_bytes: usize,
    usage: Usage,
}

impl Timeline {
    pub fn new(stream: Arc<CudaStream>) -> Self {
        Self { stream, marks: Vec::new(), queued_bytes: 0, usage: Usage::default() }
    }

    fn mark(&self) -> Result<CudaEvent, DriverError> {
        self.stream.record_event(Some(CUevent_flags::CU_EVENT_DEFAULT))
    }

    /// Before a launch.
    pub fn enter(&mut self, name: &'static str, bytes: usize) -> Result<(), DriverError> {
        // A long job may never wait of itself. Its progress, and Ctrl-C, would run ahead of the GPU.
        const MOST_MARKS: usize = 4096;
        const MOST_BYTES: usize = 1 << 34;
        if self.marks.len() >= MOST_MARKS || self.queued_bytes >= MOST_BYTES {
            self.wait()?;
        }
        self.queued_bytes += bytes;
        if self.marks.last().is_none_or(|&(last, _)| last != name) {
            self.marks.push((name, self.mark()?));
        }
        let kernel = self.usage.kernels.entry(name).or_default();
        kernel.launches += 1;
        kernel.bytes += bytes;
        Ok(())
    }

    pub fn wait(&mut self) -> Result<(), DriverError> {
        let mut end = self.mark()?;
        self.stream.synchronize()?;
        self.queued_bytes = 0;
        while let Some((name, start)) = self.marks.pop() {
            let seconds = &mut self.usage.kernels.entry(name).or_default().seconds;
            *seconds.get_or_insert(0.0) += f64::from(start.elapsed_ms(&end)?) / 1e3;
            end = start;
        }
        Ok(())
    }

    pub fn add_transfer(&mut self, bytes: usize, time: Duration) {
        self.usage.transfer_bytes += bytes;
        *self.usage.transfer_seconds.get_or_insert(0.0) += time.as_secs_f64();
    }

    pub fn usage(&self, with_times: bool) -> Usage {
        let mut usage = self.usage.clone();
        if !with_times {
            usage.transfer_seconds = None;
            usage.kernels.values_mut().for_each(|kernel| kernel.seconds = None);
        }
        usage
    }
}
