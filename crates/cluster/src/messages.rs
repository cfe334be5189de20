//! What the master and a worker say to each other.
//!
//! A worker says `Hello`, and for each `Compute`, `Computed`. It then gets `Keep` and says `Written`;
//! or at any time `Discard`, and says `Dropped`. Its last word is `Left`, after `Stop` or a failure.
//! One whose GPU has failed says `Hello` again, as a worker on the CPU.

use ndarray::Array3;
use pellicle_deconv::tiles::SampleCounts;
use pellicle_runtime::Error;
use serde::{Deserialize, Serialize};

/// What a worker is.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Profile {
    /// The name of its GPU.
    pub gpu: Option<String>,
    /// Whether that is the emulator of the tests.
    pub is_emulated: bool,
    /// On the CPU.
    pub threads: usize,
    /// Whether it reads and writes its own tiles.
    pub has_storage: bool,
    /// Why the CPU does what a GPU was to do.
    pub gpu_failure: Option<pellicle_runtime::Message>,
}

/// What is known of a finished tile.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Receipt {
    /// Its number.
    pub tile: usize,
    /// Of its pixels, and then its result.
    pub checksum: u64,
    /// Of its pixels.
    pub census: SampleCounts,
}

#[derive(Deserialize, Serialize)]
pub enum Order {
    /// To a rank alone: the job follows, as a broadcast.
    Start,
    Compute {
        tile: usize,
        pixels: Option<Array3<f32>>,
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
        receipt: Receipt,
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

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    // Counted first, so that a large tile is never held in a vector that has doubled.
    let size = postcard::experimental::serialized_size(value).expect("it has no unsized sequence");
    postcard::to_extend(value, Vec::with_capacity(size)).expect("a vector takes all")
}

pub fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, Error> {
    postcard::from_bytes(bytes).map_err(|_| {
        Error::backend("the ranks do not understand each other: run one build of pellicle on all")
    })
}
