use std::fs;
use std::path::PathBuf;

use ndarray::array;
use pellicle_raster::num_complex::c32;
use pellicle_raster::{Dtype, Error, Raster, RawOptions, read, read_with, write};
use tempfile::TempDir;
use tiff_reader::TiffFile;

use crate::raw::{floats, image, in_order, options, surface};
use crate::{assert_refused, encode, round_trip, scratch};

const RSC: &str = "WIDTH   2\nFILE_LENGTH\t2\n";

fn envi(code: u8, bands: usize, rest: &str) -> String {
    format!("ENVI\nsamples = 2\nlines   = 2\nbands = {bands}\ndata type = {code}\n{rest}\n")
}

fn properties(pairs: &[(&str, &str)]) -> String {
    let property = |(name, value): &_| {
        format!("<property name=\"{name}\">\n<value>{value}</value><doc>x</doc></property>\n")
    };
    pairs.iter().map(property).collect()
}

fn isce(kind: &str, bands: &str, rest: &str) -> String {
    let pairs = [
        ("width", "2"),
        ("length", "2"),
        ("data_type", kind),
        ("number_bands", bands),
        ("scheme", "BIL"),
    ];
    format!("<imageFile>\n{}{rest}</imageFile>\n", properties(&pairs))
}

fn folder_of(files: &[(&str, &[u8])]) -> (TempDir, PathBuf) {
    let (folder, path) = scratch(files[0].0);
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    (folder, path)
}

/// Reads the first file, with options that are meant for files with no sidecar.
fn open(files: &[(&str, &[u8])]) -> Result<Raster<'static>, Error> {
    let (folder, path) = folder_of(files);
    let other = folder.path().join("other.f32");
    fs::write(&other, [0; 4]).unwrap();
    read_with(path, &options(1, None, true).among([other]))
}

fn names_in(folder: &TempDir) -> Vec<String> {
    let name =
        |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name().into_string().unwrap();
    let mut names: Vec<_> = fs::read_dir(folder).unwrap().map(name).collect();
    names.sort();
    names
}

fn described(name: &str, bytes: &[u8], suffix: &str, text: &str) -> Result<Raster<'static>, Error> {
    open(&[(name, bytes), (&format!("{name}.{suffix}"), text.as_bytes())])
}

/// The left, pixel width, top, pixel height and EPSG code in a GeoTIFF of the raster.
fn place(raster: &Raster) -> Option<([f64; 4], Option<u16>)> {
    let file = TiffFile::from_bytes(encode("a.tif", raster).unwrap()).unwrap();
    let tag = |code| file.ifds()[0].tag(code).map(|tag| &tag.value);
    let (scale, tie) = (tag(33550)?.as_f64_vec()?, tag(33922)?.as_f64_vec()?);
    let code = tag(34735).and_then(|keys| keys.as_u16_slice()?.last().copied());
    Some(([tie[3], scale[0], tie[4], scale[1]], code))
}

#[test]
fn every_envi_type_reads() {
    use Dtype::*;
    let types = [U8, I16, I32, F32, F64, Complex64, Complex128, U16, U32, I64, U64];
    for (code, dtype) in [1, 2, 3, 4, 5, 6, 9, 12, 13, 14, 15].into_iter().zip(types) {
        let bytes = vec![0; dtype.bits() as usize / 2];
        let raster = described("a", &bytes, "hdr", &envi(code, 1, "")).unwrap();
        assert_eq!((raster.samples.dtype(), raster.samples.shape()), (dtype, &[2, 2][..]));
    }
}

#[test]
fn envi_gives_interleaving_offset_order_and_nodata() {
    for (interleave, values) in [
        ("bsq", [0, 1, 2, 3, 4, 5, 6, 7]),
        ("bil", [0, 1, 4, 5, 2, 3, 6, 7]),
        ("bip", [0, 4, 1, 5, 2, 6, 3, 7]),
    ] {
        let bytes = [vec![9; 3], values.map(i16::to_be_bytes).concat()].concat();
        let rest = format!(
            "interleave = {interleave}\nheader offset = 3\nbyte order = 1\ndata ignore value = 7.0e0\n\
             description = {{\nlines = 9\n}}\n; samples = 9"
        );
        let raster = described("a.img", &bytes, "hdr", &envi(2, 2, &rest)).unwrap();
        assert_eq!(raster.samples, array![[[0_i16, 1], [2, 3]], [[4, 5], [6, 7]]].into());
        assert_eq!(raster.metadata.nodata(), Some(7.0));
        assert_eq!(round_trip("a.tif", &raster), raster);
    }
}

#[test]
fn byte_phase_with_a_header_is_still_signed_phase() {
    let header = envi(1, 1, "data ignore value = 128");
    let raster = described("a.pha", &[0, 64, 128, 192], "hdr", &header).unwrap();
    assert_eq!(raster.samples, array![[0_i8, 64], [-128, -64]].into());
    assert_eq!((raster.metadata.nodata(), raster.metadata.period()), (Some(-128.0), Some(256.0)));
}

#[test]
fn two_bands_of_radar_start_with_amplitude() {
    for (name, suffix, text, has_amplitude) in [
        ("a.unw", "rsc", RSC.to_owned(), true),
        ("a.msk", "rsc", RSC.to_owned(), true),
        ("a.unw.geo", "xml", isce("FLOAT", "2", ""), true),
        ("a.coh", "hdr", envi(4, 2, "interleave = bil"), true),
        ("a.img", "hdr", envi(4, 2, "interleave = bil"), false),
    ] {
        let raster = described(name, &floats([0, 1, 4, 5, 2, 3, 6, 7]), suffix, &text).unwrap();
        assert_eq!(raster.samples, array![[[0_f32, 1.], [2., 3.]], [[4., 5.], [6., 7.]]].into());
        assert_eq!(raster.metadata.has_amplitude_band(), has_amplitude, "{name}");
    }
    assert_eq!(described("a.cor", &floats(0..4), "rsc", RSC).unwrap().samples.shape(), [2, 2]);
    assert_eq!(described("a.msk", &[0; 4], "rsc", RSC).unwrap().samples.dtype(), Dtype::U8);
}

#[test]
fn isce_complex_integers_widen() {
    let bytes = [1, -2, 3, 4, 5, 6, 7, 8].map(i16::to_be_bytes).concat();
    let text = isce("CSHORT", "1", &properties(&[("BYTE_ORDER", "b")]));
    let expected = array![[c32(1_i8, -2), c32(3_i8, 4)], [c32(5_i8, 6), c32(7_i8, 8)]];
    assert_eq!(described("a.slc", &bytes, "xml", &text).unwrap().samples, expected.into());
}

#[test]
fn georeferencing_reaches_geotiff_and_our_own_sidecars() {
    let axes = |values: [(&str, &str); 2]| {
        let axis = |(index, (start, delta))| {
            let inner = properties(&[("startingvalue", start), ("delta", delta)]);
            format!("<component name=\"coordinate{index}\">{inner}</component>")
        };
        isce("FLOAT", "1", &(1..).zip(values).map(axis).collect::<String>())
    };
    let map = |info| envi(4, 1, &format!("map info = {{{info}}}"));
    let rsc = format!("{RSC}X_FIRST -99\nX_STEP 0.5\nY_FIRST 19\nY_STEP -0.25\n");
    let degrees = [-99.0, 0.5, 19.0, 0.25];
    for (suffix, text, expected) in [
        ("xml", axes([("-99", "0.5"), ("19", "-0.25")]), Some((degrees, Some(4326)))),
        ("xml", axes([("0", "1"), ("0.0", "1.0")]), None),
        ("xml", axes([("0", "100.189"), ("0", "100.667")]), None),
        ("rsc", format!("{rsc}X_UNIT degrees\n"), Some((degrees, Some(4326)))),
        ("rsc", format!("{rsc}UTM_ZONE 19S\n"), Some((degrees, Some(32719)))),
        ("rsc", format!("{rsc}EPSG 3031\n"), Some((degrees, Some(3031)))),
        ("rsc", format!("{rsc}PROJECTION LL\n"), Some((degrees, Some(4326)))),
        ("rsc", format!("{rsc}PROJECTION UTM14\nDATUM WGS84"), Some((degrees, Some(32614)))),
        ("rsc", rsc.clone(), Some((degrees, None))),
        (
            "hdr",
            map("Geographic Lat/Lon, 1, 1, -99, 19,\n0.5, 0.25,WGS-84"),
            Some((degrees, Some(4326))),
        ),
        (
            "hdr",
            map("UTM, 1.5, 2, 515, 970, 30, 30, 19, South, WGS-84, units=Meters"),
            Some(([500.0, 30.0, 1000.0, 30.0], Some(32719))),
        ),
        ("hdr", map("UTM, 1, 1, -99, 19, 0.5, 0.25, 61, North, WGS-84"), Some((degrees, None))),
    ] {
        let raster = described("a.f32", &floats(0..4), suffix, &text).unwrap();
        assert_eq!(place(&raster), expected, "{text}");
        let (_folder, path) = scratch("b.unw");
        write(&path, &raster).unwrap();
        assert_eq!(place(&read(path).unwrap()), expected);
    }
}

fn vrt(name: &str, kind: &str, offsets: &[[i64; 3]], rest: &str) -> String {
    let band = |[image, pixel, line]: &[i64; 3]| {
        format!(
            "<VRTRasterBand dataType=\"{kind}\" subClass=\"VRTRawRasterBand\">\n\
             <SourceFilename relativeToVRT=\"1\">{name}</SourceFilename>\n\
             <ImageOffset>{image}</ImageOffset><PixelOffset>{pixel}</PixelOffset>\n\
             <LineOffset>{line}</LineOffset><ByteOrder>LSB</ByteOrder></VRTRasterBand>\n"
        )
    };
    let bands: String = offsets.iter().map(band).collect();
    format!("<VRTDataset rasterXSize=\"2\" rasterYSize=\"2\">\n{rest}{bands}</VRTDataset>\n")
}

fn specimens() -> [(&'static str, String); 5] {
    let map = "map info = {UTM, 1, 1, 500, 900, 30, 30, 19, South, WGS-84}";
    [
        ("hdr", envi(4, 2, &format!("description = {{x}}\ninterleave = bil\n{map}"))),
        ("xml", isce("FLOAT", "2", "")),
        ("vrt", vrt("a.unw", "Float32", &[[0, 4, 16], [8, 4, 16]], "")),
        ("par", "Gamma\ntitle: x\nwidth: 2\nnlines: 4\ncorner_lat: 2 deg\ncorner_lon: 1\npost_lat: -1\npost_lon: 1\n".into()),
        (
            "rsc",
            format!("{RSC}\nNOTE x\nX_FIRST 1\nX_STEP 1\nY_FIRST 2\nY_STEP -1\nPROJECTION LL\n"),
        ),
    ]
}

#[test]
fn a_sidecar_reads_the_same_however_it_was_saved() {
    for (suffix, text) in specimens() {
        let expected = described("a.unw", &floats(0..8), suffix, &text).unwrap();
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            format!("\u{feff}{text}").into_bytes(),
            format!("\n{text}").replace('\n', " \r\n").into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.to_uppercase().into_bytes(),
            text.to_lowercase().into_bytes(),
            text.bytes()
                .map(|byte| if byte == b'x' && suffix != "vrt" { 0xe9 } else { byte })
                .collect(),
            utf16,
        ] {
            let name = format!("A.UNW.{}", suffix.to_uppercase());
            // The keys that only pass through keep their spelling, so a GeoTIFF is what must agree.
            let found = open(&[("a.unw", &floats(0..8)), (&name, &bytes)]).unwrap();
            assert_eq!(encode("a.tif", &found).unwrap(), encode("a.tif", &expected).unwrap());
            assert_eq!(found.metadata.has_amplitude_band(), expected.metadata.has_amplitude_band());
        }
    }
}

#[test]
fn a_corrupt_sidecar_never_panics() {
    let mut random = fastrand::Rng::with_seed(3);
    for (suffix, text) in specimens() {
        for _ in 0..500 {
            let mut corrupt = text.clone().into_bytes();
            for _ in 0..random.usize(1..4) {
                corrupt[random.usize(..text.len())] = *random.choice(b"09-,={}< \n\xff").unwrap();
            }
            match open(&[("a.unw", &floats(0..8)), (&format!("a.unw.{suffix}"), &corrupt)]) {
                Ok(raster) => drop(encode("again.f32", &raster).unwrap()),
                refusal => assert_refused(refusal, "a.unw"),
            }
        }
    }
}

#[test]
fn a_bad_sidecar_is_named_with_its_fault() {
    for (suffix, text, words) in [
        ("hdr", envi(4, 2, ""), "(32 bytes), but the file has 16 bytes"),
        ("hdr", envi(1, 1, ""), "(4 bytes), but the file has 16 bytes"),
        ("hdr", envi(4, usize::MAX, ""), "but the file has 16 bytes"),
        ("hdr", envi(4, 0, "header offset = 16"), "not an image"),
        ("hdr", envi(7, 1, ""), "`data type` cannot be \"7\""),
        ("hdr", envi(4, 1, "map info = {UTM, 1}"), "`map info`"),
        ("hdr", envi(4, 1, "file compression = 1"), "gunzip"),
        ("xml", isce("CBYTE", "1", ""), "CBYTE"),
        ("hdr", envi(4, 1, "lines = 1"), "`lines` is given as both \"1\" and \"2\""),
        ("hdr", envi(4, 1, "data gain values = {1, 2}"), "`data gain values`"),
        ("xml", isce("FLOAT", "1", &properties(&[("width", "4")])), "`width` is given as both"),
        ("rsc", format!("{RSC}WIDTH 4"), "`WIDTH` is given as both"),
        ("par", "range_samples: 3\nazimuth_lines: 2".into(), "(24 bytes), but the file has 16"),
        ("vrt", vrt("a.f32", "Float32", &[[0, 4, 0]], ""), "describe no image"),
        ("vrt", vrt("a.f32", "Float32", &[[0, 4, -8]], ""), "describe no image"),
        ("xml", "<imageFile>".to_owned(), "malformed"),
        ("rsc", "WIDTH 2".to_owned(), "a.f32.rsc: `FILE_LENGTH` is missing"),
    ] {
        assert_refused(described("a.f32", &floats(0..4), suffix, &text), words);
    }
}

#[test]
fn another_program_s_sidecar_is_ignored() {
    for (suffix, text) in [("xml", "<metadata/>"), ("hdr", "ncols 2\nnrows 2")] {
        assert_eq!(described("a.flt", &[0; 16], suffix, text).unwrap().samples.shape(), [4, 1]);
    }
}

#[test]
fn a_shared_header_serves_only_its_own_file() {
    let (data, complex) = (&[0; 32][..], envi(6, 1, ""));
    let named = envi(5, 1, "description = {\n/data/a.img}");
    let uses_header = |files: &[(&str, &[u8])]| open(files).unwrap().samples.shape() == [2, 2];
    let header = ("a.hdr", complex.as_bytes());
    assert!(uses_header(&[("a.dat", data), header]));
    assert!(uses_header(&[("a.int", data), ("a.cor", data), header]));
    assert!(!uses_header(&[("a.cor", data), ("a.int", data), header]));
    assert!(!uses_header(&[("a.cor", data), ("a.img", data), header]));
    assert!(!uses_header(&[("a.msk", &[0; 4]), ("a.int", data), header]));
    assert!(!uses_header(&[("a.int", data), ("a", data), header]));
    assert!(!uses_header(&[("a.f32", data), ("a.hdr", named.as_bytes())]));
    assert!(uses_header(&[("a.img", data), ("a.dat", data), ("a.hdr", named.as_bytes())]));
    assert_refused(
        open(&[("a.dat", data), ("a.img", data), ("a.hdr", named.as_bytes())]),
        "use .npy",
    );
    assert_refused(open(&[("a.int", &[0; 16]), header]), "the file has 16 bytes");
}

#[test]
fn the_order_of_keys_does_not_matter() {
    let header = [
        "samples = 2",
        "lines = 2",
        "Lines = 2",
        "data type = 4",
        "; lines = 7",
        "description = {made {by\nhand}\nlines = 9\n}",
        "band names =\n{\n height }",
        "sensor type = Unknown",
    ];
    let rsc = [
        "WIDTH 2",
        "FILE_LENGTH 2 # rows",
        "width 8",
        "# WIDTH 3",
        "NOTE a",
        "NOTE b",
        "DATE 060619",
        "HEIGHT 7.0 m",
    ];
    let par = [
        "range_samples: 2",
        "azimuth_lines: 2",
        "# range_samples: 4",
        "date: 2018 1 6",
        "title: width: 9",
    ];
    let xml = [
        "<property name='width'><doc>9</doc><value><!-- 9 -->2</value></property>",
        "<property name='length'>2</property>",
        "<property name='data_type'><value>FLOAT</value></property>",
        "<component name='other'><property name='width'><value>9</value></property></component>",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for (suffix, start, lines, end) in [
        ("hdr", "ENVI\n", &header[..], ""),
        ("rsc", "", &rsc, ""),
        ("par", "", &par, ""),
        ("xml", "<imageFile>", &xml, "</imageFile>"),
    ] {
        let read = |lines: &[&str]| {
            described("a.f32", &[0; 16], suffix, &format!("{start}{}{end}", lines.join("\n")))
                .unwrap()
        };
        let (expected, mut lines) = (read(lines), lines.to_vec());
        assert_eq!(expected.samples.shape(), [2, 2]);
        for _ in 0..20 {
            random.shuffle(&mut lines);
            assert_eq!(read(&lines), expected, "{lines:?}");
        }
    }
}

#[test]
fn names_and_scales_are_read_and_written() {
    let rest =
        "band names = {red, Band 2}\ndata gain values = {0.5,\n1}\ndata offset values = {3, 0}";
    let raster = described("a.img", &[0; 8], "hdr", &envi(1, 2, rest)).unwrap();
    for metadata in ["b.img", "b.tif"].map(|name| written(name, &raster).1.metadata) {
        assert_eq!([0, 1].map(|band| metadata.scaling(band)), [Some([0.5, 3.0]), None]);
        assert_eq!(
            [0, 1].map(|band| metadata.item("DESCRIPTION", Some(band))),
            [Some("red"), None]
        );
    }
    let heights =
        described("a.dem", &[0; 8], "rsc", &format!("{RSC}Z_SCALE 0.1\nZ_OFFSET -5")).unwrap();
    assert_eq!(written("b.f32", &heights).1.metadata.scaling(0), Some([0.1, -5.0]));
}

/// Its folder, and what reads back.
fn written(name: &str, raster: &Raster) -> (TempDir, Raster<'static>) {
    let (folder, path) = scratch(name);
    write(&path, raster).unwrap();
    (folder, read(path).unwrap())
}

#[test]
fn gamma_s_parameter_files_go_by_many_names() {
    let bytes = in_order(&surface(), true);
    let image_par = "Gamma\n\nrange_samples:  50\nazimuth_lines:  40\nimage_format:  FLOAT\n";
    let offset = "interferogram_azimuth_lines: 40\ninterferogram_width: 50\n";
    let diff = "range_samp_1: 50\naz_samp_1: 40\nrange_samp_2: 7\n";
    let map = "data_format: REAL*4\nwidth: 50\nnlines: 40\n";
    for (name, sidecar, text) in [
        ("a.mli", "a.mli.par", image_par),
        ("a_8rlks.mli", "a_8rlks_mli.par", image_par),
        ("a.pwr", "a.par", image_par),
        ("a.adf.unw", "a.off", offset),
        ("a.cc", "a.diff_par", diff),
        ("a.diff", "a.diff.par", diff),
        ("EQA.dem", "EQA.dem_par", map),
        ("a-b_utm.unw", "a_utm_dem.par", map),
    ] {
        let (_folder, path) = folder_of(&[(name, &bytes), (sidecar, text.as_bytes())]);
        assert_eq!(read(&path).unwrap().samples, image(&surface(), 50), "{sidecar}");
        // LiCSBAS keeps little-endian files beside them.
        fs::write(&path, in_order(&surface(), false)).unwrap();
        assert_eq!(read(&path).unwrap().samples, image(&surface(), 50), "{sidecar}");
    }
    let unlooked = b"interferogram_width: 100\ninterferogram_azimuth_lines: 80";
    let (_folder, path) = folder_of(&[("a.cc", &bytes), ("a.off", unlooked)]);
    assert_refused(read(path), "`width`");
    for other in ["range_samples: 50\nazimuth_lines: 80", "initial_baseline(TCN): 0 1 2"] {
        let (_folder, path) = folder_of(&[("a.unw", &bytes), ("a.par", other.as_bytes())]);
        assert_refused(read(path), "`width`");
    }
}

#[test]
fn gamma_gives_scomplex_dates_and_maps() {
    let par = "range_samples: 2\nazimuth_lines: 1\nimage_format: SCOMPLEX\ndate: 2006 6 19 8 28 59.7\n\
               radar_frequency: 2.99792458e+09 Hz\n";
    let bytes = [1, -2, 3, 4].map(i16::to_be_bytes).concat();
    let expected = array![[c32(1_i8, -2), c32(3_i8, 4)]];
    let slc = described("a.slc", &bytes, "par", par).unwrap();
    assert_eq!(slc.samples, expected.clone().into());
    assert_eq!(slc.metadata.item("FIRST_DATE", None), Some("2006-06-19"));
    assert_eq!(slc.metadata.item("WAVELENGTH_METRES", None), Some("0.1"));
    let with_header = described(
        "a.slc",
        &[&[9; 12], &bytes[..]].concat(),
        "par",
        &format!("{par}line_header_size: 12"),
    );
    assert_eq!(with_header.unwrap().samples, expected.into());
    assert_refused(
        described("a.slc", &bytes, "par", &par.replace("SCOMPLEX", "FCOMPLEX")),
        "16 bytes",
    );

    let map = "DEM_projection: UTM\ndata_format: INTEGER*2\nDEM_hgt_offset: 10\nDEM_scale: 2\nwidth: 2\n\
               nlines: 2\ncorner_north: 900 m\ncorner_east: 500 m\npost_north: -30 m\npost_east: 30 m\n\
               datum_name: WGS 1984\nprojection_zone: 19\nfalse_northing: 10000000.000 m\n";
    let heights = described("a.dem", &bytes, "par", map).unwrap();
    assert_eq!(heights.samples, array![[1_i16, -2], [3, 4]].into());
    assert_eq!(heights.metadata.scaling(0), Some([2.0, 10.0]));
    assert_eq!(place(&heights), Some(([500.0, 30.0, 900.0, 30.0], Some(32719))));
}

#[test]
fn mintpy_s_rsc_describes_other_programs_files() {
    let read = |name, bytes: &[u8], rest| {
        described(name, bytes, "rsc", &format!("{RSC}{rest}")).unwrap().samples
    };
    let values: Vec<f32> = (0..8).map(|at| 0.3 + at as f32).collect();
    let (big, little) = (in_order(&values, true), in_order(&values, false));
    assert_eq!(read("a.unw", &big[..16], "PROCESSOR gamma"), image(&values[..4], 2));
    assert_eq!(
        read("a.unw", &little[..16], "PROCESSOR gamma\nBYTE_ORDER little-endian"),
        image(&values[..4], 2)
    );
    // MintPy takes this type from the amplitude's parameter file.
    assert_eq!(read("a.int", &big, "PROCESSOR gamma\nDATA_TYPE FLOAT").dtype(), Dtype::Complex64);
    assert_eq!(read("a.unw", &little, "DATA_TYPE complex64").shape(), [2, 2, 2]);
    assert_eq!(read("a.slc", &big[..16], "PROCESSOR gamma").dtype(), Dtype::Complex64);
    assert_eq!(read("a.rdr", &little, "DATA_TYPE float64").dtype(), Dtype::F64);
    let bands =
        read("a.bil", &[0, 1, 2, 3, 4, 5, 6, 7], "DATA_TYPE uint8\nBANDS 2\nINTERLEAVE BIP");
    assert_eq!(bands, array![[[0_u8, 2], [4, 6]], [[1, 3], [5, 7]]].into());
}

#[test]
fn a_vrt_may_put_its_bands_anywhere() {
    let bytes: Vec<u8> = (0..16).collect();
    for (offsets, expected) in [
        (&[[1, 1, 2]][..], array![[[1_u8, 2], [3, 4]]]),
        (&[[5, 1, 4]], array![[[5, 6], [9, 10]]]),
        (&[[12, 2, -4]], array![[[12, 14], [8, 10]]]),
        (&[[0, 8, 1]], array![[[0, 8], [1, 9]]]),
        (&[[1, 2, 4], [0, 2, 4]], array![[[1, 3], [5, 7]], [[0, 2], [4, 6]]]),
    ] {
        let text = vrt("a &amp; b.bin", "Byte", offsets, "");
        let (_folder, path) = folder_of(&[("x.vrt", text.as_bytes()), ("a & b.bin", &bytes)]);
        let found = ndarray::ArrayD::<u8>::try_from(read(&path).unwrap().samples).unwrap();
        assert!(found.iter().eq(&expected), "{offsets:?}: {found}");
        assert_eq!(RawOptions::data_files(&path)[0], path.with_file_name("a & b.bin"));
    }
    let text = vrt("a.bin", "CInt16", &[[0, 4, 12]], "").replace("LSB", "MSB");
    let padded = [1, -2, 3, 4, 0, 0, 5, 6, 7, 8, 0, 0].map(i16::to_be_bytes).concat();
    let expected = array![[c32(1_i8, -2), c32(3_i8, 4)], [c32(5_i8, 6), c32(7_i8, 8)]];
    assert_eq!(described("a.bin", &padded, "vrt", &text).unwrap().samples, expected.into());

    assert_refused(open(&[("x.vrt", text.as_bytes())]), "a.bin: there is no such file");
    assert_refused(open(&[("x.vrt", text.as_bytes()), ("a.bin", &bytes)]), "the file has 16 bytes");
    let masked = vrt("a.bin", "Byte", &[[0, 1, 2]], "<MaskBand/>");
    assert_refused(open(&[("x.vrt", masked.as_bytes()), ("a.bin", &bytes)]), "mask band");
    let mosaic = text.replace("VRTRawRasterBand", "VRTSourcedRasterBand");
    assert_refused(open(&[("x.vrt", mosaic.as_bytes())]), "gdal_translate");
}

fn header(big_endian: bool) -> Vec<u8> {
    let order = u8::from(big_endian);
    format!("ENVI\nsamples = 50\nlines = 40\ndata type = 4\nbyte order = {order}\n").into()
}

#[test]
fn a_flag_overrules_a_sidecar_but_not_the_samples() {
    let expected = image(&surface(), 50);
    let flag = |big_endian: bool| {
        let mut options = RawOptions::default();
        options.big_endian = big_endian;
        options.little_endian = !big_endian;
        options
    };
    for (big_endian, remedy) in [(true, "give `big_endian`"), (false, "give `little_endian`")] {
        let bytes = in_order(&surface(), big_endian);
        let (_folder, wrong) = folder_of(&[("a.f32", &bytes), ("a.f32.hdr", &header(!big_endian))]);
        assert_refused(read(&wrong), remedy);
        assert_refused(read_with(&wrong, &flag(!big_endian)), remedy);
        assert_eq!(read_with(&wrong, &flag(big_endian)).unwrap().samples, expected);
        assert_eq!(
            read_with(&wrong, &flag(big_endian).for_layer((40, 50))).unwrap().samples,
            expected
        );
        let (_folder, right) = folder_of(&[("a.f32", &bytes), ("a.f32.hdr", &header(big_endian))]);
        assert_eq!(read_with(&right, &flag(!big_endian)).unwrap().samples, expected);
    }
    let (_folder, path) =
        folder_of(&[("a", &[0, 1, 0, 2, 0, 3, 0, 4]), ("a.hdr", envi(2, 1, "").as_bytes())]);
    assert_eq!(read_with(path, &flag(true)).unwrap().samples, array![[1_i16, 2], [3, 4]].into());
}

#[test]
fn a_width_or_a_type_overrules_a_sidecar_unless_it_is_for_another_file() {
    let bytes = in_order(&surface(), false);
    let (_folder, path) =
        folder_of(&[("a.f32", &bytes), ("a.f32.hdr", &header(false)), ("b.f32", &bytes)]);
    let shape = |options: RawOptions| read_with(&path, &options).unwrap().samples.shape().to_vec();
    let wide = options(100, None, false);
    assert_eq!(shape(wide), [20, 100]);
    assert_eq!(shape(wide.among([&path])), [20, 100]);
    assert_eq!(shape(wide.among([&path, &path.with_file_name("b.f32")])), [40, 50]);
    assert_eq!(shape(wide.for_layer((20, 100))), [40, 50]);
    assert_eq!(shape(options(7, None, false)), [40, 50]);

    let typed = |name| RawOptions::default().with_type(name).unwrap();
    assert_eq!(read_with(&path, &typed("uint32")).unwrap().samples.dtype(), Dtype::U32);
    assert_refused(read_with(&path, &typed("float64")), "check `raw_type`");
    let (_folder, path) = folder_of(&[("a.filt", &floats(0..8)), ("a.filt.rsc", RSC.as_bytes())]);
    assert_eq!(read_with(path, &typed("complex64")).unwrap().samples.shape(), [2, 2]);
    // A file that was cut short is not mended by repeating its width.
    let (_folder, path) = folder_of(&[("a.f32", &bytes[..4000]), ("a.f32.hdr", &header(false))]);
    assert_refused(read_with(path, &options(50, None, false)), "the file has 4000 bytes");
}

#[test]
fn snap_s_export_goes_out_and_comes_back() {
    let little = in_order(&surface(), false);
    let (folder, path) = folder_of(&[
        ("Phase.snaphu.img", &little),
        ("Phase.snaphu.hdr", &header(true)),
        ("UnwPhase.snaphu.hdr", &header(false)),
    ]);
    let raster = read(&path).unwrap();
    assert_eq!(raster.samples, image(&surface(), 50));
    let result = path.with_file_name("UnwPhase.snaphu.img");
    for _ in 0..2 {
        write(&result, &raster).unwrap();
        assert_eq!(fs::read(&result).unwrap(), little);
        assert_eq!(fs::read(result.with_extension("hdr")).unwrap(), header(false));
        assert_eq!(names_in(&folder).len(), 4);
    }
}

#[test]
fn snap_s_two_files_are_the_parts_of_one_image() {
    let imaginary: Vec<f32> = surface().iter().map(|value| -value).collect();
    let (_folder, path) = folder_of(&[
        ("i_VV.img", &in_order(&surface(), true)),
        ("q_VV.img", &in_order(&imaginary, true)),
        ("i_VV.hdr", &header(true)),
        ("q_VV.hdr", &header(true)),
    ]);
    let parts = surface().into_iter().map(|value| c32(value, -value)).collect();
    let expected = ndarray::Array2::from_shape_vec((40, 50), parts).unwrap();
    for path in [path.with_file_name("q_VV.img"), path] {
        let source = pellicle_raster::Source::open(&path, &RawOptions::default()).unwrap();
        assert_eq!(
            source.join_quadrature().into_raster().unwrap().samples,
            expected.clone().into()
        );
    }
}

/// A result from an interferogram of 2 x 2 that has these sidecars.
fn result_of(sidecars: &[(&str, &str)]) -> Raster<'static> {
    let mut files = vec![("a.int", &[0; 32][..])];
    files.extend(sidecars.iter().map(|(name, text)| (*name, text.as_bytes())));
    let metadata = open(&files).unwrap().metadata.for_one_band().with_nodata(f64::NAN);
    Raster::new(array![[1_f32, 2.0], [3.0, 4.0]]).with_metadata(metadata)
}

#[test]
fn a_result_gets_the_kind_of_sidecar_that_its_input_had() {
    let (xml, header) = (isce("CFLOAT", "1", ""), envi(6, 1, ""));
    let polar = "<SRS>EPSG:3031</SRS><GeoTransform>500, 30, 0, 900, 0, -30</GeoTransform>";
    let [plain, polar] = ["", polar].map(|rest| vrt("a.int", "CFloat32", &[[0, 8, 16]], rest));
    let gamma = format!("{RSC}PROCESSOR gamma");
    type Files<'a> = &'a [(&'a str, &'a str)];
    let cases: [(Files, &[&str], usize); 9] = [
        (&[("a.int.hdr", &header)], &["hdr"], 2),
        (&[("a.int.xml", &xml)], &["vrt", "xml"], 2),
        (&[("a.int.xml", &xml), ("a.int.vrt", &polar)], &["aux.xml", "vrt", "xml"], 2),
        (&[("a.int.xml", &xml), ("a.int.rsc", RSC)], &["rsc", "vrt", "xml"], 2),
        (&[("a.int.rsc", RSC)], &["rsc"], 2),
        (&[("a.int.rsc", RSC), ("a.int.hdr", &header)], &["rsc"], 2),
        (&[("a.int.vrt", &plain)], &["hdr", "vrt"], 2),
        (&[("a.int.rsc", &gamma)], &["rsc"], 1),
        (&[("a.int.par", "width: 2\nnlines: 2")], &["hdr"], 1),
    ];
    for (sidecars, suffixes, bands) in cases {
        let result = result_of(sidecars);
        let (folder, back) = written("b&.unw", &result);
        let expected: Vec<_> = suffixes.iter().map(|suffix| format!("b&.unw.{suffix}")).collect();
        assert_eq!(names_in(&folder)[1..], expected);
        let bytes = fs::read(folder.path().join("b&.unw")).unwrap();
        if bands == 1 {
            assert_eq!(bytes, in_order(&[1.0, 2.0, 3.0, 4.0], true));
            assert_eq!(back.samples, result.samples);
        } else {
            assert_eq!(bytes, floats([1, 1, 1, 2, 1, 1, 3, 4]));
            assert!(back.metadata.has_amplitude_band());
        }
        assert!(back.metadata.nodata().unwrap().is_nan());
        assert_eq!(place(&back), place(&result));

        let labels = Raster::new(array![[1_u32, 200], [0, 2]]).with_metadata(result.metadata);
        assert_eq!(written("b.conncomp", &labels).1.samples, array![[1_u8, 200], [0, 2]].into());
    }
}

#[test]
fn keys_pass_on_while_they_are_true() {
    let rsc = format!(
        "{RSC}DATE12 960619-061002\nWAVELENGTH 0.0562\nPLATFORM S1A IW\nRLOOKS 4\nALOOKS 1\nREF_X 7\n\
         STARTING_RANGE 1000\nRANGE_PIXEL_SIZE 10\nLAT_REF1 19\nFILE_TYPE .int\nXMAX 1\n"
    );
    let result =
        result_of(&[("a.int.rsc", &rsc), ("960619_061002_baseline.rsc", "P_BASELINE_TOP_HDR 40")]);
    let keys = |raster: &Raster| {
        let text = fs::read_to_string(written("b.unw", raster).0.path().join("b.unw.rsc")).unwrap();
        let words = |line: &str| line.split_whitespace().collect::<Vec<_>>().join(" ");
        text.lines().map(words).collect::<Vec<_>>()
    };
    let has = |keys: &[String], line: &str| keys.iter().any(|key| key.starts_with(line));
    let same = keys(&result);
    for line in [
        "DATE12 960619-061002",
        "WAVELENGTH 0.0562",
        "PLATFORM S1A IW",
        "LAT_REF1 19",
        "P_BASELINE_TOP_HDR 40",
    ] {
        assert!(has(&same, line), "{line}: {same:?}");
    }
    assert!(!has(&same, "REF_X") && !has(&same, "FILE_TYPE"));
    let looked = keys(&result.clone().with_metadata(result.metadata.with_pixels_of(2, 3)));
    for line in [
        "RLOOKS 12",
        "ALOOKS 2",
        "RANGE_PIXEL_SIZE 30",
        "STARTING_RANGE 1010",
        "P_BASELINE_TOP_HDR 40",
    ] {
        assert!(has(&looked, line), "{line}: {looked:?}");
    }
    assert!(!has(&looked, "LAT_REF1"));

    // Through a GeoTIFF, and on to an ENVI header.
    let (_, tiff) = written("b.tif", &result);
    for metadata in [written("c.unw", &tiff).1.metadata, tiff.metadata] {
        let items = ["FIRST_DATE", "SECOND_DATE", "WAVELENGTH_METRES"]
            .map(|name| metadata.item(name, None));
        assert_eq!(items, ["1996-06-19", "2006-10-02", "0.0562"].map(Some));
    }
}

#[test]
fn replacing_an_output_removes_its_sidecars_and_no_other_file_s() {
    let (own, other) =
        (vrt("a.unw", "Byte", &[[0, 1, 2]], ""), vrt("b.bin", "Byte", &[[0, 1, 2]], ""));
    let raster = Raster::new(array![[1_f32, 2.0, 3.0, 4.0]]);
    let (folder, path) = folder_of(&[
        ("a.unw", &[0; 16]),
        ("a.unw.RSC", RSC.as_bytes()),
        ("a.unw.xml", isce("FLOAT", "1", "").as_bytes()),
        ("a.unw.par", b"width: 2\nnlines: 2"),
        ("a.unw.vrt", own.as_bytes()),
        ("a.int", &[0; 32]),
        ("a.hdr", envi(6, 1, "").as_bytes()),
    ]);
    write(&path, &raster).unwrap();
    assert_eq!(names_in(&folder), ["a.hdr", "a.int", "a.unw", "a.unw.hdr"]);
    write(&path, &result_of(&[("a.int.rsc", RSC)])).unwrap();
    assert_eq!(names_in(&folder), ["a.hdr", "a.int", "a.unw", "a.unw.rsc"]);

    fs::write(folder.path().join("a.unw.vrt"), other).unwrap();
    assert_refused(
        write(&path, &result_of(&[("a.int.xml", &isce("CFLOAT", "1", ""))])),
        "another file",
    );
    write(&path, &raster).unwrap();
    assert!(folder.path().join("a.unw.vrt").exists());

    let (folder, path) = folder_of(&[("a.img", &[0; 16]), ("a.hdr", envi(4, 1, "").as_bytes())]);
    write(&path, &raster).unwrap();
    assert_eq!(names_in(&folder), ["a.img", "a.img.hdr"]);
}

#[test]
fn a_large_folder_s_new_sidecars_are_seen_at_once() {
    let (folder, path) = folder_of(&[("a.f32", &[0; 16])]);
    for index in 0..100 {
        fs::write(folder.path().join(index.to_string()), "").unwrap();
    }
    assert_refused(read(&path), "`width`");
    fs::write(path.with_added_extension("rsc"), RSC).unwrap();
    assert_eq!(read(&path).unwrap().samples.shape(), [2, 2]);
    fs::remove_file(path.with_added_extension("rsc")).unwrap();
    assert_refused(read(&path), "`width`");
}
