//! The Verilog of each arithmetic cell against its function in `pellicle_fixed`, a case a clock.

use pellicle_fixed::*;
use pellicle_hdl::kernel::{Block, Format};
use pellicle_hdl::relax::cells::{Edge, Quotient, ReciprocalTable, WeightUpdate};
use pellicle_hdl::verilog;
use pellicle_runtime::Progress;

use super::scenario::draw;
use crate::support::verilator;

const WIDTHS: Widths = Widths::CORE;
const CASES: usize = 300_000;

/// Drives the `inputs` of `cell` with each case, and compares its `outputs` with that case's, `clocks`
/// later. Each port is given with its width.
fn check<const I: usize, const O: usize>(
    mut cell: impl Block,
    clocks: usize,
    inputs: [(&str, u32); I],
    outputs: [(&str, u32); O],
    cases: impl Iterator<Item = ([i128; I], [i128; O])>,
) {
    cell.connect_all();
    let files = verilog::write(&cell, "core").unwrap();
    let names = Vec::from_iter(inputs.iter().chain(&outputs).map(|&(name, _)| name).chain(["clk"]));
    let mut model = verilator().load(&files, &names, 1, Progress::none()).unwrap();
    let raw = |value, bits| Format::unsigned(bits as usize).wrap(value);
    let cases = Vec::from_iter(cases);
    for clock in 0..cases.len() + clocks - 1 {
        let (given, _) = cases[clock.min(cases.len() - 1)];
        for (port, (value, (_, bits))) in given.into_iter().zip(inputs).enumerate() {
            let pins = model.port(port);
            pins.copy_from_slice(&raw(value, bits).to_le_bytes()[..pins.len()]);
        }
        for level in [0, 1] {
            model.port(I + O)[0] = level;
            model.settle();
        }
        let Some(&(given, expected)) = (clock + 1).checked_sub(clocks).map(|at| &cases[at]) else {
            continue;
        };
        for (port, (value, (name, bits))) in expected.into_iter().zip(outputs).enumerate() {
            let found =
                model.port(I + port).iter().rev().fold(0, |all, &byte| all << 8 | i128::from(byte));
            assert_eq!(found, raw(value, bits), "{name} of {given:?}");
        }
    }
}

#[test]
fn the_reciprocal_of_every_divisor() {
    let cases = (0..1 << DIVISOR_BITS).map(|divisor| {
        let Reciprocal { mantissa, exponent } = WIDTHS.reciprocal(divisor);
        ([divisor.into()], [mantissa.into(), exponent.into()])
    });
    let outputs = [("mantissa", RECIPROCAL_BITS), ("exponent", 5)];
    check(
        ReciprocalTable::default(),
        ReciprocalTable::CLOCKS,
        [("divisor", DIVISOR_BITS)],
        outputs,
        cases,
    );
}

#[test]
fn the_quotient() {
    let mut random = fastrand::Rng::with_seed(1);
    let cases = (0..CASES).map(|_| {
        let (carried, sum) =
            (draw(&mut random, ESTIMATE_BITS + WIDTHS.carry), draw(&mut random, 37));
        let of_weights = WIDTHS.reciprocal(
            draw(&mut random, DIVISOR_BITS + 1).unsigned_abs() as u32 % (1 << DIVISOR_BITS),
        );
        let (Clamped { value, saturated }, carry) = WIDTHS.quotient(carried, sum, of_weights);
        let Reciprocal { mantissa, exponent } = of_weights;
        (
            [carried.into(), sum.into(), mantissa.into(), exponent.into()],
            [value.into(), saturated.into(), carry.into()],
        )
    });
    let inputs = [
        ("carried", ESTIMATE_BITS + WIDTHS.carry),
        ("sum", 37),
        ("mantissa", RECIPROCAL_BITS),
        ("exponent", 5),
    ];
    check(
        Quotient::default(),
        Quotient::CLOCKS,
        inputs,
        [("relaxed", ESTIMATE_BITS), ("saturated", 1), ("carry", WIDTHS.carry)],
        cases,
    );
}

/// Two pixels, and the same as a cell takes them.
fn any_pair(random: &mut fastrand::Rng) -> ([Pixel; 2], [i128; 2]) {
    let bits = random.choice([12, 16, 19, ESTIMATE_BITS]).unwrap();
    let pixels = [(); 2].map(|()| Pixel {
        valid: random.u8(..10) > 0,
        saturated: random.bool(),
        estimate: draw(random, bits) as i32,
        source: draw(random, SOURCE_BITS) as i32,
        weights: [(); 2].map(|()| draw(random, 17) as u16),
    });
    let word = |pixel: Pixel| {
        pixel.words().iter().rev().fold(0, |all, word| all << 32 | i128::from(word.cast_unsigned()))
    };
    (pixels, pixels.map(word))
}

#[test]
fn the_edge() {
    let mut random = fastrand::Rng::with_seed(2);
    let cases = (0..CASES).map(|_| {
        let (([later, earlier], [a, b]), has_phase) = (any_pair(&mut random), random.bool());
        let target = if has_phase { WIDTHS.target(later.source, earlier.source) } else { 0 };
        let Clamped { value, saturated } = WIDTHS.misfit(target, later.estimate, earlier.estimate);
        let present = i128::from(later.valid && earlier.valid);
        let weight = present * i128::from(later.weights[1]);
        let flagged = (saturated && weight > 0).into();
        (
            [has_phase.into(), a, b],
            [present, weight, target.into(), present * i128::from(value), flagged],
        )
    });
    let outputs = [
        ("present", 1),
        ("weight", WIDTHS.weight),
        ("target", WIDTHS.phase),
        ("misfit", MISFIT_BITS),
        ("saturated", 1),
    ];
    check(
        Edge::new(1),
        Edge::CLOCKS,
        [("has_phase", 1), ("later", 96), ("earlier", 96)],
        outputs,
        cases,
    );
}

#[test]
fn the_weight_update() {
    // The gains hold still under a frame, so each pair of them has a run of its own.
    for (misfit, target) in [(2736, 865), (48, 153), (16_383, 16_383), (16_383, 0), (0, 0)] {
        let mut random = fastrand::Rng::with_seed(misfit.into());
        let cases = (0..CASES / 3).map(|_| {
            let ([later, earlier], [a, b]) = any_pair(&mut random);
            let rho = WIDTHS.target(later.source, earlier.source);
            let e = WIDTHS.misfit(rho, later.estimate, earlier.estimate).value;
            let denominator = WIDTHS.denominator(e, rho, Gains { misfit, target });
            let weight = WIDTHS.reweighed(WIDTHS.reciprocal(denominator));
            let expected = if later.valid && earlier.valid { weight.into() } else { 0 };
            ([1, misfit.into(), target.into(), a, b], [expected])
        });
        let inputs = [
            ("has_phase", 1),
            ("misfit_gain", GAIN_BITS),
            ("target_gain", GAIN_BITS),
            ("later", 96),
            ("earlier", 96),
        ];
        check(
            WeightUpdate::default(),
            WeightUpdate::CLOCKS,
            inputs,
            [("weight", WIDTHS.weight)],
            cases,
        );
    }
}
