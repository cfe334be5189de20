//! From corrected pairs to a time series at each pixel, by least squares with the inverse variances as weights.
//!
//! Where the pairs of a pixel fall into several parts, one velocity is fitted to all parts, each with an offset of its
//! own. The parts of the network itself are then placed on that line. Any others have no known offset, and no value.

use pellicle_runtime::turns::{cos, length, sin};
use pellicle_runtime::{Isa, only_if, zeroed};
use rayon::prelude::*;

use crate::cholesky::Cholesky;
use crate::date_sets::DateSets;
use crate::variance::InverseVariance;
use crate::{Network, TURNS_PER_RADIAN};

const LANES: usize = 8;
/// The pixels of one task.
const RUN: usize = 64 * LANES;
/// A velocity is given if the dates that a pixel has make it at most four times as uncertain as all would.
const MIN_SPREAD: f64 = 1.0 / 16.0;
const DAYS_PER_YEAR: f64 = 365.25;

/// What is the same for every pixel.
pub struct Inversion<'a> {
    network: &'a Network,
    cholesky: Cholesky,
    entries: Vec<usize>,
    triangles: Vec<[(u32, i8); 3]>,
    /// For each pair, in radians: its phase at the reference point, and its constant.
    offsets: Vec<[f32; 2]>,
    weights: InverseVariance,
    /// The sum of the squares of the days, about the mean of each part of the network.
    spread: f64,
    isa: Isa,
}

/// The results for some pixels. Each is NaN where no pair has a value.
pub struct Series {
    /// Date after date, in radians since the first. A date is NaN where no pairs connect it with the others.
    pub phases: Vec<f32>,
    /// In radians a year.
    pub velocity: Vec<f32>,
    /// The length of the mean phasor of the pairs' misfits, in which a pair that is withheld counts as 0.
    pub temporal_coherence: Vec<f32>,
    /// The number of triangles that are open by more than half a cycle.
    pub open_triangles: Vec<f32>,
}

/// The memory for one group of pixels after another.
struct Scratch {
    radians: Vec<[f32; LANES]>,
    is_used: Vec<[bool; LANES]>,
    matrix: Vec<[f64; LANES]>,
    phases: Vec<[f64; LANES]>,
    sets: DateSets,
    /// For each lane and date, the earliest date that it is connected with.
    parts: Vec<usize>,
    means: Vec<[f64; 3]>,
    /// For each part of the network, the part of this pixel that has values.
    leading: Vec<usize>,
}

impl<'a> Inversion<'a> {
    /// `references` are the pairs' radians at the reference point, and `constants` their remaining constants in turns.
    /// A pair that is withheld everywhere has NaN there, so that it does not lower the temporal coherence.
    pub fn new(
        network: &'a Network,
        references: &[f32],
        constants: &[f32],
        looks: f64,
        isa: Isa,
    ) -> Self {
        let cholesky = Cholesky::new(network.days.len(), &network.pairs);
        let entries = network.pairs.iter().map(|&[a, b]| cholesky.entry(a, b)).collect();
        let offsets = references.iter().zip(constants).map(|(&a, &b)| [a, b / TURNS_PER_RADIAN]);
        let mut means = vec![[0.0; 2]; network.days.len()];
        for (&part, day) in network.parts.iter().zip(&network.days) {
            means[part] = [means[part][0] + 1.0, means[part][1] + day];
        }
        let square = |(&part, day): (&usize, &f64)| (day - means[part][1] / means[part][0]).powi(2);
        Self {
            weights: InverseVariance::new(looks),
            spread: network.parts.iter().zip(&network.days).map(square).sum(),
            network,
            cholesky,
            entries,
            triangles: network.triangles(),
            offsets: offsets.collect(),
            isa,
        }
    }

    /// Each pair is its radians and their coherence. It is withheld from the fit where the coherence is NaN.
    pub fn invert(&self, pairs: &[[&[f32]; 2]]) -> Series {
        let (pixels, dates) = (pairs[0][0].len(), self.network.days.len());
        let mut planes = zeroed((dates + 3) * pixels);
        let mut runs = Vec::from_iter((0..pixels.div_ceil(RUN)).map(|_| Vec::new()));
        for plane in planes.chunks_mut(pixels) {
            runs.iter_mut().zip(plane.chunks_mut(RUN)).for_each(|(run, part)| run.push(part));
        }
        let start = || Scratch {
            radians: vec![[0.0; LANES]; pairs.len()],
            is_used: vec![[false; LANES]; pairs.len()],
            matrix: vec![[0.0; LANES]; self.cholesky.entries()],
            phases: vec![[0.0; LANES]; dates],
            sets: DateSets::new(dates),
            parts: vec![0; LANES * dates],
            means: vec![[0.0; 3]; dates],
            leading: vec![0; dates],
        };
        runs.into_par_iter().enumerate().for_each_init(start, |scratch, (run, mut planes)| {
            self.isa.fill(
                &mut planes,
                #[inline(always)]
                |planes| {
                    for first in (0..planes[0].len()).step_by(LANES) {
                        self.solve(pairs, run * RUN + first, scratch);
                        self.store(scratch, planes, first);
                    }
                },
            );
        });
        let mut last = || planes.split_off(planes.len() - pixels);
        let (open_triangles, temporal_coherence, velocity) = (last(), last(), last());
        Series { phases: planes, velocity, temporal_coherence, open_triangles }
    }

    #[inline(always)]
    fn solve(&self, pairs: &[[&[f32]; 2]], first: usize, scratch: &mut Scratch) {
        let Scratch { radians, is_used, matrix, phases, sets, parts, .. } = scratch;
        matrix.fill([0.0; LANES]);
        phases.fill([0.0; LANES]);
        let mut has_gap = [false; LANES];
        for (pair, &[a, b]) in self.network.pairs.iter().enumerate() {
            let [own, coherence] = pairs[pair].map(|values| match values[first..].first_chunk() {
                Some(&lanes) => lanes,
                None => std::array::from_fn(|lane| {
                    values.get(first + lane).map_or(f32::NAN, |&value| value)
                }),
            });
            radians[pair] = own;
            let (mut weight, mut moment) = ([0.0; LANES], [0.0; LANES]);
            for lane in 0..LANES {
                let is_valid = !own[lane].is_nan() & !coherence[lane].is_nan();
                is_used[pair][lane] = is_valid;
                has_gap[lane] |= !is_valid;
                weight[lane] = only_if(is_valid, self.weights.of(coherence[lane])).into();
                moment[lane] =
                    weight[lane] * f64::from(only_if(is_valid, own[lane] - self.offsets[pair][0]));
            }
            matrix[self.entries[pair]] = weight.map(|weight| -weight);
            for (date, sign) in [(a, -1.0), (b, 1.0)] {
                matrix[date] = std::array::from_fn(|lane| matrix[date][lane] + weight[lane]);
                phases[date] = std::array::from_fn(|lane| phases[date][lane] + sign * moment[lane]);
            }
        }
        for (lane, parts) in parts.chunks_mut(phases.len()).enumerate() {
            parts.copy_from_slice(&self.network.parts);
            if has_gap[lane] {
                sets.clear();
                for (is_used, &[a, b]) in is_used.iter().zip(&self.network.pairs) {
                    let _ = is_used[lane] && sets.join(a, b, 0.0);
                }
                parts.iter_mut().enumerate().for_each(|(date, part)| *part = sets.find(date).0);
            }
            // This pins the earliest date of each part to 0.
            (0..parts.len())
                .filter(|&date| parts[date] == date)
                .for_each(|date| matrix[date][lane] += 1.0);
        }
        self.cholesky.solve(matrix, phases);
    }

    /// `planes` are the dates, the velocity, the temporal coherence and the open triangles.
    #[inline(always)]
    fn store(&self, scratch: &mut Scratch, planes: &mut [&mut [f32]], first: usize) {
        let Scratch { radians, is_used, phases, parts, means, leading, .. } = scratch;
        let [mut re, mut im, mut count, mut open] = [[0.0; LANES]; 4];
        for (((own, is_used), &[a, b]), [reference, constant]) in
            radians.iter_mut().zip(&*is_used).zip(&self.network.pairs).zip(&self.offsets)
        {
            for lane in 0..LANES {
                let predicted = (phases[b][lane] - phases[a][lane]) as f32;
                let misfit = (own[lane] - reference - predicted) * TURNS_PER_RADIAN;
                re[lane] += only_if(is_used[lane], cos(misfit));
                im[lane] += only_if(is_used[lane], sin(misfit));
                count[lane] += only_if(!misfit.is_nan(), 1.0);
                own[lane] = (own[lane] - constant) * TURNS_PER_RADIAN;
            }
        }
        for triangle in &self.triangles {
            let [a, b, c] = triangle
                .map(|(pair, sign)| radians[pair as usize].map(|turns| turns * f32::from(sign)));
            (0..LANES).for_each(|lane| {
                open[lane] += only_if((a[lane] + b[lane] + c[lane]).abs() > 0.5, 1.0)
            });
        }
        let (days, dates) = (&self.network.days, phases.len());
        for lane in 0..LANES.min(planes[0].len() - first) {
            let (parts, pixel) = (&parts[lane * dates..][..dates], first + lane);
            means.fill([0.0; 3]);
            for (date, &part) in parts.iter().enumerate() {
                let [count, day, phase] = means[part];
                means[part] = [count + 1.0, day + days[date], phase + phases[date][lane]];
            }
            for [count, day, phase] in means.iter_mut().filter(|mean| mean[0] > 1.0) {
                (*day, *phase) = (*day / *count, *phase / *count);
            }
            let used = || parts.iter().enumerate().filter(|&(_, &part)| means[part][0] > 1.0);
            let (moment, spread) = used().fold((0.0, 0.0), |(moment, spread), (date, &part)| {
                let day = days[date] - means[part][1];
                (moment + day * phases[date][lane], spread + day * day)
            });
            let (rate, has_velocity) = (moment / spread, spread >= MIN_SPREAD * self.spread);
            // With no value on the first date, the line stands in for it.
            let on_line = |part: usize| rate * (means[part][1] - days[0]) - means[part][2];
            let level = if means[0][0] > 1.0 { on_line(0) } else { 0.0 };
            planes[..dates].iter_mut().for_each(|plane| plane[pixel] = f32::NAN);
            leading.fill(usize::MAX);
            for (date, &part) in used() {
                let leading = &mut leading[self.network.parts[date]];
                *leading = part.min(*leading);
                if part == *leading && (part == 0 || has_velocity) {
                    planes[date][pixel] = (phases[date][lane] + (on_line(part) - level)) as f32;
                }
            }
            if means[0][0] > 1.0 {
                planes[0][pixel] = 0.0;
            }
            planes[dates][pixel] =
                if has_velocity { (rate * DAYS_PER_YEAR) as f32 } else { f32::NAN };
            planes[dates + 1][pixel] = (length(re[lane], im[lane]) / count[lane]).clamp(0.0, 1.0);
            planes[dates + 2][pixel] = if count[lane] > 0.0 { open[lane] } else { f32::NAN };
        }
    }
}
