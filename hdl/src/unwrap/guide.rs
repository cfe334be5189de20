use pellicle_fixed::realtime::{CORDIC_ANGLES, CORRECTION_BITS};

use super::filter::Filter;
use super::raster::{Axis, Raster};
use super::sine::{Part, WeightedSine};
use super::statistics::Statistics;
use super::words::*;
use crate::cells::{Cordic, DelayLine, Reg};
use crate::kernel::*;

/// The lags along the filter.
struct Lags {
    /// Of the phasors into the filter along the rows, and into the one down the columns.
    across: usize,
    down: usize,
    /// Of the mean's phase and magnitude.
    mean: usize,
}

impl Lags {
    fn of(raster: Raster) -> Self {
        let across = Statistics::across_lag(raster) - Filter::centre_lag(raster, Axis::Across, 0);
        let down = Filter::lag(raster, Axis::Across, across);
        let mean = Filter::lag(raster, Axis::Down, down) + Cordic::steps(CORDIC_ANGLES.len());
        Self { across, down, mean }
    }
}

/// Filters the phase where it is noisy, and gives each pixel's guided word.
#[derive(LogicBlock)]
pub(super) struct Guide {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub ce: Flag<In>,
    pub block_ce: Flag<In>,
    pub pixel: Wire<In>,
    pub guided: Wire<Out>,
    stored_quality: Wire<Local>,
    phase: Wire<Local>,
    low_phase: Wire<Local>,
    is_masked: Flag<Local>,
    statistics: Statistics,
    to_filter: DelayLine,
    to_mean: DelayLine,
    phasor_re: WeightedSine,
    phasor_im: WeightedSine,
    across: Filter,
    down: Filter,
    mean: Cordic,
    /// The mean's phase less the pixel's own, with half a step of the correction added.
    difference: Reg,
    /// The pixel's own phase, and whether it is masked.
    own_phase: Reg,
    masked: Reg<bool>,
    /// The mean's magnitude is above the threshold, a quarter of the total quality, and an eighth.
    is_filtered: Reg<bool>,
    is_strong: Reg<bool>,
    is_visible: Reg<bool>,
    /// The top bits of the guide phase, and what takes them back to the pixel's own.
    guide_top: Reg,
    residual: Reg,
    /// Its low bits, which are the pixel's own.
    guide_low: Reg,
    /// The index of the pixel's penalty.
    penalty_class: Reg,
    phase_bits: Const,
    angle_at: Const,
    widening: Const,
    half_step: Const,
    correction_at: Const,
    top_at: Const,
    residual_at: Const,
}

impl Guide {
    pub fn lag(raster: Raster) -> usize {
        Lags::of(raster).mean + 2
    }

    pub fn new(raster: Raster, words: Words) -> Self {
        let (lags, phase_bits) = (Lags::of(raster), words.phase().bits);
        let phasor_lag = lags.across - WeightedSine::STEPS;
        let summary = "Replaces the phase by its local mean where it is masked, or where it is noisy and the mean is \
                       strong. The result is the guide phase. A penalty class says how far it can be trusted.";
        Self {
            title: Title::new("guide", summary),
            names: names![FIRST_MASKED_CLASS],
            clock: Signal::default(),
            restart: Flag::default(),
            ce: Flag::default(),
            block_ce: Flag::default(),
            pixel: Wire::new(words.pixel()),
            guided: Wire::new(words.guided()),
            stored_quality: Wire::new(words.stored_quality()),
            phase: Wire::new(Format::unsigned(phase_bits)),
            low_phase: Wire::new(Format::unsigned(phase_bits - CORRECTION_BITS)),
            is_masked: Flag::default(),
            statistics: Statistics::new(
                raster,
                words,
                Filter::centre_lag(raster, Axis::Down, lags.down),
                lags.mean,
            ),
            to_filter: DelayLine::new(words.pixel(), phasor_lag),
            to_mean: DelayLine::new(Format::unsigned(phase_bits + 1), lags.mean - phasor_lag),
            phasor_re: WeightedSine::new(Part::Cos, 0, 1),
            phasor_im: WeightedSine::new(Part::Sin, 0, 1),
            across: Filter::new(raster, Axis::Across, lags.across),
            down: Filter::new(raster, Axis::Down, lags.down),
            mean: polar(),
            difference: Reg::new(Format::unsigned(TOTAL.bits)),
            own_phase: Reg::new(Format::unsigned(phase_bits)),
            masked: Reg::default(),
            is_filtered: Reg::default(),
            is_strong: Reg::default(),
            is_visible: Reg::default(),
            guide_top: Reg::new(Format::unsigned(CORRECTION_BITS)),
            residual: Reg::new(Format::unsigned(CORRECTION_BITS)),
            guide_low: Reg::new(Format::unsigned(phase_bits - CORRECTION_BITS)),
            penalty_class: Reg::new(CLASS),
            phase_bits: phase_bits.into(),
            angle_at: (phase_bits - ANGLE.bits).into(),
            widening: (TOTAL.bits - phase_bits).into(),
            half_step: (1usize << (TOTAL.bits - CORRECTION_BITS - 1)).into(),
            correction_at: (TOTAL.bits - CORRECTION_BITS).into(),
            top_at: (phase_bits - CORRECTION_BITS).into(),
            residual_at: words.residual_at().into(),
        }
    }
}

impl Logic for Guide {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, difference, own_phase, masked, is_filtered, is_strong, is_visible);
        dff_setup!(self, clock, guide_top, residual, guide_low, penalty_class);
        clock!(self, clock, statistics, to_filter, to_mean, phasor_re, phasor_im, across, down);
        clock!(self, clock, mean);

        self.statistics.restart.next = self.restart.val();
        self.statistics.ce.next = self.ce.val();
        self.statistics.block_ce.next = self.block_ce.val();
        self.statistics.pixel.next = self.pixel.val();
        self.to_filter.restart.next = self.restart.val();
        self.to_filter.ce.next = self.ce.val();
        self.to_filter.din.next = self.pixel.val();
        self.stored_quality.next = self.to_filter.dout.val() >> self.phase_bits.val();
        self.phase.next = self.to_filter.dout.val();
        self.to_mean.restart.next = self.restart.val();
        self.to_mean.ce.next = self.ce.val();
        if self.stored_quality.val() == 0 {
            self.to_mean.din.next = self.phase.val() << 1 | 1;
        } else {
            self.to_mean.din.next = self.phase.val() << 1;
        }

        self.phasor_re.ce.next = self.ce.val();
        self.phasor_re.angle.next = self.phase.val() >> self.angle_at.val();
        self.phasor_re.quality.next = self.stored_quality.val();
        self.phasor_im.ce.next = self.ce.val();
        self.phasor_im.angle.next = self.phase.val() >> self.angle_at.val();
        self.phasor_im.quality.next = self.stored_quality.val();
        self.across.restart.next = self.restart.val();
        self.across.ce.next = self.ce.val();
        self.across.re.next = self.phasor_re.value.val();
        self.across.im.next = self.phasor_im.value.val();
        self.across.slope.next = self.statistics.across_slope.val();
        self.down.restart.next = self.restart.val();
        self.down.ce.next = self.ce.val();
        self.down.re.next = self.across.mean_re.val();
        self.down.im.next = self.across.mean_im.val();
        self.down.slope.next = self.statistics.down_slope.val();
        self.mean.ce.next = self.ce.val();
        self.mean.re.next = self.down.mean_re.val();
        self.mean.im.next = self.down.mean_im.val();

        self.is_masked.next = (self.to_mean.dout.val() & 1) == 1;
        self.low_phase.next = self.own_phase.q.val();
        if self.ce.val() {
            if self.is_masked.val() {
                self.difference.d.next = self.mean.angle.val() + self.half_step.val();
            } else {
                self.difference.d.next = self.mean.angle.val() + self.half_step.val()
                    - ((self.to_mean.dout.val() >> 1) << self.widening.val());
            }
            self.own_phase.d.next = self.to_mean.dout.val() >> 1;
            self.masked.d.next = self.is_masked.val();
            self.is_filtered.d.next = self.mean.magnitude.val() > self.statistics.threshold.val();
            self.is_strong.d.next = self.mean.magnitude.val() > self.statistics.full_strength.val();
            self.is_visible.d.next =
                self.mean.magnitude.val() > self.statistics.full_strength.val() >> 1;

            self.guide_low.d.next = self.low_phase.val();
            if self.masked.q.val() {
                self.guide_top.d.next = self.difference.q.val() >> self.correction_at.val();
                self.residual.d.next = (self.own_phase.q.val() >> self.top_at.val())
                    - (self.difference.q.val() >> self.correction_at.val());
                if self.is_strong.q.val() {
                    self.penalty_class.d.next = FIRST_MASKED_CLASS;
                } else if self.is_visible.q.val() {
                    self.penalty_class.d.next = FIRST_MASKED_CLASS + 1;
                } else {
                    self.penalty_class.d.next = FIRST_MASKED_CLASS + 2;
                }
            } else if self.is_filtered.q.val() {
                self.guide_top.d.next = (self.own_phase.q.val() >> self.top_at.val())
                    + (self.difference.q.val() >> self.correction_at.val());
                self.residual.d.next = -(self.difference.q.val() >> self.correction_at.val());
                if self.is_strong.q.val() {
                    self.penalty_class.d.next = 1;
                } else if self.is_visible.q.val() {
                    self.penalty_class.d.next = 2;
                } else {
                    self.penalty_class.d.next = 3;
                }
            } else {
                self.guide_top.d.next = self.own_phase.q.val() >> self.top_at.val();
                self.residual.d.next = 0;
                self.penalty_class.d.next = 0;
            }
        }
        self.guided.next = (self.residual.q.val() << self.residual_at.val())
            | (self.penalty_class.q.val() << self.phase_bits.val())
            | (self.guide_top.q.val() << self.top_at.val())
            | self.guide_low.q.val();
    }
}
