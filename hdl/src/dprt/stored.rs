use super::projection::Projection;
use super::sequencer::Sequencer;
use super::strip::Strip;
use crate::cells::{AdderTree, Delay, Fanout, Ram, Reg};
use crate::kernel::*;
use crate::stream::RowPorts;

/// Steps from the sequencer to the strip: two to look up the row, one to read it.
const FETCH: usize = 3;

/// The scalable projector: the image waits in RAM, passes through the strip H rows at a time, and
/// the strips' sums accumulate in a second RAM.
///
/// A block RAM's clock-to-output delay is most of a clock, so its output is registered before any
/// adder.
#[derive(LogicBlock)]
pub(super) struct Stored {
    title: Title,
    io: RowPorts,
    sequencer: Sequencer,
    image: Ram,
    /// A row is on `in_row`, and this is its address.
    storing: Reg<bool>,
    stored_row: Reg,
    /// Row 0 never rotates, so it is the initial value of every direction's sums.
    row_0: Reg<Row>,
    at_row_0: Fanout,
    strip: Strip,
    partial: Ram,
    /// The sums of the earlier strips for one direction.
    partial_sum: Reg<Row>,
    base: Bus<Local>,
    /// One direction's sums over the strips so far. After the last strip they are the output.
    total: Reg<Row>,
    /// The output was valid in the last step. Its rise frees the image's RAM.
    was_valid: Reg<bool>,

    // The sequencer's control signals, each delayed to the pipeline stage that uses it.
    blank: Fanout,
    will_rotate: Delay,
    rotates: Fanout,
    read_address: Delay,
    will_start: Delay,
    starts: Fanout,
    write_address: Delay,
    write: Delay,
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
        let summary = format!("Ray sums of an image in RAM, in {} strips.", projection.strips());
        Self {
            title: Title::new("projector", summary),
            io: projection.ports(),
            sequencer: Sequencer::new(projection),
            image: Ram::new(n, projection.sample_row()),
            storing: Reg::default(),
            stored_row: Reg::new(index),
            row_0: Reg::new(projection.sample_row()),
            at_row_0: Fanout::flag(n),
            strip: Strip::new(projection, strip_0),
            partial: Ram::new(n, projection.sum_row()),
            partial_sum: Reg::new(projection.sum_row()),
            base: Bus::new(projection.sum_row()),
            total: Reg::new(projection.sum_row()),
            was_valid: Reg::default(),
            blank: Fanout::flag(if has_blanks { n } else { 1 }),
            will_rotate: Delay::flag(FETCH - 1),
            rotates: Fanout::flag(n),
            read_address: Delay::new(index, totalled - 3),
            will_start: Delay::flag(totalled - 2),
            starts: Fanout::flag(n),
            write_address: Delay::new(index, 3),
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
        dff_setup!(self, clock, storing, stored_row, row_0, partial_sum, total, was_valid);
        clock!(
            self,
            clock,
            sequencer,
            image,
            at_row_0,
            strip,
            partial,
            blank,
            will_rotate,
            rotates
        );
        clock!(
            self,
            clock,
            read_address,
            will_start,
            starts,
            write_address,
            write,
            valid_ahead,
            valid
        );

        // Store the image.
        self.storing.d.next = self.in_valid_ahead.val();
        if self.in_valid_ahead.val() {
            if self.in_first.val() {
                self.stored_row.d.next = 0;
            } else {
                self.stored_row.d.next = self.stored_row.q.val() + 1;
            }
        }
        self.image.write.next = self.storing.q.val();
        self.image.write_address.next = self.stored_row.q.val();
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

        // Delay the control signals. Those that have no effect on their own need no reset.
        self.blank.din.next = (self.has_blanks.val() && self.sequencer.row.val() == 0).into();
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
        self.will_rotate.rst.next = false;
        self.read_address.rst.next = false;
        self.will_start.rst.next = false;
        self.write_address.rst.next = false;
        self.write.rst.next = self.rst.val();
        self.valid_ahead.rst.next = self.rst.val();
        self.valid.rst.next = self.rst.val();

        // Load a strip and rotate it.
        self.image.read.next = self.ce.val();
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

        // Accumulate. A sum is written three steps after its read, and read again four or more
        // after: the next strip has to be loaded, and it begins with direction 0.
        self.partial.read.next = self.ce.val();
        self.partial.read_address.next = self.read_address.dout.val();
        for j in 0..self.out_row.lanes() {
            if self.starts.lane[j].val() == 1 {
                self.base[j].next = self.row_0.q[j].val();
            } else {
                self.base[j].next = self.partial_sum.q[j].val();
            }
            if self.lane_ce[j].val() == 1 {
                self.partial_sum.d[j].next = self.partial.read_data[j].val();
                self.total.d[j].next = self.base[j].val() + self.strip.sum[j].val();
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
