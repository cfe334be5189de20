use std::fs;

use ndarray::array;
use pellicle_raster::num_complex::c32;
use pellicle_raster::{Dtype, Error, Raster, read, read_with, write};
use tiff_reader::TiffFile;

use crate::raw::{floats, options};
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

/// Reads the first file, with options that a sidecar must overrule.
fn open(files: &[(&str, &[u8])]) -> Result<Raster<'static>, Error> {
    let (folder, path) = scratch(files[0].0);
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    read_with(path, &options(1, None, true))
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
fn georeferencing_reaches_geotiff_and_our_own_header() {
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

fn specimens() -> [(&'static str, String); 3] {
    let map = "map info = {UTM, 1, 1, 500, 900, 30, 30, 19, South, WGS-84}";
    [
        ("hdr", envi(4, 2, &format!("description = {{x}}\ninterleave = bil\n{map}"))),
        ("xml", isce("FLOAT", "2", "")),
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
            text.bytes().map(|byte| if byte == b'x' { 0xe9 } else { byte }).collect(),
            utf16,
        ] {
            let name = format!("A.UNW.{}", suffix.to_uppercase());
            assert_eq!(open(&[("a.unw", &floats(0..8)), (&name, &bytes)]).unwrap(), expected);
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
fn a_stale_sidecar_is_overruled_and_kept() {
    let (folder, path) = scratch("a.unw");
    let stale = [("a.unw.rsc", RSC.to_owned()), ("a.unw.xml", isce("FLOAT", "2", ""))];
    for (name, text) in &stale {
        fs::write(folder.path().join(name), text).unwrap();
    }
    write(&path, &Raster::new(array![[1_f32, 2.0, 3.0, 4.0]])).unwrap();
    assert_eq!(read(path).unwrap().samples.shape(), [2, 1, 4]);
    for (name, text) in stale {
        assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
    }
}
