//! The PSF of a wide-field or a confocal microscope, from its optics.

use std::f64::consts::TAU;

use ndarray::{Array3, Axis};
use pellicle_runtime::{Cancelled, Progress};
use rayon::prelude::*;

use super::pupil::Pupil;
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
    pub(super) fn lateral(self) -> f64 {
        TAU / self.wavelength * self.aperture
    }

    /// Their `u` for each unit of distance from the focus.
    pub(super) fn axial(self) -> f64 {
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
    /// Born and Wolf's model at the focus.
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

/// The medium around the source, for Gibson and Lanni's model.
#[derive(Clone, Copy, Debug)]
pub struct Specimen {
    /// Its refractive index.
    pub index: f64,
    /// From the coverslip to the source. It is negative if the planes run towards the coverslip.
    pub depth: f64,
}

/// What makes a microscope confocal.
#[derive(Clone, Copy, Debug)]
pub struct Pinhole {
    /// The wavelength that excites the source.
    pub excitation: f64,
    /// In Airy units of the emitted light.
    pub diameter: f64,
}

/// The intensity in each plane, at each radius in steps of `step`.
fn profiles(
    pupil: Pupil,
    (radii, step): (usize, f64),
    defocuses: &[f64],
    progress: Progress,
) -> Result<Vec<Vec<f64>>, Cancelled> {
    let (counter, winding) = (progress.counter(radii), pupil.winding(defocuses));
    let at_radius = |index: usize| {
        counter.add(1)?;
        Ok(pupil.intensities(index as f64 * step, defocuses, winding))
    };
    (0..radii).into_par_iter().map(at_radius).collect()
}

/// The light of `profiles` within a disc of radius `disc` whose centre is `offset` from the axis, both in steps.
fn through_disc(profiles: &[Vec<f64>], offset: f64, disc: f64) -> Vec<f64> {
    const RINGS: usize = 128;
    let (inner, mut sums) = ((offset - disc).max(0.0), vec![0.0; profiles[0].len()]);
    let width = (offset + disc - inner) / RINGS as f64;
    for radius in (0..RINGS).map(|ring| inner + (ring as f64 + 0.5) * width) {
        let cosine = (radius * radius + offset * offset - disc * disc) / (2.0 * radius * offset);
        add_at(&mut sums, profiles, radius, width * radius * cosine.clamp(-1.0, 1.0).acos());
    }
    sums
}

fn add_at(sums: &mut [f64], profiles: &[Vec<f64>], radius: f64, weight: f64) {
    let (below, past) = (radius as usize, radius.fract());
    for ((sum, near), far) in sums.iter_mut().zip(&profiles[below]).zip(&profiles[below + 1]) {
        *sum += weight * (near + (far - near) * past);
    }
}

/// Scalar diffraction by a round pupil, sampled as [`gaussian`] is. It is Born and Wolf's model unless there is a
/// `specimen`. With a `pinhole`, it is the excitation times the emission that passes it. The middle plane is the focus.
pub fn diffraction(
    (optics, specimen, pinhole): (Optics, Option<Specimen>, Option<Pinhole>),
    voxel: [f64; 3],
    shape: Shape,
    progress: Progress,
) -> Result<Array3<f32>, Cancelled> {
    let step = optics.airy_radius() / PROFILE_SAMPLES;
    let farthest = (shape[1] as f64 * voxel[1]).hypot(shape[2] as f64 * voxel[2]) / 2.0;
    let (radii, pupil) = ((farthest / step) as usize + 2, Pupil { optics, specimen });
    let (focus, sign) = (pupil.focus(), specimen.map_or(1.0, |own| 1_f64.copysign(own.depth)));
    let defocuses = Vec::from_iter(offsets(shape[0], sign * voxel[0]).map(|z| focus + z));
    let disc = pinhole.map_or(0.0, |pinhole| pinhole.diameter * PROFILE_SAMPLES);
    let beyond = radii + disc.ceil() as usize + 1;
    let mut profiles = profiles(pupil, (beyond, step), &defocuses, progress.part(0, 3))?;
    if let Some(Pinhole { excitation: wavelength, .. }) = pinhole {
        let pupil = Pupil { optics: Optics { wavelength, ..optics }, specimen };
        let mut excited = self::profiles(pupil, (radii, step), &defocuses, progress.part(1, 3))?;
        excited.par_iter_mut().enumerate().for_each(|(radius, planes)| {
            let passed = through_disc(&profiles, radius as f64, disc);
            planes.iter_mut().zip(passed).for_each(|(light, passed)| *light *= passed);
        });
        profiles = excited;
    }

    let [down, across] = [1, 2].map(|along| {
        let count = (voxel[along] / optics.airy_radius() * PIXEL_SAMPLES).ceil();
        Vec::from_iter(offsets(count as usize, voxel[along] / count))
    });
    let mut psf = Array3::zeros(shape);
    let rows = Vec::from_iter(psf.axis_iter_mut(Axis(1)).zip(offsets(shape[1], voxel[1])));
    let counter = progress.part(2, 3).counter(rows.len());
    rows.into_par_iter().try_for_each(|(mut row, y)| {
        for (mut depths, x) in row.columns_mut().into_iter().zip(offsets(shape[2], voxel[2])) {
            let mut sums = vec![0.0; shape[0]];
            for radius in
                down.iter().flat_map(|dy| across.iter().map(move |dx| (y + dy).hypot(x + dx)))
            {
                add_at(&mut sums, &profiles, radius / step, 1.0);
            }
            depths.iter_mut().zip(sums).for_each(|(to, sum)| *to = sum);
        }
        counter.add(1)
    })?;
    Ok(with_sum_of_one(psf))
}
