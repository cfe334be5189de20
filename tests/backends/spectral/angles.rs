use std::f64::consts::PI;

use ndarray::{Array2, array};
use pellicle::spectral::{Product, SceneOptions, SpectralOptions};

use super::{DISTANCE, corrected, degrees, grid, scene, values};
use crate::support::reference_and_optimised;

const BLUE: &str = "[[band]]\nname = 1\nwavelength = 0.44\ngain = 1\ne0 = 1000";

#[test]
fn azimuths_meet_at_north_and_empty_nodes_take_their_neighbours() {
    let under = |azimuth| {
        scene(Array2::from_elem((3, 21), 60_u8), BLUE, |about: &mut SceneOptions| {
            (about.sun_zenith, about.sun_azimuth) = (degrees(50.0), azimuth);
            (about.view_zenith, about.view_azimuth) = (degrees(40.0), degrees(0.0));
        })
    };
    for execution in reference_and_optimised() {
        let with = |azimuth| values(&under(azimuth), &corrected(), &execution);
        let across = with(grid(array![[350.0, 10.0], [f64::NAN, f64::NAN]]));
        for (column, azimuth) in [(0, -10.0), (10, 0.0), (20, 10.0)] {
            assert!((across[[2, column]] - with(degrees(azimuth))[[0, 0]]).abs() < 1e-6);
        }
        assert!((across[[0, 10]] - with(degrees(180.0))[[0, 0]]).abs() > 0.05);
    }
}

#[test]
fn a_zenith_is_bilinear_between_corner_pixels_and_night_is_no_data() {
    let scene = scene(Array2::from_elem((301, 601), 60_u8), BLUE, |about| {
        about.sun_zenith = grid(array![[20.0, 40.0, 50.0], [60.0, 80.0, 100.0]]);
    });
    for execution in reference_and_optimised() {
        let found = values(&scene, &SpectralOptions::new(Product::Reflectance), &execution);
        for (pixel, zenith) in
            [([0, 0], 20.0_f64), ([0, 600], 50.0), ([150, 150], 50.0), ([270, 300], 76.0)]
        {
            assert!(
                (found[pixel]
                    - PI * 60.0 * DISTANCE.powi(2) / (1000.0 * zenith.to_radians().cos()))
                .abs()
                    < 1e-6,
                "{pixel:?}"
            );
        }
        assert!(found[[300, 449]] > 0.0 && found[[300, 451]].is_nan());
    }
}
