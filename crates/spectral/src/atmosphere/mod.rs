//! Rayleigh scattering and gas absorption in one band: path reflectance, transmittance and
//! spherical albedo.

mod scattering;

use crate::View;

/// The standard pressure at sea level, in hPa.
pub const SEA_LEVEL: f64 = 1013.25;
/// The largest zenith angle that is corrected, in degrees. Beyond it, a plane-parallel model fails.
pub const MAX_ZENITH: f64 = 85.0;
/// The table has a node for each degree of either zenith, and one to spare.
pub(crate) const NODES: usize = MAX_ZENITH as usize + 2;

/// The Rayleigh optical depth at sea level, for a wavelength in micrometres (Hansen and Travis,
/// 1974).
pub fn optical_depth(wavelength: f64) -> f64 {
    let l = wavelength;
    0.008569 * l.powi(-4) * (1.0 + 0.0113 * l.powi(-2) + 0.00013 * l.powi(-4))
}

/// The atmosphere's model for one band.
#[derive(Debug)]
pub struct Atmosphere {
    pub(crate) tau: f64,
    pub(crate) tau_gas: f64,
    /// The spherical albedo: the fraction of the ground's light that is scattered back down.
    pub(crate) albedo: f64,
    /// By sun and view zenith, the terms in 1, cos phi and cos 2 phi of the path reflectance, times
    /// mu_s mu_v, which makes them nearly flat.
    pub(crate) table: Vec<[f64; 3]>,
}

impl Atmosphere {
    /// From the optical depths of scattering and of absorption. It takes some milliseconds.
    pub fn new(tau: f64, tau_gas: f64) -> Self {
        let e3 = scattering::over_cosines(|mu| mu * (-tau / mu).exp());
        let albedo = (3.0 * tau - (4.0 + 2.0 * tau) * e3 + 2.0 * (-tau).exp()) / (4.0 + 3.0 * tau);
        Self { tau, tau_gas, albedo, table: scattering::table(tau) }
    }

    /// The reflectance over black ground without absorption; NaN if the sun or the sensor is too
    /// low.
    pub fn path_reflectance(&self, view: View) -> f64 {
        let View { sun_zenith, view_zenith, cos_phi } = view;
        if sun_zenith > MAX_ZENITH || view_zenith > MAX_ZENITH {
            return f64::NAN;
        }
        let node = |i: usize, j: usize| {
            let [a, b, c] =
                self.table[(sun_zenith as usize + i) * NODES + view_zenith as usize + j];
            a + b * cos_phi + c * (2.0 * cos_phi * cos_phi - 1.0)
        };
        let row = |i| node(i, 0) + view_zenith.fract() * (node(i, 1) - node(i, 0));
        (row(0) + sun_zenith.fract() * (row(1) - row(0))) / (view.mu_s() * view.mu_v())
    }

    /// The two-way transmittance, direct plus diffuse.
    pub(crate) fn transmittance(&self, view: View) -> f64 {
        let tau = self.tau;
        let t =
            |mu: f64| ((2.0 / 3.0 + mu) + (2.0 / 3.0 - mu) * (-tau / mu).exp()) / (4.0 / 3.0 + tau);
        t(view.mu_s()) * t(view.mu_v())
    }

    pub(crate) fn gas_transmittance(&self, view: View) -> f64 {
        (-self.tau_gas * (view.mu_s().recip() + view.mu_v().recip())).exp()
    }
}
