//! Unwrapping from files to files, which may be larger than the memory.

use std::fmt;
use std::path::{Path, PathBuf};

use pellicle_job::Resources;
use pellicle_job::preview::{Palette, picture};
use pellicle_raster::{Header, Scratch, Source, real_path};
use pellicle_runtime::options::Options;
use pellicle_runtime::{Progress, message};

use super::budget::Budget;
use super::plane::Job;
use super::results::{Output, Results, Thumbnail};
use super::stack::Stack;
use super::volume::{self, file::VolumeFiles};
use super::{Layer, UnwrapOptions, layers};
use crate::{Dtype, Error, Execution, RawOptions, Report, Staged, stage};

/// An array that is encoded takes about this many times its size.
const ENCODING_COPIES: usize = 6;
/// What a preview takes for each of its pixels, and the most pixels that it has for a plane in pieces.
const PREVIEW_BYTES: usize = 4;
const MAX_PREVIEW_PIXELS: usize = 1 << 22;

/// The files of one job. An input may name one band, as in `FILE:2`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Files {
    /// The wrapped phase, or the interferogram.
    pub input: PathBuf,
    /// The band of the input that holds the phase, by its name or by its number from 1.
    pub band: Option<String>,
    /// See [`UnwrapOptions::mask`].
    pub mask: Option<PathBuf>,
    /// See [`UnwrapOptions::coherence`].
    pub coherence: Option<PathBuf>,
    /// See [`UnwrapOptions::estimate`].
    pub estimate: Option<PathBuf>,
    /// For a volume that has a file for each echo: the others, in order.
    pub later_echoes: Vec<PathBuf>,
    /// For a volume: one for each file of phase, one for all, or none.
    pub magnitudes: Vec<PathBuf>,
    /// Where the field map of a volume goes.
    pub field_map: Option<PathBuf>,
    /// Where the radians go.
    pub output: PathBuf,
    /// Where the labels go.
    pub components: Option<PathBuf>,
    /// Where a picture of the first plane goes.
    pub preview: Option<PathBuf>,
    /// The folder for scratch files. By default it is that of the output.
    pub scratch: Option<PathBuf>,
}

/// A job whose inputs have been opened and checked. Planes are read in parts, and a volume is held whole.
pub struct FileJob<'a> {
    files: &'a Files,
    raw: RawOptions,
    options: UnwrapOptions<'a>,
    execution: Execution<'a>,
    image: Source<'static>,
    /// The mask, the coherence and the estimate.
    layers: [Option<Source<'static>>; 3],
    plan: Plan,
}

enum Plan {
    /// With the shape of the results.
    Planes(Vec<usize>, Budget),
    /// With the memory that it takes.
    Volume(Box<VolumeFiles>, usize),
}

/// The results of a [`FileJob`], which have not yet replaced any file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Written {
    /// The radians, and then any labels or field map, and any preview. [`Staged::commit_all`] moves them into place.
    pub files: Vec<Staged>,
    /// The shape of the radians.
    pub shape: Vec<usize>,
    /// The backend, the time, the figures of [`Unwrapped`](super::Unwrapped), notes and warnings.
    pub report: Report,
}

impl<'a> FileJob<'a> {
    /// Opens the inputs, and plans the job. `files` takes the place of the rasters and of `components` in `options`.
    ///
    /// # Errors
    /// A file cannot be opened, the inputs do not go together, or the memory is too little for even a small piece.
    pub fn new(
        files: &'a Files,
        raw: &RawOptions,
        options: &UnwrapOptions<'a>,
        execution: &Execution<'a>,
    ) -> Result<Self, Error> {
        let mut options = UnwrapOptions { components: files.components.is_some(), ..*options };
        options.volume.field_map = files.field_map.is_some();
        options.validate()?;
        let mut image = Source::open(&files.input, raw)?;
        if let Some(band) = &files.band {
            image = image.band(band)?;
        }
        let (of_layers, stored_shape) = (raw.for_layer(image.size()), image.shape().to_vec());
        let image = layers::without_last_band(image.join_quadrature())?;
        let open = |path: &Option<PathBuf>| {
            path.as_ref()
                .map(|path| layers::without_last_band(Source::open(path, &of_layers)?))
                .transpose()
        };
        let (coherence, mask) = (open(&files.coherence)?, open(&files.mask)?);
        let layers = [mask, coherence, open(&files.estimate)?];

        if volume::is_wanted(
            &image,
            &options.volume,
            files.magnitudes.len() + files.later_echoes.len() > 0,
        ) {
            if options.volume.planes {
                return Err(Error::input(message!(
                    [planes],
                    " is not for a magnitude or for several echoes: leave it out"
                )));
            }
            let others =
                VolumeFiles::open(files, raw, image.size(), options.volume.echo_times.is_none())?;
            let bytes = others.job(&image, &layers, &options, execution)?.bytes;
            return Ok(Self {
                files,
                raw: *raw,
                options,
                execution: *execution,
                image,
                layers,
                plan: Plan::Volume(others.into(), bytes),
            });
        }
        let job = job_of(&image, &layers, &options, execution)?;
        let is_band_last =
            stored_shape.len() == 3 && stored_shape[..2] == *image.shape() && stored_shape[2] == 1;
        let shape = if is_band_last { stored_shape } else { job.image.stack.shape() };
        let samples: usize = shape.iter().product();
        let encoded = [
            (Some(&files.output), job.image.result_dtype()),
            (files.components.as_ref(), Dtype::U32),
        ]
        .into_iter()
        .filter(|(path, _)| path.is_some_and(|path| !Output::is_streamed(path, &shape)))
        .map(|(_, dtype)| ENCODING_COPIES * samples * dtype.bits() as usize / 8);
        let sources = layers.iter().flatten().chain([&image]);
        let preview =
            files.preview.as_ref().map(|_| PREVIEW_BYTES * samples.min(MAX_PREVIEW_PIXELS));
        let held = encoded.chain(sources.map(held_by)).chain(preview).sum();
        let budget = Budget::of(&job, execution, held)?;
        drop(job);
        Ok(Self {
            files,
            raw: *raw,
            options,
            execution: *execution,
            image,
            layers,
            plan: Plan::Planes(shape, budget),
        })
    }

    /// The most memory that it takes on so many threads, in bytes, beside the program itself.
    pub fn bytes(&self, threads: usize) -> usize {
        match &self.plan {
            Plan::Planes(_, budget) => budget.bytes(threads),
            Plan::Volume(_, bytes) => *bytes,
        }
    }

    /// Takes the room on the disk, and then does the work.
    ///
    /// # Errors
    /// Those of [`unwrap`](super::unwrap()), an output cannot hold its result, or a disk has too little room.
    pub fn run(self) -> Result<Written, Error> {
        let (shape, budget) = match &self.plan {
            Plan::Planes(shape, budget) => (shape.clone(), *budget),
            Plan::Volume(others, _) => {
                let job = others.job(&self.image, &self.layers, &self.options, &self.execution)?;
                return volume::file::write(&job, self.files, &self.raw, &self.execution);
            }
        };
        let results = self.results(&shape, budget)?;
        let Self { files, raw, options, execution, image, layers, .. } = self;
        let (scratch, [image, mask, coherence, estimate]) = {
            let [mask, coherence, estimate] = layers;
            let output = real_path(&files.output);
            let folder = files.scratch.as_deref().or(output.parent()).unwrap_or(Path::new("."));
            spool([Some(image), mask, coherence, estimate], budget, folder, execution.reporter())?
        };
        let (image, layers) = (image.expect("there is an image"), [mask, coherence, estimate]);
        let job = &job_of(&image, &layers, &options, &execution)?;
        let report = Stack { job, budget, scratch: scratch.as_ref(), results: &results }
            .run(&execution)?
            .report;

        let outputs = [Some(results.radians), results.labels].into_iter().flatten();
        let mut staged = outputs.map(|output| output.stage(&raw)).collect::<Result<Vec<_>, _>>()?;
        if let Some((path, thumbnail)) = files.preview.as_ref().zip(results.thumbnail) {
            staged.push(stage(path, &picture(&thumbnail.into_raster(), Palette::Cyclic)?, &raw)?);
        }
        Ok(Written { files: staged, shape, report })
    }

    fn results(&self, shape: &[usize], budget: Budget) -> Result<Results<'static>, Error> {
        let (Self { files, raw, .. }, image) = (self, Layer::of_source(self.image.view())?);
        let (size, for_labels) = (image.size(), image.result_metadata());
        let for_radians = for_labels.clone().with_nodata(f64::NAN).in_radians();
        let labels = Header { shape, dtype: Dtype::U32, metadata: &for_labels, tiled: false };
        let mut radians = Header { dtype: image.result_dtype(), metadata: &for_radians, ..labels };
        let labels =
            files.components.as_ref().map(|path| Output::to_file(path, labels, raw)).transpose()?;

        let writes_amplitude = raw.writes_amplitude(&files.output, &for_radians);
        if writes_amplitude && image.stack.planes() > 1 {
            let output = format!("{:?}", files.output);
            return Err(Error::input(message!(
                "{output} holds one image and its amplitude, and the input is a stack: use .tif or .npy, or ",
                [band]
            )));
        }
        let (has_amplitude, bands) =
            (writes_amplitude && image.has_amplitude()?, [2, size.0, size.1]);
        if has_amplitude {
            (radians.shape, radians.dtype) = (&bands, Dtype::F32);
        }
        let max_pixels = budget.layout.map_or(usize::MAX, |layout| {
            MAX_PREVIEW_PIXELS.min(layout.largest().0 * layout.largest().1)
        });
        let thumbnail = files.preview.as_ref().map(|_| Thumbnail::new(size, max_pixels));
        Ok(Results {
            radians: Output::to_file(&files.output, radians, raw)?,
            labels,
            has_amplitude,
            thumbnail,
        })
    }
}

/// It shows what the result depends on in the files.
impl fmt::Debug for FileJob<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sources = self.layers.iter().flatten().chain([&self.image]);
        let inputs = Vec::from_iter(
            sources.map(|source| (source.shape(), source.dtype(), source.metadata())),
        );
        out.debug_struct("FileJob")
            .field("files", &Files { scratch: None, ..self.files.clone() })
            .field("inputs", &inputs)
            .field(
                "volume",
                &if let Plan::Volume(others, _) = &self.plan { Some(others) } else { None },
            )
            .finish_non_exhaustive()
    }
}

fn job_of<'s>(
    image: &'s Source,
    layers: &'s [Option<Source>; 3],
    options: &UnwrapOptions<'s>,
    execution: &Execution,
) -> Result<Job<'s>, Error> {
    let layers = layers.each_ref().map(|layer| layer.as_ref().map(Source::view));
    Job::new(
        Layer::of_source(image.view())?,
        layers,
        Layer::beside_source,
        options,
        execution.isa()?,
    )
}

/// A picture is decoded whole, and any other file a block at a time.
pub(super) fn held_by(source: &Source) -> usize {
    let samples: usize = source.shape().iter().product();
    match source.unit() {
        _ if source.is_in_memory() => samples * source.dtype().bits() as usize / 8,
        [_, 1, 1] => 0,
        _ => source.scratch_bytes(),
    }
}

type Sources = [Option<Source<'static>>; 4];

/// Takes the scratch space, and decodes into it the files whose strips are wider than a piece.
fn spool(
    mut sources: Sources,
    budget: Budget,
    folder: &Path,
    progress: Progress,
) -> Result<(Option<Scratch>, Sources), Error> {
    let (Some(layout), Some(image)) = (budget.layout, &sources[0]) else {
        return Ok((None, sources));
    };
    let own = budget.scratch_bytes(image.size());
    let sizes = sources.each_ref().map(|source| source.as_ref()?.spool_bytes(layout.largest().1));
    let needed = own + sizes.iter().flatten().sum::<u64>();
    let scratch = Scratch::new(folder, own, needed)?;
    let spools =
        sizes.map(|bytes| bytes.map(|bytes| Scratch::new(folder, bytes, needed)).transpose());
    let spools = spools.into_iter().collect::<Result<Vec<_>, _>>()?;
    for (source, spool) in sources.iter_mut().zip(spools) {
        if let Some(spool) = spool {
            *source = source
                .take()
                .map(|source| source.spooled(spool, progress.between(0.0, 0.0)))
                .transpose()?;
        }
    }
    Ok((Some(scratch), sources))
}
