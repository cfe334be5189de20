//! The PSF of each channel, computed from the image's metadata and the options.

use pellicle_cluster::Input;
use pellicle_job::{Report, Reporting};
use pellicle_runtime::{Message, message, with};

use super::DeconvolveOptions;
use super::axes::Axes;
use crate::psf::{Model, PsfOptions, psf};
use crate::{Backend, Error, Execution, Raster};

/// Refuses optics beside a PSF, which would ignore them.
pub fn check_unused(options: &DeconvolveOptions) -> Result<(), Error> {
    let given = [
        ("model", options.model.is_some()),
        ("na", options.na.is_some()),
        ("wavelength", options.wavelength.is_some()),
        ("index", options.index.is_some()),
        ("sample_index", options.sample_index.is_some()),
        ("excitation", options.excitation.is_some()),
        ("pinhole", options.pinhole.is_some()),
    ];
    let Some((name, _)) = given.into_iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
    Err(Error::input(message!(
        Message::option(name),
        " is for computing a PSF, and one was given: leave one out"
    )))
}

/// One for each channel, or one for all if they are alike.
pub fn compute(
    input: &Input,
    axes: &Axes,
    options: &DeconvolveOptions,
    execution: &Execution,
    report: &mut Report,
) -> Result<Vec<Raster<'static>>, Error> {
    if options.psf_grid != (1, 1) || options.psf_voxel.is_some() {
        return Err(Error::input(message!([psf_grid], " and ", [psf_voxel], " need ", [psf])));
    }
    let channels = axes.colours(input.metadata());
    for (name, list) in [("wavelength", &options.wavelength), ("excitation", &options.excitation)] {
        if let Some(count) =
            list.as_ref().map(Vec::len).filter(|count| ![1, channels].contains(count))
        {
            return Err(Error::input(message!(
                Message::option(name),
                " has {count} values, and the image has {channels} channel(s): give one, or one for each"
            )));
        }
    }
    let all = (0..channels).map(|channel| of_channel(input, axes, options, (channel, channels)));
    let mut all = all.collect::<Result<Vec<_>, _>>()?;
    let descriptions = Vec::from_iter(all.iter().map(describe));
    if descriptions.iter().all(|own| *own == descriptions[0]) {
        all.truncate(1);
    }
    let on_cpu = with!(Execution::default(), backend: Backend::Cpu, threads: execution.threads);
    let computed = all.iter().zip(descriptions).enumerate().map(|(channel, (optics, text))| {
        let whose =
            if all.len() > 1 { format!(" of channel {}", channel + 1) } else { String::new() };
        report.note(format!("the PSF{whose} was computed: {text}"));
        // The watcher may cancel, and is told of no progress.
        let watch =
            |_| execution.progress.map_or(std::ops::ControlFlow::Continue(()), |watch| watch(0.0));
        Ok(psf(optics, &with!(on_cpu, progress: Some(&watch)))?.raster)
    });
    computed.collect()
}

fn describe(optics: &PsfOptions) -> String {
    let PsfOptions { na, wavelength, index, .. } = optics;
    let mut text = format!("{}, NA {na}, {wavelength} nm, index {index}", optics.effective_model());
    if let Some(excitation) = optics.excitation {
        let pinhole = optics.pinhole.unwrap_or(1.0);
        text += &format!(", excited at {excitation} nm, a pinhole of {pinhole} Airy unit(s)");
    }
    if let Some((index, depth)) = optics.sample_index.zip(optics.depth) {
        text += &format!(", {depth:.1} µm deep in a specimen of index {index}");
    }
    let [planes, rows, columns] = optics.size.unwrap_or_default();
    text + &format!(", {planes} x {rows} x {columns} samples")
}

fn of_channel(
    input: &Input,
    axes: &Axes,
    options: &DeconvolveOptions,
    (channel, channels): (usize, usize),
) -> Result<PsfOptions, Error> {
    let (metadata, planes) = (input.metadata(), axes.depth().map_or(1, |axis| axes.length(axis)));
    let known = metadata.optics(channel, channels);
    let listed = |list: &Option<Vec<f64>>| list.as_ref().map(|list| list[channel % list.len()]);
    let model = match (options.model, known.mode.as_deref()) {
        (Some(model), _) => model,
        _ if options.excitation.is_some() || options.pinhole.is_some() => Model::Confocal,
        (_, Some("LaserScanningConfocalMicroscopy" | "SpinningDiskConfocal")) => Model::Confocal,
        (_, None | Some("WideField" | "Other")) => Model::BornWolf,
        (_, Some(mode)) => {
            let mode = format!("{mode:?}");
            return Err(Error::input(message!(
                "the image was taken by {mode}, for which there is no model: give ",
                [psf],
                ", or choose one with ",
                [model]
            )));
        }
    };
    let voxel = [0, 1, 2].map(|along| match options.voxel.map_or(0.0, |voxel| voxel[along]) {
        _ if along == 0 && planes == 1 => Some(0.0),
        0.0 => metadata.voxel()[along],
        given => Some(given),
    });
    let (na, index) = (options.na.or(known.aperture), options.index.or(known.index));
    let wavelength = listed(&options.wavelength).or(known.emission);
    let excitation =
        listed(&options.excitation).or(known.excitation.filter(|_| model == Model::Confocal));

    let whose = if channels > 1 { format!(" of channel {}", channel + 1) } else { String::new() };
    let missing = [
        (na.is_none(), "the numerical aperture".into(), "na"),
        (index.is_none(), "the immersion's refractive index".into(), "index"),
        (wavelength.is_none(), format!("the emitted wavelength{whose}"), "wavelength"),
        (
            model == Model::Confocal && excitation.is_none(),
            format!("the exciting wavelength{whose}"),
            "excitation",
        ),
        (
            voxel.contains(&None),
            match voxel {
                [None, Some(_), Some(_)] => "the distance between planes, which is the Z of ZxYxX",
                _ => "the size of a voxel",
            }
            .into(),
            "voxel",
        ),
    ];
    let missing = missing.into_iter().filter(|(is_missing, ..)| *is_missing);
    let missing = missing.map(|(_, what, name)| message!("{what} (", Message::option(name), ")"));
    if let Some(missing) = missing.reduce(|list, next| message!(list, ", ", next)) {
        return Err(Error::input(message!(
            "no PSF was given, and the image's metadata lacks what is needed to compute one: give ",
            [psf],
            ", or ",
            missing
        )));
    }

    let [na, wavelength, index] = [na, wavelength, index].map(Option::unwrap_or_default);
    let voxel = voxel.map(Option::unwrap_or_default);
    let middle = (planes - 1) as f64 / 2.0 * voxel[0] / 1e3;
    let optics = with!(
        PsfOptions::new(na, wavelength, index, voxel),
        model,
        excitation,
        pinhole: options.pinhole,
        sample_index: options.sample_index,
        // The stage moves farther than the focus.
        depth: options.sample_index.map(|own| options.depth.unwrap_or(middle * own / index))
    );
    let (rows, columns) = input.size();
    let size = optics.size_for([planes, rows, columns]);
    let size =
        size.map_err(|why| Error::input(message!("the PSF{whose} cannot be computed from the image's metadata and the options that override it: ", why)))?;
    Ok(with!(optics, size: Some(size)))
}
