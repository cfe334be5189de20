//! Scales and offsets that are stated, published, missing or stale.

use std::fs;

use pellicle::ndarray::{Array3, array};
use pellicle::{Metadata, Raster, Samples};

use super::{is_near, is_refused, product};
use crate::Sandbox;

fn save(sandbox: &Sandbox, names: &[&str], bands: impl Into<Samples<'static>>) {
    let names: Vec<_> = names.iter().map(|&name| name.into()).collect();
    let raster = Raster::new(bands).with_metadata(Metadata::default().for_bands(&names));
    pellicle::write(sandbox.path("s.tif"), &raster).unwrap();
}

/// Gives the first two bands GDAL's scale and offset, in a sidecar.
fn state(sandbox: &Sandbox, scale: f64, offset: f64) {
    let bands = [1, 2].map(|band| {
        format!(
            r#"<PAMRasterBand band="{band}"><Offset>{offset}</Offset><Scale>{scale}</Scale></PAMRasterBand>"#
        )
    });
    let text = format!("<PAMDataset>{}</PAMDataset>", bands.concat());
    fs::write(sandbox.path("s.tif.aux.xml"), text).unwrap();
}

#[test]
fn an_offset_that_nothing_states_is_asked_for_only_where_it_matters() {
    let sandbox = Sandbox::new();
    let names = ["B4", "B8", "B8A"];
    let bright = |(band, row, column)| (1200 + 1500 * band + row + column) as u16;
    save(&sandbox, &names, Array3::from_shape_fn((3, 400, 400), bright));
    for job in ["index", "reflectance", "composite --range 0,0.3"] {
        is_refused(&sandbox, &format!("{job} s.tif"), "give --offset -1000");
    }
    sandbox.succeeds("spectral composite s.tif -o open.png");
    sandbox.succeeds("spectral composite s.tif --offset -1000 -o given.png");
    let [open, given] = ["open.png", "given.png"]
        .map(|name| pellicle::ndarray::ArrayD::<u8>::try_from(sandbox.load(name)).unwrap());
    assert!(open.iter().zip(&given).all(|(a, b)| a.abs_diff(*b) <= 1));

    // A lake away from the middle rules the offset out; a few dark pixels do not.
    let with_lake = |rows: usize| {
        let count = |(band, row, column)| {
            if row < rows && column < 128 { 300 } else { bright((band, row, column)) }
        };
        save(&sandbox, &names, Array3::from_shape_fn((3, 400, 400), count));
    };
    with_lake(128);
    is_near(product(&sandbox, "reflectance s.tif")[[0, 0, 0]], 0.03, 1e-7);
    with_lake(3);
    is_refused(&sandbox, "index s.tif", "--offset");
    // Nor does a fill that no tag declares.
    save(&sandbox, &names, array![[[-9999_i16, 1500]], [[-9999, 4000]], [[-9999, 4000]]]);
    is_refused(&sandbox, "index s.tif", "--offset");
}

#[test]
fn published_offsets_are_understood_and_those_in_counts_stay_so() {
    let sandbox = Sandbox::new();
    save(&sandbox, &["red", "nir"], array![[[9100_u16, 0]], [[20_000, 0]]]);
    let red = |options: &str| product(&sandbox, &format!("reflectance s.tif {options}"));
    for (options, expected) in [
        ("--scale 2.75e-5 --offset -0.2", 0.05025),
        ("--scale 2.75e-5 --offset -7272.727", 0.05025),
        ("--scale 2e-5 --offset -0.1", 0.082),
        ("--sensor landsat8 --scale 2e-5 --offset -5000 --sun-zenith 60", 0.164),
        ("--sensor sentinel2 --offset -0.1", 0.81),
        ("--scale 1e-4 --offset -100", 0.9),
        ("--scale 1e-4 --offset 0.5", 0.91005),
        ("--scale 2.75e-5 --offset 0", 0.25025),
    ] {
        is_near(red(options)[[0, 0, 0]], expected, 1e-6);
    }
    assert!(red("--scale 2.75e-5 --offset -0.2")[[0, 0, 1]].is_nan());
    let kelvin = "temperature s.tif --band 2 --scale 0.00341802";
    is_near(product(&sandbox, &format!("{kelvin} --offset 149"))[[0, 0]], 217.3604, 1e-3);
    is_refused(&sandbox, &format!("{kelvin} --offset -124.15"), "--offset is in counts");
    is_refused(&sandbox, kelvin, "give --offset 43592.489");
    is_refused(&sandbox, "index s.tif --scale 0.002 --offset 0.49", "make it 245");
    is_refused(&sandbox, "index s.tif --scale 2.75e-5", "give --offset -7272.727");

    let sensor = "scale = 2.75e-5\noffset = -0.2\nband = [{ name = 'red' }, { name = 'nir' }]";
    fs::write(sandbox.path("l2.toml"), sensor).unwrap();
    is_near(red("--sensor l2.toml")[[0, 0, 0]], 0.05025, 1e-6);
}

#[test]
fn landsat_s_counts_are_not_taken_for_values_in_any_type() {
    let sandbox = Sandbox::new();
    let names = ["SR_B4", "SR_B5", "ST_B10"];
    let counts = array![[[9100_u16]], [[20_000]], [[44_000]]];
    for counts in [Samples::from(counts.mapv(f32::from)), counts.into()] {
        save(&sandbox, &names, counts);
        for scene in ["s.tif", "s.tif --sensor landsat8"] {
            for job in ["index --bands 5,4", "reflectance", "temperature"] {
                is_refused(&sandbox, &format!("{job} {scene}"), "give --scale and --offset");
            }
            sandbox.succeeds(&format!("spectral composite {scene} -o c.png"));
            let scaled = format!("{scene} --scale 2.75e-5 --offset -0.2");
            is_near(
                product(&sandbox, &format!("index {scaled} --bands 5,4"))[[0, 0]],
                0.74891,
                1e-5,
            );
            is_refused(&sandbox, &format!("temperature {scaled}"), "is for reflectance");
            is_refused(&sandbox, &format!("reflectance {scaled} --rayleigh"), "corrected already");
        }
    }
    save(&sandbox, &names, array![[[0.1_f32]], [[0.3]], [[299.0]]]);
    is_near(product(&sandbox, "index s.tif --sensor landsat8")[[0, 0]], 0.5, 1e-6);
    is_near(product(&sandbox, "temperature s.tif")[[0, 0]], 299.0, 1e-3);
}

#[test]
fn a_scale_in_a_sidecar_is_applied_unless_it_was_already() {
    let sandbox = Sandbox::new();
    for (names, scale, offset, counts) in [
        (["B4", "B8A"], 1e-4, -0.1, [2000_u16, 4000]),
        (["red", "nir"], 2.75e-5, -0.2, [10_909, 18_182]),
    ] {
        save(&sandbox, &names, array![[[counts[0]]], [[counts[1]]]]);
        state(&sandbox, scale, offset);
        is_near(product(&sandbox, "reflectance s.tif")[[1, 0, 0]], 0.3, 1e-4);
        save(&sandbox, &names, array![[[0.1_f32]], [[0.3]]]);
        state(&sandbox, scale, offset);
        is_near(product(&sandbox, "reflectance s.tif")[[1, 0, 0]], 0.3, 1e-7);
    }
}

#[test]
fn a_refused_or_failed_job_leaves_both_old_outputs() {
    let sandbox = Sandbox::new();
    save(&sandbox, &["B4", "B8", "B8A"], array![[[1500_u16]], [[4000]], [[4100]]]);
    fs::write(sandbox.path("old.png"), "old").unwrap();
    fs::write(sandbox.path("old.tif"), "old").unwrap();
    for line in [
        "-o old.tif --preview old.png",
        "--offset 0 -o none/out.tif --preview old.png",
        "--offset 0 -o old.tif --preview none/out.png",
    ] {
        assert_ne!(sandbox.run(&format!("spectral reflectance s.tif {line}")).status, Some(0));
        for name in ["old.png", "old.tif"] {
            assert_eq!(fs::read(sandbox.path(name)).unwrap(), b"old", "{line}");
        }
    }
}

#[test]
fn an_offset_is_not_guessed_from_classes_or_for_want_of_a_sensor_or_a_scale() {
    let sandbox = Sandbox::new();
    save(&sandbox, &["B04", "B08"], array![[[1400_u16]], [[4200]]]);
    is_refused(&sandbox, "index s.tif --red B04 --nir B08", "--offset -1000");
    is_near(
        product(&sandbox, "index s.tif --red B04 --nir B08 --offset -1000")[[0, 0]],
        2800.0 / 3600.0,
        1e-6,
    );
    save(&sandbox, &["B04", "B08"], array![[[400_u16]], [[3200]]]);
    is_near(product(&sandbox, "index s.tif --red B04 --nir B08")[[0, 0]], 2800.0 / 3600.0, 1e-6);

    let with_classes =
        pellicle::ndarray::Array3::from_shape_fn(
            (13, 1, 1),
            |(band, ..)| if band < 12 { 1400_u16 } else { 4 },
        );
    sandbox.save("s.tif", with_classes);
    is_refused(&sandbox, "index s.tif --sensor sentinel2", "--offset -1000");

    save(&sandbox, &["red", "nir"], array![[[9100_u16]], [[20000]]]);
    is_refused(&sandbox, "index s.tif --offset -0.2", "--scale");
}
