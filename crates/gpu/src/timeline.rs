//! Profiles a job's launches and transfers. Kernels are timed with CUDA events.
#![allow(unsafe_code)]

use std::collections::BTreeMap;
use std::time::Duration;

use crate::Error;
use crate::api::{Handle, STREAM};
use crate::device::Context;

/// What a job did on a device. Under the emulator it has no times.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// By name; `clear` and `copy` are the driver's own, and `fft` is cuFFT's.
    pub kernels: BTreeMap<&'static str, KernelUsage>,
    /// Between the host and the device, both ways.
    pub transfer_bytes: usize,
    /// The time of those transfers.
    pub transfer_seconds: Option<f64>,
}

/// All launches of one kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct KernelUsage {
    /// The number of launches.
    pub launches: usize,
    /// The total size of the buffer arguments, summed over the launches.
    pub bytes: usize,
    /// The total time, including the gaps in which the device waited for the next launch.
    pub seconds: Option<f64>,
}

impl Usage {
    /// The total time of all kernels.
    pub fn kernel_seconds(&self) -> Option<f64> {
        self.kernels.values().filter_map(|kernel| kernel.seconds).reduce(|a, b| a + b)
    }
}

/// A CUDA event in the default stream.
struct Event {
    context: Context,
    handle: Handle,
}

impl Event {
    fn record(context: Context) -> Result<Self, Error> {
        let mut handle = Handle::NULL;
        // SAFETY: it writes one handle. With no flags, the event has a time.
        context.call(|driver| unsafe { (driver.cuEventCreate)(&raw mut handle, 0) })?;
        let event = Self { context, handle };
        // SAFETY: the event exists.
        context.call(|driver| unsafe { (driver.cuEventRecord)(handle, STREAM) })?;
        Ok(event)
    }

    /// Both events must have completed.
    fn seconds_until(&self, end: &Self) -> Result<f64, Error> {
        let mut milliseconds = 0.0;
        // SAFETY: both events exist, and it writes one float.
        self.context.call(|driver| unsafe {
            (driver.cuEventElapsedTime)(&raw mut milliseconds, self.handle, end.handle)
        })?;
        Ok(f64::from(milliseconds) / 1e3)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event exists, and nothing uses it any more.
        let _ = self.context.call(|driver| unsafe { (driver.cuEventDestroy_v2)(self.handle) });
    }
}

pub struct Timeline {
    context: Context,
    /// Where each run of one kernel starts, since the last wait.
    marks: Vec<(&'static str, Event)>,
    /// The size of the buffer arguments of the launches since the last wait.
    queued_bytes: usize,
    usage: Usage,
}

impl Timeline {
    pub fn new(context: Context) -> Self {
        Self { context, marks: Vec::new(), queued_bytes: 0, usage: Usage::default() }
    }

    /// Records a launch that is about to be made.
    pub fn enter(&mut self, name: &'static str, bytes: usize) -> Result<(), Error> {
        // Limit the queued work, or progress reports and Ctrl-C would run far ahead of the GPU.
        const MAX_MARKS: usize = 4096;
        const MAX_BYTES: usize = 1 << 34;
        if self.marks.len() >= MAX_MARKS || self.queued_bytes >= MAX_BYTES {
            self.wait()?;
        }
        self.queued_bytes += bytes;
        if self.marks.last().is_none_or(|&(last, _)| last != name) {
            self.marks.push((name, Event::record(self.context)?));
        }
        let kernel = self.usage.kernels.entry(name).or_default();
        kernel.launches += 1;
        kernel.bytes += bytes;
        Ok(())
    }

    pub fn wait(&mut self) -> Result<(), Error> {
        let mut end = Event::record(self.context)?;
        self.context.synchronize()?;
        self.queued_bytes = 0;
        while let Some((name, start)) = self.marks.pop() {
            let seconds = &mut self.usage.kernels.entry(name).or_default().seconds;
            *seconds.get_or_insert(0.0) += start.seconds_until(&end)?;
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
