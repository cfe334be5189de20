//! Kirchhoff's integral over a round pupil, `|integral of J0(v s) exp(i phase(s)) s ds|^2`.

use std::f64::consts::TAU;

use num_complex::Complex64;

use super::model::{Optics, Specimen};

#[derive(Clone, Copy)]
pub struct Pupil {
    pub optics: Optics,
    pub specimen: Option<Specimen>,
}

impl Pupil {
    /// At the radius `s`: the phase with the focus on the coverslip, and its change as the focus goes deeper. Past the
    /// critical angle the first is imaginary, and the light fades with the depth.
    fn phase(self, s: f64) -> (Complex64, f64) {
        let Optics { aperture, wavelength, index } = self.optics;
        let Some(specimen) = self.specimen else {
            return (Complex64::ZERO, -self.optics.axial() * s * s / 2.0);
        };
        let along = |index: f64| Complex64::from(index * index - (aperture * s).powi(2)).sqrt();
        let (path, step) = (specimen.depth.abs() * along(specimen.index), along(index).re);
        (TAU / wavelength * path, -TAU / wavelength * step)
    }

    /// The most radians through which the phase turns across the pupil, at these rising or falling defocuses.
    pub fn winding(self, defocuses: &[f64]) -> f64 {
        const STEPS: usize = 64;
        let winding = |z: f64| {
            let phases = (0..=STEPS).map(|step| self.phase(step as f64 / STEPS as f64));
            let phases = Vec::from_iter(phases.map(|(fixed, slope)| fixed.re + z * slope));
            phases.windows(2).map(|two| (two[1] - two[0]).abs()).sum::<f64>()
        };
        winding(defocuses[0]).max(winding(defocuses[defocuses.len() - 1]))
    }

    /// The intensity at one distance from the axis for each of these evenly spaced defocuses, by Simpson's rule with
    /// phase steps of about half a radian.
    pub fn intensities(self, radius: f64, defocuses: &[f64], winding: f64) -> Vec<f64> {
        let v = radius * self.optics.lateral();
        // Gibson and Lanni's phase is steepest at the rim, and has a corner at the critical angle.
        let more = if self.specimen.is_some() { 128.0 + 2.0 * winding } else { 0.0 };
        let intervals = 2 * (16 + (v + 2.0 * winding + more) as usize);
        let spacing = defocuses.get(1).map_or(0.0, |second| second - defocuses[0]);
        let mut fields = vec![Complex64::ZERO; defocuses.len()];
        for node in 1..=intervals {
            let s = node as f64 / intervals as f64;
            let weight = if node == intervals { 1.0 } else { f64::from(2 << (node % 2)) };
            let (fixed, slope) = self.phase(s);
            let mut term = (Complex64::I * (fixed + slope * defocuses[0])).exp()
                * (libm::j0(v * s) * s * weight / intervals as f64);
            let turn = Complex64::cis(slope * spacing);
            for field in &mut fields {
                *field += term;
                term *= turn;
            }
        }
        fields.iter().map(Complex64::norm_sqr).collect()
    }

    /// The defocus at which the axis is brightest.
    pub fn focus(self) -> f64 {
        const SAMPLES: usize = 2001;
        let Some(specimen) = self.specimen else { return 0.0 };
        let paraxial = specimen.depth.abs() * self.optics.index / specimen.index;
        let brightest = |middle: f64, reach: f64| {
            let place = |at: usize| middle + reach * (2.0 * at as f64 / (SAMPLES - 1) as f64 - 1.0);
            let defocuses = Vec::from_iter((0..SAMPLES).map(place));
            let light = self.intensities(0.0, &defocuses, self.winding(&defocuses));
            place(
                (0..SAMPLES)
                    .max_by(|&a, &b| light[a].total_cmp(&light[b]))
                    .expect("there are some"),
            )
        };
        let reach = paraxial / 2.0 + self.optics.depth_of_focus();
        brightest(brightest(paraxial, reach), 4.0 * reach / SAMPLES as f64)
    }
}
