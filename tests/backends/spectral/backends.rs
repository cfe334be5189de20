use ndarray::{Array2, Array3, array};
use pellicle::spectral::{ColourMap, Product, Scene, SceneOptions, SpectralOptions};
use pellicle::{Backend, Dtype, Raster, Samples};
use pellicle_checks::verify;
use proptest::prelude::*;

use super::{degrees, grid, scene, values};
use crate::support::{gpus, on, reference_and_optimised, seeded};

const SENSOR: &str = r#"
fill = 0
band = [
    { name = 1, role = "blue", wavelength = 0.44, gain = 0.9, bias = -1.5, e0 = 1900 },
    { name = 2, role = "green", wavelength = 0.56, gain = 0.8, e0 = 1800, tau_g = 0.03 },
    { name = 3, role = "red", tau_r = 0.05, gain = 0.7, bias = 2, e0 = 1500, tau_g = 0.02 },
    { name = 4, role = "nir", wavelength = 0.86, gain = 0.9, bias = 9, e0 = 1000 },
    { name = 5, gain = 0.1, bias = -0.25, k1 = 607.76, k2 = 1260.56 },
]"#;

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_backend_gives_the_reference_s_products(
        size in prop_oneof![(1..20usize, 1..40usize), (1..4usize, 250..530usize), (255..260usize, 1..5usize)],
        dtype in proptest::sample::select(vec![Dtype::U8, Dtype::U16, Dtype::I16, Dtype::I32, Dtype::F32, Dtype::F64]),
        nodes in (1..4usize, 1..6usize),
        seed: u64,
    ) {
        let mut random = fastrand::Rng::with_seed(seed);
        let counts = Array3::from_shape_simple_fn((5, size.0, size.1), || random.u8(..));
        let mut angle = |max: f64| grid(Array2::from_shape_simple_fn(nodes, || max * random.f64()));
        let scene = scene(Samples::from(counts).convert(dtype).unwrap(), SENSOR, |about| {
            (about.sun_zenith, about.sun_azimuth) = (angle(70.0), angle(120.0));
            (about.view_zenith, about.view_azimuth) = (angle(50.0), angle(120.0));
            about.nodata = Some(255.0);
        });
        let checks = verify::spectral(&scene, &gpus()[seed as usize % gpus().len()]).unwrap().checks;
        prop_assert_eq!(checks.iter().filter(|check| check.report.backend == Backend::Cuda).count(), 5);
        for check in checks {
            prop_assert!(check.difference.is_none(), "{:?}", check);
        }
    }
}

#[test]
fn an_index_of_unsigned_counts_does_not_wrap_and_keeps_no_data() {
    let counts = array![[[60_000_u16, 100, 7, 0, 5, 65_535]], [[100, 60_000, 7, 5, 9, 65_534]]];
    let scene =
        scene(counts, "fill = 0\n[[band]]\nname = 'red'\n[[band]]\nname = 'nir'", |about| {
            about.nodata = Some(9.0)
        });
    let expected =
        [-59_900.0 / 60_100.0, 59_900.0 / 60_100.0, 0.0, f64::NAN, f64::NAN, -1.0 / 131_069.0];
    for execution in reference_and_optimised() {
        let found = values(&scene, &SpectralOptions::new(Product::Index), &execution);
        assert!(
            found
                .iter()
                .zip(expected)
                .all(|(a, b)| (a - b).abs() < 1e-7 || a.is_nan() && b.is_nan()),
            "{found}"
        );
    }
}

#[test]
fn in_an_index_negative_reflectance_is_0_but_decibels_keep_their_signs() {
    let mut options = SpectralOptions::new(Product::Index);
    options.bands = vec!["1".into(), "2".into()];
    let reflectance = array![[[0.3_f32, -0.02, -0.01, 0.3]], [[-0.02, 0.0201, -0.03, 0.1]]];
    let decibels = array![[[-10.0_f32, -6.0, 2.0, -3.0]], [[-15.0, -18.0, -6.0, 3.0]]];
    for (bands, expected) in
        [(reflectance, [1.0, -1.0, f64::NAN, 0.5]), (decibels, [-0.2, -0.5, -2.0, f64::NAN])]
    {
        let scene = Scene::new(Raster::new(bands), &SceneOptions::default()).unwrap();
        for execution in reference_and_optimised().into_iter().chain(gpus()) {
            let found = values(&scene, &options, &execution);
            let agree = |(a, b): (&f64, f64)| (a - b).abs() < 1e-6 || a.is_nan() && b.is_nan();
            assert!(found.iter().zip(expected).all(agree), "{found}");
        }
    }
}

#[test]
fn what_has_no_value_is_nan_and_clear() {
    let floats = array![
        [[-0.2, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 0.0, 0.0]],
        [[-0.1, 1.0, 1.0, 1.0, 0.0, -0.3]]
    ];
    let scene = scene(floats, "[[band]]\nname = 'red'\n[[band]]\nname = 'nir'", |_| ());
    let mut options = SpectralOptions::new(Product::Index);
    for execution in reference_and_optimised() {
        options.picture = false;
        assert!(values(&scene, &options, &execution).iter().all(|value| value.is_nan()));
        options.picture = true;
        assert!(values(&scene, &options, &execution).iter().all(|&byte| byte == 0.0));
    }
}

#[test]
fn stretch_gain_gamma_and_maps_give_the_shades_of_their_formulas() {
    let ramp = Array3::from_shape_fn((3, 1, 101), |(band, _, column)| (column * (band + 1)) as f32);
    let scene = scene(ramp, "band = [{ name = 1 }, { name = 2 }, { name = 3 }]", |about| {
        about.sun_zenith = degrees(0.0)
    });
    let mut composite = SpectralOptions::new(Product::Composite);
    (composite.stretch, composite.gain, composite.gamma) =
        (Some([10.0, 90.0]), [1.0, 2.0, 0.5], 2.2);
    let mut single = SpectralOptions::new(Product::Reflectance);
    (single.bands, single.picture, single.range) = (vec!["1".into()], true, Some([0.0, 40.0]));
    for execution in reference_and_optimised() {
        for (at, &shade) in values(&scene, &composite, &execution).indexed_iter() {
            let level =
                composite.gain.get(at[0]).map_or(1.0, |gain| gain * (at[2] as f64 - 10.0) / 80.0);
            assert!((shade - 255.0 * level.clamp(0.0, 1.0).powf(1.0 / 2.2)).abs() < 0.6, "{at:?}");
        }
        let mut colours = |map, columns: [usize; 3]| {
            single.colour_map = Some(map);
            let picture = values(&scene, &single, &execution);
            columns.map(|column| [0, 1, 2].map(|primary| picture[[primary, 0, column]] as u8))
        };
        let [cold, middle, hot] = colours(ColourMap::Hue, [0, 20, 90]);
        assert!(
            cold == [0, 0, 255]
                && hot == [255, 0, 0]
                && middle[1] == 255
                && middle[0].max(middle[2]) < 3
        );
        let [first, again, other] = colours(ColourMap::Cyclic, [7, 87, 27]);
        assert!(first == again && first != other);
    }
    assert_eq!(values(&scene, &composite, &on(Backend::Cpu)).shape(), [4, 1, 101]);
}
