use pellicle_fixed::realtime::Demodulation;

use super::config::{Config, Input};
use super::words::QUALITY;
use crate::cells::{Cordic, Delay, Reg};
use crate::kernel::*;

/// The phase and the quality of I and Q, or of four intensities a quarter of a cycle apart.
#[derive(LogicBlock)]
pub(super) struct Demodulator {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub samples: Wire<In>,
    /// The phase, and above it the quality.
    pub pixel: Wire<Out>,
    sample: Bus<Local>,
    rounded: Wire<Local>,
    /// The complex sample.
    re: Reg,
    im: Reg,
    cordic: Cordic,
    /// The quality is at most the input's, and is 0 for a sample of 0.
    given_quality: Reg,
    max_quality: Delay,
    is_dark: Delay,
    /// The rounded phase, and the same a clock later.
    phase: Reg,
    final_phase: Reg,
    /// The quality that the amplitude gives, and the lower of that and the input's.
    strength: Reg,
    quality: Reg,
    sample_at: Vec<Const>,
    given_at: Const,
    guard_bits: Const,
    half_step: Const,
    quality_shift: Const,
    full_quality: Const,
    phase_bits: Const,
    is_four_step: Const<bool>,
    has_quality: Const<bool>,
}

impl Demodulator {
    pub fn clocks(demodulation: Demodulation) -> usize {
        Cordic::steps(demodulation.angles().len()) + 3
    }

    pub fn new(config: &Config, demodulation: Demodulation) -> Self {
        let (angles, guard_bits) = (demodulation.angles(), Demodulation::GUARD_BITS);
        let sample = Format { bits: config.bits, signed: config.input == Input::Iq };
        let angle = Format::unsigned(config.bits + guard_bits);
        Self {
            title: Title::new(
                "demodulator",
                "Gives the phase of a complex sample, and a quality from its amplitude.",
            ),
            clock: Signal::default(),
            samples: Wire::new(config.input().sample),
            pixel: Wire::new(config.words().input()),
            sample: Bus::new(Shape::row(sample, config.input.samples())),
            rounded: Wire::new(angle),
            re: Reg::new(Format::signed(demodulation.sample_bits)),
            im: Reg::new(Format::signed(demodulation.sample_bits)),
            cordic: Cordic::new(
                Format::signed(demodulation.sample_bits + guard_bits + 2),
                angle,
                &angles,
            ),
            given_quality: Reg::new(QUALITY),
            max_quality: Delay::free_running(QUALITY, Cordic::steps(angles.len()) + 1),
            is_dark: Delay::free_running(Format::unsigned(1), Cordic::steps(angles.len())),
            phase: Reg::new(Format::unsigned(config.bits)),
            final_phase: Reg::new(Format::unsigned(config.bits)),
            strength: Reg::new(QUALITY),
            quality: Reg::new(QUALITY),
            sample_at: (0..config.input.samples())
                .map(|k| Const::from(k * sample.padded().bits))
                .collect(),
            given_at: (config.input.samples() * sample.padded().bits).into(),
            guard_bits: guard_bits.into(),
            half_step: (1usize << (guard_bits - 1)).into(),
            quality_shift: demodulation.quality_shift().into(),
            full_quality: (QUALITY.max() as usize).into(),
            phase_bits: config.bits.into(),
            is_four_step: (config.input == Input::FourStep).into(),
            has_quality: config.quality.into(),
        }
    }
}

impl Logic for Demodulator {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, re, im, given_quality, phase, final_phase, strength, quality);
        clock!(self, clock, cordic, max_quality, is_dark);

        for k in 0..self.sample_at.len() {
            self.sample[k].next = self.samples.val() >> self.sample_at[k].val();
        }
        if self.is_four_step.val() {
            self.re.d.next = self.sample[0].val() - self.sample[2].val();
            self.im.d.next = self.sample[3].val() - self.sample[1].val();
        } else {
            self.re.d.next = self.sample[0].val();
            self.im.d.next = self.sample[1].val();
        }
        if self.has_quality.val() {
            self.given_quality.d.next = self.samples.val() >> self.given_at.val();
        } else {
            self.given_quality.d.next = self.full_quality.val();
        }

        self.cordic.ce.next = true;
        self.cordic.re.next = self.re.q.val() << self.guard_bits.val();
        self.cordic.im.next = self.im.q.val() << self.guard_bits.val();
        self.is_dark.din.next = (self.re.q.val() == 0 && self.im.q.val() == 0).into();
        self.max_quality.din.next = self.given_quality.q.val();

        self.rounded.next = self.cordic.angle.val() + self.half_step.val();
        if self.is_dark.dout.val() == 1 {
            self.phase.d.next = 0;
            self.strength.d.next = 0;
        } else {
            self.phase.d.next = self.rounded.val() >> self.guard_bits.val();
            if self.cordic.magnitude.val() >> self.quality_shift.val() > self.full_quality.val() {
                self.strength.d.next = self.full_quality.val();
            } else if self.cordic.magnitude.val() >> self.quality_shift.val() < 1 {
                self.strength.d.next = 1;
            } else {
                self.strength.d.next = self.cordic.magnitude.val() >> self.quality_shift.val();
            }
        }

        self.final_phase.d.next = self.phase.q.val();
        if self.strength.q.val() < self.max_quality.dout.val() {
            self.quality.d.next = self.strength.q.val();
        } else {
            self.quality.d.next = self.max_quality.dout.val();
        }
        self.pixel.next =
            (self.quality.q.val() << self.phase_bits.val()) | self.final_phase.q.val();
    }
}
