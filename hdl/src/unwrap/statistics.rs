use pellicle_fixed::realtime::CORDIC_ANGLES;

use super::block_window::BlockWindow;
use super::raster::{Axis, Borders, Cursor, Raster};
use super::terms::{STATISTICS, Terms};
use super::words::*;
use crate::cells::{Cordic, DelayLine, Reg};
use crate::kernel::*;

/// No magnitude exceeds this threshold.
const NEVER: i128 = i16::MAX as i128;

/// The lag in slots of a register that steps with `block_ce`, and lags by so many such steps.
fn in_slots(lag: usize) -> usize {
    BLOCK * lag - (BLOCK - 1)
}

/// What the filter needs to know of each block: its slopes, and how strong a mean must be.
#[derive(LogicBlock)]
pub(super) struct Statistics {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub block_ce: Flag<In>,
    pub pixel: Wire<In>,
    /// This lags by [`Self::across_lag`].
    pub across_slope: Wire<Out>,
    pub down_slope: Wire<Out>,
    pub threshold: Wire<Out>,
    /// A quarter of the total quality of the window.
    pub full_strength: Wire<Out>,
    row_place: Wire<Local>,
    terms: Terms,
    cursor: Cursor,
    borders: Borders,
    /// The row of pixels is the first of a row of blocks, and of the frame.
    starts_block_row: Reg<bool>,
    in_first_row: Reg<bool>,
    window: Vec<BlockWindow>,
    slope: Vec<Cordic>,
    /// The magnitude that a mean must exceed to be used.
    block_threshold: Reg,
    /// A quarter of the total quality of the window.
    block_strength: Reg,
    /// Each later use waits in two delays: one for whole blocks, and one for the slots that remain.
    slope_blocks: DelayLine,
    slope_slots: DelayLine,
    limit_blocks: DelayLine,
    limit_slots: DelayLine,
    slope_at: Const,
    strength_at: Const,
}

impl Statistics {
    pub fn across_lag(raster: Raster) -> usize {
        in_slots(BlockWindow::lag(raster) + Cordic::steps(CORDIC_ANGLES.len()))
    }

    /// `down_slope` lags by `down_lag`. The threshold and the strength lag by `limits_lag`.
    pub fn new(raster: Raster, words: Words, down_lag: usize, limits_lag: usize) -> Self {
        let slope_wait = down_lag - Self::across_lag(raster);
        let limits_wait = limits_lag - in_slots(BlockWindow::lag(raster) + 1);
        let limits = Format::unsigned(TOTAL.bits + STRENGTH.bits);
        Self {
            title: Title::new(
                "statistics",
                "Measures the slopes and the noise around each block of 4 x 4 pixels.",
            ),
            names: names![NEVER],
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            block_ce: Flag::default(),
            pixel: Wire::new(words.pixel()),
            across_slope: Wire::new(SLOPE),
            down_slope: Wire::new(SLOPE),
            threshold: Wire::new(TOTAL),
            full_strength: Wire::new(STRENGTH),
            row_place: Wire::new(Format::index(BLOCK)),
            terms: Terms::new(raster, words),
            cursor: Cursor::new(raster.in_blocks(), BlockWindow::ROW_SUM_LAG),
            borders: Borders::new(raster.in_blocks(), Axis::Across, BlockWindow::CENTRE_LAG),
            starts_block_row: Reg::default(),
            in_first_row: Reg::default(),
            window: STATISTICS.map(|statistic| BlockWindow::new(raster, statistic)).into(),
            slope: vec![polar(), polar()],
            block_threshold: Reg::new(Format::unsigned(TOTAL.bits)),
            block_strength: Reg::new(STRENGTH),
            slope_blocks: DelayLine::new(SLOPE, slope_wait / BLOCK),
            slope_slots: DelayLine::new(SLOPE, slope_wait % BLOCK),
            limit_blocks: DelayLine::new(limits, limits_wait / BLOCK),
            limit_slots: DelayLine::new(limits, limits_wait % BLOCK),
            slope_at: (TOTAL.bits - SLOPE.bits).into(),
            strength_at: TOTAL.bits.into(),
        }
    }
}

impl Logic for Statistics {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, starts_block_row, in_first_row, block_threshold, block_strength);
        clock!(self, clock, terms, cursor, borders, slope_blocks, slope_slots, limit_blocks);
        clock!(self, clock, limit_slots);
        for k in 0..self.window.len() {
            self.window[k].clock.next = self.clock.val();
        }
        for k in 0..self.slope.len() {
            self.slope[k].clock.next = self.clock.val();
        }

        self.terms.restart.next = self.restart.val();
        self.terms.ce.next = self.ce.val();
        self.terms.pixel.next = self.pixel.val();
        self.cursor.restart.next = self.restart.val();
        self.cursor.ce.next = self.block_ce.val();
        self.borders.restart.next = self.restart.val();
        self.borders.ce.next = self.block_ce.val();
        self.row_place.next = self.cursor.row.val();
        for k in 0..self.window.len() {
            self.window[k].restart.next = self.restart.val();
            self.window[k].ce.next = self.ce.val();
            self.window[k].block_ce.next = self.block_ce.val();
            self.window[k].starts_block_row.next = self.starts_block_row.q.val();
            self.window[k].in_first_row.next = self.in_first_row.q.val();
            self.window[k].term.next = self.terms.term[k].val();
            self.window[k].is_inside.next = self.borders.is_inside.val();
        }
        for k in 0..self.slope.len() {
            self.slope[k].ce.next = self.block_ce.val();
            self.slope[k].re.next = self.window[2 * k].total.val();
            self.slope[k].im.next = self.window[2 * k + 1].total.val();
        }
        if self.block_ce.val() {
            self.starts_block_row.d.next = self.row_place.val() == 0;
            self.in_first_row.d.next = self.cursor.row.val() == 0;
            // Nothing is filtered unless a residue is near.
            if self.window[6].total.val() == 0 {
                self.block_threshold.d.next = NEVER;
            } else {
                self.block_threshold.d.next =
                    self.window[4].total.val() + (self.window[4].total.val() >> 2);
            }
            self.block_strength.d.next = self.window[5].total.val() >> 2;
        }

        self.across_slope.next = self.slope[1].angle.val() >> self.slope_at.val();
        self.slope_blocks.restart.next = self.restart.val();
        self.slope_blocks.ce.next = self.block_ce.val();
        self.slope_blocks.din.next = self.slope[0].angle.val() >> self.slope_at.val();
        self.slope_slots.restart.next = self.restart.val();
        self.slope_slots.ce.next = self.ce.val();
        self.slope_slots.din.next = self.slope_blocks.dout.val();
        self.down_slope.next = self.slope_slots.dout.val();

        self.limit_blocks.restart.next = self.restart.val();
        self.limit_blocks.ce.next = self.block_ce.val();
        self.limit_blocks.din.next =
            (self.block_strength.q.val() << self.strength_at.val()) | self.block_threshold.q.val();
        self.limit_slots.restart.next = self.restart.val();
        self.limit_slots.ce.next = self.ce.val();
        self.limit_slots.din.next = self.limit_blocks.dout.val();
        self.threshold.next = self.limit_slots.dout.val();
        self.full_strength.next = self.limit_slots.dout.val() >> self.strength_at.val();
    }
}
