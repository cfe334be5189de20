//! Optical quadrature microscopy: from four cameras to the unwrapped phase of the field.
//!
//! ```
//! use std::f64::consts::FRAC_PI_2;
//!
//! use pellicle::ndarray::{Array2, ArrayD};
//! use pellicle::oqm::{Acquisition, Camera, oqm};
//! use pellicle::{Execution, Raster};
//!
//! let level = |value: f64| Raster::new(Array2::from_elem((8, 30), value));
//! let cameras = [0.0, 1.0, 2.0, 3.0].map(|n| {
//!     let mixed = |(_, column)| 13.0 + 12.0 * (0.5 * column as f64 - n * FRAC_PI_2).cos();
//!     Camera::new(Raster::new(Array2::from_shape_fn((8, 30), mixed)), level(4.0), level(9.0), level(0.0))
//! });
//! let result = oqm(&Acquisition::new(cameras), &Default::default(), &Execution::default())?;
//!
//! let phase = ArrayD::<f32>::try_from(result.phase.samples)?;
//! assert!((phase[[0, 29]] - phase[[0, 0]] - 0.5 * 29.0).abs() < 1e-4);
//! # Ok::<(), pellicle::Error>(())
//! ```

mod acquisition;
mod align;
mod fields;
mod file;
mod frames;
mod series;

use std::f64::consts::TAU;
use std::time::Instant;

pub use acquisition::{Acquisition, Alignment, Camera};
use fields::Fields;
use frames::Frames;
use ndarray::ArrayD;
use pellicle_interfero::oqm::{self, Affine};
use series::Outputs;

use crate::error::within;
use crate::unwrap::{ArmOptions, Method, Plan, UnwrapOptions, Unwrapper};
use crate::{Backend, Error, Execution, Raster, Report};

/// How to unwrap, and what to give beside the phase. Start from the default and set what you need.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct OqmOptions {
    /// How to unwrap.
    pub method: Method,
    /// For [`Method::Lp`].
    pub p: f64,
    /// For [`Method::Arm`].
    pub arm: ArmOptions,
    /// Whether to give the [wrapped phase](Microscopy::wrapped).
    pub wrapped: bool,
    /// Whether to give the [amplitude](Microscopy::amplitude).
    pub amplitude: bool,
    /// Whether to give the [optical path difference](Microscopy::path_difference).
    pub path_difference: bool,
}

/// What the microscope saw. Each raster is `f32` in the shape of the mixed images, with NaN where
/// some camera has no reference light or does not see.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Microscopy {
    /// Unwrapped radians, less the background's. Most of the first frame is within pi of 0, and most
    /// of each later one within pi of the frame before.
    pub phase: Raster<'static>,
    /// The same from -pi to pi.
    pub wrapped: Option<Raster<'static>>,
    /// |E|: the square root of the signal's intensity, at the cameras' mean gain.
    pub amplitude: Option<Raster<'static>>,
    /// The phase times the wavelength over 2 pi.
    pub path_difference: Option<Raster<'static>>,
    /// Each camera's, as given or as estimated.
    pub alignments: [Alignment; 4],
    /// For each frame, from its images in memory to its outputs.
    pub frame_seconds: Vec<f64>,
    /// Loops of four valid pixels whose wrapped differences do not add up to zero, in all frames.
    pub residues: usize,
    /// Whether unwrapping converged in every frame.
    pub converged: bool,
    /// The backend, the time, notes and warnings.
    pub report: Report,
}

/// Forms the field of each frame, and unwraps its phase.
///
/// # Errors
/// The images are complex, in colour or of different sizes, a matrix is singular, a target cannot be
/// matched, every pixel is masked, or the backend is missing or is a core.
pub fn oqm(
    acquisition: &Acquisition,
    options: &OqmOptions,
    execution: &Execution,
) -> Result<Microscopy, Error> {
    let started = Instant::now();
    let OqmOptions { method, p, arm, .. } = *options;
    let unwrapping = UnwrapOptions { method, p, arm, ..UnwrapOptions::default() };
    unwrapping.check()?;
    let wavelength = options.path_difference.then(|| wavelength(acquisition)).transpose()?;
    execution.refuse("oqm", &[Backend::Rtl])?;
    let frames = Frames::of(acquisition)?;
    let size = frames.stack.resized(frames.stack.size, size_of::<f32>())?.size;
    let blank = acquisition.background.as_deref().map(|blank| {
        let frames = Frames::of(blank)?;
        if frames.stack.size != size {
            let (rows, columns) = frames.stack.size;
            return Err(Error::input(format!(
                "in the background, {} is {rows} x {columns}, and {} is {} x {}: give frames of one size",
                blank.name_image(0, 0), acquisition.name_image(0, 0), size.0, size.1
            )));
        }
        Ok((blank, frames))
    });
    let blank = blank.transpose()?;

    let plan = Plan::of(&unwrapping, execution, size)?;
    let mut report = plan.report();
    let threads = plan.threads(execution);
    let progress = execution.reporter();
    let ((maps, outputs), _) = Execution { threads, ..*execution }.install(|| {
        plan.run(&mut report, None, progress, |backend, report| {
            // The cameras' images and the field, and every frame of each output.
            let results = 1 + [options.wrapped, options.amplitude, options.path_difference]
                .map(usize::from)
                .iter()
                .sum::<usize>();
            pellicle_runtime::require_memory(
                size.0 * size.1 * (112 + 4 * frames.stack.planes() * results),
            )?;
            let on = match backend {
                pellicle_unwrap::Backend::Reference(_) => oqm::Backend::Reference,
                pellicle_unwrap::Backend::Cuda(gpu) => oqm::Backend::Cuda(gpu),
                _ => oqm::Backend::Cpu(plan.isa),
            };
            let aligning = progress.between(0.0, 0.0);
            let maps =
                align::maps(acquisition, size, report, aligning)?.unwrap_or([Affine::IDENTITY; 4]);
            let background = blank.map(|(blank, frames)| {
                let maps = align::maps(blank, size, report, aligning)?.unwrap_or(maps);
                let mut fields = Fields::new(frames, maps, on)?;
                fields.check(blank)?;
                fields.mean_phase(progress.between(0.0, 0.05))
            });
            let (background, mut fields) =
                (background.transpose()?, Fields::new(frames, maps, on)?);
            fields.check(acquisition)?;
            let (unwrapper, progress) =
                (Unwrapper::new(&unwrapping, backend), progress.between(0.05, 1.0));
            Ok((
                maps,
                Outputs::of(fields, background.as_deref(), unwrapper, options, plan.isa, progress)?,
            ))
        })
    })?;
    if outputs.empty == outputs.frame_seconds.len() {
        return Err(Error::input(format!(
            "no pixel has a field: check that {} and the other references are brighter than the \
             dark images, that the mixed images differ, and that the cameras overlap",
            acquisition.name_image(0, 2)
        )));
    }
    report.warnings.extend(outputs.warnings(&unwrapping));

    let model = &acquisition.cameras[0].mixed;
    let raster = |values: Vec<f32>| {
        let values =
            ArrayD::from_shape_vec(model.samples.shape(), values).expect("a value for each pixel");
        Raster::new(values).with_metadata(model.metadata.for_new_values().with_nodata(f64::NAN))
    };
    let radians = |values| {
        let Raster { samples, metadata, .. } = raster(values);
        Raster::new(samples).with_metadata(metadata.in_radians())
    };
    let scaled = |wavelength: f64| {
        outputs.phase.iter().map(|&phase| (f64::from(phase) * (wavelength / TAU)) as f32).collect()
    };
    let path_difference = wavelength.map(scaled).map(raster);
    let alignment = |camera: usize| {
        let Affine { matrix, offset } = maps[camera].inverse().unwrap_or(Affine::IDENTITY);
        // Adding 0 takes the sign from a zero.
        let unsigned = |pair: [f64; 2]| pair.map(|number| number + 0.0);
        let estimated = Alignment { matrix: matrix.map(unsigned), offset: unsigned(offset) };
        acquisition.cameras[camera].alignment.unwrap_or(estimated)
    };
    report.compute_seconds = started.elapsed().as_secs_f64();
    Ok(Microscopy {
        phase: radians(outputs.phase),
        wrapped: outputs.wrapped.map(radians),
        amplitude: outputs.amplitude.map(raster),
        path_difference,
        alignments: [0, 1, 2, 3].map(alignment),
        frame_seconds: outputs.frame_seconds,
        residues: outputs.residues,
        converged: outputs.unconverged == 0,
        report,
    })
}

fn wavelength(acquisition: &Acquisition) -> Result<f64, Error> {
    let wavelength = acquisition.wavelength.ok_or_else(|| {
        Error::input("the optical path difference needs a wavelength: give --wavelength, or put it in the TOML")
    })?;
    within("wavelength", wavelength, 1e-12..=1e12).map(|()| wavelength)
}
