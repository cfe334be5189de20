//! The messages between the master and a worker.
//!
//! A worker sends `Hello`, and answers each `Compute` with `Computed`. It then receives `Keep` and answers `Written`;
//! or at any time it receives `Discard` and answers `Dropped`. Its last message is `Left`, after `Stop` or a failure. A
//! worker whose GPU has failed sends `Hello` again, as a CPU worker.

use ndarray::Array3;
use pellicle_deconv::tiles::{SampleCounts, TaskInput};
use pellicle_runtime::Error;
use serde::{Deserialize, Serialize};

/// A worker's device and capabilities.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Profile {
    /// The name of its GPU.
    pub gpu: Option<String>,
    /// Whether that is the emulator of the tests.
    pub is_emulated: bool,
    /// The number of its CPU threads.
    pub threads: usize,
    /// Whether it reads and writes its own tiles.
    pub has_storage: bool,
    /// Why the CPU does what a GPU was to do.
    pub gpu_failure: Option<pellicle_runtime::Message>,
}

/// What is known of a finished tile.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct TileRecord {
    /// The number of its task.
    pub tile: usize,
    /// The checksum of its input pixels followed by its result.
    pub checksum: u64,
    /// The counts of its missing, negative and other notable samples.
    pub sample_counts: SampleCounts,
}

#[derive(Deserialize, Serialize)]
pub enum Command {
    /// To a rank alone: the job follows, as a broadcast.
    Start,
    Compute {
        tile: usize,
        input: Option<TaskInput>,
    },
    Keep,
    Discard,
    Stop,
}

#[derive(Deserialize, Serialize)]
pub enum Message {
    Hello(Profile),
    Computed,
    /// With the result, if the master is to write it.
    Written {
        tile_record: TileRecord,
        result: Option<Array3<f32>>,
        file_seconds: f64,
    },
    Dropped,
    /// From a rank, so that a lost one is noticed.
    Alive,
    Left(Option<Error>),
}

/// Carries bytes between processes. Those from one to another keep their order.
pub trait Link {
    /// This process's rank; the master's is 0.
    fn rank(&self) -> usize;
    /// How many there are.
    fn size(&self) -> usize;
    /// This process's part of the cores that it shares with other ranks, at least one.
    fn share_of_cores(&self) -> usize;
    /// How many ranks share this process's host, itself included.
    fn on_this_host(&self) -> usize;
    /// Returns once the bytes are on their way, and calls `meanwhile` until then. A send cannot be taken
    /// back, so if that gives `false`, all processes end there.
    fn send(&self, rank: usize, bytes: &[u8], meanwhile: &mut dyn FnMut() -> bool);
    /// What has arrived, with its sender.
    fn receive(&self) -> Option<(usize, Vec<u8>)>;
    /// Gives all ranks the master's bytes. Each must call it.
    fn broadcast(&self, bytes: &mut Vec<u8>);
    /// Leaves without waiting for the others, which ends them all once this process exits.
    fn abandon(&self);
}

/// The compact form in which values are sent. Only the same build can read it.
pub fn encode(value: &impl Serialize) -> Vec<u8> {
    // Counted first, so that a large tile is never held in a vector that has doubled.
    let size = postcard::experimental::serialized_size(value).expect("it has no unsized sequence");
    postcard::to_extend(value, Vec::with_capacity(size)).expect("a vector takes all")
}

/// The inverse of [`encode`].
pub fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes).map_err(|_| {
        Error::backend("the ranks do not understand each other: run one build of pellicle on all")
    })
}
