//! Point spread functions, prepared from the user's image or computed from a [`model`].

mod background;
mod centre;
mod lobes;
pub mod model;
mod noise;
mod order;
mod peak;
mod pupil;
mod resample;
mod shift;

use ndarray::{Array3, ArrayRef3, ArrayView3, Axis, Slice, s};
use serde::{Deserialize, Serialize};

use crate::{Error, Shape};

/// The maximum number of samples in a PSF.
pub const MAX_SAMPLES: usize = 1 << 27;
/// The peak memory of [`Psf::prepare`], in bytes per sample.
pub const PREPARATION_BYTES_PER_SAMPLE: usize = 32;
/// The fraction of the light that may be trimmed from each face, which `f32` would not notice.
const TRIMMED: f64 = 1e-8;
/// The fraction of the light that may lie past each end of [`Psf::radius`].
const RADIUS_TAIL: f64 = 1e-3;

/// A PSF: non-negative taps that sum to 1, and the index of the tap at the point source.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Psf {
    taps: Vec<f64>,
    shape: Shape,
    centre: Shape,
}

/// How a PSF's source is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Centring {
    /// The middle sample, or the lower of the two middle ones. The background is not removed.
    AsIs,
    /// The sample nearest to the peak, as journals of format 1 require.
    NearestSample,
    /// To a fraction of a sample, allowing for FFT order and for several lobes.
    Subsample,
}

/// How a PSF is prepared, besides being normalised.
#[derive(Clone, Copy, Debug)]
pub struct Preparation {
    /// Where its source is taken to be.
    pub centring: Centring,
    /// The image's voxel size divided by the PSF's, along each axis where both are known.
    pub voxel_ratios: [Option<f64>; 3],
    /// The maximum number of samples after resampling.
    pub max_samples: usize,
}

impl Psf {
    /// A single tap, which blurs nothing.
    pub fn point() -> Self {
        Self { taps: vec![1.0], shape: [1; 3], centre: [0; 3] }
    }

    /// Cleans, centres, resamples and normalises `taps`. Also returns a note on each change made.
    pub fn prepare(mut taps: Array3<f64>, how: Preparation) -> Result<(Self, Vec<String>), Error> {
        let refuse = |why: &str| Err(Error::input(why));
        if taps.iter().any(|tap| !tap.is_finite()) {
            return refuse("it has NaN or infinite samples: replace them with 0");
        }
        let peak = taps.fold(0.0, |peak: f64, &tap| peak.max(tap));
        if peak == 0.0 {
            return refuse(
                "it has no sample above 0: check the file, or make one with `pellicle psf`",
            );
        }
        if taps.iter().any(|&tap| tap < -peak) {
            return refuse("it is more negative than positive: give the image of a bright point");
        }
        taps /= peak;
        let mut notes = Vec::new();
        let is_subsample = how.centring == Centring::Subsample;
        let origin = if is_subsample { order::restore(&mut taps) } else { [None; 3] };
        if origin != [None; 3] {
            notes.push("it was in FFT order, with its centre at index 0, and was rolled".into());
        }
        let noise = match how.centring {
            Centring::AsIs => 0.0,
            _ => remove_background(&mut taps, peak, is_subsample, &mut notes),
        };
        let negatives = taps.iter().filter(|&&tap| tap < 0.0).count();
        if negatives > 0 {
            taps.mapv_inplace(|tap| tap.max(0.0));
            notes.push(format!("{negatives} negative samples were taken as 0"));
        }

        let mut centre = centre_on_a_sample(&mut taps, how.centring, origin, noise, &mut notes)?;
        for (along, ratio) in how.voxel_ratios.into_iter().enumerate() {
            if let Some(ratio) = ratio.filter(|&ratio| resample::is_needed(ratio)) {
                (taps, centre[along]) =
                    resample::along(&taps, along, centre[along], ratio, how.max_samples)?;
                let axis = ["z", "y", "x"][along];
                notes.push(format!(
                    "it was resampled in {axis}, to voxels {ratio:.3} times its own"
                ));
            }
        }

        taps /= taps.sum();
        for (along, centre) in centre.iter_mut().enumerate() {
            let [first, last] = bounds(&profile(taps.view(), along), TRIMMED);
            taps.slice_axis_inplace(
                Axis(along),
                Slice::from(first.min(*centre)..=last.max(*centre)),
            );
            *centre -= first.min(*centre);
        }
        let sum = taps.sum();
        let shape = shape_of(&taps);
        Ok((Self { taps: taps.iter().map(|tap| tap / sum).collect(), shape, centre }, notes))
    }

    /// The taps, in standard layout.
    pub fn taps(&self) -> ArrayView3<'_, f64> {
        ArrayView3::from_shape(self.shape, &self.taps).expect("as many as the shape has")
    }

    /// Its planes, rows and columns.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// The index of the tap that lies on the source.
    pub fn centre(&self) -> Shape {
        self.centre
    }

    /// The fraction of the light that reaches the darkest corner of an image with darkness around
    /// it.
    pub fn in_darkest_corner(&self) -> f64 {
        let corner = |sides: usize| {
            let half = |axis: ndarray::AxisDescription| match (
                self.centre[axis.axis.index()],
                sides >> axis.axis.index() & 1,
            ) {
                (centre, 0) => (..=centre).into(),
                (centre, _) => (centre..).into(),
            };
            self.taps().slice_each_axis(half).sum()
        };
        (0..8).map(corner).fold(1.0, f64::min)
    }

    /// The radius along an axis: it encloses nearly all the light, and is at least three standard
    /// deviations, which is the larger of the two for a disc or a line.
    pub fn radius(&self, along: usize) -> f64 {
        let (profile, centre) = (profile(self.taps(), along), self.centre[along]);
        let moment = |(tap, share): (usize, &f64)| share * (tap.abs_diff(centre) as f64).powi(2);
        let deviation = profile.iter().enumerate().map(moment).sum::<f64>().sqrt();
        let reaches = bounds(&profile, RADIUS_TAIL).map(|end| end.abs_diff(centre) as f64);
        reaches.into_iter().fold(3.0 * deviation, f64::max)
    }

    /// The distance along an axis from its centre to its farthest tap.
    pub fn reach(&self, along: usize) -> usize {
        self.centre[along].max(self.shape[along] - 1 - self.centre[along])
    }
}

fn shape_of(taps: &ArrayRef3<f64>) -> Shape {
    taps.dim().into()
}

fn profile(taps: ArrayView3<f64>, along: usize) -> Vec<f64> {
    taps.axis_iter(Axis(along)).map(|face| face.sum()).collect()
}

/// The first and last index that remain after up to `share` is trimmed from each end.
fn bounds(profile: &[f64], share: f64) -> [usize; 2] {
    let left_off = |values: &mut dyn Iterator<Item = &f64>| {
        let mut sum = 0.0;
        let is_within = |value: &&f64| {
            sum += **value;
            sum <= share
        };
        values.take_while(is_within).count()
    };
    [left_off(&mut profile.iter()), profile.len() - 1 - left_off(&mut profile.iter().rev())]
}

/// The six face neighbours of a voxel. Some may lie outside the array.
pub(crate) fn neighbours(voxel: Shape) -> impl Iterator<Item = Shape> {
    [(0, -1), (0, 1), (1, -1), (1, 1), (2, -1), (2, 1)].into_iter().map(move |(along, step)| {
        let mut next = voxel;
        next[along] = next[along].wrapping_add_signed(step);
        next
    })
}

/// Moves the source onto a sample, and returns that sample.
fn centre_on_a_sample(
    taps: &mut Array3<f64>,
    centring: Centring,
    origin: [Option<usize>; 3],
    noise: f64,
    notes: &mut Vec<String>,
) -> Result<Shape, Error> {
    let middle = shape_of(taps).map(|length| (length - 1) / 2);
    let (position, is_middle_of_array) = match centring {
        Centring::AsIs => return Ok(middle),
        Centring::NearestSample => {
            (peak::nearest_to_centre(taps.view(), middle).map(|at| at as f64), false)
        }
        Centring::Subsample => {
            let centre = centre::find(taps.view(), origin, noise)?;
            (centre.position, centre.is_middle_of_array)
        }
    };
    let known = usize::from(taps.len_of(Axis(0)) == 1);
    let nearest = position.map(|at| at.round() as usize);
    let shifts = [0, 1, 2].map(|axis| nearest[axis] as f64 - position[axis]);
    let moved = match shifts {
        [0.0, 0.0, 0.0] => String::new(),
        _ => format!(", and shifted by {:.2?} of a sample", &shifts[known..]),
    };
    if is_middle_of_array {
        notes.push(format!(
            "it has several lobes, so it was centred on the middle of its array, at {:?}{moved}",
            &nearest[known..]
        ));
    } else if position != middle.map(|at| at as f64) {
        notes.push(format!("it was centred on its peak, at {:?}{moved}", &nearest[known..]));
    }
    for (axis, at) in position.into_iter().enumerate().filter(|(_, at)| at.fract() != 0.0) {
        *taps = shift::along(taps, axis, at.ceil() - at);
    }
    Ok(position.map(|at| at.ceil() as usize))
}

/// Removes the background and returns its noise, or adds a note if one may remain. `peak` is the
/// value by which `taps` was divided.
fn remove_background(
    taps: &mut Array3<f64>,
    mut peak: f64,
    is_subsample: bool,
    notes: &mut Vec<String>,
) -> f64 {
    // Zeros that come from padding or shifting the bead's image are not measurements.
    let sizes = taps.abs();
    let [z, y, x] = [0, 1, 2].map(|along| bounds(&profile(sizes.view(), along), 0.0));
    drop(sizes);
    let mut measured = taps.slice_mut(s![z[0]..=z[1], y[0]..=y[1], x[0]..=x[1]]);
    let hot = if is_subsample { noise::repair_hot_pixels(measured.view_mut()) } else { 0 };
    if hot > 0 {
        let left = measured.fold(f64::MIN_POSITIVE, |left: f64, &tap| left.max(tap));
        measured /= left;
        peak *= left;
        notes.push(format!("{hot} hot pixel(s) were left out"));
    }
    let brightest = peak::without_hot_pixels(measured.view()).1;
    if let Some((level, noise)) = background::remove(measured.view_mut(), brightest, is_subsample) {
        notes.push(format!("its background of {:.4} was removed", level * peak));
        return noise;
    }
    let floor = measured.fold(1.0, |floor: f64, &tap| floor.min(tap));
    let percent = 100.0 * floor * measured.len() as f64 / measured.sum();
    if floor > 0.0 && floor < 0.99 && percent > 10.0 {
        let floor = floor * peak;
        notes.push(format!("{percent:.0}% of its light is a floor of {floor:.4}, which was kept: if that is the camera's level, subtract it, or crop the bead less tightly"));
    }
    0.0
}
