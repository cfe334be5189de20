//! Multispectral products.

use ndarray::ArrayD;
use pellicle::spectral::{Product, Scene, SpectralOptions, compute};
use pellicle::{Error, ErrorKind, Execution, Outcome};
use pellicle_job::Resources;
use pellicle_runtime::{message, with};

use super::comparison::{Comparison, first_difference};
use super::{Verification, as_floats, in_software};

/// Compares the optimised path with the reference, and each instruction set and the GPU exactly with the first. A
/// product that the scene does not allow is left out.
pub fn spectral(scene: &Scene, execution: &Execution) -> Result<Verification, Error> {
    // With what `f32` may change: of a reflectance, of a shade, of an index, and in kelvin.
    let jobs = [
        ("reflectance", Product::Reflectance, false, 1e-5),
        ("rayleigh", Product::Reflectance, true, 1e-5),
        ("composite", Product::Composite, false, 1.0),
        ("index", Product::Index, false, 1e-5),
        ("temperature", Product::Temperature, false, 0.01),
    ];
    let (backends, no_gpu) = in_software(execution, 1 << 20)?;
    let (mut checks, mut notes, mut refusal) = (Vec::new(), Vec::from_iter(no_gpu), None);
    for (number, &(job, product, rayleigh, rounding)) in jobs.iter().enumerate() {
        let options = with!(SpectralOptions::new(product), rayleigh);
        let difference =
            &|found: &_, expected: &_, limit| difference(found, expected, limit, product);
        let comparison = Comparison { job, rounding, is_gpu_exact: true, difference };
        let compared =
            comparison.run(&backends, execution.reporter().part(number, jobs.len()), |on| {
                let Outcome { raster, report, .. } = compute(scene, &options, on)?;
                Ok((as_floats(&raster.samples)?, report))
            });
        match compared {
            Ok((own, _)) => checks.extend(own),
            Err(why) if why.kind() == ErrorKind::Input => {
                notes.push(message!("{job} was left out: ", why.message()));
                refusal.get_or_insert(why);
            }
            Err(why) => return Err(why),
        }
    }
    match refusal {
        Some(why) if checks.is_empty() => Err(why),
        _ => Ok(Verification { checks, notes }),
    }
}

fn difference(
    found: &ArrayD<f64>,
    expected: &ArrayD<f64>,
    rounding: f64,
    product: Product,
) -> Option<String> {
    // An index of two values that nearly cancel magnifies their rounding by its own square.
    let scale = |value: f64| match product {
        Product::Index => (value * value).max(1.0),
        Product::Reflectance => value.abs().max(1.0),
        _ => 1.0,
    };
    first_difference(found, expected, |a, b| {
        (a - b).abs() <= rounding * scale(b) || a.is_nan() && b.is_nan()
    })
}
