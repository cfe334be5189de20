//! Sines and cosines of the top 8 bits of a phase.

use pellicle_fixed::realtime::sin;

use super::words::{ANGLE, QUALITY, SINE};
use crate::cells::{DelayLine, Multiplier, Reg, Rom};
use crate::kernel::*;

const HALF_CYCLE: i128 = 1 << (ANGLE.bits - 1);

/// A part of a phasor.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Cos,
    Sin,
}

/// 64 times the sine or the cosine, plus a constant.
#[derive(LogicBlock)]
pub(super) struct Sine {
    title: Title,
    names: Names,
    pub clock: Signal<In, Clock>,
    pub ce: Flag<In>,
    pub angle: Wire<In>,
    pub value: Wire<Out>,
    turned: Wire<Local>,
    half_wave: Rom,
    /// The angle is in the second half of the cycle.
    is_negative: Reg<bool>,
    /// The bias plus the half wave, with its sign.
    result: Reg,
    turn: Const,
    bias: Const,
}

impl Sine {
    pub const STEPS: usize = 2;

    pub fn new(part: Part, bias: usize) -> Self {
        let title = Title::new("half_wave", "The first half of a sine wave, as a parabola.");
        let table = (0..HALF_CYCLE as i16).map(|angle| sin(angle << 8) as usize);
        let name = if part == Part::Cos { "cosine" } else { "sine" };
        Self {
            title: Title::new(
                name,
                format!("{bias} plus 64 times the {name} of an angle of 8 bits."),
            ),
            names: names![HALF_CYCLE],
            clock: Signal::default(),
            ce: Flag::default(),
            angle: Wire::new(ANGLE),
            value: Wire::new(SINE),
            turned: Wire::new(ANGLE),
            half_wave: Rom::new(title, Format::unsigned(SINE.bits - 1), table.collect()),
            is_negative: Reg::default(),
            result: Reg::new(SINE),
            turn: (if part == Part::Cos { HALF_CYCLE as usize / 2 } else { 0 }).into(),
            bias: bias.into(),
        }
    }
}

impl Logic for Sine {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_negative, result);
        clock!(self, clock, half_wave);

        self.turned.next = self.angle.val() + self.turn.val();
        self.half_wave.read.next = self.ce.val();
        self.half_wave.address.next = self.turned.val();
        if self.ce.val() {
            self.is_negative.d.next = (self.turned.val() & HALF_CYCLE) != 0;
            if self.is_negative.q.val() {
                self.result.d.next = self.bias.val() - self.half_wave.data.val();
            } else {
                self.result.d.next = self.bias.val() + self.half_wave.data.val();
            }
        }
        self.value.next = self.result.q.val();
    }
}

/// A [`Sine`] times a pixel's quality, without its low bits.
#[derive(LogicBlock)]
pub(super) struct WeightedSine {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub ce: Flag<In>,
    pub angle: Wire<In>,
    pub quality: Wire<In>,
    pub value: Wire<Out>,
    sine: Sine,
    weight: DelayLine,
    /// The sine times the quality.
    weighted: Multiplier,
    /// The product without its low bits.
    result: Reg,
    shift: Const,
}

impl WeightedSine {
    pub const STEPS: usize = Sine::STEPS + 2;

    pub fn new(part: Part, bias: usize, shift: usize) -> Self {
        let product = Format::signed(SINE.bits + QUALITY.bits);
        Self {
            title: Title::new(
                "weighted_sine",
                format!("A part of a phasor, times a quality, over {}.", 1 << shift),
            ),
            clock: Signal::default(),
            ce: Flag::default(),
            angle: Wire::new(ANGLE),
            quality: Wire::new(QUALITY),
            value: Wire::new(Format::signed(product.bits - shift)),
            sine: Sine::new(part, bias),
            weight: DelayLine::new(QUALITY, Sine::STEPS),
            weighted: Multiplier::new(SINE, QUALITY),
            result: Reg::new(Format::signed(product.bits - shift)),
            shift: shift.into(),
        }
    }
}

impl Logic for WeightedSine {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, result);
        clock!(self, clock, sine, weight, weighted);

        self.sine.ce.next = self.ce.val();
        self.sine.angle.next = self.angle.val();
        self.weight.restart.next = false;
        self.weight.ce.next = self.ce.val();
        self.weight.din.next = self.quality.val();
        self.weighted.ce.next = self.ce.val();
        self.weighted.a.next = self.sine.value.val();
        self.weighted.b.next = self.weight.dout.val();
        if self.ce.val() {
            self.result.d.next = self.weighted.product.val() >> self.shift.val();
        }
        self.value.next = self.result.q.val();
    }
}
