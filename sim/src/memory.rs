//! The memory on a core's AXI4 master. It can be slow or fail, and it checks the protocol.

use std::collections::VecDeque;
use std::ops::Range;

use pellicle_hdl::unwrap::Region;

use crate::pins::{Burst, MemoryInputs, MemoryOutputs};

const OKAY: u8 = 0b00;
const SLVERR: u8 = 0b10;
const INCR: u8 = 0b01;
const PAGE_BYTES: usize = 4096;

/// How the memory answers.
#[derive(Clone, Copy, Debug, Default)]
pub struct MemoryBehaviour {
    /// The chance, below 1, that a channel stalls in a clock.
    pub stalls: f64,
    /// The clocks from a request to its first response.
    pub latency: u64,
    /// It takes a write's address only once the data has come, as AXI allows.
    pub waits_for_data: bool,
    /// The write burst with this number, from 0 at the last reset, is lost and gets an error response.
    pub failing_write: Option<usize>,
    /// The read burst with this number gives noise and an error response.
    pub failing_read: Option<usize>,
}

/// A write takes effect only with its response, and a read at once: the worst order that AXI allows.
pub(crate) struct Memory {
    pub behaviour: MemoryBehaviour,
    /// The first rule that the core broke.
    pub fault: Option<&'static str>,
    region: Region,
    bytes: Vec<u8>,
    random: fastrand::Rng,
    clock: u64,
    queues: Queues,
}

/// What a reset clears.
#[derive(Default)]
struct Queues {
    inputs: MemoryInputs,
    /// What the core offered in the last clock, and was not taken.
    held: MemoryOutputs,
    write_addresses: VecDeque<Range<usize>>,
    partial_write: Vec<u8>,
    write_data: VecDeque<Vec<u8>>,
    /// Each with the clock from which it is due.
    writes: VecDeque<(u64, Range<usize>, Vec<u8>)>,
    read_beats: VecDeque<(u64, (u64, u8, bool))>,
    write_count: usize,
    read_count: usize,
}

impl Memory {
    pub fn new(region: Region, seed: u64) -> Self {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed), vec![0; region.bytes()]);
        random.fill(&mut bytes);
        let (behaviour, queues) = Default::default();
        Self { behaviour, fault: None, region, bytes, random, clock: 0, queues }
    }

    /// What it drives in this clock.
    pub fn inputs(&self) -> MemoryInputs {
        self.queues.inputs
    }

    /// Whether the core is waiting for it.
    pub fn is_busy(&self) -> bool {
        let Queues { held, writes, read_beats, .. } = &self.queues;
        // An address that waits for its data is waiting for the core.
        let is_stalling = held.data.is_some()
            || held.read.is_some()
            || (held.write.is_some() && !self.behaviour.waits_for_data);
        is_stalling || !writes.is_empty() || !read_beats.is_empty()
    }

    pub fn reset(&mut self) {
        self.queues = Queues::default();
    }

    /// Takes the clock's edge, at which the core drives `core`.
    pub fn step(&mut self, core: MemoryOutputs) {
        self.clock += 1;
        if let Err(fault) = self.accept(core) {
            self.fault.get_or_insert(fault);
        }
        self.respond(core);
    }

    fn accept(&mut self, core: MemoryOutputs) -> Result<(), &'static str> {
        let (inputs, held) = (self.queues.inputs, self.queues.held);
        if (held.write.is_some() && held.write != core.write)
            || (held.data.is_some() && held.data != core.data)
            || (held.read.is_some() && held.read != core.read)
        {
            return Err("it changed or withdrew a request to the memory");
        }
        self.queues.held = MemoryOutputs {
            write: core.write.filter(|_| !inputs.awready),
            data: core.data.filter(|_| !inputs.wready),
            read: core.read.filter(|_| !inputs.arready),
            ..MemoryOutputs::default()
        };

        let (due, beat_bytes) = (self.clock + self.behaviour.latency, self.region.data_bits / 8);
        if let Some(burst) = core.write.filter(|_| inputs.awready) {
            let range = self.range(burst)?;
            self.queues.write_addresses.push_back(range);
        }
        if let Some((data, strobes, is_last)) = core.data.filter(|_| inputs.wready) {
            if strobes.count_ones() as usize != beat_bytes {
                return Err("it wrote part of a beat");
            }
            self.queues.partial_write.extend(&data.to_le_bytes()[..beat_bytes]);
            if is_last {
                self.queues.write_data.push_back(std::mem::take(&mut self.queues.partial_write));
            }
        }
        if !self.queues.write_addresses.is_empty()
            && let Some(data) = self.queues.write_data.pop_front()
        {
            let range = self.queues.write_addresses.pop_front().expect("there is one");
            if range.len() != data.len() {
                return Err("its wlast is on the wrong beat");
            }
            self.queues.writes.push_back((due, range, data));
        }
        if let Some(burst) = core.read.filter(|_| inputs.arready) {
            let fails = self.behaviour.failing_read == Some(self.queues.read_count);
            self.queues.read_count += 1;
            for (index, bytes) in self.bytes[self.range(burst)?].chunks(beat_bytes).enumerate() {
                let data = bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
                let (data, response) = if fails { (data / 3, SLVERR) } else { (data, OKAY) };
                self.queues
                    .read_beats
                    .push_back((due, (data, response, index == usize::from(burst.length))));
            }
        }
        Ok(())
    }

    /// The burst's place in `bytes`.
    fn range(&self, burst: Burst) -> Result<Range<usize>, &'static str> {
        let (start, beat_bytes) = (burst.address as usize, 1 << burst.size);
        let end = start + beat_bytes * (usize::from(burst.length) + 1);
        if burst.kind != INCR || 8 * beat_bytes != self.region.data_bits || start % beat_bytes != 0
        {
            Err("its burst is not of whole, successive beats")
        } else if start / PAGE_BYTES != (end - 1) / PAGE_BYTES {
            Err("its burst crosses a boundary of 4 KiB")
        } else if start < self.region.base || end > self.region.base + self.bytes.len() {
            Err("its burst leaves its region of the memory")
        } else {
            Ok(start - self.region.base..end - self.region.base)
        }
    }

    fn respond(&mut self, core: MemoryOutputs) {
        let [awready, wready, arready, may_answer_write, may_answer_read] =
            [(); 5].map(|()| self.random.f64() >= self.behaviour.stalls);
        let (queues, clock) = (&mut self.queues, self.clock);
        let mut response = queues.inputs.response.filter(|_| !core.bready);
        if response.is_none()
            && let Some((_, range, data)) =
                queues.writes.pop_front_if(|write| may_answer_write && write.0 <= clock)
        {
            let fails = self.behaviour.failing_write == Some(queues.write_count);
            queues.write_count += 1;
            if !fails {
                self.bytes[range].copy_from_slice(&data);
            }
            response = Some(if fails { SLVERR } else { OKAY });
        }
        let data = queues.inputs.data.filter(|_| !core.rready).or_else(|| {
            Some(queues.read_beats.pop_front_if(|beat| may_answer_read && beat.0 <= clock)?.1)
        });
        let awready = awready && !(self.behaviour.waits_for_data && queues.write_data.is_empty());
        queues.inputs = MemoryInputs { awready, wready, arready, response, data };
    }
}
