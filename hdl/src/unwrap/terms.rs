use pellicle_fixed::realtime::{LEVELLING, Statistic};

use super::raster::{Cursor, Raster};
use super::sine::{Part, WeightedSine};
use super::words::*;
use crate::cells::{DelayLine, Reg};
use crate::kernel::*;

/// The statistic in each lane of the terms.
pub(super) const STATISTICS: [Statistic; 7] = [
    Statistic::SlopeRe(0),
    Statistic::SlopeIm(0),
    Statistic::SlopeRe(1),
    Statistic::SlopeIm(1),
    Statistic::Smoothness,
    Statistic::Quality,
    Statistic::Residues,
];

/// What each pixel adds to the statistics of its block, from itself and three earlier neighbours.
#[derive(LogicBlock)]
pub(super) struct Terms {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub pixel: Wire<In>,
    pub term: Bus<Out>,
    phase: Bus<Local>,
    stored_quality: Bus<Local>,
    quality: Bus<Local>,
    cursor: Cursor,
    line: DelayLine,
    /// The input pixel, and whether the frame has pixels above it and to its left.
    newest: Reg,
    has_above: Reg<bool>,
    has_left: Reg<bool>,
    /// The pixel, and its neighbours to the left, above, and above to the left. Outside the frame they are masked.
    corner: Reg<Row>,
    /// The wrapped differences along the four sides of the corner.
    right_slope: Reg,
    lower_slope: Reg,
    left_slope: Reg,
    upper_slope: Reg,
    /// The lower quality on the right, the lower and the left side.
    right_quality: Reg,
    lower_quality: Reg,
    far_quality: Reg,
    /// The differences down and across, and the mixed second difference.
    down_angle: Reg,
    across_angle: Reg,
    mixed_angle: Reg,
    /// The quality of each: the lowest among its pixels.
    down_quality: Reg,
    across_quality: Reg,
    loop_quality: Reg,
    /// The two ways round the corner differ at a residue.
    by_left: Reg,
    by_above: Reg,
    phasor: Vec<WeightedSine>,
    own_quality: DelayLine,
    residue: DelayLine,
    quality_at: Const,
    angle_at: Const,
}

impl Terms {
    /// It is whole blocks, so that a block's first term comes with `block_ce`.
    pub const LAG: usize = 4 + WeightedSine::STEPS;

    pub fn new(raster: Raster, words: Words) -> Self {
        let phase = words.phase();
        let (re, im) = ((Part::Cos, LEVELLING as usize), (Part::Sin, 0));
        let phasors = [re, im, re, im, (Part::Cos, 0)];
        let summary = "For each pixel, gives the phasors of its differences down and across and the cosine of its \
                       mixed difference, all weighted by quality; its quality; and whether it has a residue.";
        Self {
            title: Title::new("terms", summary),
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            pixel: Wire::new(words.pixel()),
            term: Bus::new(Shape::row(TERM, STATISTICS.len())),
            phase: Bus::new(Shape::row(phase, 4)),
            stored_quality: Bus::new(Shape::row(words.stored_quality(), 4)),
            quality: Bus::new(Shape::row(QUALITY, 4)),
            cursor: Cursor::new(raster, 1),
            line: DelayLine::new(words.pixel(), raster.stride),
            newest: Reg::new(words.pixel()),
            has_above: Reg::default(),
            has_left: Reg::default(),
            corner: Reg::new(Shape::row(words.pixel(), 4)),
            right_slope: Reg::new(phase),
            lower_slope: Reg::new(phase),
            left_slope: Reg::new(phase),
            upper_slope: Reg::new(phase),
            right_quality: Reg::new(QUALITY),
            lower_quality: Reg::new(QUALITY),
            far_quality: Reg::new(QUALITY),
            down_angle: Reg::new(phase),
            across_angle: Reg::new(phase),
            mixed_angle: Reg::new(phase),
            down_quality: Reg::new(QUALITY),
            across_quality: Reg::new(QUALITY),
            loop_quality: Reg::new(QUALITY),
            by_left: Reg::new(Format::signed(phase.bits + 1)),
            by_above: Reg::new(Format::signed(phase.bits + 1)),
            phasor: phasors.map(|(part, bias)| WeightedSine::new(part, bias, 4)).into(),
            own_quality: DelayLine::new(QUALITY, Self::LAG - 2),
            residue: DelayLine::new(Format::unsigned(1), WeightedSine::STEPS),
            quality_at: phase.bits.into(),
            angle_at: (phase.bits - ANGLE.bits).into(),
        }
    }
}

impl Logic for Terms {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, newest, has_above, has_left, corner, right_slope, lower_slope);
        dff_setup!(self, clock, left_slope, upper_slope, right_quality, lower_quality, far_quality);
        dff_setup!(self, clock, down_angle, across_angle, mixed_angle, down_quality);
        dff_setup!(self, clock, across_quality, loop_quality, by_left, by_above);
        clock!(self, clock, cursor, line, own_quality, residue);
        for k in 0..self.phasor.len() {
            self.phasor[k].clock.next = self.clock.val();
        }

        self.cursor.restart.next = self.restart.val();
        self.cursor.ce.next = self.ce.val();
        self.line.restart.next = self.restart.val();
        self.line.ce.next = self.ce.val();
        self.line.din.next = self.newest.q.val();
        for k in 0..self.phase.lanes() {
            self.phase[k].next = self.corner.q[k].val();
            self.stored_quality[k].next = self.corner.q[k].val() >> self.quality_at.val();
            self.quality[k].next = self.stored_quality[k].val();
        }
        if self.ce.val() {
            self.newest.d.next = self.pixel.val();
            self.has_above.d.next = self.cursor.row.val() != 0;
            self.has_left.d.next = self.cursor.column.val() != 0;

            self.corner.d[0].next = self.newest.q.val();
            if self.has_above.q.val() {
                self.corner.d[2].next = self.line.dout.val();
            } else {
                self.corner.d[2].next = 0;
            }
            if self.has_left.q.val() {
                self.corner.d[1].next = self.corner.q[0].val();
                self.corner.d[3].next = self.corner.q[2].val();
            } else {
                self.corner.d[1].next = 0;
                self.corner.d[3].next = 0;
            }

            self.right_slope.d.next = self.phase[0].val() - self.phase[2].val();
            self.lower_slope.d.next = self.phase[0].val() - self.phase[1].val();
            self.left_slope.d.next = self.phase[1].val() - self.phase[3].val();
            self.upper_slope.d.next = self.phase[2].val() - self.phase[3].val();
            if self.quality[0].val() < self.quality[2].val() {
                self.right_quality.d.next = self.quality[0].val();
            } else {
                self.right_quality.d.next = self.quality[2].val();
            }
            if self.quality[0].val() < self.quality[1].val() {
                self.lower_quality.d.next = self.quality[0].val();
            } else {
                self.lower_quality.d.next = self.quality[1].val();
            }
            if self.quality[1].val() < self.quality[3].val() {
                self.far_quality.d.next = self.quality[1].val();
            } else {
                self.far_quality.d.next = self.quality[3].val();
            }

            self.down_angle.d.next = self.right_slope.q.val();
            self.across_angle.d.next = self.lower_slope.q.val();
            self.mixed_angle.d.next = self.lower_slope.q.val() - self.upper_slope.q.val();
            self.down_quality.d.next = self.right_quality.q.val();
            self.across_quality.d.next = self.lower_quality.q.val();
            if self.right_quality.q.val() < self.far_quality.q.val() {
                self.loop_quality.d.next = self.right_quality.q.val();
            } else {
                self.loop_quality.d.next = self.far_quality.q.val();
            }
            self.by_left.d.next = self.left_slope.q.val() + self.lower_slope.q.val();
            self.by_above.d.next = self.upper_slope.q.val() + self.right_slope.q.val();
        }

        for k in 0..2_usize {
            self.phasor[k].angle.next = self.down_angle.q.val() >> self.angle_at.val();
            self.phasor[k].quality.next = self.down_quality.q.val();
            self.phasor[k + 2].angle.next = self.across_angle.q.val() >> self.angle_at.val();
            self.phasor[k + 2].quality.next = self.across_quality.q.val();
        }
        self.phasor[4].angle.next = self.mixed_angle.q.val() >> self.angle_at.val();
        self.phasor[4].quality.next = self.loop_quality.q.val();
        for k in 0..self.phasor.len() {
            self.phasor[k].ce.next = self.ce.val();
            self.term[k].next = self.phasor[k].value.val();
        }
        self.own_quality.restart.next = self.restart.val();
        self.own_quality.ce.next = self.ce.val();
        self.own_quality.din.next = self.quality[0].val();
        self.term[5].next = self.own_quality.dout.val();
        self.residue.restart.next = self.restart.val();
        self.residue.ce.next = self.ce.val();
        self.residue.din.next = (self.by_left.q.val() != self.by_above.q.val()
            && self.loop_quality.q.val() != 0)
            .into();
        self.term[6].next = self.residue.dout.val();
    }
}
