use std::f64::consts::PI;
use std::fs;

use pellicle::ndarray::{Array3, array};
use pellicle::{Metadata, Raster};

use super::{is_near, is_refused, product};
use crate::Sandbox;

const BY_WAVELENGTH: &str = "--band-names 1,2,3,4,5,6,7,8,8A,9,11,12";

/// B4, B8 and B8A, with GDAL's `items` too.
fn save_sentinel(sandbox: &Sandbox, counts: [u16; 3], items: &str) {
    let room = format!("B8A{}", "x".repeat(300));
    let metadata = Metadata::default().for_bands(&["B04".into(), "B08".into(), room.clone()]);
    let bands = Array3::from_shape_fn((3, 1, 2), |(band, _, column)| counts[band] * column as u16);
    pellicle::write(sandbox.path("s2.tif"), &Raster::new(bands).with_metadata(metadata)).unwrap();
    let (mut bytes, room) = (fs::read(sandbox.path("s2.tif")).unwrap(), room + "</Item>");
    let at = bytes.windows(room.len()).position(|text| text == room.as_bytes()).unwrap();
    bytes[at..][..room.len()]
        .copy_from_slice(format!("{:1$}", format!("B8A</Item>{items}"), room.len()).as_bytes());
    fs::write(sandbox.path("s2.tif"), bytes).unwrap();
}

#[test]
fn sentinel_s_offset_is_applied_once_and_its_source_is_reported() {
    let sandbox = Sandbox::new();
    let baseline = |text| format!(r#"<Item name="PROCESSING_BASELINE">{text}</Item>"#);
    let stated = r#"<Item name="BOA_ADD_OFFSET" sample="0">-1000</Item>"#;
    let scaled = r#"<Item name="SCALE" sample="0" role="scale">0.0001</Item><Item name="OFFSET" sample="0" role="offset">-0.1</Item>"#;
    for (items, option, red, told) in [
        (String::new(), " --offset -1000", 0.05, "offset of -1000 from --offset"),
        (baseline("05.09"), "", 0.05, "-1000 from the file's processing baseline, 05.09"),
        (baseline("N0301"), "", 0.15, "0 from the file's processing baseline, 03.01"),
        (stated.into(), "", 0.05, "-1000 from the file's BOA_ADD_OFFSET"),
        (baseline("04.00") + stated + scaled, "", 0.05, "-1000 from the file's scale and offset"),
        (scaled.into(), " --offset -1000", 0.05, "-1000 from --offset"),
        (scaled.into(), " --offset 0", 0.15, "0 from --offset"),
    ] {
        save_sentinel(&sandbox, [1500, 4000, 4100], &items);
        let said =
            sandbox.succeeds(&format!("spectral reflectance s2.tif -o r.tif{option}")).stderr;
        assert!(said.contains(told) && said.lines().count() == 1, "{said}");
        let again = product(&sandbox, "reflectance r.tif");
        is_near(again[[0, 0, 1]], red, 1e-7);
        is_near(again[[1, 0, 1]], red + 0.25, 1e-7);
        assert!(again[[0, 0, 0]].is_nan());
    }
    is_refused(&sandbox, "index r.tif --offset -1000", "applied twice");
    save_sentinel(&sandbox, [500, 3000, 3100], stated);
    is_refused(&sandbox, "index s2.tif", "give --offset 0 if it was removed");
    is_near(product(&sandbox, "index s2.tif --offset 0")[[0, 1]], 2500.0 / 3500.0, 1e-6);
    is_near(product(&sandbox, "index s2.tif --offset -1000")[[0, 1]], 1.0, 1e-6);
    is_refused(&sandbox, "index s2.tif --rayleigh --sun-zenith 30", "corrected already");
}

#[test]
fn bands_go_by_name_role_or_place() {
    let sandbox = Sandbox::new();
    sandbox.save(
        "twelve.tif",
        Array3::from_shape_fn((12, 1, 1), |(band, ..)| 1000 * (band as u16 + 1)),
    );
    let pair = |line: &str| {
        let index = f64::from(product(&sandbox, &format!("index twelve.tif {line}"))[[0, 0]]);
        (1.0 + index) / (1.0 - index)
    };
    for (line, ratio) in [
        ("--red 3 --nir 4", 4.0 / 3.0),
        ("--sensor sentinel2 --offset 0", 8.0 / 4.0),
        (&format!("--sensor Sentinel-2 --offset 0 {BY_WAVELENGTH} --index NBR"), 8.0 / 12.0),
        (&format!("--sensor sentinel2 --offset 0 {BY_WAVELENGTH} --bands 8a,9"), 9.0 / 10.0),
        ("--band-names a,b,c,d,NIR,f,red,h,i,j,k,l", 5.0 / 7.0),
    ] {
        assert!((pair(line) - ratio).abs() < 1e-5, "{line}");
    }
    is_refused(
        &sandbox,
        "index twelve.tif",
        "does not say which band is nir: give --nir and --red",
    );
    is_refused(&sandbox, "index twelve.tif --sensor sentinel2 --bands 10,4", "has no band \"10\"");
    is_refused(&sandbox, "index twelve.tif --sensor landsat8", "--band-names");
    is_refused(&sandbox, "index twelve.tif --sensor spot", "neither a file nor one of landsat1");
    is_refused(&sandbox, "temperature twelve.tif --band 1", "no known unit");
    is_refused(&sandbox, "reflectance twelve.tif --rayleigh", "needs its wavelength");
    let rayleigh = "reflectance twelve.tif --sensor sentinel2 --offset 0 --rayleigh";
    is_refused(&sandbox, rayleigh, "twelve bands of Level 2A");
    is_refused(
        &sandbox,
        &format!("{rayleigh} --band-names 1,2,3,4,5,6,7,8,9,10,11,12"),
        "give --sun-zenith",
    );
}

#[test]
fn an_order_of_bands_is_assumed_only_where_the_usual_stacks_agree() {
    let sandbox = Sandbox::new();
    let stack =
        |planes| Array3::from_shape_fn((planes, 1, 1), |(band, ..)| 1000 * (band as u16 + 1));
    for planes in [12, 13] {
        sandbox.save("s2.tif", stack(planes));
        let scene = "s2.tif --sensor sentinel2 --offset 0";
        is_near(
            product(&sandbox, &format!("index {scene} --index ndwi"))[[0, 0]],
            -5.0 / 11.0,
            1e-6,
        );
        sandbox.succeeds(&format!("spectral composite {scene} -o c.png"));
        for job in ["index --index nbr", "index --bands 8A,4", "composite --bands swir1,8,4"] {
            is_refused(&sandbox, &format!("{job} {scene}"), "--band-names");
        }
        // All bands have one scale, and the result does not pass on a guess as their names.
        let report = sandbox.json(&format!("spectral reflectance {scene} -o r.tif"));
        assert!(report["bands"][7] == "B8" && report["bands"][8] == "plane 9");
        is_refused(&sandbox, "index r.tif --index nbr", "which band is swir2");
    }
    is_refused(
        &sandbox,
        "reflectance s2.tif --sensor sentinel2 --offset 0 --rayleigh",
        "--band-names",
    );

    let named = |names: Vec<String>| {
        let raster = Raster::new(stack(12)).with_metadata(Metadata::default().for_bands(&names));
        pellicle::write(sandbox.path("named.tif"), &raster).unwrap();
    };
    let nbr = "index named.tif --sensor sentinel2 --offset 0 --index nbr";
    let sorted = ["01", "02", "03", "04", "05", "06", "07", "08", "09", "11", "12", "8A"];
    named(sorted.map(|band| format!("T33UUP_20230101T101411_B{band}_20m")).into());
    is_near(product(&sandbox, nbr)[[0, 0]], -3.0 / 19.0, 1e-6);
    named((1..=12).map(|place| format!("b{place}")).collect());
    is_refused(&sandbox, nbr, "--band-names");

    sandbox.save("oli.tif", stack(11));
    for job in ["index", "composite", "reflectance", "temperature"] {
        let line = format!("{job} oli.tif --sensor landsat8 --scale 2e-5 --offset -5000");
        is_refused(&sandbox, &line, "--band-names");
    }
    sandbox.save("tm.tif", stack(7));
    let tm = "index tm.tif --sensor landsat5 --scale 1e-4";
    is_near(product(&sandbox, tm)[[0, 0]], 1.0 / 7.0, 1e-6);
    is_refused(&sandbox, &format!("{tm} --index nbr"), "--band-names");
}

#[test]
fn alpha_hides_pixels_and_is_no_band() {
    let sandbox = Sandbox::new();
    let colours = array![[[10_u8, 10]], [[30, 30]], [[50, 50]], [[0, 255]]];
    sandbox.save("rgba.png", colours);
    let all = product(&sandbox, "reflectance rgba.png");
    assert_eq!(all.shape(), [3, 1, 2]);
    assert!(all[[2, 0, 0]].is_nan() && all[[2, 0, 1]] == 50.0);
    for names in ["red,nir,x", "red,nir,x,alpha"] {
        let ndvi = product(&sandbox, &format!("index rgba.png --band-names {names}"));
        assert!(ndvi[[0, 0]].is_nan() && ndvi[[0, 1]] == 0.5);
    }
    let four = product(&sandbox, "reflectance rgba.png --band-names red,green,blue,nir");
    assert_eq!(four.shape(), [4, 1, 2]);
}

#[test]
fn the_sensor_in_the_help_works_however_it_was_saved_and_needs_no_other_file() {
    let sandbox = Sandbox::bare().with("HOME", "/nowhere");
    let help = sandbox.succeeds("spectral --help").stdout;
    let sensor = &help[help.find("  name = \"My sensor\"").unwrap()..];
    sandbox.save("one.npy", array![[0_u8, 90]]);
    let undated = "reflectance one.npy --sensor s.toml --sun-zenith 60";
    let job = &format!("{undated} --date 2001-01-04");
    let utf_16 =
        Vec::from_iter(format!("\u{feff}{sensor}").encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in
        [sensor.into(), format!("\u{feff}{}", sensor.replace('\n', "\r\n")).into_bytes(), utf_16]
    {
        fs::write(sandbox.path("s.toml"), bytes).unwrap();
        let found = product(&sandbox, job);
        is_near(
            found[[0, 1]],
            PI * (1.044 * 90.0 - 2.2) * 0.98328_f64.powi(2) / (1551.0 * 0.5),
            1e-6,
        );
    }
    // With no home, no path and no table on the disk.
    let (top, ground) = (product(&sandbox, job), product(&sandbox, &format!("{job} --rayleigh")));
    assert!(
        ground[[0, 0]].is_nan() && (0.01..0.03).contains(&(ground[[0, 1]] - top[[0, 1]]).abs())
    );
    is_refused(&sandbox, undated, "give --date");
    sandbox.succeeds(&format!("spectral {undated} -o r.png"));
    is_near(
        product(&sandbox, "index one.npy --sensor s.toml --sun-zenith 60 --bands 3,3")[[0, 1]],
        0.0,
        1e-6,
    );
    is_refused(&sandbox, &format!("{undated} --date 04/01/2001"), "is not a date");
    for (right, wrong, cause) in [
        ("0.66", "660", "wavelength = 660 is out of range: use 0.3 to 20.0 micrometres"),
        ("1.044", "1,044", "write decimals with a point"),
        ("\"red\"", "“red”", "use straight quotes"),
        ("\"red\"", "\"orange\"", "a role is coastal"),
        ("tau_g", "tau", "unknown field `tau`"),
        ("e0 = 1551", "", "E0 is not known"),
        ("e0 = 1551", "k1 = 600", "both k1 and k2"),
    ] {
        fs::write(sandbox.path("s.toml"), sensor.replacen(right, wrong, 1)).unwrap();
        is_refused(&sandbox, job, cause);
    }
}

#[test]
fn sentinel_s_counts_are_known_in_floats_with_an_empty_middle_and_with_no_b8a() {
    let sandbox = Sandbox::new();
    let edge = |(band, row, _)| if row < 290 { f32::NAN } else { 2000.0 * (band + 1) as f32 };
    sandbox.save("edge.tif", Array3::from_shape_fn((2, 300, 1), edge));
    let ndvi =
        product(&sandbox, "index edge.tif --sensor sentinel2 --band-names B4,B8 --offset -1000");
    is_near(ndvi[[299, 0]], 0.5, 1e-6);

    let stated = Metadata::default()
        .for_bands(&["B4".into(), "B8".into()])
        .with_item("PROCESSING_BASELINE", "05.00");
    pellicle::write(
        sandbox.path("two.tif"),
        &Raster::new(array![[[2000_u16]], [[4000]]]).with_metadata(stated),
    )
    .unwrap();
    is_near(product(&sandbox, "index two.tif")[[0, 0]], 0.5, 1e-6);
    // The product keeps the baseline, and a picture may too. Neither has the offset any more.
    sandbox.succeeds("spectral reflectance two.tif -o values.tif");
    is_near(product(&sandbox, "reflectance values.tif")[[0, 0, 0]], 0.1, 1e-6);
    sandbox.succeeds("spectral composite two.tif --bands 4,8,4 --range 0,0.3 -o picture.tif");
    assert_eq!(product(&sandbox, "reflectance picture.tif --bands 2")[[0, 0]], 255.0);
}

#[test]
fn nothing_is_calibrated_twice_or_not_at_all() {
    let sandbox = Sandbox::new();
    let bands = "[[band]]\nname = 6\nk1 = 607.76\nk2 = 1260.56\n[[band]]\nname = 1\ngain = 1\ne0 = 1900\nwavelength = 0.48";
    fs::write(sandbox.path("s.toml"), bands).unwrap();
    sandbox.save("counts.tif", array![[[160_u8]], [[90]]]);
    let kelvin = product(&sandbox, "temperature counts.tif --sensor s.toml --scale 0.055");
    is_near(kelvin[[0, 0]], 1260.56 / (607.76_f64 / 8.8 + 1.0).ln(), 1e-3);
    is_refused(&sandbox, "temperature counts.tif --sensor s.toml", "no gain for it");
    is_refused(
        &sandbox,
        "index counts.tif --sensor landsat8 --band-names 4,5",
        "only its MTL says",
    );
    assert!(
        sandbox
            .succeeds("spectral reflectance counts.tif -o r.tif")
            .stderr
            .contains("taken as they are")
    );

    let about = "--sensor s.toml --sun-zenith 40 --date 2001-06-01";
    sandbox.succeeds(&format!("spectral reflectance counts.tif {about} -o top.tif"));
    sandbox.succeeds(&format!("spectral reflectance top.tif {about} --rayleigh -o ground.tif"));
    let at_once = product(&sandbox, &format!("reflectance counts.tif {about} --rayleigh"));
    is_near(
        product(&sandbox, &format!("reflectance ground.tif {about}"))[[0, 0]],
        at_once[[0, 0]].into(),
        1e-6,
    );
    is_refused(
        &sandbox,
        &format!("reflectance ground.tif {about} --rayleigh"),
        "corrected already",
    );
}

#[test]
fn verify_compares_each_product_with_the_reference() {
    let report = Sandbox::new().json("verify spectral");
    assert!(report["agree"] == true && report["checks"].as_array().unwrap().len() >= 8);
}
