use super::projection::Projection;
use super::row_counter::RowCounter;
use super::sequencer::Sequencer;
use super::strip::Strip;
use crate::cells::{AdderTree, Delay, Fanout, Ram, Reg};
use crate::kernel::*;
use crate::stream::RowPorts;

/// Steps from the sequencer to the strip: two to look up the row, and those that read it.
const FETCH: usize = 2 + Ram::STEPS;
/// Steps from the read of a partial sum to its write: the RAM's, one to choose it, and one to add.
pub(super) const ACCUMULATE: usize = Ram::STEPS + 2;

/// The scalable projector. The input waits in RAM and passes through the strip H rows at a time, and the
/// strips' sums accumulate in a second RAM. Direction m rotates row i by m i, or by -m i for the inverse.
///
/// The powers of the primitive root g take each value from 1 to N - 1 once. Strip k holds the rows
/// g^(kH + h), and the register of row g^(kH + h) rotates by g^h in every step, whatever k is. After t
/// steps, each row i has thus rotated by t g^h = m i, where m = t g^(-kH) is the same for the whole strip.
/// So no barrel shifter is needed, and the strips differ only in the order of their directions. Strip 0
/// has m = t, and comes last so that the output is in order. Row 0 never rotates, and is in no strip.
///
/// Counted in steps from the sequencer, a row's number is looked up in 2, the row is read in 2 more, the
/// strip's adders take one for each of their levels, and the total takes the last. A partial sum is
/// written 4 steps after its read. The delays below follow from these.
#[derive(LogicBlock)]
pub(super) struct Stored {
    title: Title,
    io: RowPorts,
    sequencer: Sequencer,
    /// One row of the image in each word.
    image: Ram,
    incoming: RowCounter,
    /// Row 0 never rotates, so it is the initial value of every direction's sums.
    row_0: Reg<Row>,
    at_row_0: Fanout,
    strip: Strip,
    /// The sums of the strips so far, one direction in each word.
    partial: Ram,
    /// The sums of the earlier strips for one direction, or row 0 for the first strip.
    partial_sum: Reg<Row>,
    /// One direction's sums over the strips so far. After the last strip they are the output.
    total: Reg<Row>,
    /// The output was valid in the last step. Its rise frees the image's RAM.
    was_valid: Reg<bool>,

    /// The row that is loaded is zeros, since H does not divide N - 1.
    will_blank: Delay,
    blank: Fanout,
    /// The strip rotates instead of loading.
    will_rotate: Delay,
    rotates: Fanout,
    /// The direction whose partial sums are read.
    read_address: Delay,
    /// This is the frame's first strip.
    will_start: Delay,
    starts: Fanout,
    /// The direction whose sums are written back, and when.
    write_address: Delay,
    write: Delay,
    /// The sums are those of the last strip, and so are the output.
    valid_ahead: Delay,
    valid: Delay,
    has_blanks: Const<bool>,
}
ports!(Stored, RowPorts);

impl Stored {
    pub fn new(projection: Projection) -> Self {
        let (n, index) = (projection.n, Format::index(projection.n));
        let load_order = projection.load_order();
        let strip_0 = &load_order[load_order.len() - projection.rows..];
        let totalled = Self::steps(projection);
        let has_blanks = !(n - 1).is_multiple_of(projection.rows);
        let summary = projection.summary(&format!(
            "in {} strips of H = {} rows, with the primitive root g = {}",
            projection.strips(),
            projection.rows,
            projection.root()
        ));
        Self {
            title: Title::new("projector", summary),
            io: projection.ports(),
            sequencer: Sequencer::new(projection),
            image: Ram::new(n, projection.sample_row()),
            incoming: RowCounter::new(n),
            row_0: Reg::new(projection.sample_row()),
            at_row_0: Fanout::flag(n),
            strip: Strip::new(projection, strip_0),
            partial: Ram::new(n, projection.sum_row()),
            partial_sum: Reg::new(projection.sum_row()),
            total: Reg::new(projection.sum_row()),
            was_valid: Reg::default(),
            will_blank: Delay::flag(Ram::STEPS - 1),
            blank: Fanout::flag(if has_blanks { n } else { 1 }),
            will_rotate: Delay::flag(FETCH - 1),
            rotates: Fanout::flag(n),
            read_address: Delay::new(index, totalled - 1 - ACCUMULATE),
            will_start: Delay::flag(totalled - 3),
            starts: Fanout::flag(n),
            write_address: Delay::new(index, ACCUMULATE),
            write: Delay::flag(totalled),
            valid_ahead: Delay::flag(totalled - RowPorts::LEAD),
            valid: Delay::flag(RowPorts::LEAD),
            has_blanks: has_blanks.into(),
        }
    }

    /// Steps from the sequencer to the output.
    pub fn steps(projection: Projection) -> usize {
        FETCH + AdderTree::steps(projection.rows) + 1
    }

    /// Clocks from `in_complete` to the first row of sums.
    pub fn latency(projection: Projection) -> usize {
        let (start, n) = (2, projection.n);
        let last_strip_loaded = start + projection.strips() * (projection.load_steps() + n) - n;
        last_strip_loaded + Self::steps(projection)
    }
}

impl Logic for Stored {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, row_0, partial_sum, total, was_valid);
        clock!(self, clock, sequencer, incoming, image, at_row_0, strip, partial);
        clock!(self, clock, will_blank, blank, will_rotate, rotates, will_start, starts);
        clock!(self, clock, read_address, write_address, write, valid_ahead, valid);

        // Store the image.
        self.incoming.valid_ahead.next = self.in_valid_ahead.val();
        self.incoming.first.next = self.in_first.val();
        self.image.write.next = self.incoming.valid.val();
        self.image.write_address.next = self.incoming.row.val();
        self.image.write_data.next = self.in_row.val();
        self.at_row_0.ce.next = true;
        self.at_row_0.din.next = (self.in_valid_ahead.val() && self.in_first.val()).into();
        for j in 0..self.in_row.lanes() {
            if self.at_row_0.lane[j].val() == 1 {
                self.row_0.d[j].next = self.in_row[j].val();
            }
        }
        self.sequencer.rst.next = self.rst.val();
        self.sequencer.ce.next = self.ce.val();
        self.sequencer.start.next = self.in_complete.val();

        // Delay each control signal to the pipeline stage that uses it. Those that have no effect
        // on their own need no reset.
        self.will_blank.din.next = (self.has_blanks.val() && self.sequencer.row.val() == 0).into();
        self.blank.din.next = self.will_blank.dout.val();
        self.will_rotate.din.next = self.sequencer.rotate.val().into();
        self.rotates.din.next = self.will_rotate.dout.val();
        self.read_address.din.next = self.sequencer.direction.val();
        self.will_start.din.next = self.sequencer.first_strip.val().into();
        self.starts.din.next = self.will_start.dout.val();
        self.write_address.din.next = self.read_address.dout.val();
        self.write.din.next = self.sequencer.rotate.val().into();
        self.valid_ahead.din.next =
            (self.sequencer.rotate.val() && self.sequencer.last_strip.val()).into();
        self.valid.din.next = self.valid_ahead.dout.val();
        self.will_blank.ce.next = self.ce.val();
        self.blank.ce.next = self.ce.val();
        self.will_rotate.ce.next = self.ce.val();
        self.rotates.ce.next = self.ce.val();
        self.read_address.ce.next = self.ce.val();
        self.will_start.ce.next = self.ce.val();
        self.starts.ce.next = self.ce.val();
        self.write_address.ce.next = self.ce.val();
        self.write.ce.next = self.ce.val();
        self.valid_ahead.ce.next = self.ce.val();
        self.valid.ce.next = self.ce.val();
        self.will_blank.rst.next = false;
        self.will_rotate.rst.next = false;
        self.read_address.rst.next = false;
        self.will_start.rst.next = false;
        self.write_address.rst.next = false;
        self.write.rst.next = self.rst.val();
        self.valid_ahead.rst.next = self.rst.val();
        self.valid.rst.next = self.rst.val();

        // Load a strip and rotate it.
        self.image.ce.next = self.ram_ce.val();
        self.image.read_address.next = self.sequencer.row.val();
        if self.has_blanks.val() {
            for j in 0..self.in_row.lanes() {
                if self.blank.lane[j].val() == 1 {
                    self.strip.row[j].next = 0;
                } else {
                    self.strip.row[j].next = self.image.read_data[j].val();
                }
            }
        } else {
            self.strip.row.next = self.image.read_data.val();
        }
        self.strip.ring_ce.next = self.lane_ce.val();
        self.strip.rotate.next = self.rotates.lane.val();
        self.strip.ce.next = self.lane_ce.val();

        // Accumulate. Loading the next strip leaves time to write a sum before it is read again.
        self.partial.ce.next = self.ram_ce.val();
        self.partial.read_address.next = self.read_address.dout.val();
        for j in 0..self.out_row.lanes() {
            if self.lane_ce[j].val() == 1 {
                if self.starts.lane[j].val() == 1 {
                    self.partial_sum.d[j].next = self.row_0.q[j].val();
                } else {
                    self.partial_sum.d[j].next = self.partial.read_data[j].val();
                }
                self.total.d[j].next = self.partial_sum.q[j].val() + self.strip.sum[j].val();
            }
        }
        self.partial.write.next = self.write.dout.val() == 1;
        self.partial.write_address.next = self.write_address.dout.val();
        self.partial.write_data.next = self.total.q.val();
        self.out_valid_ahead.next = self.valid_ahead.dout.val() == 1;
        self.out_row.next = self.total.q.val();

        // Once the first direction leaves, the image is no longer needed: let the next one in.
        self.resume.next = self.ce.val() && self.valid.dout.val() == 1 && !self.was_valid.q.val();
        if self.ce.val() {
            self.was_valid.d.next = self.valid.dout.val() == 1;
        }
    }
}
