//! Puts bytes where a parser of ours finds them, in the current folder. It may refuse them, but not panic.

mod gdal;
mod raw;
mod tiff;

use std::fs;

use pellicle::ndarray::Array2;
use pellicle::spectral::{Angle, Product, Scene, SceneOptions, SpectralOptions, compute};
use pellicle::{Execution, Raster};

/// By the name of its folder of seeds.
pub fn feeder(parser: &str) -> fn(&[u8]) {
    match parser {
        "sidecars" => raw::sidecars,
        "gdal" => gdal::sidecars,
        "descriptions" => tiff::descriptions,
        "scenes" => scenes,
        "snaphu" => snaphu,
        "nifti" => nifti,
        _ => panic!("there is no parser {parser:?}"),
    }
}

/// What is read must be fit to be written, and to be read again.
fn passes_on(path: &str) {
    let Ok(raster) = pellicle::read(path) else { return };
    for output in ["out.tif", "out.f32"] {
        if pellicle::write(output, &raster).is_ok() {
            pellicle::read(output).expect("what we wrote");
        }
    }
}

fn nifti(bytes: &[u8]) {
    fs::write("a.nii", bytes).unwrap();
    passes_on("a.nii");
    if let Ok(raster) = pellicle::read("a.nii") {
        let _ = pellicle::write("out.nii.gz", &raster);
        let _ = pellicle::unwrap::unwrap(&raster, &Default::default(), &Execution::default());
    }
}

/// As an MTL file, and as a sensor's.
fn scenes(bytes: &[u8]) {
    let counts = Raster::new(Array2::from_elem((1, 2), 140_u8));
    if !fs::exists("B.npy").unwrap() {
        pellicle::write("B.npy", &counts).unwrap();
    }
    fs::write("a.txt", bytes).unwrap();
    let mut about = SceneOptions::default();
    let by_mtl = Scene::open("a.txt", &about);
    (about.sensor, about.sun_zenith) = (Some("a.txt".into()), Some(Angle::Constant(30.0)));
    about.date = Some("2001-01-04".into());
    for scene in [by_mtl, Scene::new(counts, &about)].iter().flatten() {
        for product in [Product::Reflectance, Product::Index, Product::Temperature] {
            let _ = compute(scene, &SpectralOptions::new(product), &Execution::default());
        }
    }
}

/// As SNAPHU's configuration, which is only parsed, since it can name any file. The log must say the same again.
fn snaphu(bytes: &[u8]) {
    let logged = |bytes: &[u8]| {
        let mut settings = pellicle_snaphu::Settings::default();
        settings.read_config(bytes, "snaphu.conf");
        settings.to_config()
    };
    let log = logged(bytes);
    // A second file of brightness sets the format anew.
    if !log.contains("FILE2 ") {
        assert_eq!(logged(log.as_bytes()), log);
    }
}
