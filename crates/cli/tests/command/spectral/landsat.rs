use std::f64::consts::PI;
use std::fs;

use pellicle::ndarray::{Array2, array};
use pellicle::{Metadata, Raster};

use super::{is_near, is_refused, product};
use crate::Sandbox;

fn group(name: &str, lines: &str) -> String {
    format!("GROUP = {name}\n{lines}\nEND_GROUP = {name}\n")
}

/// `lines` for each band, with its number for `#`.
fn each(bands: &[&str], lines: &str) -> String {
    bands.iter().map(|band| lines.replace('#', band) + "\n").collect()
}

/// Collection 1, with bands 2 to 5 and 10 of `size`. Pixel (0, 0) is fill, and (0, 1) has the counts of a real one.
pub fn landsat_8(size: (usize, usize)) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    for (band, count) in [(2, 10_000), (3, 9_500), (4, 9_271), (5, 18_686), (10, 28_581)] {
        let vary = |i: usize, j: usize| ((i * 37 + (j.max(1) - 1) * band * 11) % 3001) as u16;
        sandbox.save(
            &format!("L_B{band}.TIF"),
            Array2::from_shape_fn(size, |(i, j)| if i + j == 0 { 0 } else { count + vary(i, j) }),
        );
    }
    let files = each(&["2", "3", "4", "5", "8", "10"], "FILE_NAME_BAND_# = \"L_B#.TIF\"");
    let gains = each(
        &["2", "3", "4", "5", "8"],
        "REFLECTANCE_MULT_BAND_# = 2.0000E-05\nREFLECTANCE_ADD_BAND_# = -0.100000",
    );
    let groups = [
        group(
            "PRODUCT_METADATA",
            &format!("SPACECRAFT_ID = \"LANDSAT_8\"\nSENSOR_ID = \"OLI_TIRS\"\n{files}"),
        ),
        group("IMAGE_ATTRIBUTES", "SUN_AZIMUTH = 146.98479703\nSUN_ELEVATION = 58.99675180"),
        group(
            "RADIOMETRIC_RESCALING",
            &(gains + "RADIANCE_MULT_BAND_10 = 3.3420E-04\nRADIANCE_ADD_BAND_10 = 0.10000"),
        ),
        group(
            "TIRS_THERMAL_CONSTANTS",
            "K1_CONSTANT_BAND_10 = 774.8853\nK2_CONSTANT_BAND_10 = 1321.0789",
        ),
    ];
    let mtl = group("L1_METADATA_FILE", &groups.concat()) + "END\n";
    fs::write(sandbox.path("L_MTL.txt"), &mtl).unwrap();
    (sandbox, mtl)
}

#[test]
fn landsat_8_gives_the_published_values_and_fill_is_nan() {
    let (sandbox, _) = landsat_8((2, 3));
    for backend in ["reference", "cpu"] {
        let of = |line: &str| product(&sandbox, &format!("{line} L_MTL.txt --backend {backend}"));
        let (reflectance, ndvi, kelvin) = (of("reflectance"), of("index"), of("temperature"));
        assert_eq!(reflectance.shape(), [4, 2, 3]);
        is_near(reflectance[[2, 0, 1]], 0.099657, 1e-6);
        is_near(reflectance[[3, 0, 1]], 0.319342, 1e-6);
        is_near(ndvi[[0, 1]], 0.524308, 1e-6);
        is_near(kelvin[[0, 1]], 300.385, 1e-3);
        is_near(of("index --index ndwi")[[0, 1]], (4500.0 - 13686.0) / (4500.0 + 13686.0), 1e-6);
        is_near(of("index --bands B02,green")[[0, 1]], 500.0 / 9500.0, 1e-6);
        assert!(
            [reflectance[[0, 0, 0]], ndvi[[0, 0]], kelvin[[0, 0]]]
                .iter()
                .all(|value| value.is_nan())
        );
    }
    assert!(
        pellicle::read(sandbox.path("product.tif")).unwrap().metadata.nodata().unwrap().is_nan()
    );
}

#[test]
fn every_format_holds_the_same_across_tiles_and_a_result_is_a_scene_again() {
    let (sandbox, _) = landsat_8((260, 1300));
    let bits = |name: &str| {
        pellicle::ndarray::ArrayD::<f32>::try_from(sandbox.load(name)).unwrap().mapv(f32::to_bits)
    };
    for name in ["r.tif", "r.npy", "r.f32 --threads 1 --preview r.png"] {
        sandbox.succeeds(&format!("spectral reflectance . -o {name}"));
    }
    assert!(bits("r.tif") == bits("r.npy") && bits("r.tif") == bits("r.f32"));
    let (ndvi, again) = (product(&sandbox, "index ."), product(&sandbox, "index r.tif"));
    assert!(ndvi.iter().zip(&again).skip(1).all(|(a, b)| (a - b).abs() < 1e-6));
    is_near(
        ndvi[[259, 1299]],
        {
            let [red, nir] = [(4271, 44), (13_686, 55)]
                .map(|(base, step)| f64::from(base + (259 * 37 + 1298 * step) % 3001));
            (nir - red) / (nir + red)
        },
        1e-6,
    );

    let report = sandbox.json("spectral composite . -o c.png");
    assert_eq!(report["bands"], serde_json::json!(["B4", "B3", "B2"]));
    sandbox.succeeds("spectral composite . -o c.tif");
    assert!(
        sandbox.load("c.png") == sandbox.load("c.tif")
            && sandbox.load("c.png") == sandbox.load("r.png")
    );
    assert_eq!(sandbox.load("c.png").shape(), [4, 260, 1300]);
}

#[test]
fn an_mtl_reads_the_same_however_it_was_saved() {
    let (sandbox, mtl) = landsat_8((1, 2));
    let utf_16 = Vec::from_iter(format!("\u{feff}{mtl}").encode_utf16().flat_map(u16::to_le_bytes));
    let texts = [
        mtl.clone() + &"\0".repeat(60_000),
        format!("\u{feff}{}", mtl.replace('\n', " \r\n\r\n\t")),
        mtl.replace('\n', "\r").replace(" = ", "="),
        mtl.to_lowercase().replace('"', ""),
        mtl.replace("\"L_B", "\"../elsewhere/L_B").replace("\nEND\n", ""),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf_16]) {
        fs::write(sandbox.path("L_MTL.txt"), bytes).unwrap();
        is_near(product(&sandbox, "reflectance L_MTL.txt --bands 4")[[0, 1]], 0.099657, 1e-6);
    }
}

#[test]
fn old_files_are_calibrated_by_their_limits_in_both_spellings() {
    let sandbox = Sandbox::new();
    for name in ["B3", "B6", "B61", "B62"] {
        let counts = Raster::new(array![[0_u8, 140, 255]])
            .with_metadata(Metadata::default().with_nodata(255.0));
        pellicle::write(sandbox.path(&format!("{name}.TIF")), &counts).unwrap();
    }
    let since_2012 = "FILE_NAME_BAND_# = \"B#.TIF\"\nRADIANCE_MAXIMUM_BAND_# = 15.303\nRADIANCE_MINIMUM_BAND_# = 1.238\n\
        QUANTIZE_CAL_MAX_BAND_# = 255\nQUANTIZE_CAL_MIN_BAND_# = 1\nRADIANCE_MULT_BAND_# = 0.055\nRADIANCE_ADD_BAND_# = 1.18243";
    let before = "BAND#_FILE_NAME = \"B#.TIF\"\nLMAX_BAND# = 15.303\nLMIN_BAND# = 1.238\nQCALMAX_BAND# = 255.0\nQCALMIN_BAND# = 1.0";
    let high_gain = each(&["3", "61", "62"], since_2012)
        .replace("BAND_61", "BAND_6_VCID_1")
        .replace("BAND_62", "BAND_6_VCID_2");
    let radiance = 1.238 + (15.303 - 1.238) / 254.0 * 139.0;
    // 14 August of a leap year.
    let distance = 1.0 - 0.01672 * (0.9856_f64 * (227.0 - 4.0)).to_radians().cos();
    for (spacecraft, sensor, date, bands, thermal, [e0, k1, k2]) in [
        (
            "LANDSAT_5",
            "TM",
            "DATE_ACQUIRED",
            each(&["3", "6"], since_2012),
            "6",
            [1551.0, 607.76, 1260.56],
        ),
        (
            "Landsat4",
            "TM",
            "ACQUISITION_DATE",
            each(&["3", "6"], before),
            "6",
            [1554.0, 671.62, 1284.30],
        ),
        (
            "Landsat7",
            "ETM+",
            "ACQUISITION_DATE",
            each(&["3", "61", "62"], before),
            "6",
            [1547.0, 666.09, 1282.71],
        ),
        ("LANDSAT_7", "ETM", "DATE_ACQUIRED", high_gain, "62", [1547.0, 666.09, 1282.71_f64]),
    ] {
        let head = format!(
            "SPACECRAFT_ID = \"{spacecraft}\"\nSENSOR_ID = \"{sensor}\"\n{date} = 1988-08-14\nSUN_ELEVATION = 30\n"
        );
        fs::write(
            sandbox.path("MTL.txt"),
            group("L1_METADATA_FILE", &(head + &bands)) + "END\n\0\0\0",
        )
        .unwrap();
        let red = product(&sandbox, "reflectance MTL.txt");
        is_near(red[[0, 1]], PI * radiance * distance * distance / (e0 * 0.5), 1e-8);
        assert!(red[[0, 0]].is_nan() && red[[0, 2]].is_nan());
        is_near(
            product(&sandbox, &format!("temperature MTL.txt --band {thermal}"))[[0, 1]],
            k2 / (k1 / radiance + 1.0).ln(),
            1e-3,
        );
    }
}

#[test]
fn collection_2_keeps_its_levels_apart_in_text_xml_and_json() {
    let sandbox = Sandbox::new();
    for name in ["SR_B4", "ST_B10", "B4"] {
        sandbox.save(
            &format!("{name}.TIF"),
            array![[0_u16, if name == "B4" { 9000 } else { 44_000 }]],
        );
    }
    let groups = [
        (
            "PRODUCT_CONTENTS",
            "PROCESSING_LEVEL=L2SP FILE_NAME_BAND_4=SR_B4.TIF FILE_NAME_BAND_ST_B10=ST_B10.TIF",
        ),
        ("IMAGE_ATTRIBUTES", "SPACECRAFT_ID=LANDSAT_9 SENSOR_ID=OLI_TIRS SUN_ELEVATION=30"),
        (
            "LEVEL1_PROCESSING_RECORD",
            "PROCESSING_LEVEL=L1TP FILE_NAME_BAND_4=B4.TIF FILE_NAME_BAND_8=B8.TIF",
        ),
        (
            "LEVEL1_RADIOMETRIC_RESCALING",
            "REFLECTANCE_MULT_BAND_4=2.0000E-05 REFLECTANCE_ADD_BAND_4=-0.100000",
        ),
        (
            "LEVEL2_SURFACE_REFLECTANCE_PARAMETERS",
            "REFLECTANCE_MULT_BAND_4=2.75e-05 REFLECTANCE_ADD_BAND_4=-0.2",
        ),
        (
            "LEVEL2_SURFACE_TEMPERATURE_PARAMETERS",
            "TEMPERATURE_MULT_BAND_ST_B10=0.00341802 TEMPERATURE_ADD_BAND_ST_B10=149.0",
        ),
    ];
    let write = |name: &str,
                 first: usize,
                 group: &dyn Fn(&str, &str) -> String,
                 field: &dyn Fn(&str, &str) -> String,
                 between: &str| {
        let fields = |all: &str| {
            Vec::from_iter(
                all.split(' ')
                    .flat_map(|one| one.split_once('='))
                    .map(|(key, value)| field(key, value)),
            )
        };
        let mut all = groups.map(|(name, all)| group(name, &fields(all).join(between)));
        all.rotate_left(first);
        let text = group("LANDSAT_METADATA_FILE", &all.join(between));
        fs::write(sandbox.path(name), if between == "," { format!("{{{text}}}") } else { text })
            .unwrap();
    };
    let element = |name: &str, inside: &str| format!("<{name}>{inside}</{name}>");
    let files = ["MTL.txt", "MTL.xml", "MTL.json"];
    // Each of the groups that share keys comes before the others once.
    for (first, mtl) in [0, 2, 4].into_iter().flat_map(|first| files.map(|mtl| (first, mtl))) {
        write("MTL.txt", first, &group, &|key, value| format!("{key} = {value}"), "\n");
        write("MTL.xml", first, &element, &element, "\n");
        write(
            "MTL.json",
            first,
            &|name, inside| format!("{name:?}: {{{inside}}}"),
            &|key, value| format!("{key:?}: {value:?}"),
            ",",
        );
        is_near(
            product(&sandbox, &format!("reflectance {mtl}"))[[0, 1]],
            2.75e-5 * 44_000.0 - 0.2,
            1e-6,
        );
        is_near(
            product(&sandbox, &format!("temperature {mtl}"))[[0, 1]],
            0.003_418_02 * 44_000.0 + 149.0,
            1e-3,
        );
        is_refused(&sandbox, &format!("reflectance {mtl} --rayleigh"), "corrected already");
        is_refused(
            &sandbox,
            &format!("reflectance {mtl} --bands 8"),
            "has no band \"8\": use one of B4, B10",
        );
    }
    let level_1 = fs::read_to_string(sandbox.path("MTL.txt"))
        .unwrap()
        .replace("L2SP", "L1TP")
        .replace("SR_B4", "B4");
    fs::write(sandbox.path("MTL.txt"), level_1).unwrap();
    is_near(
        product(&sandbox, "reflectance MTL.txt --bands 4")[[0, 1]],
        (2e-5 * 9000.0 - 0.1) / 0.5,
        1e-6,
    );
}

#[test]
fn bands_of_different_resolution_meet_on_the_finest_grid() {
    let (sandbox, _) = landsat_8((150, 700));
    let red = product(&sandbox, "reflectance . --bands 4");
    for size in [(300, 1400), (299, 1399)] {
        sandbox.save("L_B8.TIF", Array2::from_elem(size, 7000_u16));
        let both = product(&sandbox, "reflectance . --bands 4,8");
        assert_eq!(both.shape(), [2, size.0, size.1]);
        assert!(
            [(2, 3), (257, 1025), (298, 1398)]
                .iter()
                .all(|&(i, j)| both[[0, i, j]] == red[[i / 2, j / 2]])
        );
    }
    assert!(
        sandbox
            .succeeds("spectral index . --bands 8,4 -o i.tif")
            .stderr
            .contains("finest, of 299 x 1399")
    );
    for size in [(300, 1000), (150, 699)] {
        sandbox.save("L_B8.TIF", Array2::from_elem(size, 7000_u16));
        is_refused(&sandbox, "index . --bands 4,8", "does not cover the ground");
    }
}

#[test]
fn bad_input_is_named() {
    let (sandbox, mtl) = landsat_8((2, 2));
    is_refused(&sandbox, "reflectance . --bands 4,12", "Landsat 8 or 9 has no band \"12\"");
    is_refused(&sandbox, "index . --index nbr", "has no swir2 band");
    is_refused(&sandbox, "reflectance . --bands 10", "B10 is thermal");
    is_refused(&sandbox, "temperature . --band 4", "B4 is not thermal");
    is_refused(&sandbox, "composite . --bands 4,3", "three bands");
    is_refused(&sandbox, "composite . --range 1,0", "not a valid range");
    is_refused(&sandbox, "index . --green 3", "plays no part in ndvi");
    is_refused(&sandbox, "index . --offset 3", "leave out --scale, --offset");
    is_refused(&sandbox, "index . --backend rtl", "no rtl backend");
    is_refused(&sandbox, "index . --rayleigh --view-zenith 5", "--view-azimuth");
    is_refused(&sandbox, "index . --sun-zenith nan", "NaN is out of range");
    crate::bad_input::is_refused(&sandbox, "spectral index . -o L_B2.TIF", 2, "overwrite an input");
    crate::bad_input::is_refused(
        &sandbox,
        "spectral reflectance . -o out.png",
        1,
        "is a `composite`",
    );
    for (text, cause) in [
        (
            mtl[..mtl.find("0.100000").unwrap() + 2].into(),
            "truncated, within the group RADIOMETRIC_RESCALING",
        ),
        (String::new(), "it is empty"),
        ("a,b\n1,2\n".into(), "not a Landsat MTL"),
        (mtl.replace("58.99675180", "-12.5"), "below the horizon (elevation -12.5"),
        (mtl.replace("58.99675180", "58,9"), "SUN_ELEVATION = \"58,9\""),
        (mtl.replace("REFLECTANCE_ADD_BAND_5", "X"), "lacks REFLECTANCE_ADD_BAND_5"),
        (format!("SUN_ELEVATION = 12\n{mtl}"), "SUN_ELEVATION as both 12 and 58.99675180"),
        (mtl.replace("LANDSAT_8", "LANDSAT_10"), "not a sensor of Landsat 1 to 9"),
    ] {
        fs::write(sandbox.path("bad.txt"), text).unwrap();
        is_refused(&sandbox, "index bad.txt", cause);
    }
    fs::write(sandbox.path("night.txt"), mtl.replace("58.99675180", "-12.5")).unwrap();
    is_near(product(&sandbox, "temperature night.txt")[[0, 1]], 300.385, 1e-3);
    let checks = sandbox.json("verify spectral night.txt")["checks"].take();
    assert!(checks[0]["job"] == "temperature" && checks[1]["difference"].is_null(), "{checks}");

    fs::remove_file(sandbox.path("L_B5.TIF")).unwrap();
    is_refused(&sandbox, "index L_MTL.txt", "band B5: cannot read L_B5.TIF: there is no such file");
    assert!(
        sandbox
            .succeeds("spectral reflectance . -o r.tif")
            .stderr
            .starts_with("warning: left out band B5")
    );
    fs::write(sandbox.path("L_B5.TIF"), "not a picture").unwrap();
    is_refused(&sandbox, "reflectance .", "L_B5.TIF: it is damaged");
}

#[test]
fn a_tar_and_a_list_are_the_scene_and_masks_hide_their_pixels() {
    let (sandbox, mtl) = landsat_8((2, 3));
    let quality = "FILE_NAME_QUALITY_L1_PIXEL = L_QA.TIF\nSENSOR_ID";
    fs::write(sandbox.path("L_MTL.txt"), mtl.replace("SENSOR_ID", quality)).unwrap();
    // Clear, clear, cloud; shadow, water, clear.
    sandbox.save(
        "L_QA.TIF",
        pellicle::ndarray::array![[21824_u16, 21824, 22280], [23888, 21952, 21824]],
    );
    sandbox.save("field.tif", pellicle::ndarray::array![[1_u8, 1, 1], [1, 1, 0]]);
    let mut tar = std::process::Command::new("tar");
    tar.current_dir(sandbox.path("."))
        .args("cf L.tar L_MTL.txt L_B4.TIF L_B5.TIF L_QA.TIF".split(' '));
    assert!(tar.status().unwrap().success());
    let plain = product(&sandbox, "index L_MTL.txt");
    for scene in ["L.tar", "L_B5.TIF L_B4.TIF L_QA.TIF"] {
        let masked = product(&sandbox, &format!("index {scene} --mask-clouds --mask field.tif"));
        for (at, value) in masked.indexed_iter() {
            assert!(
                if at[1] == 1 { *value == plain[&at] } else { value.is_nan() },
                "{scene}: {masked}"
            );
        }
    }
}

#[test]
fn compression_loses_nothing_and_is_only_for_a_tiff() {
    let (sandbox, _) = landsat_8((260, 1300));
    let (plain, bytes) = (product(&sandbox, "reflectance ."), || {
        sandbox.path("product.tif").metadata().unwrap().len()
    });
    let plain_bytes = bytes();
    for option in ["--compress deflate", "--compress zstd", "--cog"] {
        let small = product(&sandbox, &format!("reflectance . {option}"));
        assert!(
            small.mapv(f32::to_bits) == plain.mapv(f32::to_bits) && bytes() < plain_bytes,
            "{option}"
        );
    }
    assert!(sandbox.run("spectral index . --cog -o i.npy").stderr.contains("is for a TIFF"));
}
