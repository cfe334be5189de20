//! The core's output for a sequence of frames: the reference, the flags, and the offset in video.

use ndarray::Array2;
use pellicle_fixed::realtime::*;
use pellicle_runtime::{Cancelled, Progress};

use super::reference::{self, Unwrapped};

/// A pixel as the core takes it: a phase in which 2^bits is one cycle, and a quality in which 0
/// means masked.
pub type CorePixel = (u32, u8);

/// Gives the output of the unwrapping core, bit for bit.
#[derive(Clone, Debug)]
pub struct CoreModel {
    bits: usize,
    /// In video: the reference frame's unwrapped guide phase at each probe that was not masked. It is
    /// empty until there is such a frame.
    probes: Option<Vec<Option<i32>>>,
}

impl CoreModel {
    /// A core for phases of `bits`, just after its reset.
    pub fn new(bits: usize, video: bool) -> Self {
        Self { bits, probes: video.then(Vec::new) }
    }

    /// The output for the next frame.
    ///
    /// # Errors
    /// `progress` asked to stop.
    pub fn frame(
        &mut self,
        pixels: &Array2<CorePixel>,
        progress: Progress,
    ) -> Result<Array2<u32>, Cancelled> {
        let (bits, limit) = (self.bits, cycle_limit(self.bits));
        let widened = |phase: u32| (phase << (16 - bits)) as i16;
        let phase = pixels.mapv(|(phase, quality)| if quality > 0 { widened(phase) } else { 0 });
        let quality = pixels.mapv(|(_, quality)| i16::from(quality));
        let mut frame = reference::unwrap(&phase, &quality, progress)?;
        self.follow_reference(&mut frame, &phase, &quality);

        Ok(Array2::from_shape_fn(pixels.dim(), |r| {
            // A masked pixel keeps its own phase too, on the cycle nearest to its neighbours' mean.
            let own = widened(pixels[r].0);
            let guide = guide_phase(phase[r], frame.guides[r]) & CORRECTION | own & !CORRECTION;
            let cycles = frame.cycles[r] + i32::from(step(guide, own)) - i32::from(own < 0);
            let held = cycles.clamp(-limit, limit - 1);
            let is_doubtful = is_doubtful(frame.guides[r]) || frame.is_cut[r] || held != cycles;
            let unwrapped = (held << bits).cast_unsigned() | pixels[r].0;
            (unwrapped & ((1 << UNWRAPPED_BITS) - 1))
                | (DOUBTFUL_FRAME * u32::from(frame.is_doubtful))
                | (DOUBTFUL_PIXEL * u32::from(is_doubtful))
        }))
    }

    /// In video, shifts `frame` by the whole cycles that bring most probes nearest to the reference.
    /// The frame then becomes the reference, unless it is blank, or is doubtful and unlike the reference.
    fn follow_reference(
        &mut self,
        frame: &mut Unwrapped,
        phase: &Array2<i16>,
        quality: &Array2<i16>,
    ) {
        let Some(previous) = &mut self.probes else { return };
        let (rows, columns) = (phase.nrows().div_ceil(BLOCK), phase.ncols().div_ceil(BLOCK));
        let probe = |anchor: usize| {
            let r = (BLOCK * (anchor / columns), BLOCK * (anchor % columns));
            let fraction = guide_phase(phase[r], frame.guides[r]) >> (16 - PROBE_BITS);
            (quality[r] > 0).then(|| (frame.cycles[r] << PROBE_BITS) + i32::from(fraction))
        };
        let anchors = (0..rows * columns).step_by(probe_spacing(rows * columns));
        let probes: Vec<_> = anchors.map(probe).collect();

        if probes.iter().all(Option::is_none) {
            return;
        }
        let changes = probes.iter().zip(&*previous).filter_map(|(&now, &then)| Some(now? - then?));
        let votes: Vec<_> =
            changes.map(|it| (it + (1 << (PROBE_BITS - 1))) >> PROBE_BITS).collect();
        let (mut shift, lead) = majority(&votes);
        let is_reference = !frame.is_doubtful || 2 * lead > votes.len() || previous.is_empty();
        if !previous.is_empty() && (votes.is_empty() || shift.abs() >= drift_limit(self.bits)) {
            shift = 0;
            frame.is_doubtful = true;
        }
        frame.cycles -= shift;
        if is_reference {
            *previous = probes.iter().map(|&probe| Some(probe? - (shift << PROBE_BITS))).collect();
        }
    }
}

/// The value that over half of the `votes` have, if there is one, and its lead in Boyer and Moore's
/// algorithm. With no votes it is 0.
fn majority(votes: &[i32]) -> (i32, usize) {
    votes.iter().fold((0, 0), |(candidate, lead), &vote| match lead {
        0 => (vote, 1),
        _ if vote == candidate => (candidate, lead + 1),
        _ => (candidate, lead - 1),
    })
}
