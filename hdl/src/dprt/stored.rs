use super::projection::Projection;
use super::sequencer::Sequencer;
use super::strip::Strip;
use crate::cells::{AdderTree, Delay, Ram, Reg};
use crate::kernel::*;
use crate::stream::RowPorts;

/// Steps from the sequencer to the strip: one to look up the row, one to read it.
const FETCH: usize = 2;

/// The scalable projector: the image waits in RAM, passes through the strip H rows at a time, and
/// the strips' sums accumulate in a second RAM.
#[derive(LogicBlock)]
pub(super) struct Stored {
    title: Title,
    io: RowPorts,
    sequencer: Sequencer,
    image: Ram,
    /// Row 0 never turns, so it is what every direction's sums start from.
    row_0: Reg<Row>,
    blank: Reg<bool>,
    strip: Strip,
    partial: Ram,
    so_far: Bus<Local>,
    total: Reg<Row>,
    was_valid: Reg<bool>,

    // The sequencer's orders, each delayed to the step that obeys it.
    load: Delay,
    turn: Delay,
    read_address: Delay,
    first_strip: Delay,
    write_address: Delay,
    write: Delay,
    valid: Delay,
}
ports!(Stored, RowPorts);

impl Stored {
    pub fn new(projection: Projection) -> Self {
        let (n, index) = (projection.n, Format::index(projection.n));
        let load_order = projection.load_order();
        let strip_0 = &load_order[load_order.len() - projection.rows..];
        let summed = FETCH + AdderTree::steps(projection.rows);
        let summary = format!("Ray sums of an image in RAM, in {} strips.", projection.strips());
        Self {
            title: Title::new("projector", summary),
            io: projection.ports(n),
            sequencer: Sequencer::new(projection),
            image: Ram::new(n, projection.sample_row()),
            row_0: Reg::new(projection.sample_row()),
            blank: Reg::default(),
            strip: Strip::new(projection, strip_0),
            partial: Ram::new(n, projection.sum_row()),
            so_far: Bus::new(projection.sum_row()),
            total: Reg::new(projection.sum_row()),
            was_valid: Reg::default(),
            load: Delay::flag(FETCH),
            turn: Delay::flag(FETCH),
            read_address: Delay::new(index, summed - 1),
            first_strip: Delay::flag(summed),
            write_address: Delay::new(index, 2),
            write: Delay::flag(summed + 1),
            valid: Delay::flag(summed + 1),
        }
    }

    /// Clocks from `in_complete` to the first row of sums.
    pub fn latency(projection: Projection) -> usize {
        let Projection { n, rows, .. } = projection;
        let (start, accumulate) = (2, 1);
        let last_strip_loaded = start + projection.strips() * (rows + n) - n;
        last_strip_loaded + FETCH + AdderTree::steps(rows) + accumulate
    }
}

impl Logic for Stored {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, row_0, blank, total, was_valid);
        clock!(self, clock, sequencer, image, strip, partial);
        clock!(self, clock, load, turn, read_address, first_strip, write_address, write, valid);

        // Store the image.
        self.image.write.next = self.in_valid.val();
        self.image.write_address.next = self.in_index.val();
        self.image.write_data.next = self.in_row.val();
        if self.in_valid.val() && self.in_index.val() == 0 {
            self.row_0.d.next = self.in_row.val();
        }
        self.sequencer.rst.next = self.rst.val();
        self.sequencer.advance.next = self.advance.val();
        self.sequencer.start.next = self.in_complete.val();

        // Delay the sequencer's orders. Those that do nothing alone need no reset.
        self.load.early.next = self.sequencer.load.val().into();
        self.turn.early.next = self.sequencer.turn.val().into();
        self.read_address.early.next = self.sequencer.direction.val();
        self.first_strip.early.next = self.sequencer.first_strip.val().into();
        self.write_address.early.next = self.read_address.late.val();
        self.write.early.next = self.sequencer.turn.val().into();
        self.valid.early.next =
            (self.sequencer.turn.val() && self.sequencer.last_strip.val()).into();
        self.load.advance.next = self.advance.val();
        self.turn.advance.next = self.advance.val();
        self.read_address.advance.next = self.advance.val();
        self.first_strip.advance.next = self.advance.val();
        self.write_address.advance.next = self.advance.val();
        self.write.advance.next = self.advance.val();
        self.valid.advance.next = self.advance.val();
        self.load.rst.next = false;
        self.turn.rst.next = false;
        self.read_address.rst.next = false;
        self.first_strip.rst.next = false;
        self.write_address.rst.next = false;
        self.write.rst.next = self.rst.val();
        self.valid.rst.next = self.rst.val();

        // Load a strip and turn it.
        self.image.read.next = self.advance.val();
        self.image.read_address.next = self.sequencer.row.val();
        if self.advance.val() {
            self.blank.d.next = self.sequencer.row.val() == 0;
        }
        for j in 0..self.in_row.lanes() {
            if self.blank.q.val() {
                self.strip.row[j].next = 0;
            } else {
                self.strip.row[j].next = self.image.read_data[j].val();
            }
        }
        self.strip.load.next = self.advance.val() && self.load.late.val() == 1;
        self.strip.turn.next = self.advance.val() && self.turn.late.val() == 1;
        self.strip.advance.next = self.advance.val();

        // Accumulate. A sum is written two steps after its read, and read again three or more
        // after: loading the next strip takes a step, and that strip begins with direction 0.
        self.partial.read.next = self.advance.val();
        self.partial.read_address.next = self.read_address.late.val();
        for j in 0..self.so_far.lanes() {
            if self.first_strip.late.val() == 1 {
                self.so_far[j].next = self.row_0.q[j].val();
            } else {
                self.so_far[j].next = self.partial.read_data[j].val();
            }
        }
        if self.advance.val() {
            for j in 0..self.so_far.lanes() {
                self.total.d[j].next = self.so_far[j].val() + self.strip.sum[j].val();
            }
        }
        self.partial.write.next = self.write.late.val() == 1;
        self.partial.write_address.next = self.write_address.late.val();
        self.partial.write_data.next = self.total.q.val();

        // Once the first direction leaves, the image is no longer needed: let the next one in.
        self.out_valid.next = self.valid.late.val() == 1;
        self.out_row.next = self.total.q.val();
        self.resume.next = self.advance.val() && self.out_valid.val() && !self.was_valid.q.val();
        if self.advance.val() {
            self.was_valid.d.next = self.out_valid.val();
        }
    }
}
