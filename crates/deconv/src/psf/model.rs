//! The PSF of a wide-field microscope, from its optics.

use std::f64::consts::TAU;

use ndarray::{Array3, Axis};
use num_complex::Complex64;
use pellicle_runtime::{Cancelled, Progress};
use rayon::prelude::*;

use crate::Shape;

/// Samples per Airy radius, for the radial profile and for integrating over a pixel.
const PROFILE_SAMPLES: f64 = 64.0;
const PIXEL_SAMPLES: f64 = 24.0;

/// The objective and the wavelength.
#[derive(Clone, Copy, Debug)]
pub struct Optics {
    /// The numerical aperture.
    pub aperture: f64,
    /// In a vacuum, in the unit of the voxel.
    pub wavelength: f64,
    /// The refractive index of the immersion medium.
    pub index: f64,
}

impl Optics {
    /// Born and Wolf's `v` for each unit of distance from the axis.
    fn lateral(self) -> f64 {
        TAU / self.wavelength * self.aperture
    }

    /// Their `u` for each unit of distance from the focus.
    fn axial(self) -> f64 {
        self.lateral() * self.aperture / self.index
    }

    /// The radius of the first dark ring.
    pub fn airy_radius(self) -> f64 {
        3.8317 / self.lateral()
    }

    /// The distance from the focus to the first zero on the axis.
    pub fn depth_of_focus(self) -> f64 {
        2.0 * TAU / self.axial()
    }

    /// The standard deviations along z, y and x of the Gaussian that has the curvature of
    /// [`born_wolf`] at the focus.
    pub fn deviations(self) -> [f64; 3] {
        let across = 2f64.sqrt() / self.lateral();
        [24f64.sqrt() / self.axial(), across, across]
    }
}

fn offsets(length: usize, step: f64) -> impl Iterator<Item = f64> + Clone {
    (0..length).map(move |at| (at as f64 - (length - 1) as f64 / 2.0) * step)
}

fn with_sum_of_one(values: Array3<f64>) -> Array3<f32> {
    let sum = values.sum();
    values.mapv(|value| (value / sum) as f32)
}

/// A Gaussian PSF, integrated over the area of each pixel and sampled at one depth per plane.
pub fn gaussian(optics: Optics, voxel: [f64; 3], shape: Shape) -> Array3<f32> {
    let [z, y, x] = [0, 1, 2].map(|along| {
        let step = voxel[along] / (2f64.sqrt() * optics.deviations()[along]);
        Vec::from_iter(offsets(shape[along], step).map(|at| match along {
            0 => (-at * at).exp(),
            _ => libm::erfc(at.abs() - step / 2.0) - libm::erfc(at.abs() + step / 2.0),
        }))
    });
    with_sum_of_one(Array3::from_shape_fn(shape, |(k, i, j)| z[k] * y[i] * x[j]))
}

/// Scalar diffraction near the focus, `|integral of J0(v r) exp(-i u r^2 / 2) r dr|^2` over the
/// pupil, sampled as [`gaussian`] is.
pub fn born_wolf(
    optics: Optics,
    voxel: [f64; 3],
    shape: Shape,
    progress: Progress,
) -> Result<Array3<f32>, Cancelled> {
    let step = optics.airy_radius() / PROFILE_SAMPLES;
    let farthest = (shape[1] as f64 * voxel[1]).hypot(shape[2] as f64 * voxel[2]) / 2.0;
    let defocuses = Vec::from_iter(offsets(shape[0], voxel[0] * optics.axial()));
    let progress_of_radii = progress.part(0, 2);
    let radii = (farthest / step) as usize + 2;
    let counter = progress_of_radii.counter(radii);
    let at_radius = |index: usize| {
        counter.add(1)?;
        Ok(intensities(index as f64 * step * optics.lateral(), &defocuses))
    };
    let profiles: Vec<_> = (0..radii).into_par_iter().map(at_radius).collect::<Result<_, _>>()?;

    let [down, across] = [1, 2].map(|along| {
        let count = (voxel[along] / optics.airy_radius() * PIXEL_SAMPLES).ceil();
        Vec::from_iter(offsets(count as usize, voxel[along] / count))
    });
    let mut psf = Array3::zeros(shape);
    let rows = Vec::from_iter(psf.axis_iter_mut(Axis(1)).zip(offsets(shape[1], voxel[1])));
    let counter = progress.part(1, 2).counter(rows.len());
    rows.into_par_iter().try_for_each(|(mut row, y)| {
        for (mut depths, x) in row.columns_mut().into_iter().zip(offsets(shape[2], voxel[2])) {
            let mut sums = vec![0.0; shape[0]];
            for radius in
                down.iter().flat_map(|dy| across.iter().map(move |dx| (y + dy).hypot(x + dx)))
            {
                let (below, past) = ((radius / step) as usize, (radius / step).fract());
                for ((sum, near), far) in
                    sums.iter_mut().zip(&profiles[below]).zip(&profiles[below + 1])
                {
                    *sum += near + (far - near) * past;
                }
            }
            depths.iter_mut().zip(sums).for_each(|(to, sum)| *to = sum);
        }
        counter.add(1)
    })?;
    Ok(with_sum_of_one(psf))
}

/// The intensity at one `v` for each `u`, by Simpson's rule with phase steps of at most half a
/// radian.
fn intensities(v: f64, defocuses: &[f64]) -> Vec<f64> {
    let intervals = 2 * (16 + (v + defocuses[0].abs()) as usize);
    let spacing = defocuses.get(1).map_or(0.0, |second| second - defocuses[0]);
    let mut fields = vec![Complex64::ZERO; defocuses.len()];
    for node in 1..=intervals {
        let r = node as f64 / intervals as f64;
        let weight = if node == intervals { 1.0 } else { f64::from(2 << (node % 2)) };
        let phase = |u: f64| Complex64::cis(-u * r * r / 2.0);
        let mut term = phase(defocuses[0]) * (libm::j0(v * r) * r * weight / intervals as f64);
        let turn = phase(spacing);
        for field in &mut fields {
            *field += term;
            term *= turn;
        }
    }
    fields.iter().map(Complex64::norm_sqr).collect()
}
