//! How a frame is packed into the beats of a stream.

use crate::kernel::{Format, Shape, clog2};

/// One transfer on an AXI4-Stream.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Beat {
    /// `tdata`, least significant byte first.
    pub data: Vec<u8>,
    /// `tlast`.
    pub last: bool,
    /// `tuser`.
    pub user: bool,
    /// `tdest`.
    pub dest: u8,
}

/// The frames on one side of a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Rows in a frame.
    pub rows: usize,
    /// Samples in a row.
    pub columns: usize,
    /// Samples in a beat. Every row starts a new beat.
    pub lanes: usize,
    /// A sample, before it is padded to whole bytes.
    pub sample: Format,
    /// `tuser` marks a frame's first beat and `tlast` every row's last. Otherwise `tlast` marks
    /// the frame's last.
    pub video: bool,
    /// The kinds of frame that `tdest` tells apart. With one there is no `tdest`.
    pub kinds: usize,
    /// The bytes of a lane and the lanes of a beat are both padded to a power of two.
    pub is_padded: bool,
}

impl Layout {
    /// A stream of single words with no framing.
    pub(crate) fn of_words(sample: Format) -> Self {
        Self { rows: 1, columns: 1, lanes: 1, sample, video: false, kinds: 1, is_padded: false }
    }

    /// Beats in a row.
    pub fn row_beats(&self) -> usize {
        self.columns.div_ceil(self.lanes)
    }

    /// Beats in a frame.
    pub fn frame_beats(&self) -> usize {
        self.rows * self.row_beats()
    }

    /// The shape of `tdata`.
    pub fn beat(&self) -> Shape {
        let lane = self.sample.padded();
        if self.is_padded {
            let lane = Format { bits: lane.bits.next_power_of_two(), ..lane };
            return Shape::row(lane, self.lanes.next_power_of_two());
        }
        Shape::row(lane, self.lanes)
    }

    /// The same frames inside a core, where padding would only cost area.
    pub(crate) fn unpadded(self) -> Self {
        Self { is_padded: false, ..self }
    }

    /// The format of `tdest`.
    pub fn dest(&self) -> Format {
        Format::unsigned(clog2(self.kinds))
    }

    fn lane_bytes(&self) -> usize {
        self.beat().format.bits / 8
    }

    /// The beats of a frame, from its samples in row order.
    pub fn pack<T: Copy + Into<i128>>(&self, samples: &[T]) -> Vec<Beat> {
        self.pack_for(0, samples)
    }

    /// The same for a frame of the kind `dest`.
    pub fn pack_for<T: Copy + Into<i128>>(&self, dest: u8, samples: &[T]) -> Vec<Beat> {
        self.beats(dest, samples).collect()
    }

    /// The same, one beat at a time.
    pub(crate) fn beats<T: Copy + Into<i128>>(
        &self,
        dest: u8,
        samples: &[T],
    ) -> impl Iterator<Item = Beat> {
        let rows = samples.chunks(self.columns);
        let beats = rows.flat_map(|row| row.chunks(self.lanes)).enumerate();
        let tlast_period = if self.video { self.row_beats() } else { self.frame_beats() };
        beats.map(move |(index, lanes)| {
            let bytes =
                |&sample: &T| sample.into().to_le_bytes().into_iter().take(self.lane_bytes());
            let mut data: Vec<u8> = lanes.iter().flat_map(bytes).collect();
            data.resize(self.beat().bits() / 8, 0);
            let (last, user) = ((index + 1) % tlast_period == 0, self.video && index == 0);
            Beat { data, last, user, dest }
        })
    }

    /// The samples of a frame in row order, or `None` unless [`pack`](Self::pack) gives exactly
    /// these beats for them, including `tlast`, `tuser` and the padding.
    pub fn unpack(&self, beats: &[Beat]) -> Option<Vec<i128>> {
        let sample = |bytes: &[u8]| {
            let raw = bytes.iter().rev().fold(0, |value, &byte| value << 8 | i128::from(byte));
            self.sample.wrap(raw)
        };
        let samples: Vec<i128> = (beats.chunks(self.row_beats()))
            .flat_map(|row| {
                let lanes = row
                    .iter()
                    .flat_map(|beat| beat.data.chunks(self.lane_bytes()).take(self.lanes));
                lanes.take(self.columns).map(sample)
            })
            .collect();
        (beats.len() == self.frame_beats() && self.pack(&samples) == beats).then_some(samples)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAYOUT: Layout = Layout {
        rows: 2,
        columns: 3,
        lanes: 2,
        sample: Format { bits: 10, signed: true },
        video: true,
        kinds: 1,
        is_padded: false,
    };
    const SAMPLES: [i128; 6] = [1, -2, 0x103, 4, 5, -512];

    #[test]
    fn rows_start_a_new_beat_and_lanes_are_padded_to_bytes() {
        let beat = |data: [u8; 4], last, user| Beat { data: data.into(), last, user, dest: 0 };
        let expected = [
            beat([1, 0, 0xfe, 0xff], false, true),
            beat([3, 1, 0, 0], true, false),
            beat([4, 0, 5, 0], false, false),
            beat([0, 0xfe, 0, 0], true, false),
        ];
        assert_eq!(LAYOUT.pack(&SAMPLES), expected);
        assert_eq!(LAYOUT.unpack(&expected), Some(SAMPLES.into()));
    }

    #[test]
    fn unpack_refuses_wrong_framing_and_padding() {
        let faults: [fn(&mut [Beat]); 3] = [
            |beats| beats[1].last = false,
            |beats| beats[1].data[2] = 1,
            |beats| beats[0].data[1] = 0x80,
        ];
        for fault in faults {
            let mut beats = LAYOUT.pack(&SAMPLES);
            fault(&mut beats);
            assert_eq!(LAYOUT.unpack(&beats), None);
        }
    }
}
