use crate::cells::{AdderTree, Delay, Ram, Reg};
use crate::dprt::projection::Projection;
use crate::dprt::row_sum::RowSum;
use crate::kernel::*;

/// Direction N, the sums of the rows. Its pass reads row 0 in every step, which leaves the sum of row 0
/// in every lane. This gives each row's difference from that, to be added to the lanes as they go by.
#[derive(LogicBlock)]
pub(super) struct RowSums {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub rst: Flag<In>,
    /// The input's rows. The address has the row's number above its buffer, and comes with the row.
    pub row_valid_ahead: Flag<In>,
    pub row: Bus<In>,
    pub address: Wire<In>,
    pub ce: Flag<In>,
    /// High in the steps that take the differences of rows 1 to N - 1, from this `buffer`.
    pub read: Flag<In>,
    pub buffer: Wire<In>,
    /// Three steps after `read`: the next differences. Otherwise zeros.
    pub term: Bus<Out>,
    row_sum: RowSum,
    sum_address: Delay,
    write_address: Delay,
    copy: Vec<Ram>,
    found: Delay,
    /// A row's sum is ready, and a clock later its difference.
    summed: Reg<bool>,
    write: Reg<bool>,
    /// The sum of the frame's row 0.
    first_sum: Reg,
    /// A row's sum minus that.
    difference: Reg,
    /// The row whose difference is read from each copy.
    next_row: Reg<Row>,
    /// The output.
    term_reg: Reg<Row>,
    /// The row that each copy starts with.
    first_row: Vec<Const>,
    rows: Const,
}

impl RowSums {
    pub fn new(projection: Projection) -> Self {
        let Projection { n, rows, sum, .. } = projection;
        let (address, terms) = (Format::index(2 * n), Shape::row(sum, rows));
        Self {
            title: Title::new("row_sums", "Keeps the sums of the rows, for direction N."),
            clock: Signal::default(),
            rst: Flag::default(),
            row_valid_ahead: Flag::default(),
            row: Bus::new(projection.sample_row()),
            address: Wire::new(address),
            ce: Flag::default(),
            read: Flag::default(),
            buffer: Wire::new(Format::unsigned(1)),
            term: Bus::new(terms),
            row_sum: RowSum::new(projection),
            sum_address: Delay::free_running(address, AdderTree::steps(n)),
            write_address: Delay::free_running(address, 1),
            summed: Reg::default(),
            write: Reg::default(),
            copy: (0..rows).map(|_| Ram::new(2 * n, sum.into())).collect(),
            found: Delay::flag(Ram::STEPS),
            first_sum: Reg::new(sum),
            difference: Reg::new(sum),
            next_row: Reg::new(Shape::row(Format::index(n), rows)),
            term_reg: Reg::new(terms),
            first_row: (1..=rows).map(Const::from).collect(),
            rows: rows.into(),
        }
    }
}

impl Logic for RowSums {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, summed, write, first_sum, difference, next_row, term_reg);
        clock!(self, clock, row_sum, sum_address, write_address, found);

        self.row_sum.rst.next = self.rst.val();
        self.row_sum.row_valid_ahead.next = self.row_valid_ahead.val();
        self.row_sum.row.next = self.row.val();
        self.summed.d.next = self.row_sum.sum_valid_ahead.val();
        self.sum_address.din.next = self.address.val();
        if self.summed.q.val() && (self.sum_address.dout.val() >> 1) == 0 {
            self.first_sum.d.next = self.row_sum.sum.val();
        }
        self.difference.d.next = self.row_sum.sum.val() - self.first_sum.q.val();
        self.write.d.next = self.summed.q.val();
        self.write_address.din.next = self.sum_address.dout.val();

        self.found.rst.next = false;
        self.found.ce.next = self.ce.val();
        self.found.din.next = self.read.val().into();
        for h in 0..self.copy.len() {
            self.copy[h].clock.next = self.clock.val();
            self.copy[h].write.next = self.write.q.val();
            self.copy[h].write_address.next = self.write_address.dout.val();
            self.copy[h].write_data[0].next = self.difference.q.val();
            self.copy[h].ce.next = self.ce.val();
            self.copy[h].read_address.next = (self.next_row.q[h].val() << 1) | self.buffer.val();
            if self.ce.val() {
                self.next_row.d[h].next = self.first_row[h].val();
                if self.read.val() {
                    self.next_row.d[h].next = self.next_row.q[h].val() + self.rows.val();
                }
                self.term_reg.d[h].next = 0;
                if self.found.dout.val() == 1 {
                    self.term_reg.d[h].next = self.copy[h].read_data[0].val();
                }
            }
        }
        self.term.next = self.term_reg.q.val();
    }
}
