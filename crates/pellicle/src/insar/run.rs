//! Runs the chain, one step after another.

use std::time::Instant;

use pellicle_interfero::insar;
use pellicle_job::Resources;
use pellicle_job::planes::Stack;
use pellicle_runtime::{message, require_memory, with};

use super::image::ReadTimer;
use super::unwrapped::{Phase, find_noise};
use super::wrapped::{Chain, Formed};
use super::{Image, InsarOptions, Products, mask};
use crate::unwrap::{UnwrapOptions, check_size, choose_backend, unwrap};
use crate::{Backend, Error, Execution, Raster, Samples};

/// The memory that the steps before unwrapping take: for each pixel of the result, and for the
/// rows of the images that are held at once.
const BYTES_PER_PIXEL: usize = 48;
const MAX_BLOCK_BYTES: usize = 48 << 20;

/// Coregisters, multiplies, flattens, sums the looks, filters and unwraps.
///
/// The images are read in blocks of rows, so memory use is proportional to the size of the result.
///
/// # Errors
/// An image is real, the two do not overlap, an option is out of range or does not fit the images, a wavelength is
/// given without a choice of flattening, the reference point is masked or noise, a file is damaged, or the backend is
/// neither the CPU nor the reference.
pub fn insar(
    reference: &Image,
    secondary: &Image,
    options: &InsarOptions,
    execution: &Execution,
) -> Result<Products, Error> {
    let (started, read_timer) = (Instant::now(), ReadTimer::default());
    execution.refuse("insar", &[Backend::Cuda, Backend::Rtl])?;
    let shape = options.check(reference.shape)?;
    let mut metadata =
        reference.metadata.for_one_band().with_pixels_of(options.looks.0, options.looks.1);
    if let Some(date) = secondary.metadata.item("FIRST_DATE", None) {
        metadata.set_item("SECOND_DATE", None, date);
    }
    check_sizes([reference, secondary], shape)?;
    let looked_mask = match options.mask {
        Some(mask) => execution
            .install(|| mask::after_looks(mask, reference, options.looks, (shape, &metadata)))?,
        None => None,
    };
    let plan = choose_backend(&options.unwrapping(), execution, shape)?;
    let mut report = plan.report();
    let threads = plan.threads(execution);
    let backend = match report.backend {
        Backend::Reference => insar::Backend::Reference,
        _ => insar::Backend::Cpu(plan.isa),
    };
    let raster = |samples: Samples<'static>| Raster::new(samples).with_metadata(metadata.clone());
    let masked = |samples: Samples<'static>| {
        Raster::new(samples).with_metadata(metadata.clone().with_nodata(f64::NAN))
    };

    let progress = execution.reporter();
    with!(*execution, threads).install(|| {
        let blocks = MAX_BLOCK_BYTES.min(24 * reference.shape.0 * reference.shape.1);
        require_memory(BYTES_PER_PIXEL * shape.0 * shape.1 + blocks)?;
        let chain = Chain {
            images: [reference, secondary],
            options,
            read_timer: &read_timer,
            backend,
            isa: plan.isa,
        };
        let Formed { interferogram, warp, ramp, speckles } =
            chain.form(&mut report, progress.between(0.0, 0.75))?;
        let (product, removed, coherence) = interferogram.with_coherence(options.window());
        let is_flattened = ramp.is_some() || options.phase.is_some() || options.height.is_some();
        let removed = is_flattened.then(|| masked(removed.into()));
        let filtered = options
            .alpha
            .map(|alpha| insar::goldstein(&product, alpha, backend, progress.between(0.75, 0.8)));
        let filtered = filtered.transpose()?.map(|filtered| raster(filtered.into()));
        let (interferogram, coherence) = (raster(product.into()), raster(coherence.into()));

        let (mut unwrapped, mut components, mut displacement) = (None, None, None);
        let (mut residues, mut converged, mut doubtful) = (0, true, Vec::new());
        if options.method.is_some() {
            let callback = progress.between(0.8, 1.0).callback();
            let on = with!(*execution,
                backend: report.backend,
                threads: None,
                progress: Some(&callback));
            let unwrapping = UnwrapOptions {
                coherence: Some(&coherence),
                mask: looked_mask.as_ref().or(options.mask),
                ..options.unwrapping()
            };
            let wrapped = filtered.as_ref().unwrap_or(&interferogram);
            let result = unwrap(wrapped, &unwrapping, &on)?;
            (residues, converged) = (result.residues, result.converged);
            doubtful.clone_from(&result.doubtful);
            let noise = find_noise([&interferogram, wrapped, &coherence], speckles, options);
            let phase = Phase::of(result, &noise, options, &mut report)?;
            let as_masked = metadata.clone().with_nodata(f64::NAN);
            displacement = phase.displacement.map(|values| {
                let metadata = match options.unit() {
                    Some(unit) => as_masked.clone().with_unit(&unit.to_string()),
                    None => as_masked.clone(),
                };
                Raster::new(values).with_metadata(metadata)
            });
            components = Some(raster(phase.labels.into()));
            unwrapped = Some(Raster::new(phase.radians).with_metadata(as_masked.in_radians()));
        }
        report.compute_seconds = (started.elapsed() - read_timer.time()).as_secs_f64();
        Ok(Products {
            interferogram,
            coherence,
            removed,
            filtered,
            unwrapped,
            components,
            displacement,
            displacement_unit: options.unit(),
            warp,
            ramp,
            residues,
            converged,
            doubtful,
            report,
        }
        .with_details(options.method))
    })
}

/// Checks the sizes before anything is read.
fn check_sizes(images: [&Image; 2], result: (usize, usize)) -> Result<(), Error> {
    for (image, role) in images.into_iter().zip(["reference", "secondary"]) {
        let (rows, columns) = image.shape;
        check_size((rows.max(columns), 1)).map_err(|_| {
            Error::input(format!(
                "{} is {rows} x {columns}, over the limit of 2^20 pixels per side: crop it",
                image.name(role)
            ))
        })?;
    }
    Stack::of(&[result.0, result.1])?.resized(result, size_of::<[f32; 2]>()).map_err(|_| {
        Error::input(message!(
            "the result would be ",
            result.0.to_string(),
            " x ",
            result.1.to_string(),
            ", over the limit of 4 GiB: take more ",
            [looks]
        ))
    })?;
    Ok(())
}
