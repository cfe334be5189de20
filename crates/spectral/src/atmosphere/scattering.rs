//! Polarised multiple Rayleigh scattering over black ground, by successive orders of scattering.
//!
//! Light that travels along n is represented by a symmetric tensor perpendicular to n, whose trace
//! is the intensity. Let M be the mean of that tensor over all directions. A molecule, being a
//! dipole, radiates `P S P` along n, where `P = I - n n'`, `S = 3/2 D M + (1 - D) tr(M) I / 2`, and
//! D is the fraction of the scattering that is not depolarised.
//!
//! With z up and the sun towards x, M has four independent components. So the state of a layer is
//! four numbers, the integral over directions is precomputed for each distance between layers, and
//! one order costs O(layers^2).

use super::NODES;

const DEPOLARISATION: f64 = 0.0279;
const D: f64 = (1.0 - DEPOLARISATION) / (1.0 + DEPOLARISATION / 2.0);
/// Doubling these changes no node by more than 0.14%, up to an optical depth of 0.5.
const LAYERS: usize = 48;
const COSINES: usize = 128;
/// Orders are added until one is this small relative to the first.
const TOLERANCE: f64 = 1e-6;

/// The parts (xx + yy) / 2, zz, xz and (xx - yy) / 2 of a tensor.
type Tensor = [f64; 4];

/// The integral from 0 to 1, with most of its points near 0, where the integrands here change fastest.
pub fn over_cosines(integrand: impl Fn(f64) -> f64) -> f64 {
    // Two-point Gauss quadrature on equal intervals of sqrt(mu).
    let point = |index: usize| {
        let side = if index.is_multiple_of(2) { -1.0 } else { 1.0 };
        let root = ((index / 2 * 2 + 1) as f64 + side / 3f64.sqrt()) / COSINES as f64;
        integrand(root * root) * 2.0 * root / COSINES as f64
    };
    (0..COSINES).map(point).sum()
}

/// See [`Atmosphere::table`](super::Atmosphere::table).
pub fn table(tau: f64) -> Vec<[f64; 3]> {
    // A layer of no depth would divide 0 by 0.
    let depth = tau.max(1e-12) / LAYERS as f64;
    let kernel: [_; LAYERS] = std::array::from_fn(|apart| between_layers(depth, apart));
    let beams = Vec::from_iter((0..NODES).map(|degrees| Beam::at(degrees as f64, depth)));
    let row = |sun| {
        let sources = all_orders(sun, &kernel);
        beams.iter().map(move |view| towards_sensor(&sources, view, depth))
    };
    beams.iter().flat_map(row).collect()
}

/// A straight path between the top and each layer.
struct Beam {
    sine: f64,
    mu: f64,
    /// The direct transmittance, averaged over each layer.
    transmittances: [f64; LAYERS],
}

impl Beam {
    fn at(zenith: f64, depth: f64) -> Self {
        let (sine, mu) = zenith.to_radians().sin_cos();
        let slant = depth / mu;
        let share = |layer| (-slant * layer as f64).exp() * -(-slant).exp_m1() / slant;
        Self { sine, mu, transmittances: std::array::from_fn(share) }
    }
}

/// The contribution of S in one layer to M in another. Averaged over azimuth, `P S P` maps each
/// component to itself, and also couples the first two. The fifth number is that coupling.
fn between_layers(depth: f64, apart: usize) -> [f64; 5] {
    let carried = |slant: f64| {
        let stopped = -(-slant).exp_m1();
        match apart {
            0 => 1.0 - stopped / slant,
            _ => 0.5 * stopped * stopped / slant * (-slant * (apart - 1) as f64).exp(),
        }
    };
    let means = |u: f64, s: f64| {
        [(1.0 + u * u) / 2.0, s * s, s * (0.5 + u), (1.0 + u).powi(2) / 4.0, s * u]
    };
    std::array::from_fn(|part| {
        over_cosines(|mu| means(mu * mu, 1.0 - mu * mu)[part] * carried(depth / mu))
    })
}

/// S from M.
fn scattered([horizontal, vertical, tilt, skew]: Tensor) -> Tensor {
    let (dipole, even) = (1.5 * D, (1.0 - D) * (horizontal + vertical / 2.0));
    [dipole * horizontal + even, dipole * vertical + even, dipole * tilt, dipole * skew]
}

/// S in each layer, for a sun whose flux is 4 pi.
fn all_orders(sun: &Beam, kernel: &[[f64; 5]; LAYERS]) -> [Tensor; LAYERS] {
    let s = sun.sine * sun.sine;
    let unpolarised = [(2.0 - s) / 4.0, s / 2.0, -sun.sine * sun.mu / 2.0, -s / 4.0];
    let mut order = sun.transmittances.map(|share| scattered(unpolarised.map(|part| part * share)));
    let size = |order: &[Tensor]| order.iter().map(|tensor| tensor[0]).sum::<f64>();
    let (mut sum, first) = (order, size(&order));
    while size(&order) > TOLERANCE * first {
        order = std::array::from_fn(|layer| {
            let mut mean = [0.0; 4];
            for (from, [horizontal, vertical, tilt, skew]) in order.iter().enumerate() {
                let k = &kernel[layer.abs_diff(from)];
                mean[0] += k[0] * horizontal + k[4] * vertical / 2.0;
                mean[1] += k[1] * vertical + k[4] * horizontal;
                mean[2] += k[2] * tilt;
                mean[3] += k[3] * skew;
            }
            scattered(mean)
        });
        for (sum, part) in sum.as_flattened_mut().iter_mut().zip(order.as_flattened()) {
            *sum += part;
        }
    }
    sum
}

/// The trace of `P S P` towards the sensor, gathered from all layers.
fn towards_sensor(sources: &[Tensor; LAYERS], view: &Beam, depth: f64) -> [f64; 3] {
    let [horizontal, vertical, tilt, skew]: Tensor = std::array::from_fn(|part| {
        let gathered =
            sources.iter().zip(view.transmittances).map(|(source, share)| source[part] * share);
        gathered.sum::<f64>() * depth / 4.0
    });
    let s = view.sine * view.sine;
    [horizontal * (2.0 - s) + vertical * s, -2.0 * tilt * view.sine * view.mu, -skew * s]
}
