//! World files, `.aux.xml`, coordinate systems and GDAL's items.

use std::fs;
use std::io::Cursor;

use ndarray::Array3;
use pellicle_raster::{Error, Metadata, Raster, read, write};
use tempfile::TempDir;
use tiff_reader::{Tag, TagValue, TiffFile};
use tiff_writer::{ImageBuilder, TiffWriter, WriteOptions};

use crate::{assert_refused, decode, encode, round_trip};

const WORLD: &str = "30\n0\n0\n-30\n500015\n3999985\n";
const GRID: [[f64; 3]; 2] = [[5e5, 30.0, 0.0], [4e6, 0.0, -30.0]];
const TRANSFORM: &str = "<GeoTransform>5e5, 30, 0, 4e6, 0, -30</GeoTransform>";
const ESRI_WGS84: &str = r#"GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]"#;

fn image(bands: usize, metadata: Metadata) -> Raster<'static> {
    let samples = Array3::from_elem((bands, 2, 3), 7_u8);
    match bands {
        1 => Raster::new(samples.index_axis_move(ndarray::Axis(0), 0)),
        _ => Raster::new(samples),
    }
    .with_metadata(metadata)
}

fn named(names: &[&str]) -> Metadata {
    Metadata::default().for_bands(&names.iter().map(|&name| name.into()).collect::<Vec<_>>())
}

/// Of an image with these files beside it.
fn beside(name: &str, raster: &Raster, files: &[(&str, &[u8])]) -> Result<Metadata, Error> {
    let folder = TempDir::new().unwrap();
    write(folder.path().join(name), raster).unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    Ok(read(folder.path().join(name))?.metadata)
}

fn plain() -> Raster<'static> {
    image(1, Metadata::default())
}

fn through_raw(metadata: &Metadata) -> Metadata {
    beside("a.u8", &image(1, metadata.clone()), &[]).unwrap()
}

fn with_aux(raster: &Raster, inner: &str) -> Result<Metadata, Error> {
    let text = format!("<PAMDataset>{inner}</PAMDataset>");
    beside("a.tif", raster, &[("a.tif.aux.xml", text.as_bytes())])
}

fn in_system(text: &str) -> Metadata {
    with_aux(&plain(), &format!("<SRS>{text}</SRS>{TRANSFORM}")).unwrap()
}

fn tagged(tags: Vec<Tag>) -> Metadata {
    let mut writer = TiffWriter::new(Cursor::new(Vec::new()), WriteOptions::auto()).unwrap();
    let builder = ImageBuilder::new(2, 1);
    let handle = writer.add_image(tags.into_iter().fold(builder, ImageBuilder::tag)).unwrap();
    writer.write_block(&handle, 0, &[1_u8, 2]).unwrap();
    decode("a.tif", &writer.finish().unwrap().into_inner()).unwrap().metadata
}

fn with_items(items: &str) -> Metadata {
    tagged(vec![Tag::new(42112, TagValue::Ascii(format!("<GDALMetadata>{items}</GDALMetadata>")))])
}

/// On [`GRID`], with keys of one integer and keys of one number.
fn with_keys(codes: &[[u16; 2]], numbers: &[(u16, f64)]) -> Metadata {
    let mut keys = vec![[1, 1, 0, (codes.len() + numbers.len()) as u16]];
    keys.extend(codes.iter().map(|&[key, code]| [key, 0, 1, code]));
    keys.extend((0..).zip(numbers).map(|(at, &(key, _))| [key, 34736, 1, at]));
    tagged(vec![
        Tag::new(33550, TagValue::Double(vec![30.0, 30.0, 0.0])),
        Tag::new(33922, TagValue::Double(vec![0.0, 0.0, 0.0, 5e5, 4e6, 0.0])),
        Tag::new(34735, TagValue::Short(keys.concat())),
        Tag::new(
            34736,
            TagValue::Double(numbers.iter().map(|number| number.1).chain([0.0]).collect()),
        ),
    ])
}

fn written_tag(metadata: &Metadata, code: u16) -> Option<TagValue> {
    let file = TiffFile::from_bytes(encode("a.tif", &image(1, metadata.clone())).unwrap()).unwrap();
    Some(file.ifds()[0].tag(code)?.value.clone())
}

/// The EPSG code in a GeoTIFF of ours.
fn written_code(metadata: &Metadata) -> Option<u16> {
    let keys = written_tag(metadata, 34735)?;
    let mut entries = keys.as_u16_slice()?.chunks(4);
    entries.find(|entry| matches!(entry[0], 2048 | 3072)).map(|entry| entry[3])
}

fn esri(name: &str, geographic: &str, method: &str, parameters: &[(&str, f64)]) -> String {
    let parameters: String =
        parameters.iter().map(|(name, value)| format!(r#"PARAMETER["{name}",{value}],"#)).collect();
    format!(r#"PROJCS["{name}",{geographic},PROJECTION["{method}"],{parameters}UNIT["Meter",1.0]]"#)
}

fn south_polar(parallel: f64) -> String {
    esri("Polar", ESRI_WGS84, "Stereographic_South_Pole", &[("Standard_Parallel_1", parallel)])
}

#[test]
fn a_world_file_places_the_centre_of_the_first_pixel() {
    for (image, world) in [
        ("a.tif", "a.tfw"),
        ("a.tif", "a.tifw"),
        ("a.tiff", "a.tiffw"),
        ("a.tif", "a.wld"),
        ("a.tif", "A.TFW"),
        ("A.TIF", "a.Tfw"),
        ("a.b.png", "a.b.pgw"),
        ("a.png", "a.pngw"),
        ("a.pgm", "a.wld"),
    ] {
        let metadata = beside(image, &plain(), &[(world, WORLD.as_bytes())]).unwrap();
        assert_eq!(metadata.transform(), Some(GRID), "{world}");
    }
    let turned = beside("a.tif", &plain(), &[("a.tfw", b"4\n1\n2\n-6\n10\n20")]).unwrap();
    assert_eq!(turned.transform(), Some([[7.0, 4.0, 2.0], [22.5, 1.0, -6.0]]));
    assert_eq!(
        beside("a.png", &plain(), &[("a.tfw", WORLD.as_bytes())]).unwrap().transform(),
        None
    );
}

#[test]
fn a_world_file_reads_the_same_however_it_was_saved() {
    let utf16 = format!("\u{feff}{WORLD}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [
        format!("\u{feff}{WORLD}").into_bytes(),
        WORLD.replace('\n', ",000\r\n\r\n").into_bytes(),
        WORLD.replace('\n', "\r   ").into_bytes(),
        [b"3.0E+01 m\xe8tres", &WORLD.as_bytes()[2..], b"a remark"].concat(),
        utf16,
    ] {
        assert_eq!(
            beside("a.tif", &plain(), &[("a.tfw", &bytes)]).unwrap().transform(),
            Some(GRID)
        );
    }
}

#[test]
fn aux_xml_overrules_the_image_and_the_image_a_world_file() {
    // Its grid is tied at the centre of a pixel, which must not shift the one that replaces it.
    let own = with_keys(&[[1024, 1], [1025, 2], [3072, 32633]], &[]);
    let placed = image(1, own.clone());
    assert_eq!(beside("a.tif", &placed, &[("a.tfw", b"damaged")]).unwrap(), own);

    let moved = with_aux(&placed, TRANSFORM).unwrap();
    assert_eq!((moved.transform(), written_code(&moved)), (Some(GRID), Some(32633)));
    let renamed = with_aux(&placed, "<SRS>EPSG:2193</SRS>").unwrap();
    assert_eq!((renamed.transform(), written_code(&renamed)), (own.transform(), Some(2193)));

    let files = [
        ("a.tfw", WORLD.as_bytes()),
        ("a.tif.aux.xml", b"<PAMDataset><SRS>WGS84</SRS></PAMDataset>"),
    ];
    let both = beside("a.tif", &plain(), &files).unwrap();
    assert_eq!((both.transform(), written_code(&both)), (Some(GRID), Some(4326)));
}

#[test]
fn aux_xml_gives_each_band_its_nodata_scale_and_name() {
    let three = image(3, named(&["a", "b", "c"]).with_nodata(1.0));
    let bands = r#"<PAMRasterBand band="3"><Scale>2</Scale><Description>R&D &lt;é></Description></PAMRasterBand>
        <PAMRasterBand band="2"><Offset>-0,5</Offset><NoDataValue>7.00000000000000E+00</NoDataValue></PAMRasterBand>
        <PAMRasterBand band="4"><NoDataValue>9</NoDataValue></PAMRasterBand>"#;
    let metadata = with_aux(&three, bands).unwrap();
    assert_eq!([0, 1, 2].map(|band| metadata.nodata_of(band)), [1.0, 7.0, 1.0].map(Some));
    assert_eq!(
        [0, 1, 2].map(|band| metadata.scaling(band)),
        [None, Some([1.0, -0.5]), Some([2.0, 0.0])]
    );
    assert_eq!(
        [0, 2].map(|band| metadata.item("DESCRIPTION", Some(band))),
        ["a", "R&D <é>"].map(Some)
    );
    assert_eq!(round_trip("b.tif", &image(3, metadata)).metadata.scaling(1), Some([1.0, -0.5]));

    let exact = r#"<PAMRasterBand band="1"><NoDataValue le_hex_equiv="000000E0FFFFEFC7">-3.40282346638529E+38</NoDataValue></PAMRasterBand>"#;
    assert_eq!(with_aux(&plain(), exact).unwrap().nodata(), Some(f32::MIN.into()));
}

#[test]
fn control_points_come_from_gdal_and_from_arcgis() {
    let doubles = |name: &str, values: &[f64]| {
        let inner: String =
            values.iter().map(|value| format!("<Double>{value}</Double>")).collect();
        format!("<{name}>{inner}</{name}>")
    };
    let arcgis = |inner: String| {
        let system = format!("<SpatialReference><WKT>{ESRI_WGS84}</WKT></SpatialReference>");
        format!(
            r#"<Metadata domain="xml:ESRI" format="xml"><GeodataXform>{system}{inner}</GeodataXform></Metadata>"#
        )
    };
    for inner in [
        r#"<GCPList Projection="EPSG:4326"><GCP Id="1" Pixel="1" Line="2" X="30" Y="40"/></GCPList>"#.into(),
        arcgis(doubles("SourceGCPs", &[1.0, -2.0]) + &doubles("TargetGCPs", &[30.0, 40.0])),
    ] {
        let metadata = with_aux(&plain(), &inner).unwrap();
        let points = Some(TagValue::Double(vec![1.0, 2.0, 0.0, 30.0, 40.0, 0.0]));
        assert_eq!((written_tag(&metadata, 33922), written_code(&metadata)), (points.clone(), Some(4326)));
        assert_eq!(written_tag(&through_raw(&metadata), 33922), points);
    }
    let affine =
        doubles("CoeffX", &[500015.0, 30.0, 0.0]) + &doubles("CoeffY", &[3999985.0, 0.0, 30.0]);
    assert_eq!(with_aux(&plain(), &arcgis(affine)).unwrap().transform(), Some(GRID));
}

#[test]
fn a_camera_model_comes_from_a_vendors_file_and_is_scaled_by_looks() {
    let (mut rpb, mut listed) =
        ("SpecId = \"RPC00B\";\nBEGIN_GROUP = IMAGE\n".to_owned(), String::new());
    let mut expected = vec![-1.0, -1.0];
    for (kind, short) in [("Offset", "OFF"), ("Scale", "SCALE")] {
        for axis in ["line", "samp", "lat", "long", "height"] {
            let value = expected.len();
            rpb += &format!("\t{axis}{kind} = {value};\n");
            listed += &format!("{}_{short}: +00{value}.0 pixels\r\n", axis.to_uppercase());
            expected.push(value as f64);
        }
    }
    for (axis, part) in [("line", "Num"), ("line", "Den"), ("samp", "Num"), ("samp", "Den")] {
        let values: Vec<_> = (expected.len()..).take(20).map(|value| value as f64).collect();
        rpb += &format!("{axis}{part}Coef = {values:#?};\n").replace('[', "(").replace(']', ")");
        for (index, value) in values.iter().enumerate().rev() {
            listed += &format!("{axis}_{part}_COEFF_{}: {value}\n", index + 1).to_uppercase();
        }
        expected.extend(values);
    }
    for (name, text) in [("a.RPB", &rpb), ("a_rpc.txt", &listed)] {
        let metadata = beside("a.tif", &plain(), &[(name, text.as_bytes())]).unwrap();
        for copy in [&metadata, &through_raw(&metadata)] {
            assert_eq!(written_tag(copy, 50844), Some(TagValue::Double(expected.clone())));
        }
        let coarse =
            written_tag(&metadata.with_pixels_of(2, 1), 50844).unwrap().as_f64_vec().unwrap();
        assert_eq!([coarse[2], coarse[3], coarse[7]], [0.75, 3.0, 3.5]);
    }
}

#[test]
fn a_damaged_sidecar_is_refused_by_name() {
    let band = |inner| {
        format!(r#"<PAMDataset><PAMRasterBand band="1">{inner}</PAMRasterBand></PAMDataset>"#)
    };
    for (name, text, cause) in [
        ("a.tfw", "30\n0\n0\n-30\n".into(), "4 lines"),
        ("a.tfw", WORLD.replace("-30", "x"), "line 4"),
        ("a.tfw", WORLD.replace("30", "0"), "no area"),
        ("a.rpb", "lineOffset = x;".into(), "LINE_OFF"),
        ("a.tif.aux.xml", "<PAMDataset><SRS>".into(), "malformed"),
        ("a.tif.aux.xml", "<a>".repeat(100_000), "nested"),
        ("a.tif.aux.xml", "<PAMDataset><SRS>Mars</SRS></PAMDataset>".into(), "Mars"),
        (
            "a.tif.aux.xml",
            format!("<PAMDataset><SRS>{}</SRS></PAMDataset>", "A[".repeat(9999)),
            "WKT",
        ),
        (
            "a.tif.aux.xml",
            "<PAMDataset><GeoTransform>1,2</GeoTransform></PAMDataset>".into(),
            "GeoTransform",
        ),
        ("a.tif.aux.xml", band("<Scale>big</Scale>"), "Scale"),
        ("a.tif.aux.xml", band("<NoDataValue>none</NoDataValue>"), "NoDataValue"),
    ] {
        for words in [name, cause] {
            assert_refused(beside("a.tif", &plain(), &[(name, text.as_bytes())]), words);
        }
    }
    assert_eq!(beside("a.tif", &plain(), &[("a.tif.aux.xml", b"")]).unwrap(), Metadata::default());
}

#[test]
fn spellings_of_one_system_are_the_same_and_other_systems_differ() {
    let wkt2 = r#"PROJCRS["x", BASEGEOGCRS["WGS 84", ENSEMBLE["World Geodetic System 1984 ensemble",
        ELLIPSOID["WGS 84",6378137,298.257223563,LENGTHUNIT["metre",1]]]],
        CONVERSION["x", METHOD["Polar Stereographic (variant B)"],
            PARAMETER["Latitude of standard parallel",-71,ANGLEUNIT["degree",0.0174532925199433]]],
        CS[Cartesian,2], AXIS["(E)",north,LENGTHUNIT["metre",1]]]"#;
    let nzgd = r#"GEOGCS["GCS_NZGD_2000",DATUM["D_NZGD_2000",SPHEROID["GRS_1980",6378137.0,298.257222101]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]"#;
    let nztm = [
        ("False_Easting", 16e5),
        ("False_Northing", 1e7),
        ("Central_Meridian", 173.0),
        ("Scale_Factor", 0.9996),
    ];
    let polar = |parallel| with_keys(&[[1024, 1], [2048, 4326], [3075, 15]], &[(3081, parallel)]);
    let utm = |codes: &[[u16; 2]]| with_keys(&[&[[1024, 1]], codes].concat(), &[]);
    let groups = [
        vec![in_system("EPSG:3031"), in_system(&south_polar(-71.0)), in_system(wkt2), polar(-71.0)],
        vec![in_system(&south_polar(-72.0)), polar(-72.0)],
        vec![in_system("EPSG:2193"), in_system(&esri("NZTM", nzgd, "Transverse_Mercator", &nztm))],
        vec![
            in_system("urn:ogc:def:crs:EPSG::4326"),
            in_system(ESRI_WGS84),
            in_system("EPSG:4979"),
        ],
        vec![in_system("EPSG:4269")],
        vec![
            in_system("EPSG:32633+5773"),
            in_system("+proj=utm +zone=33 +datum=WGS84"),
            utm(&[[2050, 6326], [3074, 16033]]),
            utm(&[[3072, 32633], [3076, 9001]]),
        ],
        vec![utm(&[[3072, 32633], [3076, 9002]])],
        vec![in_system("EPSG:32733")],
        // They differ in the order of their axes alone.
        vec![in_system("EPSG:25833"), in_system("EPSG:3045")],
        vec![
            in_system("EPSG:3857"),
            in_system(&esri("Web", ESRI_WGS84, "Mercator_Auxiliary_Sphere", &[])),
        ],
        vec![in_system("EPSG:3395"), in_system(&esri("World", ESRI_WGS84, "Mercator", &[]))],
        vec![in_system(&esri("World", ESRI_WGS84, "Mollweide", &[]))],
        vec![in_system("EPSG:9377")],
    ];
    let all = || {
        groups.iter().enumerate().flat_map(|(group, all)| all.iter().map(move |one| (group, one)))
    };
    for (group, one) in all() {
        for (other_group, other) in all() {
            assert_eq!(one.is_in_another_system(other), group != other_group, "{one:?}\n{other:?}");
        }
        assert!(!one.is_in_another_system(&Metadata::default()));
        let raw = through_raw(one);
        assert!(
            !raw.is_in_another_system(one) && raw.is_in_another_system(&in_system("EPSG:2056"))
        );
    }
    assert_eq!([1, 2].map(|at| written_code(&groups[0][at])), [Some(3031); 2]);
    assert_eq!(written_code(&groups[2][1]), Some(2193));
}

#[test]
fn any_grid_survives_a_raw_file() {
    for terms in [
        "9, 4, 3, 8, 3, -4",
        "9, -4, 3, 8, 3, 4",
        "9, 2, 0, 8, 0, 3",
        "9, 0, 2, 8, 2, 0",
        "9, 4, 1, 8, 2, -3",
    ] {
        let metadata =
            with_aux(&plain(), &format!("<GeoTransform>{terms}</GeoTransform>")).unwrap();
        let found = through_raw(&metadata).transform().expect(terms);
        for (found, wanted) in
            found.as_flattened().iter().zip(metadata.transform().unwrap().as_flattened())
        {
            assert!((found - wanted).abs() < 1e-12, "{terms}");
        }
    }
}

#[test]
fn an_old_envi_header_gives_its_projection_in_numbers() {
    let header = "ENVI\nsamples = 3\nlines = 2\nbands = 1\ndata type = 1\n\
        map info = {Albers, 1, 1, 500000, 4000000, 30, 30, North America 1983, units=Meters}\n\
        projection info = {9, 6378137.0, 6356752.3, 23, -96, 0, 0, 29.5, 45.5, North America 1983, Albers}";
    let metadata = beside("a.u8", &plain(), &[("a.u8.hdr", header.as_bytes())]).unwrap();
    assert_eq!(metadata.transform(), Some(GRID));
    assert!(!metadata.is_in_another_system(&in_system("EPSG:5070")));
    assert!(metadata.is_in_another_system(&in_system("EPSG:3310")));
}

#[test]
fn items_that_are_still_true_reach_a_result() {
    let kept = [
        "FIRST_DATE",
        "WAVELENGTH_METRES",
        "wavelength_units",
        "ORBIT_NUMBER",
        "MEAN_SUN_ZENITH_ANGLE",
    ];
    let dropped = [
        "STATISTICS_MEAN",
        "BOA_ADD_OFFSET",
        "DATA_UNITS",
        "DATA_TYPE",
        "phase#scale_factor",
        "_FillValue",
        "validRange",
        "PELLICLE_CALIBRATION",
        "PROCESSING_BASELINE",
        "REFLECTANCE_MULT_BAND_4",
    ];
    let item = |name: &&str| {
        format!(r#"<Item name="{name}">1</Item><Item name="{name}" sample="0">2</Item>"#)
    };
    let items: String = kept.iter().chain(&dropped).chain(&["NCOLS"]).map(item).collect();
    let input = with_items(&format!(r#"{items}<Item name="CLOUDCOVER" domain="IMAGERY">3</Item>"#))
        .with_unit("m");
    for result in [input.for_new_values(), input.for_one_band()] {
        let result = round_trip("a.tif", &image(1, result)).metadata;
        for name in kept {
            assert_eq!(
                [None, Some(0)].map(|band| result.item(name, band)),
                ["1", "2"].map(Some),
                "{name}"
            );
        }
        for name in dropped.into_iter().chain(["UNITTYPE"]) {
            assert_eq!([None, Some(0)].map(|band| result.item(name, band)), [None; 2], "{name}");
        }
        assert!(
            written_tag(&result, 42112)
                .unwrap()
                .as_str()
                .unwrap()
                .contains(r#"domain="IMAGERY">3"#)
        );
    }
    let columns = |looks| input.with_pixels_of(1, looks).item("NCOLS", None).is_some();
    assert!(columns(1) && !columns(2));
    let index = input.for_bands(&["NDVI".into()]);
    assert_eq!(
        ["FIRST_DATE", "WAVELENGTH_METRES"].map(|name| index.item(name, None)),
        [Some("1"), None]
    );
    assert_eq!(input.in_radians().item("UNITTYPE", Some(0)), Some("radian"));
}

#[test]
fn names_and_items_keep_every_letter() {
    for text in ["NIR >800nm", " a & b &amp; <c> \"d\" 'e'", "0.86 µm 近赤外 🛰", "two\r\nlines\t"]
    {
        let metadata = named(&["red", text]).with_item(text, text);
        assert_eq!(round_trip("a.tif", &image(2, metadata.clone())).metadata, metadata);
    }
    // As GDAL writes it, and as programs do that escape once or not at all.
    for text in ["R&amp;amp;D &amp;gt;1", "R&amp;D &gt;1", "R&D >1"] {
        let metadata = with_items(&format!(
            r#"<Item name="DESCRIPTION" sample="0" role="description">{text}</Item>"#
        ));
        assert_eq!(metadata.item("description", Some(0)), Some("R&D >1"));
    }
}

#[test]
fn replacing_an_image_removes_what_described_it_and_nothing_else() {
    let left = |files: &[(&str, &[u8])]| {
        let folder = TempDir::new().unwrap();
        for (name, bytes) in files {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        write(folder.path().join("a.tif"), &plain()).unwrap();
        let names =
            files.iter().map(|(name, _)| *name).filter(|name| folder.path().join(name).exists());
        names.collect::<Vec<_>>().join(" ")
    };
    let own = [
        "a.tif",
        "a.tif.ovr",
        "a.tif.ovr.aux.xml",
        "a.tif.AUX.XML",
        "a.tif.msk",
        "a.tif.msk.ovr",
        "a.TFW",
        "a.tifw",
        "a.wld",
        "a.RPB",
    ];
    assert_eq!(left(&own.map(|name| (name, &b"II*\0"[..]))), "a.tif");
    assert_eq!(left(&[("a.aux", b"EHFA_HEADER_TAG a.tif\0")]), "");

    let others = [
        "a.tif",
        "a.tiff",
        "a.tfw",
        "a.png",
        "a.pgw",
        "a.wld",
        "a.png.aux.xml",
        "a.aux",
        "a.tif.msk",
        "a.prj",
        "a.RPB",
    ];
    assert_eq!(left(&others.map(|name| (name, &b"EHFA_HEADER_TAG a.png\0"[..]))), others.join(" "));
}
