use super::row_sums::RowSums;
use super::sequencer::Sequencer;
use crate::cells::{AdderTree, Delay, Fanout, Ram, Reg};
use crate::dprt::Direction;
use crate::dprt::projection::Projection;
use crate::dprt::row_counter::RowCounter;
use crate::kernel::*;
use crate::stream::RowPorts;

/// Steps from the sequencer to the rows that it reads.
const FETCH: usize = 1 + Ram::STEPS;

/// Ray sums by Horner's rule. Direction m rotates row i by k = m i, or by -m i for the inverse. As i runs
/// through the rows, k takes every value once, so the sum can be ordered by k.
///
/// Each direction is one pass over the image, in the order of falling k. In each step the accumulator
/// rotates by H lanes and adds H rows, each from its own copy of the image. Direction 0 has no rotation.
/// The RAM has room for two images, so the next one arrives meanwhile.
#[derive(LogicBlock)]
pub(in crate::dprt) struct Horner {
    title: Title,
    io: RowPorts,
    sequencer: Sequencer,
    incoming: RowCounter,
    /// The buffer that the input goes to.
    write_buffer: Reg,
    /// A row's number, above its buffer.
    write_address: Wire<Local>,
    /// One copy of the image for each row of a step.
    image: Vec<Ram>,
    /// The rows of this step. N is odd, so a second one is blank in a pass's first step.
    rows: AdderTree,
    /// Only the forward transform has direction N.
    row_sums: Vec<RowSums>,
    /// What this step adds to each lane.
    addend: Bus<Local>,
    /// What it is added to: the accumulator, rotated.
    earlier: Bus<Local>,
    /// The sums of this pass so far. After its last step they are the output.
    total: Reg<Row>,

    /// A pass's first step, and the pass of direction 0, on their way to the rows that were read.
    first_step: Delay,
    first_pass: Delay,
    /// The second row is zeros.
    blank: Fanout,
    /// The second row is not rotated.
    aligned: Fanout,
    /// The same two signals, on their way to the accumulator.
    will_start: Delay,
    will_stand: Delay,
    /// The accumulator starts from 0.
    starts: Fanout,
    /// The accumulator does not rotate.
    stands: Fanout,
    /// The steps of direction N that add the sums of rows.
    reads_sums: Delay,
    /// A pass ends.
    valid_ahead: Delay,
    /// A pass goes on.
    gap_ahead: Delay,
    /// A frame starts.
    started: Delay,
    n: Const<usize>,
    /// H, the rows that are added in each step.
    height: Const<usize>,
}
ports!(Horner, RowPorts);

impl Horner {
    pub fn new(projection: Projection) -> Self {
        let Projection { direction, n, rows, sum, .. } = projection;
        let (tree, ahead) = (AdderTree::steps(rows), Self::steps(projection) - RowPorts::LEAD);
        let is_forward = direction == Direction::Forward;
        let second_row_lanes = if rows > 1 { n } else { 1 };
        let mut io = projection.ports();
        io.out_gap_ahead = Flag::optional(!is_forward);
        Self {
            title: Title::new(
                "projector",
                projection.summary(&format!("by Horner's rule with H = {rows}")),
            ),
            io,
            sequencer: Sequencer::new(projection),
            incoming: RowCounter::new(n),
            write_buffer: Reg::new(Format::unsigned(1)),
            write_address: Wire::new(Format::index(2 * n)),
            image: (0..rows).map(|_| Ram::new(2 * n, projection.sample_row())).collect(),
            rows: AdderTree::new(rows, projection.sample_row(), sum.bits),
            row_sums: is_forward.then(|| RowSums::new(projection)).into_iter().collect(),
            addend: Bus::new(projection.sum_row()),
            earlier: Bus::new(projection.sum_row()),
            total: Reg::new(projection.sum_row()),
            first_step: Delay::flag(FETCH - 1),
            first_pass: Delay::flag(FETCH - 1),
            blank: Fanout::flag(second_row_lanes),
            aligned: Fanout::flag(second_row_lanes),
            will_start: Delay::flag(tree),
            will_stand: Delay::flag(tree),
            starts: Fanout::flag(n),
            stands: Fanout::flag(n),
            reads_sums: Delay::flag(tree),
            valid_ahead: Delay::flag(ahead),
            gap_ahead: Delay::flag(ahead),
            started: Delay::flag(ahead),
            n: n.into(),
            height: rows.into(),
        }
    }

    /// Steps from the sequencer to the output.
    pub fn steps(projection: Projection) -> usize {
        FETCH + AdderTree::steps(projection.rows) + 1
    }

    /// Clocks from `in_complete` to the first row of sums.
    pub fn latency(projection: Projection) -> usize {
        let start = 2;
        start + projection.row_spacing() - 1 + Self::steps(projection)
    }
}

impl Logic for Horner {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, write_buffer, total);
        clock!(self, clock, sequencer, incoming, rows, first_step, first_pass, blank, aligned);
        clock!(self, clock, will_start, will_stand, starts, stands, reads_sums);
        clock!(self, clock, valid_ahead, gap_ahead, started);

        // Store the image.
        self.incoming.valid_ahead.next = self.in_valid_ahead.val();
        self.incoming.first.next = self.in_first.val();
        self.write_address.next = (self.incoming.row.val() << 1) | self.write_buffer.q.val();
        if self.rst.val() {
            self.write_buffer.d.next = 0;
        } else if self.in_complete.val() {
            self.write_buffer.d.next = self.write_buffer.q.val() ^ 1;
        }
        self.sequencer.rst.next = self.rst.val();
        self.sequencer.ce.next = self.ce.val();
        self.sequencer.start.next = self.in_complete.val();

        // Delay each control signal to the pipeline stage that uses it. Those that have no effect
        // on their own need no reset.
        self.first_step.din.next = self.sequencer.first_step.val().into();
        self.first_pass.din.next = self.sequencer.first_pass.val().into();
        self.blank.din.next = self.first_step.dout.val();
        self.aligned.din.next = self.first_pass.dout.val();
        self.will_start.din.next = self.first_step.dout.val();
        self.will_stand.din.next = self.first_pass.dout.val();
        self.starts.din.next = self.will_start.dout.val();
        self.stands.din.next = self.will_stand.dout.val();
        self.reads_sums.din.next =
            (self.sequencer.last_pass.val() && !self.sequencer.last_step.val()).into();
        self.valid_ahead.din.next = self.sequencer.last_step.val().into();
        self.gap_ahead.din.next =
            (self.sequencer.busy.val() && !self.sequencer.last_step.val()).into();
        self.started.din.next = (self.sequencer.busy.val()
            && self.sequencer.first_pass.val()
            && self.sequencer.first_step.val())
        .into();
        self.first_step.ce.next = self.ce.val();
        self.first_pass.ce.next = self.ce.val();
        self.blank.ce.next = self.ce.val();
        self.aligned.ce.next = self.ce.val();
        self.will_start.ce.next = self.ce.val();
        self.will_stand.ce.next = self.ce.val();
        self.starts.ce.next = self.ce.val();
        self.stands.ce.next = self.ce.val();
        self.reads_sums.ce.next = self.ce.val();
        self.valid_ahead.ce.next = self.ce.val();
        self.gap_ahead.ce.next = self.ce.val();
        self.started.ce.next = self.ce.val();
        self.first_step.rst.next = false;
        self.first_pass.rst.next = false;
        self.will_start.rst.next = false;
        self.will_stand.rst.next = false;
        self.reads_sums.rst.next = false;
        self.valid_ahead.rst.next = self.rst.val();
        self.gap_ahead.rst.next = self.rst.val();
        self.started.rst.next = self.rst.val();

        // Read the rows and add them. The second is rotated by one lane more than the first.
        for h in 0..self.image.len() {
            self.image[h].clock.next = self.clock.val();
            self.image[h].write.next = self.incoming.valid.val();
            self.image[h].write_address.next = self.write_address.val();
            self.image[h].write_data.next = self.in_row.val();
            self.image[h].ce.next = self.ram_ce.val();
            self.image[h].read_address.next =
                (self.sequencer.row[h].val() << 1) | self.sequencer.buffer.val();
        }
        self.rows.ce.next = self.lane_ce.val();
        self.rows.term[0].next = self.image[0].read_data.val();
        for h in 1..self.image.len() {
            for d in 0..self.n.val() {
                if self.blank.lane[d].val() == 1 {
                    self.rows.term[h][d].next = 0;
                } else if self.aligned.lane[d].val() == 1 {
                    self.rows.term[h][d].next = self.image[h].read_data[d].val();
                } else {
                    self.rows.term[h][d].next =
                        self.image[h].read_data[(d + 1) % self.n.val()].val();
                }
            }
        }
        for d in 0..self.n.val() {
            self.addend[d].next = self.rows.sum[d].val();
        }
        for k in 0..self.row_sums.len() {
            self.row_sums[k].clock.next = self.clock.val();
            self.row_sums[k].rst.next = self.rst.val();
            self.row_sums[k].row_valid_ahead.next = self.in_valid_ahead.val();
            self.row_sums[k].row.next = self.in_row.val();
            self.row_sums[k].address.next = self.write_address.val();
            self.row_sums[k].ce.next = self.ce.val();
            self.row_sums[k].read.next = self.reads_sums.dout.val() == 1;
            self.row_sums[k].buffer.next = self.sequencer.buffer.val();
            for d in 0..self.height.val() {
                self.addend[d].next = self.rows.sum[d].val() + self.row_sums[k].term[d].val();
            }
        }

        // Accumulate.
        for d in 0..self.n.val() {
            if self.starts.lane[d].val() == 1 {
                self.earlier[d].next = 0;
            } else if self.stands.lane[d].val() == 1 {
                self.earlier[d].next = self.total.q[d].val();
            } else {
                self.earlier[d].next = self.total.q[(d + self.height.val()) % self.n.val()].val();
            }
            if self.lane_ce[d].val() == 1 {
                self.total.d[d].next = self.earlier[d].val() + self.addend[d].val();
            }
        }
        self.out_valid_ahead.next = self.valid_ahead.dout.val() == 1;
        self.out_gap_ahead.next = self.gap_ahead.dout.val() == 1;
        self.out_row.next = self.total.q.val();

        // Once a frame has started, the other buffer is free: let the next one in.
        self.resume.next = self.ce.val() && self.started.dout.val() == 1;
    }
}
