//! The guide and the costs, by their formulas.

use num_complex::Complex64;
use pellicle_runtime::turns::exact::{angle, cos, sin, wrap};

use crate::{
    CURVATURE_COST, Guide, MAX_COST, MAX_NOISY_AGREEMENT, NO_EDGE, Padded, SLOPE_COST,
    UNKNOWN_CURVATURE, WEAKNESS_COST, WINDOW,
};

/// The steps along the two axes of each face.
fn faces(padded: &Padded) -> [[usize; 2]; 3] {
    let [z, y, x] = padded.lattice.strides;
    [[z, y], [z, x], [y, x]]
}

/// The phases around the face whose first corner is `place`.
fn corners(padded: &Padded, place: usize, [down, across]: [usize; 2]) -> [f64; 4] {
    [0, across, down + across, down].map(|offset| padded.phase[place + offset].into())
}

/// `value` at each voxel that is not masked, and `outside` elsewhere.
fn image<T: Copy>(padded: &Padded, outside: T, value: impl Fn(usize) -> T) -> Vec<T> {
    padded
        .phase
        .iter()
        .enumerate()
        .map(|(place, phase)| if phase.is_nan() { outside } else { value(place) })
        .collect()
}

/// The places of the window around `place` that lie on the lattice.
fn window(padded: &Padded, place: usize) -> impl Iterator<Item = usize> {
    let [z, y, x] = padded.lattice.strides;
    let offsets = (0..WINDOW.pow(3))
        .map(move |at| at / WINDOW.pow(2) * z + at / WINDOW % WINDOW * y + at % WINDOW * x);
    let places =
        offsets.filter_map(move |offset| (place + offset).checked_sub(WINDOW / 2 * (z + y + x)));
    places.filter(|&place| place < padded.phase.len())
}

pub fn residues(padded: &Padded) -> usize {
    let is_residue = |[a, b, c, d]: [f64; 4]| {
        (wrap(b - a) + wrap(c - b) - wrap(c - d) - wrap(d - a)).abs() > 0.5
    };
    let at = |place| {
        faces(padded).into_iter().filter(|&face| is_residue(corners(padded, place, face))).count()
    };
    padded.lattice.inner().map(at).sum()
}

fn agreement(padded: &Padded) -> Vec<f64> {
    let terms = image(padded, [0.0; 2], |place| {
        faces(padded).into_iter().fold([0.0; 2], |[sum, total], face| {
            let ([a, b, c, d], weight) = (
                corners(padded, place, face),
                padded.weight[place] * padded.weight[place + face[0] + face[1]],
            );
            let mixed = a - b + c - d;
            if mixed.is_nan() {
                [sum, total]
            } else {
                [sum + f64::from(weight) * cos(mixed), total + f64::from(weight)]
            }
        })
    });
    image(padded, 1.0, |place| {
        let [sum, total] =
            [0, 1].map(|part| window(padded, place).map(|other| terms[other][part]).sum::<f64>());
        if total > 0.0 { sum / total } else { 1.0 }
    })
}

fn filtered(padded: &Padded) -> Vec<f64> {
    let (phase, weight) = (
        |place: usize| f64::from(padded.phase[place]),
        |place: usize| f64::from(padded.weight[place]),
    );
    let mut signal = image(padded, Complex64::ZERO, |place| {
        weight(place) * Complex64::new(cos(phase(place)), sin(phase(place)))
    });
    for step in padded.lattice.strides {
        let turns =
            image(padded, Complex64::ZERO, |place| signal[place + step] * signal[place].conj());
        signal = image(padded, Complex64::ZERO, |place| {
            let slope: Complex64 = window(padded, place).map(|other| turns[other]).sum();
            let slope = slope / slope.norm().max(f64::MIN_POSITIVE);
            let sum =
                signal[place - step] * slope + signal[place] + signal[place + step] * slope.conj();
            if weight(place) > 0.0 { sum } else { Complex64::ZERO }
        });
    }
    let agreement = agreement(padded);
    image(padded, f64::NAN, |place| {
        let is_noisy = agreement[place] < MAX_NOISY_AGREEMENT.into() && weight(place) > 0.0;
        if is_noisy { angle(signal[place].re, signal[place].im) } else { phase(place) }
    })
}

pub fn guide(padded: &Padded, may_filter: bool) -> Guide {
    let guide = if may_filter {
        filtered(padded)
    } else {
        padded.phase.iter().map(|&turns| turns.into()).collect()
    };
    let own = image(padded, 0.0, |place| {
        let curvatures = padded
            .lattice
            .strides
            .map(|step| wrap(guide[place - step] - 2.0 * guide[place] + guide[place + step]));
        let squares =
            curvatures.map(|one| if one.is_nan() { UNKNOWN_CURVATURE.into() } else { one }.powi(2));
        f64::from(CURVATURE_COST) * squares.iter().sum::<f64>().sqrt()
            + f64::from(WEAKNESS_COST * (1.0 - padded.weight[place]))
    });
    let costs = padded.lattice.strides.map(|step| {
        image(padded, NO_EDGE, |place| {
            let cost = f64::from(SLOPE_COST) * wrap(guide[place + step] - guide[place]).abs()
                + own[place]
                + own[place + step];
            if cost.is_nan() {
                NO_EDGE
            } else {
                (cost + 1.5).min(MAX_COST.into()).round_ties_even() as u8
            }
        })
    });
    Guide { turns: guide.into_iter().map(|turns| turns as f32).collect(), costs }
}
