//! Where a simulator's VCD goes.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A large core writes this much in some thousand clocks, and viewers choke on more.
const MAX_BYTES: usize = 1 << 30;
/// Half a clock of 100 MHz, in the picoseconds of the Verilog's timescale.
const HALF_CLOCK: u64 = 5000;

/// Every signal of one core, from its reset on. Clones are handles to the same file.
#[derive(Clone)]
pub struct Waveform(Arc<Mutex<State>>);

struct State {
    file: BufWriter<File>,
    fault: Option<io::Error>,
    bytes: usize,
    half_clocks: u64,
    cores: usize,
    is_cut: bool,
}

impl Waveform {
    /// Into an empty file.
    pub fn new(file: File) -> Self {
        let file = BufWriter::new(file);
        let state = State { file, fault: None, bytes: 0, half_clocks: 0, cores: 0, is_cut: false };
        Self(Arc::new(state.into()))
    }

    /// Flushes the file, and returns a warning if the waveform is incomplete.
    pub fn finish(&self) -> io::Result<Option<String>> {
        let mut state = self.state();
        state.fault.take().map_or_else(|| state.file.flush(), Err)?;
        let clocks = state.half_clocks / 2;
        Ok(match (state.is_cut, state.cores) {
            (true, _) => Some(format!(
                "the waveform ends after {clocks} clocks, at {} GiB: crop the image to see the rest",
                MAX_BYTES >> 30
            )),
            (_, 0) => Some("the waveform is empty, as no core ran".into()),
            (_, 1) => None,
            _ => {
                Some("the planes needed cores of several widths; the waveform has the first".into())
            }
        })
    }

    /// Returns the waveform to the first core that asks, and `None` to later ones.
    pub(crate) fn claim(&self) -> Option<Self> {
        let mut state = self.state();
        state.cores += 1;
        (state.cores == 1).then(|| self.clone())
    }

    /// The time of the next half of a clock, if that is to be written.
    pub(crate) fn next_time(&self) -> Option<u64> {
        let mut state = self.state();
        state.is_cut = state.bytes >= MAX_BYTES;
        (!state.is_cut && state.fault.is_none()).then(|| {
            state.half_clocks += 1;
            (state.half_clocks - 1) * HALF_CLOCK
        })
    }

    /// A fault waits for [`Self::finish`], since neither simulator has a way to report one.
    pub(crate) fn append(&self, text: &[u8]) {
        let mut state = self.state();
        state.bytes += text.len();
        if let Err(fault) = state.file.write_all(text) {
            state.fault.get_or_insert(fault);
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for Waveform {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.append(text);
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
