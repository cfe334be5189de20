//! From the rasters that the user gave to the PSFs of a job.

use ndarray::Array3;
use pellicle_deconv::psf::{Centring, MAX_SAMPLES, PREPARATION_BYTES_PER_SAMPLE, Preparation, Psf};
use pellicle_job::planes::Stack;
use pellicle_job::{Report, Reporting};
use pellicle_raster::{Source, Window};
use pellicle_runtime::{Message, message, require_memory};

use super::DeconvolveOptions;
use super::axes::Axes;
use crate::{Error, Metadata, Raster};

/// How the PSF files are interpreted, which has changed between journal formats.
#[derive(Clone, Copy)]
pub struct PsfConvention {
    centring: Centring,
    /// Whether the voxel sizes in the files are used, along z, y and x.
    has_voxel: [bool; 3],
}

impl PsfConvention {
    pub const CURRENT: Self = Self { centring: Centring::Subsample, has_voxel: [true; 3] };

    /// The conventions that a journal of format 1 may have used. Fewer files gave a voxel size then.
    pub const OF_FORMAT_1: [Self; 3] = [
        Self { centring: Centring::NearestSample, has_voxel: [true; 3] },
        Self { centring: Centring::NearestSample, has_voxel: [false, true, true] },
        Self { centring: Centring::NearestSample, has_voxel: [false; 3] },
    ];

    fn voxel(self, given: Option<[f64; 3]>, metadata: &Metadata) -> [Option<f64>; 3] {
        [0, 1, 2].map(|along| {
            let of_file = metadata.voxel()[along].filter(|_| self.has_voxel[along]);
            given.map(|voxel| voxel[along]).filter(|&size| size > 0.0).or(of_file)
        })
    }

    fn taps(self, raster: &Raster, planes: &[usize]) -> Result<Array3<f64>, Error> {
        // Format 1 took the stored samples, with no scale, nodata or mask.
        let mut source = match self.centring {
            Centring::NearestSample => Source::new(Raster::new(raster.samples.view()))?,
            _ => Source::lent(raster)?,
        };
        if raster.metadata.nodata() == Some(0.0) {
            source = source.without_file_nodata();
        }
        require_memory(
            PREPARATION_BYTES_PER_SAMPLE * planes.len() * source.size().0 * source.size().1,
        )?;
        Ok(source.values(&Window::whole(planes, source.size()))?.into_owned())
    }
}

/// Prepares the PSFs channel by channel, and a grid row by row, with notes on what was done to them.
pub fn prepare(
    rasters: &[Raster],
    (image, metadata): (&Axes, &Metadata),
    options: &DeconvolveOptions,
    convention: PsfConvention,
    max_samples: usize,
    report: &mut Report,
) -> Result<Vec<Psf>, Error> {
    let nodes = options.psf_grid.0 * options.psf_grid.1;
    let mut volumes = Vec::new();
    for raster in rasters {
        let (shape, dtype) = (raster.samples.shape(), raster.samples.dtype());
        Stack::of(shape)?;
        if dtype.is_complex() {
            return Err(Error::input("the PSF is complex: give its intensity"));
        }
        if shape.iter().product::<usize>() > MAX_SAMPLES {
            return Err(Error::input(format!(
                "a PSF's file holds at most {MAX_SAMPLES} samples: crop it"
            )));
        }
        let axes = Axes::of(shape, &raster.metadata);
        let mut own = axes.volumes(depth_of(&axes, raster, image, nodes)?);
        own.sort_by_key(|volume| volume.channel);
        volumes.extend(own.into_iter().map(|volume| (raster, volume.planes)));
    }
    let channels = image.colours(metadata);
    if ![nodes, nodes * channels].contains(&volumes.len()) {
        let for_channels = format!(", or {} for the {channels} channels", nodes * channels);
        return Err(Error::input(message!(
            "the number of PSFs is ",
            volumes.len().to_string(),
            ": give {nodes}",
            if channels > 1 { &for_channels } else { "" }.to_string(),
            "; ",
            [psf_grid],
            " gives the rows and columns of a grid"
        )));
    }

    let mut psfs = Vec::new();
    let centring = if options.psf_as_is { Centring::AsIs } else { convention.centring };
    let voxel = convention.voxel(options.voxel, metadata);
    for (index, (raster, planes)) in volumes.iter().enumerate() {
        let name = if volumes.len() > 1 { format!("PSF {}", index + 1) } else { "the PSF".into() };
        let own = convention.voxel(options.psf_voxel, &raster.metadata);
        let is_resampled = |along| !options.psf_as_is && (along > 0 || planes.len() > 1);
        let voxel_ratios = [0, 1, 2]
            .map(|along| Some(voxel[along]? / own[along]?).filter(|_| is_resampled(along)));
        let is_given = options.voxel.is_some() || options.psf_voxel.is_some();
        if is_given && voxel_ratios == [None; 3] {
            let why = match options.voxel {
                _ if options.psf_as_is => message!([psf_as_is], " was given"),
                Some(_) => message!("its own voxel is not known: give ", [psf_voxel]),
                None => message!("the image's voxel is not known: give ", [voxel]),
            };
            report.note(message!("{name} was not resampled, since ", why));
        }
        let how = Preparation { centring, voxel_ratios, max_samples };
        let (psf, changes) = Psf::prepare(convention.taps(raster, planes)?, how)
            .map_err(|why| Error::input(message!("{name}: ", why)))?;
        psfs.push(psf);
        if !changes.is_empty() {
            report.note(format!("{name}: {}", changes.join("; ")));
        }
    }
    Ok(psfs)
}

/// A PSF has depth if, and only if, the image has.
fn depth_of(
    psf: &Axes,
    raster: &Raster,
    image: &Axes,
    nodes: usize,
) -> Result<Option<usize>, Error> {
    let shape = raster.samples.shape();
    let refuse =
        |why: Message| Err(Error::input(message!("the PSF, of shape {shape:?}, is ", why)));
    let Some(depth) = image.depth() else {
        return match (psf.depth(), image.only()) {
            (Some(_), Some((_, name))) if nodes == 1 => refuse(message!(
                "3-D, and the image's planes are {name}: give a 2-D PSF, or ",
                [axes = "ZYX"],
                " if they are slices"
            )),
            (Some(_), None) if nodes == 1 => refuse(message!(
                "3-D, and the image is 2-D: give the PSF's plane of focus, or ",
                [psf_grid],
                " if it is a grid of PSFs"
            )),
            _ => Ok(None),
        };
    };
    // tifffile calls the planes of an ImageJ stack channels, and any three or four planes colours, unless
    // it is told otherwise.
    let colours = (shape.len() == 3 && raster.metadata.has_separate_bands()).then_some(0);
    let mislabelled = psf.only().map(|(axis, _)| axis).or(colours.filter(|_| shape[0] > 1));
    let mislabelled = mislabelled.filter(|&axis| psf.length(axis) != image.channels());
    match psf.depth().or(mislabelled) {
        None => refuse(message!(
            "2-D, and the image is a stack of ",
            image.length(depth).to_string(),
            " slices: give a 3-D PSF, or deconvolve each plane alone by calling that axis T in ",
            [axes],
            ", as in TYX"
        )),
        depth => Ok(depth),
    }
}
