//! Runs the job: aligns the cameras, forms the field of each frame, and unwraps it.

use std::f64::consts::TAU;
use std::time::Instant;

use ndarray::ArrayD;
use pellicle_interfero::oqm::{
    Affine, {self},
};
use pellicle_job::{Engine, Reporting, Resources};
use pellicle_runtime::options::Options;
use pellicle_runtime::{message, with, within};

use super::fields::Fields;
use super::frames::Frames;
use super::series::Outputs;
use super::{Acquisition, Alignment, Microscopy, OqmOptions, align};
use crate::unwrap::{UnwrapOptions, Unwrapper, choose_backend};
use crate::{Backend, Error, Execution, Raster};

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
    options.validate()?;
    let wavelength =
        options.path_difference.then(|| wavelength(options, acquisition)).transpose()?;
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

    let plan = choose_backend(&unwrapping, execution, size)?;
    let mut report = plan.report();
    let threads = plan.threads(execution);
    let progress = execution.reporter();
    let ((maps, outputs), _) = with!(*execution, threads).install(|| {
        plan.run(&mut report, None, progress, |engine, report| {
            // The cameras' images and the field, and every frame of each output.
            let results = 1 + [options.wrapped, options.amplitude, options.path_difference]
                .map(usize::from)
                .iter()
                .sum::<usize>();
            pellicle_runtime::require_memory(
                size.0 * size.1 * (112 + 4 * frames.stack.planes() * results),
            )?;
            let on = match engine {
                _ if report.backend == Backend::Reference => oqm::Backend::Reference,
                Engine::Sweeps(pellicle_unwrap::Backend::Cuda(gpu)) => oqm::Backend::Cuda(gpu),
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
                (Unwrapper::new(&unwrapping, engine), progress.between(0.05, 1.0));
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
    outputs.warnings(&unwrapping).for_each(|warning| report.warn(warning));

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
        doubtful: outputs.doubtful,
        report,
    }
    .with_details(method))
}

fn wavelength(options: &OqmOptions, acquisition: &Acquisition) -> Result<f64, Error> {
    let wavelength = options.wavelength.or(acquisition.wavelength).ok_or_else(|| {
        Error::input(message!(
            "the optical path difference needs a wavelength: give ",
            [wavelength],
            ", or put it in the TOML"
        ))
    })?;
    within("wavelength", wavelength, 1e-12..=1e12).map(|()| wavelength)
}
