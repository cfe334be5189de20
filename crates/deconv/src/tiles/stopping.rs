//! Chooses the number of iterations by cross-validation.
//!
//! One sample in eight of a crop is held out. While the iterations recover the object, they predict those samples better
//! and better. Once they fit the noise instead, the prediction worsens. This needs no model of the camera.

use ndarray::{Array3, ArrayViewMut2, s};
use pellicle_runtime::{Isa, Progress};

use super::{AxisTiling, Job, Region, Stack, Window, hot};
use crate::psf::{Psf, neighbours};
use crate::richardson_lucy::{Boundary, Footprint, Iterations, bytes, prediction_errors, product};
use crate::{Error, Shape};

/// The most voxels of the crop, and its most planes.
const VOXELS: usize = 1 << 20;
const PLANES: usize = 48;
/// The crops that are compared, along each axis.
const CANDIDATES: usize = 5;
const HELD_OUT: u64 = 8;
/// The most accelerated iterations, and the most plain ones.
const MAX_ACCELERATED: usize = 400;
const MAX_PLAIN: usize = 5000;

/// When to stop.
#[derive(Clone, Copy, Debug)]
pub struct Stop {
    /// The number of iterations.
    pub count: usize,
    /// Whether the noise has set it, and not the maximum.
    pub is_by_noise: bool,
}

fn best(errors: &[f64]) -> usize {
    (0..errors.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap_or(0)
}

/// Marks as missing the samples that are too sharp for the PSF and too bright for noise. A few such hot pixels would
/// outweigh the errors of all others.
fn drop_outliers(mut plane: ArrayViewMut2<f32>, psf: &Psf) {
    let taps = psf.taps();
    let ((z, y, x), top) =
        taps.indexed_iter().max_by(|a, b| a.1.total_cmp(b.1)).expect("it has taps");
    let beside = neighbours([z, y, x]).filter(|next| next[0] == z).filter_map(|at| taps.get(at));
    let spread = (beside.fold(0.0, |most, tap| tap.max(most)) / top) as f32;
    let steps = plane.windows((1, 2)).into_iter().map(|two| (two[(0, 0)] - two[(0, 1)]).abs());
    let (sum, count, least) =
        steps.filter(|step| *step > 0.0).fold((0.0, 0.0, f32::MAX), |(sum, count, least), step| {
            (sum + f64::from(step), count + 1.0, least.min(step))
        });
    // The least step is a photon, in a dim image.
    let noise = (8.0 * (sum / count) as f32).max(20.0 * least);
    let (rows, columns) = plane.dim();
    let outliers = plane.indexed_iter().filter(|&((y, x), &value)| {
        let near = plane.slice(s![y.max(1) - 1..rows.min(y + 2), x.max(1) - 1..columns.min(x + 2)]);
        let others = near.iter().filter(|other| **other != value);
        let [low, high] =
            others.fold([f32::NAN; 2], |[low, high], &other| [low.min(other), high.max(other)]);
        let is_alone = near.iter().filter(|other| **other == value).count() <= 2;
        is_alone && value - high > noise && high - low < 0.5 * spread * (value - low)
    });
    for at in Vec::from_iter(outliers.map(|(at, _)| at)) {
        plane[at] = f32::NAN;
    }
}

impl Job {
    fn crop_boundary(&self, crop: &Region) -> Boundary {
        let bare = |along: usize| AxisTiling { guard: 0, reach: 0, ..self.cuts[along] };
        self.boundary([0, 1, 2].map(|along| bare(along).span(&crop[along])))
    }

    fn crop_shape(&self, voxels: usize) -> Shape {
        let [depth, height, width] = self.cuts.map(|cut| cut.length);
        let planes = depth.min(PLANES);
        let area = (voxels / planes).max(1);
        let rows = height.min(area.isqrt().max(area / width));
        [planes, rows, width.min(area / rows)]
    }

    /// The largest crop whose memory is within `limit`, or else the smallest; and its memory.
    fn crop_within(&self, limit: f64) -> (Shape, f64) {
        let iterations = Iterations { accelerate: true, ..self.iterations };
        let sized = |halvings: usize| {
            let shape = self.crop_shape(VOXELS >> halvings);
            let boundary = self.crop_boundary(&shape.map(|length| 0..length));
            let of_psf = |psf| bytes(shape, psf, boundary, iterations, Footprint::Threads(4));
            let own = 4.0 * product(shape) * (3.0 + self.stacks[0].psfs.len() as f64);
            (shape, self.psfs.iter().map(of_psf).fold(0.0, f64::max) + 2.0 * own)
        };
        (0..4).map(sized).find(|(_, bytes)| *bytes <= limit).unwrap_or_else(|| sized(4))
    }

    /// The memory that [`Self::choose_iterations`] takes, if it may take up to `limit`.
    pub fn choosing_bytes(&self, limit: f64) -> f64 {
        self.crop_within(limit).1
    }

    /// The crop whose middle plane has the most contrast, since the error of a result is mostly there.
    fn liveliest(
        &self,
        stack: &Stack,
        shape: Shape,
        read: &dyn Fn(&Window) -> Result<Array3<f32>, Error>,
    ) -> Result<Region, Error> {
        let lengths = self.cuts.map(|cut| cut.length);
        let counts = [0, 1, 2].map(|along| lengths[along].div_ceil(shape[along]).min(CANDIDATES));
        let mut liveliest = (-1.0, shape.map(|length| 0..length));
        for place in ndarray::indices(counts) {
            let crop = [0, 1, 2].map(|along| {
                let (spare, place) = (lengths[along] - shape[along], Shape::from(place)[along]);
                let start = spare * (2 * place + 1) / (2 * counts[along]);
                start..start + shape[along]
            });
            let middle = crop[0].start + shape[0] / 2;
            let plane =
                read(&stack.window([middle..middle + 1, crop[1].clone(), crop[2].clone()]))?;
            // Roots, so that a few hot pixels do not decide.
            let roots = plane.iter().filter(|value| value.is_finite());
            let roots =
                Vec::from_iter(roots.map(|value| f64::from(value - self.offset).max(0.0).sqrt()));
            let mean = roots.iter().sum::<f64>() / roots.len() as f64;
            let contrast: f64 = roots.iter().map(|root| (root - mean).abs()).sum();
            if contrast > liveliest.0 {
                liveliest = (contrast, crop);
            }
        }
        Ok(liveliest.1)
    }

    /// The number of iterations for a stack, unless it has no light. It depends on neither the tiles, the threads nor the instructions.
    pub fn choose_iterations(
        &self,
        stack: &Stack,
        read: &dyn Fn(&Window) -> Result<Array3<f32>, Error>,
        limit: f64,
        (isa, progress): (Isa, Progress),
    ) -> Result<Option<Stop>, Error> {
        let shape = self.crop_within(limit).0;
        let crop = self.liveliest(stack, shape, read)?;
        let mut pixels = read(&stack.window(crop.clone()))?;
        self.clean_around(stack, shape.map(|length| 0..length), &mut pixels);
        hot::take(pixels.view_mut());
        // Of a colour image, green.
        let (bands, band) = (stack.psfs.len(), usize::from(stack.psfs.len() > 2));
        let mut image = pixels.slice(s![band..;bands, .., ..]).to_owned();
        drop(pixels);
        let [_, down, across] = [0, 1, 2].map(|along| {
            (crop[along].start + shape[along] / 2) * self.cuts[along].nodes
                / self.cuts[along].length
        });
        let psf = &self.psfs[stack.psfs[band] + down * self.cuts[2].nodes + across];
        image.outer_iter_mut().for_each(|plane| drop_outliers(plane, psf));
        let mut random = fastrand::Rng::with_seed(1);
        let held_out = image.map_mut(|sample| match random.u64(..HELD_OUT) {
            0 => std::mem::replace(sample, f32::NAN),
            _ => f32::NAN,
        });
        let trial = Iterations { count: MAX_ACCELERATED + 1, accelerate: true, ..self.iterations };
        let errors = prediction_errors(
            [image.view(), held_out.view()],
            (psf, self.crop_boundary(&crop)),
            trial,
            |errors| errors.len() > 5 + best(errors) * 3 / 2,
            (isa, progress),
        )?;
        if errors.is_empty() {
            return Ok(None);
        }
        // The prediction is best a little after the object is if that is soon, and a little before if it is late.
        let best = best(&errors) as f64;
        let accelerated = (best * (0.75 + best / 300.0).min(1.25)).round() as usize;
        let accelerated = accelerated.clamp(1, MAX_ACCELERATED);
        let count = match self.iterations.accelerate {
            true => accelerated,
            false => (trial.unaccelerated(accelerated).round() as usize).min(MAX_PLAIN),
        };
        Ok(Some(Stop { count, is_by_noise: accelerated < MAX_ACCELERATED && count < MAX_PLAIN }))
    }
}
