//! Finds the position of a PSF's point source, to a fraction of a sample.
//!
//! For a single lobe, this is the intensity centroid under a Gaussian window, iterated until the
//! window is centred on the centroid. That is exact for a symmetric lobe, whatever its offset, haze
//! or cropping. Several lobes do not reveal the source, so the middle of the array is used,
//! provided that the lobes surround it.

use ndarray::{Array3, ArrayView3, Axis, Slice};
use pellicle_runtime::message;

use super::lobes::{self, Lobes, Several};
use super::{bounds, noise, peak, profile, shape_of};
use crate::{Error, Shape};

/// A place along z, y and x, in samples.
pub type Point = [f64; 3];

/// A centre this close to a sample is rounded to it, so that a centred PSF is not interpolated.
const TOLERANCE: f64 = 0.02;
/// The minimum standard deviation of the window. A narrower one is dominated by the sampling.
const MIN_WINDOW: f64 = 1.2;
/// A lobe is skewed if doubling the window's width moves its centroid by this many samples.
const MIN_SKEW: f64 = 0.05;
/// A Gaussian's full width at half maximum, in standard deviations.
const FWHM: f64 = 2.355;
/// Noise below this fraction of the peak is ignored.
const MIN_NOISE: f64 = 0.01;
/// The lobes' centre may be one sample plus this fraction of their extent from the array's middle.
const CENTRE_TOLERANCE: f64 = 0.08;
/// The skew, in samples, that noise as large as the peak could cause.
const SKEW_PER_NOISE: f64 = 12.0;
const MAX_STEPS: usize = 200;
/// In a smaller array, the dimmest sample is still part of the lobe.
const MIN_SIDE_FOR_FLOOR: usize = 5;

pub struct Centre {
    pub position: Point,
    pub is_middle_of_array: bool,
}

/// `origin` is the source position of a PSF that came in FFT order. `noise` is the noise of the
/// background, if one was removed.
pub fn find(
    taps: ArrayView3<f64>,
    origin: [Option<usize>; 3],
    noise: f64,
) -> Result<Centre, Error> {
    let shape = shape_of(&taps);
    let (mut light, mut brightest) = peak::without_hot_pixels(taps);
    let noise = normalise(&mut light, &mut brightest, noise);
    let at = |position| Ok(Centre { position, is_middle_of_array: false });
    let Lobes::Several(several) = lobes::of(light.view(), brightest, noise) else {
        return at(centre_of_lobe(&light, brightest, noise, noise == 0.0));
    };
    let Several { symmetries, all, are_faint, are_joined } = several;
    let middle = middle_of_array(shape, &symmetries);
    let position = [0, 1, 2].map(|axis| origin[axis].map_or(middle[axis], |at| at as f64));
    let [centroid, between] = symmetries;
    let is_within = |a: Point, b: Point, tolerance: Point| {
        (0..3).all(|axis| (a[axis] - b[axis]).abs() <= tolerance[axis])
    };
    let tolerance = all.extent().map(|length| 1.0 + CENTRE_TOLERANCE * length as f64);
    // A faint neighbour leaves the centroid near the bead, wherever that is.
    let is_centred = is_within(position, centroid, if are_faint { [0.5; 3] } else { tolerance })
        || is_within(position, between, tolerance)
        || is_within(position, all.middle(), tolerance);
    // The PSF may have been centred on one of its lobes, or on any part of a streak.
    let is_on_light = light[position.map(|at| at as usize)] > lobes::above_noise(0.1, noise)
        || are_joined && (0..3).all(|axis| all.spans(axis, position));
    let is_symmetric = are_joined && !are_faint && is_within(centroid, all.middle(), [0.5; 3]);
    if origin == [None; 3] && is_symmetric && !is_within(position, centroid, [1.0; 3]) {
        at(centroid)
    } else if origin != [None; 3] || is_centred || is_on_light && !are_faint {
        Ok(Centre { position, is_middle_of_array: true })
    } else if are_faint {
        at(centre_of_lobe(&light, brightest, noise, false))
    } else if are_joined {
        at(centroid)
    } else {
        Err(Error::input(message!(
            "it has several bright lobes, and they do not lie round its middle: crop it to one \
             bead, or give ",
            [psf_as_is],
            " if the middle is its source"
        )))
    }
}

/// Scales the minimum to 0 and the peak to 1. Returns the noise on that scale, or 0 if it is
/// negligible. A noisy PSF is smoothed, which may move its brightest sample.
fn normalise(light: &mut Array3<f64>, brightest: &mut Shape, known_noise: f64) -> f64 {
    let (_, rows, columns) = light.dim();
    let floor = light.fold(f64::MAX, |floor, &tap| floor.min(tap));
    if rows.min(columns) >= MIN_SIDE_FOR_FLOOR && floor < 0.99 * light[*brightest] {
        *light -= floor;
    }
    let peak = light[*brightest];
    *light /= peak;
    let noise = noise::within(light.view()).max(known_noise / peak);
    if noise < MIN_NOISE {
        return 0.0;
    }
    // The dimmest sample of a noisy floor lies well below it.
    let mut values: Vec<f64> = light.iter().copied().collect();
    let floor = noise::median(&mut values).min(4.0 * noise);
    let left = noise::smooth(light);
    let (at, &peak) =
        light.indexed_iter().max_by(|a, b| a.1.total_cmp(b.1)).expect("it has samples");
    *brightest = at.into();
    let floor = floor.min(peak / 2.0);
    light.mapv_inplace(|tap| ((tap - floor) / (peak - floor)).max(0.0));
    left * noise / (peak - floor)
}

/// The middle of an even side lies between two samples, but much software uses one of the two. The
/// lobes' centres of symmetry may show which convention applies.
fn middle_of_array(shape: Shape, symmetries: &[Point]) -> Point {
    let middle = shape.map(|length| (length - 1) as f64 / 2.0);
    let is_even = shape.map(|length| length.is_multiple_of(2));
    let shown = [0, 1, 2].map(|axis| {
        let fits = |offset: &f64| {
            symmetries.iter().any(|point| (point[axis] - middle[axis] - offset).abs() < 0.1)
        };
        [0.5, -0.5, 0.0].into_iter().find(fits).filter(|_| is_even[axis])
    });
    let usual = shown.iter().rev().find_map(|&offset| offset).unwrap_or(0.0);
    [0, 1, 2]
        .map(|axis| middle[axis] + if is_even[axis] { shown[axis].unwrap_or(usual) } else { 0.0 })
}

/// The centre of a single lobe. `is_alone` means that all the light belongs to that lobe.
fn centre_of_lobe(light: &Array3<f64>, brightest: Shape, noise: f64, is_alone: bool) -> Point {
    let lit = [0, 1, 2].map(|axis| bounds(&profile(light.view(), axis), 0.0));
    let top = lobes::around(light.view(), brightest, 0.5);
    let window = top.extent().map(|length| (length as f64 / FWHM).max(MIN_WINDOW));
    let narrow = windowed_centroid(light, lit, top.centroid(), window);
    let wide = windowed_centroid(light, lit, narrow, window.map(|deviation| 2.0 * deviation));
    let bright = lobes::around(light.view(), brightest, lobes::above_noise(0.1, noise)).centroid();

    [0, 1, 2].map(|axis| {
        let (length, skew) = (light.len_of(Axis(axis)), (wide[axis] - narrow[axis]).abs());
        if skew > MIN_SKEW + SKEW_PER_NOISE * noise {
            // The PSF may have been centred on its peak, on its centroid, or anywhere between.
            let mut centres =
                vec![parabolic_peak(light, brightest, axis), wide[axis], bright[axis]];
            let margin = (2.0 * skew).min(0.5);
            // A wide-field PSF has the same total intensity in every plane, wherever its focus is.
            if axis > 0 && is_alone {
                centres.push(mean_index(&profile(light.view(), axis)));
            }
            let low = centres.iter().copied().fold(narrow[axis], f64::min) - margin;
            let high = centres.iter().copied().fold(narrow[axis], f64::max) + margin;
            let middles = [(length - 1) / 2, length / 2].into_iter();
            let middles = middles.filter(|&middle| (low..=high).contains(&(middle as f64)));
            if let Some(middle) = middles.min_by_key(|middle| middle.abs_diff(brightest[axis])) {
                return middle as f64;
            }
        }
        let nearest = narrow[axis].round();
        if (narrow[axis] - nearest).abs() <= TOLERANCE { nearest } else { narrow[axis] }
    })
}

fn mean_index(weights: &[f64]) -> f64 {
    let moment: f64 = weights.iter().enumerate().map(|(at, weight)| at as f64 * weight).sum();
    moment / weights.iter().sum::<f64>()
}

/// The vertex of the parabola through the brightest sample and its two neighbours.
fn parabolic_peak(light: &Array3<f64>, brightest: Shape, axis: usize) -> f64 {
    let [before, after] = [-1, 1].map(|step| {
        let mut next = brightest;
        next[axis] = next[axis].wrapping_add_signed(step);
        light.get(next).copied().unwrap_or(0.0)
    });
    let curvature = 2.0 - before - after;
    brightest[axis] as f64 + if curvature > 0.0 { (after - before) / curvature / 2.0 } else { 0.0 }
}

/// `lit` is the first and the last index with any light, along each axis.
fn windowed_centroid(
    light: &Array3<f64>,
    lit: [[usize; 2]; 3],
    mut centre: Point,
    deviations: Point,
) -> Point {
    for _ in 0..MAX_STEPS {
        let windows = [0, 1, 2].map(|axis| window(lit[axis], centre[axis], deviations[axis]));
        let seen = light.slice_each_axis(|axis| {
            let (first, weights) = &windows[axis.axis.index()];
            Slice::from(*first..first + weights.len())
        });
        let (mut sum, mut moments) = (0.0, [0.0; 3]);
        for (at, tap) in seen.indexed_iter() {
            let weight = tap * windows[0].1[at.0] * windows[1].1[at.1] * windows[2].1[at.2];
            sum += weight;
            for (moment, index) in moments.iter_mut().zip(Shape::from(at)) {
                *moment += weight * index as f64;
            }
        }
        if sum == 0.0 {
            break;
        }
        let last = centre;
        centre = [0, 1, 2].map(|axis| windows[axis].0 as f64 + moments[axis] / sum);
        if (0..3).all(|axis| (centre[axis] - last[axis]).abs() < 1e-5) {
            break;
        }
    }
    centre
}

/// Returns the window's first index and its weights. If the PSF was cropped on one side, the window
/// is truncated on both.
fn window([first, last]: [usize; 2], centre: f64, deviation: f64) -> (usize, Vec<f64>) {
    let to_edge = (centre - first as f64).min(last as f64 - centre);
    // A PSF of only a few samples is assumed not to have been cropped.
    let least = if last - first < 4 { 2.0 } else { 0.0 };
    let reach = to_edge.clamp(least, 4.0 * deviation) + 1.0;
    let start = first.max((centre - reach).ceil() as usize);
    let weights = (start..=last.min((centre + reach) as usize)).map(|at| {
        let distance = (at as f64 - centre).abs();
        libm::exp(-0.5 * (distance / deviation).powi(2)) * (reach - distance).clamp(0.0, 1.0)
    });
    (start, weights.collect())
}
