use pellicle_fixed::realtime::Statistic;

use super::raster::{Borders, Raster};
use super::terms::Terms;
use super::words::*;
use crate::cells::{AdderTree, DelayLine, Reg, Taps};
use crate::kernel::*;

const TAPS: usize = Borders::TAPS;
/// The steps of a tree of that many terms.
const TREE_STEPS: usize = 3;

/// Sums a statistic over each block, and then over the window of blocks around it.
///
/// It steps once for each block of each row of pixels, and its lags are in such steps. A column of
/// blocks has one word in a line buffer: the sum so far, and the last few finished sums.
#[derive(LogicBlock)]
pub(super) struct BlockWindow {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub block_ce: Flag<In>,
    pub term: Wire<In>,
    /// These two lag as `row_sum` does.
    pub starts_block_row: Flag<In>,
    pub in_first_row: Flag<In>,
    /// This lags as the centre of the window does.
    pub is_inside: Bus<In>,
    pub total: Wire<Out>,
    old_sum: Wire<Local>,
    old_history: Wire<Local>,
    finished: Bus<Local>,
    /// The sum of the block's pixels in this row.
    row_sum: Reg,
    /// The sum of its rows so far.
    sum: Reg,
    /// The scaled sums of the blocks above, the nearest in the low bits.
    history: Reg,
    line: DelayLine,
    down: AdderTree,
    columns: Taps,
    across: AdderTree,
    in_window: Vec<Const<bool>>,
    finished_at: Vec<Const>,
    sum_bits: Const,
    scaled_bits: Const,
    shift: Const,
    rounding: Const,
}

impl BlockWindow {
    pub const ROW_SUM_LAG: usize = Terms::LAG / BLOCK + 1;
    pub const CENTRE_LAG: usize = Self::ROW_SUM_LAG + 1 + TREE_STEPS + TAPS / 2;

    /// The lag of `total`. The window's last row of blocks is finished three such rows after its centre began.
    pub fn lag(raster: Raster) -> usize {
        3 * BLOCK * raster.in_blocks().stride + Self::CENTRE_LAG + TREE_STEPS
    }

    pub fn new(raster: Raster, statistic: Statistic) -> Self {
        let (scaled, shift, rounding): (_, usize, usize) = match statistic {
            Statistic::Quality => (Format::unsigned(11), 1, 0),
            Statistic::Residues => (Format::unsigned(5), 0, 0),
            _ => (Format::signed(11), 5, 16),
        };
        let (sum_bits, side) = (scaled.bits + shift, statistic.window());
        let (reach, history_len) = (side / 2, TAPS / 2 + 1 + side / 2);
        let history = Format::unsigned(history_len * scaled.bits);
        Self {
            title: Title::new(
                "block_window",
                format!("Sums a statistic over a window of {side} x {side} blocks."),
            ),
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            block_ce: Flag::default(),
            term: Wire::new(TERM),
            starts_block_row: Flag::default(),
            in_first_row: Flag::default(),
            is_inside: Bus::new(Shape::flags(TAPS)),
            total: Wire::new(TOTAL),
            old_sum: Wire::new(Format::unsigned(sum_bits)),
            old_history: Wire::new(history),
            finished: Bus::new(Shape::row(scaled, history_len)),
            row_sum: Reg::new(Format::unsigned(sum_bits)),
            sum: Reg::new(Format::unsigned(sum_bits)),
            history: Reg::new(history),
            line: DelayLine::new(
                Format::unsigned(sum_bits + history.bits),
                raster.in_blocks().stride - 1,
            ),
            down: AdderTree::new(TAPS, scaled.into(), TOTAL.bits),
            columns: Taps::new(scaled.sum_of(TAPS), TAPS, 1),
            across: AdderTree::new(TAPS, scaled.sum_of(TAPS).into(), TOTAL.bits),
            in_window: (0..TAPS).map(|k| (k.abs_diff(TAPS / 2) <= reach).into()).collect(),
            finished_at: (0..history_len).map(|k| Const::from(k * scaled.bits)).collect(),
            sum_bits: sum_bits.into(),
            scaled_bits: scaled.bits.into(),
            shift: shift.into(),
            rounding: rounding.into(),
        }
    }
}

impl Logic for BlockWindow {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, row_sum, sum, history);
        clock!(self, clock, line, down, columns, across);

        self.old_sum.next = self.line.dout.val();
        self.old_history.next = self.line.dout.val() >> self.sum_bits.val();
        if self.block_ce.val() {
            self.row_sum.d.next = self.term.val();
            if self.starts_block_row.val() {
                self.sum.d.next = self.row_sum.q.val() + self.rounding.val();
                self.history.d.next = (self.old_history.val() << self.scaled_bits.val())
                    | (self.old_sum.val() >> self.shift.val());
            } else {
                self.sum.d.next = self.row_sum.q.val() + self.old_sum.val();
                self.history.d.next = self.old_history.val();
            }
            if self.in_first_row.val() {
                self.history.d.next = 0;
            }
        } else if self.ce.val() {
            self.row_sum.d.next = self.row_sum.q.val() + self.term.val();
        }
        self.line.restart.next = self.restart.val();
        self.line.ce.next = self.block_ce.val();
        self.line.din.next = (self.history.q.val() << self.sum_bits.val()) | self.sum.q.val();

        for k in 0..self.finished_at.len() {
            self.finished[k].next = self.history.q.val() >> self.finished_at[k].val();
        }
        self.down.ce[0].next = self.block_ce.val().into();
        self.columns.restart.next = self.restart.val();
        self.columns.ce.next = self.block_ce.val();
        self.columns.din.next = self.down.sum[0].val();
        self.across.ce[0].next = self.block_ce.val().into();
        for k in 0..self.in_window.len() {
            if self.in_window[k].val() {
                self.down.term[k][0].next = self.finished[k].val();
            } else {
                self.down.term[k][0].next = 0;
            }
            if self.in_window[k].val() && self.is_inside[k].val() == 1 {
                self.across.term[k][0].next = self.columns.tap[k].val();
            } else {
                self.across.term[k][0].next = 0;
            }
        }
        self.total.next = self.across.sum[0].val();
    }
}
