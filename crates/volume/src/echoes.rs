//! The echoes of a gradient-echo scan, whose phase is an offset plus the field times the echo time.
//!
//! The first echo and its difference from the second are unwrapped in space, since they have the fewest wraps. Every
//! later echo follows the line through those before it. Where a line does not predict a volume, what it leaves is
//! unwrapped in space too, so a time series or a stack of unrelated volumes comes out right as well.

use std::collections::BTreeMap;

use pellicle_runtime::turns::{cos, whole, wrap};
use pellicle_runtime::{Cancelled, Progress, only_if};
use rayon::prelude::*;

use crate::{Backend, Padded, Solution, Volume, unwrap};

const CHUNK: usize = 1 << 14;
/// A prediction is taken as it is if the mean cosine of its error is above the first, and means nothing below the second.
const MIN_AGREEMENT: f64 = 0.9;
const MIN_RELATION: f64 = 0.1;
/// One volume predicts another only if its echo time is this many times shorter.
const MIN_RATIO: f64 = 1.5;

/// One echo.
#[derive(Clone, Copy, Debug)]
pub struct Echo<'a> {
    /// All echoes have one shape.
    pub volume: Volume<'a>,
    /// In any unit, and rising.
    pub time: f64,
}

fn residues(volume: &Volume, backend: Backend) -> usize {
    Padded::of(volume).map_or(0, |padded| padded.residues(backend))
}

/// The mean fourth power of the wrapped differences at a sample of the voxels, to which those near half a cycle add most.
fn steepness(Volume { shape, phase, magnitude, .. }: &Volume) -> f64 {
    let (mut sum, mut total) = (0.0, f64::MIN_POSITIVE);
    for (step, side) in [(shape[1] * shape[2], shape[0]), (shape[2], shape[1]), (1, shape[2])] {
        for voxel in (0..phase.len())
            .step_by((phase.len() >> 16) | 1)
            .filter(|voxel| voxel / step % side + 1 < side)
        {
            let (slope, weight) =
                (wrap(phase[voxel + step] - phase[voxel]), magnitude.map_or(1.0, |all| all[voxel]));
            if !slope.is_nan() {
                (sum, total) = (sum + f64::from(weight * slope.powi(4)), total + f64::from(weight));
            }
        }
    }
    sum / total
}

/// The whole number nearest to the median of `value` in the object: voxels count by their magnitude, and by how smooth
/// their phase is. Those whose value is NaN do not.
fn typical(Volume { shape, phase, magnitude, .. }: &Volume, value: impl Fn(usize) -> f32) -> i32 {
    let weight = |voxel: usize| {
        let smoothness = [shape[1] * shape[2], shape[2], 1].map(|step| {
            let slope = phase.get(voxel + step).map_or(f32::NAN, |next| next - phase[voxel]);
            if slope.is_nan() { 0.5 } else { cos(slope).max(0.01) }
        });
        f64::from(magnitude.map_or(1.0, |all| all[voxel]) * smoothness.iter().product::<f32>())
            .powi(2)
    };
    let mut weights = BTreeMap::new();
    for voxel in (0..phase.len()).step_by((phase.len() >> 15) | 1) {
        let (value, weight) = (value(voxel), weight(voxel));
        if !value.is_nan() && weight > 0.0 {
            *weights.entry(whole(value)).or_insert(0.0) += weight;
        }
    }
    let mut left = weights.values().sum::<f64>() / 2.0;
    let median = weights.into_iter().find(|(_, weight)| {
        left -= weight;
        left <= 0.0
    });
    median.map_or(0, |(cycles, _)| cycles)
}

fn unwrapped(volume: &Volume, cycles: &[i32]) -> Vec<f32> {
    volume.phase.iter().zip(cycles).map(|(phase, &cycles)| phase + cycles as f32).collect()
}

/// Unwraps what `predicted` leaves of a volume, unless that is harder than the volume itself. Where there is no
/// prediction, the volume is unwrapped alone.
fn follow(
    volume: &Volume,
    predicted: &[f32],
    backend: Backend,
    progress: Progress,
) -> Result<Solution, Cancelled> {
    let left: Vec<f32> = volume
        .phase
        .par_iter()
        .zip(predicted)
        .with_min_len(CHUNK)
        .map(|(own, predicted)| wrap(own - predicted))
        .collect();
    let (rest, own_residues) = (Volume { phase: &left, ..*volume }, residues(volume, backend));
    let (mut sum, mut total) = (0.0, 0.0);
    for (voxel, &error) in left.iter().enumerate().step_by((left.len() >> 16) | 1) {
        let weight =
            f64::from(only_if(!error.is_nan(), volume.magnitude.map_or(1.0, |all| all[voxel])))
                .powi(2);
        (sum, total) =
            (sum + weight * f64::from(only_if(!error.is_nan(), cos(error))), total + weight);
    }
    let is_close = sum > MIN_AGREEMENT * total;
    let follows = is_close || steepness(&rest) < steepness(volume);
    let mut cycles = if follows && !is_close {
        let mut cycles = unwrap(&rest, backend, progress)?.cycles;
        let shift = typical(&rest, |voxel| left[voxel] + cycles[voxel] as f32);
        let known = cycles.iter_mut().zip(&left).filter(|(_, left)| !left.is_nan());
        known.for_each(|(cycles, _)| *cycles -= shift);
        cycles
    } else {
        vec![0; left.len()]
    };
    let mut is_incomplete = false;
    for (voxel, cycles) in cycles.iter_mut().enumerate() {
        let shift = predicted[voxel] + left[voxel] - volume.phase[voxel];
        *cycles += whole(only_if(!shift.is_nan(), shift));
        is_incomplete |= shift.is_nan() & !volume.phase[voxel].is_nan();
    }
    if is_incomplete || !follows {
        // Even a noisy prediction tells the cycle of the volume as a whole.
        let alone =
            unwrap(volume, backend, if follows { progress.between(1.0, 1.0) } else { progress })?
                .cycles;
        let is_related = follows || sum > MIN_RELATION * total;
        let shift = typical(volume, |voxel| {
            let is_known = is_related && !left[voxel].is_nan();
            if is_known { (cycles[voxel] - alone[voxel]) as f32 } else { f32::NAN }
        });
        for voxel in (0..left.len())
            .filter(|&voxel| (!follows || left[voxel].is_nan()) && !volume.phase[voxel].is_nan())
        {
            cycles[voxel] = alone[voxel] + shift;
        }
    }
    Ok(Solution { cycles, residues: own_residues })
}

/// The solution of the first echo, and the turns from it to the second.
fn first_two(
    first: &Echo,
    second: &Echo,
    backend: Backend,
    progress: Progress,
) -> Result<(Solution, Vec<f32>), Cancelled> {
    let difference = Vec::from_iter(
        first.volume.phase.iter().zip(second.volume.phase).map(|(a, b)| wrap(b - a)),
    );
    let (volumes, times) = (
        [first.volume, Volume { phase: &difference, ..second.volume }],
        [first.time, second.time - first.time],
    );
    let short = usize::from(times[1] < times[0]);
    let (long, ratio) = (&volumes[1 - short], times[1 - short] / times[short]);
    let of_short = unwrap(&volumes[short], backend, progress.part(0, 2))?;
    let predicted = Vec::from_iter(
        unwrapped(&volumes[short], &of_short.cycles).into_iter().map(|turns| turns * ratio as f32),
    );
    let of_long = if ratio > MIN_RATIO {
        follow(long, &predicted, backend, progress.part(1, 2))?
    } else {
        unwrap(long, backend, progress.part(1, 2))?
    };
    let (of_first, of_difference) =
        if short == 0 { (of_short, of_long) } else { (of_long, of_short) };
    // The first echo holds the receiver's phase, and so cannot tell the cycle of the difference. A scanner is tuned to
    // the object's frequency.
    let mut rise = unwrapped(&volumes[1], &of_difference.cycles);
    let cycles = typical(&volumes[1], |voxel| rise[voxel]) as f32;
    rise.iter_mut().for_each(|turns| *turns -= cycles);
    Ok((of_first, rise))
}

/// Unwraps each echo.
pub fn unwrap_echoes(
    echoes: &[Echo],
    backend: Backend,
    progress: Progress,
) -> Result<Vec<Solution>, Cancelled> {
    let [first, second, ..] = echoes else {
        return echoes.iter().map(|echo| unwrap(&echo.volume, backend, progress)).collect();
    };
    let (solution, mut predicted) = first_two(first, second, backend, progress.between(0.0, 0.7))?;
    let mut sums = LineFit::new(predicted.len());
    predicted
        .iter_mut()
        .zip(unwrapped(&first.volume, &solution.cycles))
        .for_each(|(rise, first)| *rise += first);
    let mut solutions = vec![solution];
    for (number, echo) in echoes.iter().enumerate().skip(1) {
        sums.add(&echoes[number - 1], &solutions[number - 1], false);
        if number > 1 {
            predicted =
                sums.lines().map(|[offset, slope]| (offset + slope * echo.time) as f32).collect();
        }
        solutions.push(follow(
            &echo.volume,
            &predicted,
            backend,
            progress.between(0.7, 1.0).part(number - 1, echoes.len() - 1),
        )?);
    }
    Ok(solutions)
}

/// The turns in one unit of time, by least squares with the squared magnitudes as weights. One echo cannot tell the
/// field from the receiver's phase, which is then taken as 0.
pub fn field_map(echoes: &[Echo], solutions: &[Solution]) -> Vec<f32> {
    if let ([echo], [solution]) = (echoes, solutions) {
        return unwrapped(&echo.volume, &solution.cycles)
            .into_iter()
            .map(|turns| turns / echo.time as f32)
            .collect();
    }
    let mut sums = LineFit::new(echoes[0].volume.phase.len());
    echoes.iter().zip(solutions).for_each(|(echo, solution)| sums.add(echo, solution, true));
    sums.lines().map(|[_, slope]| slope as f32).collect()
}

/// For each voxel, as in Welford's method: the total weight, the means of the time and the phase, and the sums of the
/// products of the time's deviation with itself and with the phase's.
struct LineFit(Vec<[f32; 5]>);

impl LineFit {
    fn new(voxels: usize) -> Self {
        Self(vec![[0.0; 5]; voxels])
    }

    fn add(&mut self, Echo { volume, time }: &Echo, solution: &Solution, is_weighted: bool) {
        let (time, magnitude) = (*time as f32, volume.magnitude.filter(|_| is_weighted));
        self.0.par_iter_mut().enumerate().with_min_len(CHUNK).for_each(
            |(voxel, [total, times, phases, spread, moment])| {
                let (phase, weight) = (
                    volume.phase[voxel] + solution.cycles[voxel] as f32,
                    magnitude.map_or(1.0, |all| all[voxel].powi(2)),
                );
                if !phase.is_nan() && weight > 0.0 {
                    let (share, later, higher) =
                        (weight / (*total + weight), time - *times, phase - *phases);
                    (*spread, *moment) = (
                        *spread + *total * share * later * later,
                        *moment + *total * share * later * higher,
                    );
                    (*total, *times, *phases) =
                        (*total + weight, *times + share * later, *phases + share * higher);
                }
            },
        );
    }

    /// The offset and the slope, which are NaN for fewer than two echoes.
    fn lines(&self) -> impl Iterator<Item = [f64; 2]> {
        self.0.iter().map(|sums| {
            let [_, time, phase, spread, moment] = sums.map(f64::from);
            [phase - moment / spread * time, moment / spread]
        })
    }
}
