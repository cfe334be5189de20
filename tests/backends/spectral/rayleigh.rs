use std::f64::consts::TAU;

use ndarray::{Array1, array};
use pellicle::spectral::compute;
use pellicle::{Backend, Execution};
use pellicle_spectral::{Atmosphere, View, optical_depth};

use super::{corrected, degrees, scene, values};
use crate::support::on;

const G: f64 = 0.0279 / (2.0 - 0.0279);

fn view(sun_zenith: f64, view_zenith: f64, phi: f64) -> View {
    View { sun_zenith, view_zenith, cos_phi: phi.to_radians().cos() }
}

/// Of the standard atmosphere.
fn pressure_at(kilometres: f64) -> f64 {
    1013.25 * (1.0 - 0.022_557_7 * kilometres).powf(5.255_88)
}

/// What the correction makes of one pixel.
fn ground(top: f64, band: &str, [sun, view, phi]: [f64; 3], pressure: f64) -> f64 {
    let scene = scene(array![[top]], &format!("[[band]]\nname = 1\n{band}"), |about| {
        (about.sun_zenith, about.sun_azimuth) = (degrees(sun), degrees(140.0));
        (about.view_zenith, about.view_azimuth) = (degrees(view), degrees(140.0 - phi));
        about.pressure = Some(pressure);
    });
    values(&scene, &corrected(), &on(Backend::Cpu))[[0, 0]]
}

#[test]
fn all_cases_of_6s_agree() {
    let (mut cases, mut worst) = (0, [0.0_f64; 2]);
    for line in include_str!("rayleigh_6s.csv").lines().skip(1) {
        let numbers = Vec::from_iter(line.split(',').map(|number| number.parse::<f64>().unwrap()));
        let [wavelength, sun, sensor, phi, height, _, path, _, _, top] = numbers[..] else {
            panic!("{line}")
        };
        let air = Atmosphere::new(optical_depth(wavelength) * pressure_at(height) / 1013.25, 0.0);
        let found = ground(
            top,
            &format!("wavelength = {wavelength}"),
            [sun, sensor, phi],
            pressure_at(height),
        );
        let errors =
            [air.path_reflectance(view(sun, sensor, phi)) / path - 1.0, found - 0.1].map(f64::abs);
        assert!(errors[0] < 0.02 && errors[1] < 0.006, "{line}: {errors:?}");
        (cases, worst) = (cases + 1, [worst[0].max(errors[0]), worst[1].max(errors[1])]);
    }
    assert_eq!(cases, 144);
    println!(
        "at worst, the path is off by {:.2}% and ground of 0.1 by {:.4}",
        100.0 * worst[0],
        worst[1]
    );
}

fn thin(tau: f64, View { sun_zenith, view_zenith, cos_phi }: View) -> f64 {
    let ((sin_s, mu_s), (sin_v, mu_v)) =
        (sun_zenith.to_radians().sin_cos(), view_zenith.to_radians().sin_cos());
    let cos_a = -mu_s * mu_v - sin_s * sin_v * cos_phi;
    tau * 3.0 * ((1.0 + 3.0 * G) + (1.0 - G) * cos_a * cos_a)
        / (4.0 * (1.0 + 2.0 * G))
        / (4.0 * mu_s * mu_v)
}

#[test]
fn thin_air_scatters_once_and_any_air_is_reciprocal() {
    let (thin_air, thick, mut random) =
        (Atmosphere::new(1e-5, 0.0), Atmosphere::new(0.6, 0.0), fastrand::Rng::with_seed(1));
    for _ in 0..200 {
        let [a, b, phi] = [85.0, 85.0, 360.0].map(|max| max * random.f64());
        assert!(
            (thin_air.path_reflectance(view(a, b, phi)) / thin(1e-5, view(a, b, phi)) - 1.0).abs()
                < 1e-3
        );
        assert!(
            (thick.path_reflectance(view(a, b, phi)) / thick.path_reflectance(view(b, a, phi))
                - 1.0)
                .abs()
                < 1e-4
        );
    }
    assert!(Atmosphere::new(0.0, 0.0).path_reflectance(view(30.0, 0.0, 0.0)).abs() < 1e-9);
}

/// The path reflectance by Monte Carlo. Each photon has a direction and a line of polarisation.
fn traced(tau: f64, [sun, sensor, phi]: [f64; 3]) -> f64 {
    const PHOTONS: usize = 100_000;
    let (dipole, mut random) = ((1.0 - G) / (1.0 + 2.0 * G), fastrand::Rng::with_seed(2));
    let towards = |mu: f64, turn: f64| {
        array![(1.0 - mu * mu).sqrt() * turn.cos(), (1.0 - mu * mu).sqrt() * turn.sin(), mu]
    };
    let anywhere =
        |random: &mut fastrand::Rng| towards(2.0 * random.f64() - 1.0, TAU * random.f64());
    let across = |line: &Array1<f64>, way: &Array1<f64>| {
        let rest = line - way * line.dot(way);
        &rest / rest.dot(&rest).sqrt()
    };
    let (out, mut sum) = (towards(sensor.to_radians().cos(), phi.to_radians()), 0.0);
    for _ in 0..PHOTONS {
        let mut way = -towards(sun.to_radians().cos(), 0.0);
        let (mut line, mut depth) = (across(&anywhere(&mut random), &way), 0.0);
        loop {
            depth += way[2] * random.f64().ln();
            if !(0.0..tau).contains(&depth) {
                break;
            }
            let phase = 1.5 * dipole * (1.0 - line.dot(&out).powi(2)) + 1.0 - dipole;
            sum += phase * (-depth / out[2]).exp() / (4.0 * out[2]);
            way = anywhere(&mut random);
            if random.f64() < dipole {
                while random.f64() < line.dot(&way).powi(2) {
                    way = anywhere(&mut random);
                }
            } else {
                line = anywhere(&mut random);
            }
            line = across(&line, &way);
        }
    }
    sum / PHOTONS as f64
}

#[test]
fn a_low_sun_is_not_over_corrected() {
    let tau = optical_depth(0.443);
    for angles @ [sun, sensor, phi] in
        [[78.0, 0.0, 0.0], [84.5, 7.5, 90.0], [82.0, 55.0, 0.0], [80.0, 50.0, 180.0]]
    {
        let path = traced(tau, angles);
        assert!(thin(tau, view(sun, sensor, phi)) > 1.1 * path, "the thin formula would fail here");
        let black = ground(path, "wavelength = 0.443", angles, 1013.25);
        assert!(black.abs() < 0.02 * path, "{angles:?}: {black} is left of {path}");
    }
    let under = |zenith| {
        let scene = scene(array![[0.3]], "[[band]]\nname = 1\ntau_r = 0.2", |about| {
            about.sun_zenith = degrees(zenith)
        });
        compute(&scene, &corrected(), &Execution::default()).map(|outcome| outcome.report.warnings)
    };
    assert!(under(70.0).unwrap().is_empty() && under(80.0).unwrap()[0].contains("less accurate"));
    assert!(under(86.0).unwrap_err().to_string().contains("holds only to 85"));
}

#[test]
fn ozone_and_the_ground_s_light_follow_the_formulas() {
    let (tau, tau_g, sun, sensor, rho) = (0.09_f64, 0.03, 50.0_f64, 20.0_f64, 0.4);
    let t = |mu: f64| ((2.0 / 3.0 + mu) + (2.0 / 3.0 - mu) * (-tau / mu).exp()) / (4.0 / 3.0 + tau);
    let (mu_s, mu_v) = (sun.to_radians().cos(), sensor.to_radians().cos());
    let e3 = (1..=10_000)
        .map(|k| (k as f64 - 0.5) / 1e4)
        .map(|mu| mu * (-tau / mu).exp() / 1e4)
        .sum::<f64>();
    let albedo = (3.0 * tau - (4.0 + 2.0 * tau) * e3 + 2.0 * (-tau).exp()) / (4.0 + 3.0 * tau);
    let path = Atmosphere::new(tau, 0.0).path_reflectance(view(sun, sensor, 60.0));
    let top = (-tau_g * (1.0 / mu_s + 1.0 / mu_v)).exp()
        * (path + t(mu_s) * t(mu_v) * rho / (1.0 - albedo * rho));
    assert!(
        (ground(top, "tau_r = 0.09\ntau_g = 0.03", [sun, sensor, 60.0], 1013.25) - rho).abs()
            < 1e-6
    );
}
