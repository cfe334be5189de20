//! How a job keeps to its memory: whole planes side by side, or one plane at a time in pieces.

use pellicle_runtime::{PROCESS_BYTES, message, total_memory};
use pellicle_unwrap::pieces::{Layout, Pixel};
use pellicle_unwrap::{MAX_PIXELS, MAX_SIDE};

use super::plane::Job;
use super::{Method, UnwrapOptions};
use crate::{Backend, Error, Execution};

const MIB: usize = 1 << 20;
/// By default a job may use one part in this many of the machine's memory.
const DEFAULT_SHARE: u64 = 2;
/// The tiles and the searches of each thread.
const THREAD_BYTES: usize = 2 * MIB;
/// Pieces are planned for this many threads on every machine, so that the result does not depend on their number.
const PLANNED_THREADS: usize = 4;

/// The memory that a process may use, in bytes.
pub fn memory_limit(options: &UnwrapOptions) -> usize {
    usize::try_from(options.memory.unwrap_or_else(|| total_memory() / DEFAULT_SHARE))
        .unwrap_or(usize::MAX)
}

#[derive(Clone, Copy)]
pub struct Budget {
    /// `None` if each plane is unwrapped whole.
    pub layout: Option<Layout>,
    /// The planes that may be unwrapped at once.
    lanes: usize,
    lane_bytes: usize,
    /// What the job holds beside its lanes.
    held: usize,
}

impl Budget {
    /// `held` is what the job's files take in memory.
    pub fn of(job: &Job, execution: &Execution, held: usize) -> Result<Self, Error> {
        let ((rows, columns), planes) = (job.image.size(), job.image.stack.planes());
        if rows.max(columns) > MAX_SIDE {
            return Err(Error::input(format!(
                "the image is {rows} x {columns}, and unwrapping takes at most {MAX_SIDE} a side: crop it"
            )));
        }
        let (limit, pixel_bytes) = (memory_limit(&job.options), bytes_per_pixel(job, execution));
        let fixed = PROCESS_BYTES + PLANNED_THREADS * THREAD_BYTES + held;
        let (room, lane_bytes) = (limit.saturating_sub(fixed), rows * columns * pixel_bytes);
        // A simulated core takes whole planes, and is far too slow for a large one.
        if lane_bytes <= room && rows * columns <= MAX_PIXELS || execution.backend == Backend::Rtl {
            return Ok(Self {
                layout: None,
                lanes: (room / lane_bytes).clamp(1, planes),
                lane_bytes,
                held,
            });
        }
        let within = |room| Layout::within((rows, columns), room, pixel_bytes);
        let Some(layout) = within(room) else {
            let is_enough = |&room: &usize| room >= lane_bytes || within(room).is_some();
            let needed =
                (1..).map(|mebibytes| mebibytes * MIB).find(is_enough).expect("a plane is finite");
            let remedy = match held.div_ceil(MIB) {
                held if held * MIB > needed => format!(
                    ", or use uncompressed TIFF or raw files, since these need {held} MiB to be decoded and encoded"
                ),
                _ => String::new(),
            };
            let (needed, limit) = ((needed + fixed).div_ceil(MIB), limit / MIB);
            return Err(Error::memory(message!(
                "too little memory: this job needs at least {needed} MiB, and may use {limit} MiB; give a larger ",
                [memory],
                "{remedy}"
            )));
        };
        Ok(Self { layout: Some(layout), lanes: 1, lane_bytes: room, held })
    }

    /// The planes that are unwrapped at once on so many threads.
    pub fn lanes(&self, threads: usize) -> usize {
        self.lanes.min(threads)
    }

    /// The most memory that the job then takes, beside the program.
    pub fn bytes(&self, threads: usize) -> usize {
        self.held + self.lanes(threads) * self.lane_bytes
    }

    /// The scratch space for a plane of this size.
    pub fn scratch_bytes(&self, (rows, columns): (usize, usize)) -> u64 {
        self.layout.map_or(0, |_| (rows * columns * size_of::<Pixel>()) as u64)
    }
}

/// The peak for the costliest input, which is one with a speckled mask.
fn bytes_per_pixel(job: &Job, execution: &Execution) -> usize {
    let solver = match (job.options.method, execution.backend) {
        (_, Backend::Reference) => 300,
        (Method::Relax | Method::Realtime, _) => 40,
        (Method::Lp | Method::Ls, _) => 56,
        (Method::Arm, _) => 90,
    };
    let (phase_and_coherence, estimate) = (8, 16);
    solver + phase_and_coherence + job.estimate.as_ref().map_or(0, |_| estimate)
}
